package feed

import "github.com/oddspine/oddspine/feed/odds"

// MarketChange is what one message says about one market. What it leaves out
// stays as it was.
type MarketChange struct {
	// ID is the provider's.
	ID []byte
	// Image drops all that is held for the market first, and brings the market
	// back in sync.
	Image bool
	// Books is an Image of the ladders alone: all else stays.
	Books bool
	// Lost means that a change to this market alone went missing. It is suspended
	// until an Image.
	Lost bool
	// Mirrored makes the market's two selections one book seen from both sides,
	// until the next Image. A change to the full ladders or last price of either
	// also applies to the other, at the complementary price.
	Mirrored bool
	// PreferDisplay serves each side from its display ladder, unless that is empty, until the next Image.
	PreferDisplay bool
	// Roster means that the selections that have a Status here are all of the
	// market's, in display order. Any other that is active becomes suspended.
	Roster bool
	// Invalid says which value made no sense. The market is then suspended until
	// a snapshot or an Image.
	Invalid string

	Status Optional[Status]
	InPlay Optional[bool]
	// PlayByClock means that InPlay says only whether the scheduled start has passed.
	PlayByClock bool
	// UpdatedAt is when a polled provider last confirmed the prices, in Unix milliseconds, or 0.
	UpdatedAt  int64
	BetDelayMS Optional[int64]
	// TotalMatched is the volume traded on all of the market.
	TotalMatched Optional[odds.Amount]
	// Deadline replaces the market's.
	Deadline Optional[Deadline]
	// Details is nil if there are none. Like the rest, it is valid until the decoder's next call.
	Details    *MarketDetails
	Selections []SelectionChange
}

// AddSelection appends an empty change, valid until the next call.
func (m *MarketChange) AddSelection() *SelectionChange {
	s := extend(&m.Selections)
	id, levels := s.ID[:0], s.Levels[:0]
	*s = SelectionChange{} // Clearing in place is quicker than copying a literal.
	s.ID = id
	s.Levels = levels
	return s
}

// Deadline is a time at which a market stops being open without another word from
// the provider. The zero Deadline is none.
type Deadline struct {
	// At is in Unix milliseconds. A recording's clock is its event time.
	At   int64
	Then Lapse
}

// Lapse is what happens at a Deadline. A later Deadline undoes it.
type Lapse uint8

const (
	// GoesStale suspends the market as stale.
	GoesStale Lapse = iota
	// Suspends suspends it on the provider's word.
	Suspends
	// Closes closes it.
	Closes
)

// MarketDetails is the part of a market that rarely changes.
type MarketDetails struct {
	Name, Type, Line, Period, SizeUnit Optional[string]
	// CanonicalType is our type for the bet, where Type is the provider's own word for it. The catalog
	// lists those, and the usual values of Period and Stat.
	CanonicalType, Stat, Participant Optional[string]
	Bookmaker, BookmakerName, Link   Optional[string]
	Main                             Optional[bool]
	Fee                              Optional[odds.Fee]
	Rules                            Optional[Rules]
	Winners                          Optional[int]
	EachWayDivisor                   Optional[odds.Amount]
	// NotOdds marks a market whose ladders hold something other than odds. It
	// never opens and shows no prices.
	NotOdds   Optional[bool]
	Certainty Optional[int]
	Cancels   Optional[[]Cancel]
	// ResultIncomplete says that the result lacks a factor which the provider does not give.
	ResultIncomplete Optional[bool]

	EventID, EventName, Sport, League, Home, Away, Score, Clock Optional[string]
	Start                                                       Optional[int64]
	// Date is the event's local day, as 2026-08-15, where the provider gives no time or only a placeholder.
	Date, Venue, Country Optional[string]
	// Race tells the races apart where the provider's event is a whole meeting.
	Race Optional[string]
}

// Texts returns every text field, for rules that apply to them all.
func (d *MarketDetails) Texts() []Optional[string] {
	return []Optional[string]{
		d.Name, d.Type, d.Line, d.Period, d.SizeUnit,
		d.CanonicalType, d.Stat, d.Participant, d.Bookmaker, d.BookmakerName, d.Link,
		d.EventID, d.EventName, d.Sport, d.League, d.Home, d.Away, d.Score, d.Clock, d.Date, d.Venue, d.Country, d.Race,
	}
}

// Cancel voids the bets placed between two times, in Unix milliseconds. An end
// that is 0 is open.
type Cancel struct {
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end,omitempty"`
}

// SelectionChange is what one message says about one selection.
type SelectionChange struct {
	// ID is the provider's.
	ID     []byte
	Name   Optional[string]
	Status Optional[SelectionStatus]
	Last   Optional[odds.Price]
	// ProjectedSP is the starting price that the provider expects.
	ProjectedSP Optional[odds.Price]
	// Volume counts only for a selection that has no Traded ladder.
	Volume Optional[odds.Amount]
	// Settlement is nil if there is none. The decoder does not reuse it.
	Settlement *Settlement
	Levels     []LevelChange
}

// AddLevel appends a change that sets a level.
func (s *SelectionChange) AddLevel(ladder Ladder, rank uint8, price odds.Price, size odds.Amount) {
	level := extend(&s.Levels)
	*level = LevelChange{} // Filling it in place is quicker than copying a literal.
	level.Ladder = ladder
	level.Rank = rank
	level.Price = price
	level.Size = size
}

// Settlement holds the figures that decide what a bet on a selection pays.
type Settlement struct {
	SP                                           Optional[odds.Price]
	VoidFactor, DeadHeatFactor, AdjustmentFactor Optional[odds.Amount]
}

// LevelChange alters one ladder.
type LevelChange struct {
	Op     Op
	Ladder Ladder
	// Rank is the key on a ranked ladder, with 0 the best. On the others the key
	// is Price.
	Rank  uint8
	Price odds.Price
	Size  odds.Amount
}

// Op is what a LevelChange does.
type Op uint8

// The operations.
const (
	// Set gives a level its size. Size 0 deletes it.
	Set Op = iota
	// Clear empties the ladder.
	Clear
	// Add and Subtract change a level's size by Size, on a ladder keyed by price.
	// Going below 0 shows that the book is wrong, and suspends it until an Image.
	Add
	Subtract
)

// Ladder names one of a selection's lists of levels. Each side is served from
// the first of its ladders that is not empty: full, display, best.
type Ladder uint8

// The ladders.
const (
	// Back and Lay hold every level, keyed by price.
	Back Ladder = iota
	Lay
	// BackDisplay and LayDisplay are ranked, and include implied offers.
	BackDisplay
	LayDisplay
	// BackBest and LayBest are ranked.
	BackBest
	LayBest
	// Traded holds the volume matched at each price.
	Traded
)

// MaxRanks is how many levels a ranked ladder holds.
const MaxRanks = 10
