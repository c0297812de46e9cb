package engine

import (
	"bytes"
	"encoding/json"

	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
	"github.com/oddspine/oddspine/normalizer"
)

// decisions are what a canonical market knows beyond its sources' present state. A latch row has
// those that keep it shut, and outlives both the market and the writer.
type decisions struct {
	failover.Follower
	Results result.Ledger `json:"results,omitzero"`
}

// noteLatch keeps the results, and what would stay shut if a market left its source now, as it
// does when another writer takes over. One with a single source has nowhere else to go.
func (e *Engine) noteLatch(c *canonical, current *failover.Source) {
	latch := decisions{Results: c.results}
	if len(c.feeders) > 1 || c.follower.Latched() {
		latch.Follower = c.follower.Leaving(current)
	}
	e.setLatch(c.Quote.Market, &latch)
}

// keepResults is for a market that has lost its last source.
func (e *Engine) keepResults(c *canonical) {
	e.setLatch(c.Quote.Market, &decisions{Results: c.results})
	if len(c.results.Reports) > 0 {
		e.planOrphanSweep()
	}
}

func (e *Engine) setLatch(id string, latch *decisions) {
	var row []byte
	if latch.Latched() || len(latch.Results.Reports) > 0 {
		row, _ = json.Marshal(latch) // It holds only plain values.
	}
	if bytes.Equal(e.canon.latches[id], row) {
		return
	}
	e.unsaved.latches = append(e.unsaved.latches, id)
	if row == nil {
		delete(e.canon.latches, id)
	} else {
		e.canon.latches[id] = row
	}
}

// newCanonical starts a market with any latch that is left for it. One that cannot be read shuts
// the whole market.
func (k *canon) newCanonical(id string) *canonical {
	var latch decisions
	if row := k.latches[id]; row != nil && json.Unmarshal(row, &latch) != nil {
		latch = decisions{Follower: failover.Follower{Shut: failover.Latch{By: id}}}
	}
	latch.Born = k.Now
	for i := range latch.Results.Reports {
		latch.Results.Reports[i].Unlisted = true
	}
	return &canonical{follower: latch.Follower, results: latch.Results}
}

func (e *Engine) planOrphanSweep() {
	if e.canon.OrphansAt == 0 {
		e.canon.OrphansAt = e.in.Time + orphanMS
		e.unsaved.engine = true
	}
}

// dropOrphans forgets the events and latches that no provider lists and that can shut nothing more.
func (e *Engine) dropOrphans() {
	k := e.canon
	k.OrphansAt = 0
	e.unsaved.engine = true
	for _, s := range k.catalog.Sources() {
		switch {
		case k.events[s.Key] != nil:
		case k.stillBears(s.Key, e.in.Time):
			e.planOrphanSweep()
		default:
			e.forgetEvent(s.Key)
		}
	}
	for key := range k.games {
		if k.catalog.Link(key).Event == "" {
			e.forgetEvent(key)
		}
	}
	for id := range k.latches {
		switch {
		case k.markets[id] != nil:
		case len(k.catalog.Members(normalizer.EventOf(id))) > 0:
			e.planOrphanSweep()
		default:
			e.setLatch(id, &decisions{})
		}
	}
}
