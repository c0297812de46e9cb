package polymarket

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/internal/gametext"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// listing is a market as Gamma has it, under Gamma's names, with its event. Only
// these fields are journaled: the rest is prose and figures that change on every poll.
type listing struct {
	ID       string `json:"conditionId"`
	Slug     string `json:"slug,omitempty"`
	Question string `json:"question,omitempty"`
	Tokens   list   `json:"clobTokenIds"`
	Outcomes list   `json:"outcomes"`

	AcceptingOrders bool        `json:"acceptingOrders,omitempty"`
	Closed          bool        `json:"closed,omitempty"`
	Archived        bool        `json:"archived,omitempty"`
	SecondsDelay    float64     `json:"secondsDelay,omitempty"`
	Prices          list        `json:"outcomePrices,omitempty"`
	Resolution      string      `json:"umaResolutionStatus,omitempty"`
	ResolutionV2    string      `json:"resolutionStatus,omitempty"`
	FeesEnabled     *bool       `json:"feesEnabled,omitempty"`
	Fees            feeSchedule `json:"feeSchedule,omitzero"`

	Type       string `json:"sportsMarketType,omitempty"`
	Line       scalar `json:"line,omitempty"`
	GameStart  string `json:"gameStartTime,omitempty"`
	EventStart string `json:"eventStartTime,omitempty"`

	// NegRisk is set where only one of the event's markets can win. Item says which this is.
	NegRisk      bool   `json:"negRisk,omitempty"`
	NegRiskOther bool   `json:"negRiskOther,omitempty"`
	Item         string `json:"groupItemTitle,omitempty"`

	Event gammaEvent `json:"event"`
	// GammaID is Gamma's spelling of the ID, where that is shorter.
	GammaID string `json:"gammaId,omitempty"`
	// Overtime is read from the description, for a period that it may follow.
	Overtime gametext.Overtime `json:"overtime,omitempty"`

	version string
	asOf    time.Time
}

// gammaMarket adds the fields that are read and not journaled.
type gammaMarket struct {
	listing
	Version     string `json:"version"`
	Positions   list   `json:"positionIds"`
	Description string `json:"description"`
}

// shortIDBytes is the length of a condition ID of 31 bytes in hex. The market channel may add a zero byte.
const shortIDBytes = 2 + 2*31

func paddedID(id string) string {
	if len(id) == shortIDBytes && strings.HasPrefix(id, "0x") {
		return id + "00"
	}
	return id
}

// within returns the market as it is journaled. Its version says which IDs are traded, even if it has both kinds.
func (m *gammaMarket) within(event gammaEvent, asOf time.Time) listing {
	l := m.listing
	l.Event = event
	l.asOf = asOf
	l.version = m.Version
	l.ID = paddedID(m.ID)
	if l.ID != m.ID {
		l.GammaID = m.ID
	}
	switch m.Version {
	case "", "v1":
	case "v2":
		l.Tokens = m.Positions
	default:
		l.Tokens = nil
	}
	if l.Type != "" && gametext.EndsGame(event.competition().sport, readType(strings.ToLower(l.Type)).period) {
		l.Overtime = gametext.ReadOvertime(m.Description)
	}
	if !l.Closed {
		l.Prices = nil // They are the last trade's, and would make each poll a change.
	}
	return l
}

type feeSchedule struct {
	Rate     scalar `json:"rate,omitempty"`
	Exponent scalar `json:"exponent,omitempty"`
}

// gammaSport is a league in Gamma's /sports.
type gammaSport struct {
	Code string `json:"sport,omitempty"`
	Name string `json:"name,omitempty"`
	// Ordering is the side that a title names first, and Tags lists tags' IDs.
	Ordering string `json:"ordering,omitempty"`
	Tags     string `json:"tags,omitempty"`
}

type gammaEvent struct {
	ID     scalar     `json:"id,omitempty"`
	GameID scalar     `json:"gameId,omitempty"`
	Slug   string     `json:"slug,omitempty"`
	Title  string     `json:"title,omitempty"`
	Start  string     `json:"startTime,omitempty"`
	Date   string     `json:"eventDate,omitempty"`
	Sport  gammaSport `json:"sport,omitzero"`
	Live   bool       `json:"live,omitempty"`
	Tags   []tag      `json:"tags,omitempty"`
	Teams  []team     `json:"teams,omitempty"`
}

type tag struct {
	Slug string `json:"slug"`
}

type team struct {
	Name     string `json:"name"`
	Alias    string `json:"alias,omitempty"`
	League   string `json:"league,omitempty"`
	Ordering string `json:"ordering,omitempty"`
}

// key tells listings apart, also those that have no ID yet.
func (l *listing) key() string { return cmp.Or(l.ID, l.Slug, l.Question) }

// flaw returns the cause for which a listing is not usable.
func (l *listing) flaw() string {
	switch {
	case l.version != "" && l.version != "v1" && l.version != "v2":
		return "unknown_market_version"
	case len(l.Outcomes) > 2:
		return "not_two_outcomes"
	}
	return "no_tokens"
}

// usable is false for a placeholder, which Gamma lists before it has tokens.
func (l *listing) usable() bool {
	return isID([]byte(l.ID)) && len(l.Outcomes) == 2 && len(l.Tokens) == 2 &&
		isID([]byte(l.Tokens[0])) && isID([]byte(l.Tokens[1])) && l.Tokens[0] != l.Tokens[1]
}

// payouts returns what a share of each token pays, in millionths, once that is final.
// Until a market resolves the same field holds its last prices, which look like a split.
func (l *listing) payouts() (payouts [2]uint64, final bool) {
	if len(l.Prices) != len(payouts) {
		return payouts, false
	}
	for i, text := range l.Prices {
		amount, err := odds.ParseAmount(text)
		if err != nil {
			return payouts, false
		}
		payouts[i] = amount.Millionths()
	}
	outright := payouts[0] == 0 || payouts[1] == 0
	resolved := l.Resolution == "resolved" || l.Resolution == "settled" || l.ResolutionV2 == "resolved"
	unstated := l.Resolution == "" && l.ResolutionV2 == ""
	return payouts, payouts[0]+payouts[1] == wholeShare && (resolved || unstated && outright)
}

// list is a JSON array, which Gamma usually writes inside a string.
type list []string

// UnmarshalJSON leaves the list empty for anything else, so that one odd market does
// not spoil its page.
func (l *list) UnmarshalJSON(data []byte) error {
	var inner string
	if json.Unmarshal(data, &inner) == nil {
		data = []byte(inner)
	}
	var items []scalar
	*l = nil
	if wire.Unmarshal(data, &items) == nil {
		for _, item := range items {
			*l = append(*l, string(item))
		}
	}
	return nil
}

// scalar is a string or a number, which Gamma uses by turns. Anything else is empty.
type scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *scalar) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil && json.Unmarshal(data, new(json.Number)) == nil {
		text = string(data)
	}
	*s = scalar(text)
	return nil
}
