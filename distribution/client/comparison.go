package client

import "github.com/oddspine/oddspine/market"

// Comparison is a game or a race with its providers side by side, as things stood
// when it was read. Prices are text in the Client's format, as a check takes
// them. A text is empty where there is no such figure.
type Comparison struct {
	Event   EventSummary     `json:"event"`
	Markets []ComparedMarket `json:"markets"`
	// OtherMarkets has the IDs of those that are neither canonical nor a source.
	OtherMarkets []string `json:"other_markets"`
}

// Standing says whether a market's or a source's prices could be used.
type Standing struct {
	// Source names a source, or the one that a canonical market follows.
	Source    string         `json:"source"`
	Feed      string         `json:"feed"`
	Status    market.Status  `json:"status"`
	Reasons   market.Reasons `json:"reasons"`
	Revision  uint64         `json:"revision"`
	ExpiresAt int64          `json:"expires_at"`
	Usable    bool           `json:"usable"`
	// Recorded is set if the feed plays a recording.
	Recorded bool `json:"recorded,omitempty"`
}

// Subject says what a market counts and whose count it is, as a quote does.
type Subject struct {
	Stat        string `json:"stat,omitempty"`
	Participant string `json:"participant,omitempty"`
	Main        bool   `json:"main,omitempty"`
}

// SourceTerms says whose prices a source has, and how they differ from others'.
type SourceTerms struct {
	Bookmaker     string `json:"bookmaker,omitempty"`
	BookmakerName string `json:"bookmaker_name,omitempty"`
	// UpdatedAt is when a polled provider last confirmed all of the prices, or 0.
	UpdatedAt int64        `json:"updated_at,omitempty"`
	Rules     market.Rules `json:"rules,omitempty"`
}

// ComparedMarket is a canonical market with its sources.
type ComparedMarket struct {
	Market     string `json:"market"`
	Name       string `json:"name"`
	MarketType string `json:"market_type"`
	Line       string `json:"line,omitempty"`
	Period     string `json:"period,omitempty"`
	Subject
	Standing
	// Event is set unless the market is part of a Comparison, and Life only in a Watch.
	Event *EventDetails `json:"event,omitempty"`
	Life
	// BestMargin is the sum of 1/price over the best back prices, less 1.
	BestMargin string              `json:"best_margin"`
	Sources    []ComparedSource    `json:"sources"`
	Selections []ComparedSelection `json:"selections"`
}

// ComparedSource is one provider's side of a ComparedMarket.
type ComparedSource struct {
	Standing
	SourceTerms
	Markets  []string `json:"markets"`
	SizeUnit string   `json:"size_unit"`
	Margin   string   `json:"margin"`
	// Outlier is set if its prices are far from those of all others.
	Outlier bool `json:"outlier"`
}

// ComparedSelection is an outcome with what each source offers on it.
type ComparedSelection struct {
	ID     string                 `json:"id"`
	Name   string                 `json:"name"`
	Status market.SelectionStatus `json:"status"`
	// BestBack and BestLay are nil if no source has a usable price.
	BestBack *BestPrice `json:"best_back"`
	BestLay  *BestPrice `json:"best_lay"`
	// BestNet is the back price that pays most after fees. It and Fair are nil if there is none.
	BestNet *BestPrice     `json:"best_net"`
	Fair    *Fair          `json:"fair"`
	Prices  []SourcePrices `json:"prices"`
}

// Fair is a selection's chance with no margin, and the price that goes with it.
type Fair struct {
	Probability string `json:"probability"`
	Price       string `json:"price"`
}

// EventDetails describes the game or race of a canonical market.
type EventDetails struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Sport  string `json:"sport"`
	League string `json:"league"`
	Home   string `json:"home,omitempty"`
	Away   string `json:"away,omitempty"`
	// Start is in Unix milliseconds, or 0.
	Start  int64  `json:"start,omitempty"`
	Score  string `json:"score,omitempty"`
	InPlay bool   `json:"in_play"`
}

// Origin says where a price is from, in the terms of a check.
type Origin struct {
	Source    string `json:"source"`
	Market    string `json:"market"`
	Selection string `json:"selection"`
	Revision  uint64 `json:"revision"`
}

// BestPrice is the best usable price on one side of a selection.
type BestPrice struct {
	Origin
	Price string `json:"price"`
	Size  string `json:"size"`
	// Net is set only in a BestNet.
	Net string `json:"net,omitempty"`
}

// SourcePrices is what one source offers on a selection.
type SourcePrices struct {
	Origin
	Status market.SelectionStatus `json:"status"`
	Usable bool                   `json:"usable"`
	// Back and Lay hold prices with their sizes, best first.
	Back [][2]string `json:"back"`
	Lay  [][2]string `json:"lay"`
	// Probabilities has the price with the source's margin taken out, by the methods
	// multiplicative, power and shin. It is nil if the source has no margin.
	Probabilities map[string]string `json:"probabilities"`
	// Net is the back price after fees, and Edge the fair probability times that, less 1.
	Net  string `json:"net"`
	Edge string `json:"edge"`
}
