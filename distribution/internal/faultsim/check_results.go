package faultsim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/ledgerstream"
	"github.com/oddspine/oddspine/market"
)

// Results kept: a job that polls with its cursor gets each entry once, each superseding the last of
// its market and differing from it. In the end it has, for each market, the newest result that any
// client saw. And a check with a ref is answered only once JetStream has it.
//
// Not promised: a result that never reached JetStream, or that JetStream lost, once the store that
// wrote it is gone too. Nor, if another store appends while the stream lacks entries that it has
// lost, that those come only once and in order. Each keeps its ID.
type resultsChecker struct {
	cursor string
	// read has what the job got, by market, and seen the newest result that a client saw of each.
	read map[string][]market.Result
	seen []seenResult
}

type seenResult struct {
	market, winner string
	revision       uint64
	// store is the ID of the one that wrote it.
	store string
}

// settledMarkets is how many markets each provider settles, and then corrects, without ever listing them.
const settledMarkets = 3

// settlement returns a market of a delta that has a new result, or "" for none.
func (p *provider) settlement() string {
	w := p.w
	if !w.chance(15) {
		return ""
	}
	id := fmt.Sprint("settled", w.rand.IntN(settledMarkets))
	outcomes := pick(w, [][2]string{{"won", "lost"}, {"lost", "won"}})
	return fmt.Sprintf(`,{"id":%q,"name":"Special","status":"closed","selections":[{"id":"h","status":%q,"price":"%s"},{"id":"a","status":%q,"price":"%s"}]}`,
		id, outcomes[0], p.newPrice(id), outcomes[1], p.newPrice(id))
}

func isSettledMarket(id string) bool { return strings.Contains(id, ":settled") }

func winnerOf(selections []market.Selection) string {
	if i := slices.IndexFunc(selections, func(s market.Selection) bool { return s.Status == market.SelectionWon }); i >= 0 {
		return selections[i].ID
	}
	return ""
}

// noteResult takes a quote that a client has.
func (w *world) noteResult(q *market.Quote) {
	if !isSettledMarket(q.Market) {
		return
	}
	c := &w.results
	seen := seenResult{q.Market, winnerOf(q.Selections), q.Revision, w.writerOf(q.Revision).shard.StoreID()}
	switch i := slices.IndexFunc(c.seen, func(s seenResult) bool { return s.market == q.Market }); {
	case i < 0:
		c.seen = append(c.seen, seen)
	case c.seen[i].revision < q.Revision:
		c.seen[i] = seen
	}
}

func (w *world) startSettlementJob() {
	w.results.read = map[string][]market.Result{}
	w.every(nil, func() time.Duration {
		w.readResults(1 + w.rand.IntN(4))
		return w.between(50*ms, time.Second)
	})
}

// readResults reads one page, as a gateway does.
func (w *world) readResults(limit int) {
	cursor, err := ledgerstream.ParseCursor(w.results.cursor)
	if !w.must(err) {
		return
	}
	shards := map[string]ledgerstream.Reader{"main": &w.nats.results}
	w.must(cursor.Read(w.ended, shards, origin.Add(w.now), func(m *ledgerstream.Message) bool {
		var r market.Result
		if w.must(json.Unmarshal(m.Data, &r)) {
			w.checkEntry(r)
		}
		limit--
		return limit > 0
	}))
	w.results.cursor = cursor.String()
}

func (w *world) checkEntry(r market.Result) {
	w.tracef("job: reads %s at %s, won by %q", r.Market, w.position(r.Revision), winnerOf(r.Selections))
	earlier := w.results.read[r.Market]
	w.results.read[r.Market] = append(earlier, r)
	var last market.Result
	if len(earlier) > 0 {
		last = earlier[len(earlier)-1]
		w.count("job reads a correction")
	}
	switch {
	case w.nats.results.forked:
		w.count("beyond the promise: a store appends while the stream lacks results")
	case r.Supersedes != last.ID || r.Revision <= last.Revision:
		w.fail(ResultsKept, "the job read %s, which supersedes %q, after %q", r.ID, r.Supersedes, last.ID)
	case winnerOf(r.Selections) == winnerOf(last.Selections):
		w.fail(ResultsKept, "the job read %s, which repeats %q", r.ID, last.ID)
	}
}

// missingResult is for the calm. It returns "" once the job has all that it is promised.
func (w *world) missingResult() string {
	w.readResults(100)
	for _, seen := range w.results.seen {
		survives := func(m *machine) bool {
			return m.writer != nil && m.writer != w.hungWriter() && m.writer.shard.StoreID() == seen.store
		}
		// After a fork, the job's cursor may be past what was appended, so the stream is asked instead.
		entries := w.results.read[seen.market]
		if w.nats.results.forked {
			entries = w.streamedResults(seen.market)
		}
		if n := len(entries); n > 0 && (entries[n-1].Revision >= seen.revision || winnerOf(entries[n-1].Selections) == seen.winner) {
			continue
		}
		if slices.ContainsFunc(w.machines, survives) {
			return fmt.Sprintf("the job lacks the result of %s at %s", seen.market, w.position(seen.revision))
		}
	}
	return ""
}

func (w *world) streamedResults(id string) (entries []market.Result) {
	for _, m := range w.nats.results.messages {
		var r market.Result
		if m.Key == id && w.must(json.Unmarshal(m.Data, &r)) {
			entries = append(entries, r)
		}
	}
	return entries
}

func (w *world) checkOnRecord(p *writer, ref string) {
	w.count("check on record is answered")
	s := &w.nats.checks
	if len(s.lost) == 0 && !slices.ContainsFunc(s.messages, func(m ledgerstream.Message) bool { return m.Key == ref }) {
		w.fail(ResultsKept, "%s answered the check %s, which JetStream does not have", p.name, ref)
	}
}
