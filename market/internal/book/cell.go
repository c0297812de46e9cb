package book

import (
	"slices"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Published is a market as it was last published, unpacked.
type Published struct {
	// Quote is the market's own, before its stream covers it.
	Quote market.Quote
	// These are those of record.Update.
	StreamID             string
	Synced, Reclassified uint64
	// Floor is the oldest revision of its own that a check may still name.
	Floor uint64
	Held  *Held

	// redescribed is set if the Cell's Record has an older description, or there is none.
	redescribed bool
	// result is the quote's ResultDigest.
	result uint64
}

// Update returns the log entry that carries the whole quote.
func (p *Published) Update() record.Update {
	return record.Update{Kind: record.QuoteReplaced, Quote: &p.Quote, StreamID: p.StreamID, Synced: p.Synced, Reclassified: p.Reclassified}
}

// Publish gives a visible change its revision, and appends the log entry for it.
func (p *Published) Publish(updates []record.Update, c *Change, stamp market.Stamp, streamID string) []record.Update {
	if c.Material || p.Quote.Revision == 0 {
		p.Floor = stamp.Revision
	}
	if c.Reclassified && p.Quote.Revision != 0 {
		p.Reclassified = stamp.Revision
	}
	p.Quote.Stamp = stamp
	p.StreamID = streamID
	p.redescribed = p.redescribed || c.Whole
	updates = append(updates, p.Update())
	update := &updates[len(updates)-1]
	update.Resettled = p.resettle(c)
	update.Opened = p.Floor == stamp.Revision && p.result == 0 && p.Quote.Status == market.Open
	if !c.Whole {
		update.Kind = record.QuoteChanged
		update.Changed = c.Selections
	}
	return updates
}

// AppendNote appends what the quote does not show.
func (p *Published) AppendNote(dst []byte) []byte { return p.Held.pack(pack.Uint(dst, p.Floor)) }

// Cell holds one market. At rest that is a record.Record. Only the markets that have changed
// lately are unpacked, since that takes ten times the memory.
type Cell struct {
	record record.Record
	// unpacked is nil at rest. Otherwise the record is out of date.
	unpacked *Published
}

// NewCell returns a Cell at rest.
func NewCell(r record.Record) Cell { return Cell{record: r} }

// Use makes p the market, until Rest.
func (c *Cell) Use(p *Published) {
	c.unpacked = p
	p.redescribed = p.redescribed || c.record.IsZero()
}

// Stored returns the Record of a market at rest.
func (c *Cell) Stored() record.Record { return c.record }

// ID returns the market's.
func (c *Cell) ID() string {
	if c.unpacked != nil {
		return c.unpacked.Quote.Market
	}
	return c.record.ID()
}

// Head returns the market's own stamp and state.
func (c *Cell) Head() record.Head {
	if p := c.unpacked; p != nil {
		return record.Head{Stamp: p.Quote.Stamp, State: p.Quote.State, Activity: p.Quote.Activity, Synced: p.Synced}
	}
	return c.record.Head()
}

// Floor returns that of the Published.
func (c *Cell) Floor() uint64 {
	if c.unpacked != nil {
		return c.unpacked.Floor
	}
	note := pack.NewReader(c.record.Note())
	return note.Uint()
}

// AppendEntry appends the log entry that carries the whole quote.
func (c *Cell) AppendEntry(dst []byte) []byte {
	if c.unpacked == nil {
		return c.record.AppendEntry(dst)
	}
	update := c.unpacked.Update()
	return update.Pack(dst)
}

// Packer moves markets between their two forms. The zero Packer is ready.
type Packer struct {
	buffer  record.Buffer
	served  market.Quote
	scratch []byte
}

// Served returns a market as its stream covers it, with no expiry. It is valid until the next call.
func (k *Packer) Served(c *Cell, s *record.Stream) *market.Quote {
	if c.unpacked == nil {
		return k.buffer.Served(c.record, s)
	}
	q := &k.served
	*q = c.unpacked.Quote
	q.Stamp, q.State = s.Cover(q.Stamp, q.State, c.unpacked.Synced)
	q.Recorded = s.Recorded
	return q
}

// Unpack fills in p, in the memory of its selections, and returns what follows p's own part of the note.
func (k *Packer) Unpack(r record.Record, p *Published) pack.Reader {
	u := k.buffer.Decode(r)
	room := p.Quote.Selections[:0]
	*p = Published{Quote: *u.Quote, StreamID: u.StreamID, Synced: u.Synced, Reclassified: u.Reclassified}
	room = append(room, u.Quote.Selections...)
	p.Quote.Selections = room
	ownLadders(p.Quote.Selections)
	p.result = ResultDigest(p.Quote.Status, &p.Quote.Description, p.Quote.Selections)
	note := pack.NewReader(r.Note())
	if len(note.Rest()) > 0 {
		p.Floor = note.Uint()
		p.Held = unpackHeld(&note)
	}
	return note
}

// ownLadders moves the selections' ladders into one new allocation.
func ownLadders(selections []market.Selection) {
	count := 0
	for i := range selections {
		count += len(selections[i].Back) + len(selections[i].Lay)
	}
	room := make([]market.Level, count)
	for i := range selections {
		for _, side := range [...]*[]market.Level{&selections[i].Back, &selections[i].Lay} {
			if n := copy(room, *side); n > 0 {
				*side = room[:n:n]
				room = room[n:]
			}
		}
	}
}

// Record returns the market's present one. If it has to be packed for that, it gets the note.
func (k *Packer) Record(c *Cell, note []byte) record.Record {
	p := c.unpacked
	if p == nil {
		return c.record
	}
	k.scratch = k.scratch[:0]
	update := p.Update()
	described := c.record
	if p.redescribed {
		k.scratch = update.Pack(k.scratch)
		described = record.New(&record.Entry{Packed: k.scratch})
	}
	k.scratch = update.AppendBody(k.scratch[:0], note)
	return described.Repriced(k.scratch)
}

// Rest packs an unpacked market.
func (k *Packer) Rest(c *Cell, note []byte) { *c = Cell{record: k.Record(c, note)} }

// WorkingSet queues the markets that are unpacked, oldest first.
type WorkingSet[T any] struct {
	queue, created []*T
	// first is the index of the oldest that is still in the queue.
	first int
}

// Add takes a market that has just been unpacked.
func (w *WorkingSet[T]) Add(item *T) { w.queue = append(w.queue, item) }

// AddNew takes a market that has just been created. Most come in snapshots, and do not change soon,
// so it is queued only while the set is too small for its memory to matter.
func (w *WorkingSet[T]) AddNew(item *T) {
	const few = 512
	if len(w.queue)-w.first < few {
		w.Add(item)
	} else {
		w.created = append(w.created, item)
	}
}

// Trim calls rest for the new ones that were not queued, and for the oldest until limit are left.
func (w *WorkingSet[T]) Trim(limit int, rest func(*T)) {
	if len(w.created) == 0 && len(w.queue)-w.first <= limit {
		return
	}
	for _, item := range w.created {
		rest(item)
	}
	w.created = nil
	for len(w.queue)-w.first > limit {
		rest(w.queue[w.first])
		w.first++
	}
	if w.first > limit {
		w.queue = slices.Delete(w.queue, 0, w.first)
		w.first = 0
	}
}
