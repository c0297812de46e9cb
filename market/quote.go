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
	Activity
	Description
	// ExpiresAt is when the prices run out unless they are renewed. It is not
	// part of the revision.
	ExpiresAt int64
	// Recorded is set if the feed plays a recording: the prices are from the past, whatever their status.
	Recorded bool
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

// Activity is what changes as often as sizes do, and like them never makes it another bet.
type Activity struct {
	// UpdatedAt is when a polled provider last confirmed the prices, or 0.
	UpdatedAt int64
	// TotalMatched is the volume traded on the whole market, where the provider states it.
	TotalMatched odds.Amount
}

// Rules is a set of ways in which a venue is known to settle unusually.
type Rules = feed.Rules

// The rules.
const (
	TieHalf          = feed.TieHalf
	AbsentFairPrice  = feed.AbsentFairPrice
	RetirementStands = feed.RetirementStands
)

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
	// CanonicalType is our type for the bet, where MarketType is the provider's own word for it.
	CanonicalType string
	// Stat is what is counted, if not the game's own score. Participant is whose count it is: a
	// player's name, home or away.
	Stat, Participant string
	// Main is set on a bookmaker's main line of a spread or total, and on the canonical market of
	// the line that most sources have as their main one.
	Main bool
	Offer
	Event Event
	// Certainty is how sure the provider is of a result, or 0.
	Certainty int
	Cancels   []feed.Cancel
	// ResultIncomplete is set if the result lacks a factor that decides what a winner pays.
	ResultIncomplete bool
	// BehindPlay marks a source whose prices are from before the game began, although the game
	// is known to be in play. No canonical market follows it, and it gives no best price.
	BehindPlay bool
}

// Offer says who offers a market, and on what terms. A canonical market has that of the source followed.
type Offer struct {
	// Bookmaker is whose price it is, where one feed carries several.
	Bookmaker, BookmakerName string
	// Link is the provider's page for the market.
	Link  string
	Fee   odds.Fee
	Rules Rules
	// Winners is how many selections win, or 0 if the provider does not say.
	Winners int
	// EachWayDivisor divides the odds for the place part of an each-way bet.
	EachWayDivisor odds.Amount
}

// Equal reports whether d and other say the same.
func (d *Description) Equal(other *Description) bool {
	return d.Feed == other.Feed && d.Source == other.Source && d.Canonical == other.Canonical &&
		d.Name == other.Name && d.MarketType == other.MarketType && d.Period == other.Period &&
		d.Line == other.Line && d.SizeUnit == other.SizeUnit && d.Event == other.Event &&
		d.CanonicalType == other.CanonicalType && d.Stat == other.Stat && d.Participant == other.Participant &&
		d.Main == other.Main && d.Offer == other.Offer && d.BehindPlay == other.BehindPlay &&
		d.Certainty == other.Certainty && d.ResultIncomplete == other.ResultIncomplete && slices.Equal(d.Cancels, other.Cancels)
}

// Event is the game or race that a market is about.
type Event struct {
	ID, ProviderID string
	Sport, League  string
	Name           string
	Home, Away     string
	Start          int64
	Score, Clock   string
	// Date is the local day, as 2026-08-15, of an event whose time is not known.
	Date           string
	Venue, Country string
	// Race tells the races apart where the provider's event is a whole meeting.
	Race string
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
	ProjectedSP      odds.Price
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
