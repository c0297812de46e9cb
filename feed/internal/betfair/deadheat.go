package betfair

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

// settleDeadHeat looks for more winners than the market pays, which is Betfair's only sign of a dead
// heat. With one place to share, all of them tied. With several, it does not say which did.
func settleDeadHeat(d *feed.MarketDetails, runners []feed.SelectionChange) {
	var won, placed int
	for i := range runners {
		switch runners[i].Status.Value {
		case feed.SelectionWon:
			won++
		case feed.SelectionPlaced:
			placed++
		default:
		}
	}
	places := d.Winners.Value
	switch {
	case places == 0:
	case d.Type.Value == "each_way":
		// One factor cannot serve both the win and the place part of a bet.
		d.ResultIncomplete.Value = won > 1 || won+placed > places
	case places > 1:
		d.ResultIncomplete.Value = won+placed > places
	case won > 1:
		shareWin(runners, odds.Millionths(1e6/uint64(won)))
	}
}

func shareWin(runners []feed.SelectionChange, factor odds.Amount) {
	for i := range runners {
		if r := &runners[i]; r.Status.Value == feed.SelectionWon {
			r.Settlement = new(*r.Settlement) // Runners may share one.
			r.Settlement.DeadHeatFactor.Value = factor
		}
	}
}
