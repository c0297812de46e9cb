package step

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
)

// Trading is what one message says was matched on one selection. Its lists are the receiver's to keep.
type Trading struct {
	// Market is our ID.
	Market, Selection string
	// EventTime is the provider's time of the message, or 0.
	EventTime int64
	Trades    []feed.Trade
	// Ladder is all that has been matched at each price, if the provider states that. Trades are then its increases.
	Ladder []market.Level
}
