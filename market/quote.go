// Package market holds what users read: the Quote of a market, the Reasons for
// which it is not open, and the Check of a price with its Verdict.
package market

import (
	"slices"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

// Status says whether a market takes bets.
type Status = feed.Status

// A market's statuses.
const (
	Open      = feed.Open
	Suspended = feed.Suspended
	Closed    = feed.Closed
)

// SelectionStatus says whether a selection takes bets, or how it ended.
type SelectionStatus = feed.SelectionStatus

// A selection's statuses.
const (
	SelectionActive    = feed.SelectionActive
	SelectionSuspended = feed.SelectionSuspended
	SelectionRemoved   = feed.SelectionRemoved
	SelectionWon       = feed.SelectionWon
	SelectionPlaced    = feed.SelectionPlaced
	SelectionLost      = feed.SelectionLost
	SelectionVoid      = feed.SelectionVoid
)

// Quote is the state of one market at one revision. Times are Unix
// milliseconds.
type Quote struct {
	// Market is FEED:PROVIDER_ID, or starts with "c:" for a canonical market, which
	// follows one such market at a time.
	Market string
	Stamp
	State
	Description
	// ExpiresAt is when the prices run out unless they are renewed. It is not
	// part of the revision.
	ExpiresAt int64
	// Selections are in display order.
	Selections []Selection
}

// Stamp identifies the input that made a revision.
type Stamp struct {
	// Revision is that input's position in its shard.
	Revision   uint64
	Epoch, Seq uint64
	EventTime  int64
	IngestTime int64
}

// State says whether and how a market is trading.
type State struct {
	// Generation rises when the market is rebuilt from a snapshot.
	Generation uint64
	Status     Status
	Reasons    Reasons
	InPlay     bool
	BetDelayMS int64
}

// Description says what a market is.
type Description struct {
	// Feed is where the prices come from, and what renews them.
	Feed string
	// Source is the market that a canonical one follows. Canonical is the other way
	// round. Each is empty where there is none.
	Source, Canonical string
	Name              string
	MarketType        string
	// Line is a handicap or total as a decimal number, or empty.
	Line string
	// Period is the part of the game that counts, such as first_half. Empty means
	// all of it, by the sport's usual rules.
	Period string
	// SizeUnit is the unit of sizes and volumes, such as GBP.
	SizeUnit string
	Event    Event
	// Certainty is how sure the provider is of a result, or 0.
	Certainty int
	Cancels   []feed.Cancel
	// BehindPlay marks a source whose prices are from before the game began, although the game
	// is known to be in play. No canonical market follows it, and it gives no best price.
	BehindPlay bool
}

// Equal reports whether d and other say the same.
func (d *Description) Equal(other *Description) bool {
	return d.Feed == other.Feed && d.Source == other.Source && d.Canonical == other.Canonical &&
		d.Name == other.Name && d.MarketType == other.MarketType && d.Period == other.Period &&
		d.Line == other.Line && d.SizeUnit == other.SizeUnit && d.Event == other.Event &&
		d.Certainty == other.Certainty && d.BehindPlay == other.BehindPlay && slices.Equal(d.Cancels, other.Cancels)
}

// Event is the game or race that a market is about.
type Event struct {
	ID, ProviderID string
	Sport, League  string
	Name           string
	Home, Away     string
	Start          int64
	Score, Clock   string
}

// Selection is one outcome of a market.
type Selection struct {
	ID, Name string
	// Key is the ID of the same selection in the canonical market, or empty.
	Key    string
	Status SelectionStatus
	// Back is what a customer can take, highest odds first. Lay is lowest first.
	Back, Lay []Level
	Figures
}

// Figures are a selection's numbers besides its ladders. Each is its zero
// value where the provider does not give it.
type Figures struct {
	Last             odds.Price
	Volume           odds.Amount
	SP               odds.Price
	VoidFactor       odds.Amount
	DeadHeatFactor   odds.Amount
	AdjustmentFactor odds.Amount
}

// Level is a price and the size on offer at it. A bookmaker states no size.
type Level struct {
	Price odds.Price
	Size  odds.Amount
}

// Selection returns the selection with the given ID, or nil.
func (q *Quote) Selection(id string) *Selection {
	for i := range q.Selections {
		if q.Selections[i].ID == id {
			return &q.Selections[i]
		}
	}
	return nil
}

// Usable reports whether a selection's prices may be used at now, which is a
// time on the gateway's clock.
func (q *Quote) Usable(selection string, now time.Time) bool {
	s := q.Selection(selection)
	return s != nil && s.Status == SelectionActive && q.Status == Open && now.UnixMilli() < q.ExpiresAt
}

// Clone returns a copy that shares no memory that can change.
func (q *Quote) Clone() *Quote {
	clone := *q
	clone.Cancels = slices.Clone(q.Cancels)
	clone.Selections = slices.Clone(q.Selections)
	for i := range clone.Selections {
		s := &clone.Selections[i]
		s.Back, s.Lay = slices.Clone(s.Back), slices.Clone(s.Lay)
	}
	return &clone
}
