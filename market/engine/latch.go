package engine

import (
	"bytes"
	"cmp"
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

// dropOrphans forgets the inherited events and latches that no provider has listed since.
func (e *Engine) dropOrphans() {
	k := e.canon
	k.OrphansAt = 0
	e.unsaved.engine = true
	for _, s := range k.catalog.Sources() {
		if k.events[s.Key] == nil && k.games[s.Key] == nil {
			k.catalog.Forget(s.Key)
		}
	}
	e.forgetGames()
}

// planForgetting has the games that nobody lists looked at within so many milliseconds.
func (e *Engine) planForgetting(withinMS int64) {
	if at := e.in.Time + min(withinMS, forgetEveryMS); e.canon.ForgetAt == 0 || at < e.canon.ForgetAt {
		e.canon.ForgetAt = at
		e.unsaved.engine = true
	}
}

// forgetGames drops the games and latches that no provider lists and that can shut nothing more.
func (e *Engine) forgetGames() {
	k := e.canon
	k.ForgetAt = 0
	e.unsaved.engine = true
	for key, g := range k.games {
		switch {
		case k.events[key] != nil:
		case k.stillBears(key, e.in.Time) || g.KeepUntil == 0 && k.OrphansAt != 0:
			e.planForgetting(cmp.Or(g.KeepMS, forgetEveryMS))
		default:
			e.forgetEvent(key)
		}
	}
	for id := range k.latches {
		if k.markets[id] == nil && len(k.catalog.Members(normalizer.EventOf(id))) == 0 {
			e.setLatch(id, &decisions{})
		}
	}
}
