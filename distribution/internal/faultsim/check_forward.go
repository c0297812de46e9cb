package faultsim

import (
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Forward only: once a client has seen that a game is in play, its canonical market is never again
// open or accepted on pre-match prices, whichever writer leads. Once a client has seen a winner, it
// is never again open or accepted at all.
//
// Not promised: that from one writer to the next, if the log has lost messages. Nor once the provider
// has taken it back, which an old snapshot under a wild number seems to do. Nor once a finished game has
// been forgotten, which a clock that leaps ahead brings forward.
type forwardChecker struct {
	takenBack bool
	// seen has the first sight of each stage by a client, or the zero sighting.
	seen [settled + 1]sighting
}

type sighting struct {
	writer   *writer
	revision uint64
	at       time.Duration
}

// noteStage takes what a quote shows of the game.
func (w *world) noteStage(q *market.Quote) {
	if isSettledMarket(q.Market) {
		return
	}
	shown := preMatch
	if q.Selections[0].Status == market.SelectionWon {
		shown = settled
	} else if q.InPlay {
		shown = inPlay
	}
	if seen := &w.forward.seen[shown]; seen.writer == nil {
		*seen = sighting{w.writerOf(q.Revision), q.Revision, w.now}
	}
	if q.BehindPlay {
		w.count("client sees a source that is behind the play")
	}
}

// checkForward judges a price at which a market is open under a writer. It is told which sightings came before that.
func (w *world) checkForward(who, id string, price odds.Price, under *writer, applies func(*sighting) bool) {
	issued := w.truth.prices[price]
	if !market.IsCanonical(id) || issued.market != issued.provider.name+":"+gameMarket {
		return
	}
	for later := issued.stage + 1; later <= settled; later++ {
		switch seen := &w.forward.seen[later]; {
		case seen.writer == nil || !applies(seen):
		case seen.writer != under && w.nats.lostAt != 0:
			w.count("beyond the promise: the log lost what was known of a game")
		case w.forward.takenBack || w.mayHaveForgottenGame():
			w.count("beyond the promise: a game is taken back or forgotten")
		default:
			w.fail(ForwardOnly, "%s found %s open at %v, though the game had moved on from that at %s", who, id, price, w.position(seen.revision))
		}
	}
}

// noteDelivery is for a message that reaches a writer.
func (w *world) noteDelivery(from *provider, m message) {
	if m.kind == "snapshot" && m.wild && m.view.markets[0].stage < from.view.markets[0].stage {
		w.forward.takenBack = true
	}
}

func (w *world) mayHaveForgottenGame() bool {
	const rememberedFor = 24 * dropAfter
	var ahead, behind time.Duration
	for _, m := range w.machines {
		ahead = max(ahead, m.clock.mostAhead)
		behind = min(behind, m.clock.mostBehind)
	}
	return w.truth.gameLeader.view.markets[0].stage == settled && w.now+ahead-behind > rememberedFor
}

// checkForwardAt judges a client's quotes as of a position that they are complete to.
func (w *world) checkForwardAt(c *client, position uint64) {
	for _, h := range c.quotes {
		if h.quote != nil && h.quote.Status == market.Open && h.revision <= position && w.writerOf(h.revision) == w.writerOf(position) {
			w.checkForward(c.name, h.id, contentOf(h.quote).prices[0], w.writerOf(position), func(s *sighting) bool { return s.revision <= position })
		}
	}
}
