package faultsim

import (
	"context"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// Replayable: at the end of a run, the journal of each store that is in use leads to the outbox,
// the checkpoints, the verdicts and the state that are stored with it, through all its terms, and
// to every revision of those terms that a client saw.
func (w *world) checkReplay(p *writer) {
	if p.relay == nil || w.result.Broken != "" {
		return
	}
	archive, err := p.shard.Archive.Open()
	if !w.must(err) {
		return
	}
	defer func() { w.must(archive.Close()) }()
	journal := replay.Journal{Archive: archive}
	report, err := journal.Verify(context.Background(), replay.Selection{})
	if w.must(err) && report.Differences > 0 {
		d := report.Named[0]
		w.fail(Replayable, "the journal of %s does not lead to its %s at %s: %s of %s is %.80s, and was rebuilt as %.80s",
			p.name, d.In, w.position(d.Position), d.Field, d.Market+d.Stream, d.Stored, d.Rebuilt)
	}
	if report.Checkpoints > 0 {
		w.count("replay passes a checkpoint")
	}
	rebuilt := map[revision]content{}
	_, err = journal.Quotes(context.Background(), replay.Selection{}, func(q *market.Quote) error {
		rebuilt[revision{q.Market, q.Revision}] = contentOf(q)
		return nil
	})
	if w.must(err) {
		w.compareRebuilt(p, archive.Span().First, rebuilt)
	}
}

func (w *world) compareRebuilt(p *writer, after uint64, rebuilt map[revision]content) {
	var first revision
	for r, seen := range w.durable.contents {
		if r.number <= after || w.writerOf(r.number).shard.StoreID() != p.shard.StoreID() {
			continue
		}
		w.count("revision is rebuilt")
		if rebuilt[r] != seen && (first.number == 0 || r.number < first.number || r.number == first.number && r.market < first.market) {
			first = r
		}
	}
	if first.number != 0 {
		w.fail(Replayable, "a client saw %s at %s as %v, and the journal rebuilds %v",
			first.market, w.position(first.number), w.durable.contents[first], rebuilt[first])
	}
}
