package feed

import "github.com/oddspine/oddspine/feed/odds"

// Trade is one match that a provider reports. It changes no quote.
type Trade struct {
	// Market and Selection are the provider's IDs.
	Market, Selection string
	Price             odds.Price
	Size              odds.Amount
	// Side is that of the customer who took an offer. It is empty where the provider does not say.
	Side TradeSide
}

// TradeSide says whether the taker of a trade backed its selection or laid it.
type TradeSide string

// The sides.
const (
	TakerBacked TradeSide = "back"
	TakerLaid   TradeSide = "lay"
)
