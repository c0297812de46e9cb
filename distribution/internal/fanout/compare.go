package fanout

import (
	"maps"
	"runtime"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Comparisons are worked out by one worker, in passes, and outside the Hub's lock. However many
// there are, they take one core and delay no connection that has only quotes. A pass takes each
// market that has changed once, and pressing ones again whenever they move, up to a bound. A watcher's heartbeat waits
// for the first pass that begins after it was made, so it renews nothing that a change has overtaken.

const (
	// compareBatch is how many markets are compared between two looks for pressing ones, and scanBatch how many are scanned in one pass.
	compareBatch, scanBatch = 8, 128
	// keptChanged is the largest set of changed markets whose map is used again.
	keptChanged = 512
	// reuseMS is how old an entry may be that is sent to a new watcher. Its messages say when they expire.
	reuseMS = 500
)

// comparisons is guarded by the Hub's lock.
type comparisons struct {
	newComparer func(protocol.Settings, market.View) Comparer
	boards      map[string]*board
	// changed has the canonical markets to compare again, and moves what has happened to some of them.
	changed map[string]struct{}
	moves   []move
	sides   replica.DeltaBuffer
	// parked has the newest heartbeat of each connection that waits for a pass.
	parked   map[*Conn]*beat
	scanning []*watcher
	work     chan struct{}

	// Only the worker touches the rest. live has the feeds that were in date at its last pass.
	live map[string]bool
	// These only keep their memory for the next use.
	judged []move
	rivals view.Rivals
	draft  entry
}

// CompareWith turns on the views other than quotes. It must be called before the first connection.
// Whenever the channel has a value, one goroutine is to call Compare.
func (h *Hub) CompareWith(newComparer func(protocol.Settings, market.View) Comparer) <-chan struct{} {
	h.comparisons = comparisons{
		newComparer: newComparer, boards: map[string]*board{}, changed: map[string]struct{}{}, parked: map[*Conn]*beat{},
		work: make(chan struct{}, 1),
	}
	return h.comparisons.work
}

func (c *comparisons) signal() {
	select {
	case c.work <- struct{}{}:
	default:
	}
}

// pass is one run of Compare.
type pass struct {
	*Hub
	// beat is as of its start, and says which feeds it takes to be in date.
	beat   *beat
	boards []*board
	parked map[*Conn]*beat
	// scanner is the watcher whose scan moves on, or nil.
	scanner *watcher
	// credit is how many more comparisons it has made in turn than out of turn.
	credit int
}

// Compare brings the boards up to date, and takes the oldest scan a step further.
func (h *Hub) Compare() {
	if p := h.beginPass(); p != nil {
		p.run()
	}
}

func (p *pass) run() {
	p.updatePressing()
	changed := p.takeChanged()
	turned := p.turnedFeeds()
	for _, b := range p.boards {
		ids := slices.Concat(changed, b.outdated(p.beat.made.UnixMilli(), turned))
		slices.Sort(ids)
		for batch := range slices.Chunk(slices.Compact(ids), compareBatch) {
			p.update(b, batch)
			p.credit += len(batch)
			p.updatePressing()
		}
	}
	if p.scanner != nil {
		p.scan(p.scanner)
	}
	p.finish()
}

func (h *Hub) beginPass() *pass {
	h.mu.Lock()
	defer h.unlock()
	if !h.view.Ready() {
		return nil
	}
	all := &h.comparisons
	p := &pass{Hub: h, beat: h.newBeat(), boards: all.sortedBoards()}
	p.beat.compared = true // It is sent to nobody before the pass has ended.
	if len(all.parked) > 0 {
		p.parked = all.parked
		all.parked = map[*Conn]*beat{}
	}
	if len(all.scanning) > 0 {
		p.scanner = all.scanning[0]
	}
	return p
}

// takeChanged returns the markets that wait their turn.
func (p *pass) takeChanged() []string {
	p.mu.Lock()
	defer p.unlock()
	all := &p.comparisons
	ids := slices.AppendSeq(make([]string, 0, len(all.changed)), maps.Keys(all.changed))
	if len(ids) > keptChanged {
		all.changed = map[string]struct{}{} // A map stays as slow to clear as it once was large.
	}
	clear(all.changed)
	return ids
}

// turnedFeeds returns those that have expired or been renewed since the last pass.
func (p *pass) turnedFeeds() (turned []string) {
	was, live := p.comparisons.live, map[string]bool{}
	for _, r := range p.beat.expires {
		if r.At <= p.beat.made.UnixMilli() {
			continue
		}
		live[r.Feed] = true
		if !was[r.Feed] {
			turned = append(turned, r.Feed)
		}
	}
	for feed := range was {
		if !live[feed] {
			turned = append(turned, feed)
		}
	}
	p.comparisons.live = live
	return turned
}

// updatePressing compares markets out of turn. They get about half of a pass's comparisons at most, because heartbeats wait for its end.
func (p *pass) updatePressing() {
	if p.credit < -maxPressing {
		return
	}
	ids := p.takePressing()
	p.credit -= len(ids) * len(p.boards)
	woke := false
	for batch := range slices.Chunk(ids, compareBatch) {
		for _, b := range p.boards {
			woke = p.update(b, batch) || woke
		}
	}
	if woke && p.Yield != nil {
		p.Yield()
	}
}

// update compares some markets again, as far as anybody wants them. It reports whether it woke a connection's writer.
func (p *pass) update(b *board, ids []string) (woke bool) {
	entries := make([]*entry, len(ids))
	for i, id := range ids {
		entries[i] = p.newEntry(b, id)
	}
	p.mu.Lock()
	for i, id := range ids {
		b.put(id, entries[i])
		if entries[i] != nil {
			p.stats.Compared++
		}
	}
	woke = len(p.woken) > 0
	p.unlock()
	if woke {
		runtime.Gosched() // Otherwise those writers could wait for the rest of the pass.
	}
	return woke
}

// newEntry returns nil for a market that has gone, or that no watcher wants. It then reads none of the sources.
func (p *pass) newEntry(b *board, id string) *entry {
	rivals := &p.comparisons.rivals
	e := &p.comparisons.draft
	e.traits = p.view.CanonicalTraits(id)
	if !b.groups.want(&e.traits) || !rivals.Read(p.view, id, b.scope) {
		return nil
	}
	*e = entry{traits: record.TraitsOf(rivals.Canonical), feeds: e.feeds[:0], madeMS: p.beat.made.UnixMilli()}
	rivals.Canonical.ExpiresAt = p.beat.expiry(rivals.Canonical.Feed)
	for _, q := range rivals.Sources {
		q.ExpiresAt = p.beat.expiry(q.Feed)
		if !slices.Contains(e.feeds, q.Feed) {
			e.feeds = append(e.feeds, q.Feed)
		}
	}
	var before []protocol.Finding
	held := b.entries[id]
	if held != nil {
		before = held.findings
	}
	report := b.compare(rivals.Canonical, rivals.Sources, p.beat.made, before)
	e.findings = report.Findings
	e.staleAt = report.StaleAt
	e.slack = report.Slack
	// Most changes leave a market with no opportunity, as it was.
	if held != nil && held.isEmpty() && e.isEmpty() && held.staleAt == e.staleAt && held.traits == e.traits && slices.Equal(held.feeds, e.feeds) {
		held.slack = e.slack
		return held
	}
	made := *e
	made.feeds = slices.Clone(e.feeds)
	return &made
}

// scan sends a new watcher the next few markets. Only the worker writes how far it has come.
func (p *pass) scan(w *watcher) {
	keep := func(t *record.Traits, _ market.Status) bool { return w.group.Matches(t) }
	query := view.Query{After: w.after, Limit: scanBatch, Among: &w.group.Matcher, Keep: keep}
	ids, next := p.view.Canonicals(query, p.tuning.visits)
	p.update(w.board, slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		e := w.board.entries[id]
		return e != nil && (len(e.findings) == 0 || p.beat.made.UnixMilli()-e.madeMS < reuseMS)
	}))
	p.mu.Lock()
	defer p.unlock()
	if w.stage == ended {
		return
	}
	for _, id := range ids {
		if len(w.board.entries[id].findingsFor(&w.group.Matcher)) > 0 {
			w.tell(id, nil)
		}
	}
	w.after = next
	if next == "" {
		w.stage = scanned
		p.comparisons.scanning = without(p.comparisons.scanning, w)
		w.conn.queue = append(w.conn.queue, item{watcher: w, beat: p.beat})
	}
	w.conn.flush()
}

func (p *pass) finish() {
	p.mu.Lock()
	defer p.unlock()
	for c, b := range p.parked {
		compared := *b
		compared.compared = true
		c.announce(&compared)
	}
	if len(p.comparisons.scanning) > 0 {
		p.comparisons.signal()
	}
}
