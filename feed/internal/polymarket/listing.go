package polymarket

import (
	"encoding/json"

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

	AcceptingOrders bool    `json:"acceptingOrders,omitempty"`
	Closed          bool    `json:"closed,omitempty"`
	Archived        bool    `json:"archived,omitempty"`
	SecondsDelay    float64 `json:"secondsDelay,omitempty"`
	Prices          list    `json:"outcomePrices,omitempty"`
	Resolution      string  `json:"umaResolutionStatus,omitempty"`

	Type       string `json:"sportsMarketType,omitempty"`
	Line       scalar `json:"line,omitempty"`
	GameStart  string `json:"gameStartTime,omitempty"`
	EventStart string `json:"eventStartTime,omitempty"`

	Event gammaEvent `json:"event"`
}

type gammaEvent struct {
	ID     scalar `json:"id,omitempty"`
	GameID scalar `json:"gameId,omitempty"`
	Slug   string `json:"slug,omitempty"`
	Title  string `json:"title,omitempty"`
	Start  string `json:"startTime,omitempty"`
	Live   bool   `json:"live,omitempty"`
	Tags   []tag  `json:"tags,omitempty"`
	Teams  []team `json:"teams,omitempty"`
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
	return payouts, payouts[0]+payouts[1] == wholeShare && (l.Resolution == "resolved" || l.Resolution == "" && outright)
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
