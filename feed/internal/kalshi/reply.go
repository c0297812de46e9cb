package kalshi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

var (
	// descriptive matches the fields whose shape may vary without harm to a price.
	descriptive = regexp.MustCompile(`custom_strike|product_metadata|tags`)
)

// reply is the body of any call but that for the status.
type reply struct {
	Cursor     string       `json:"cursor"`
	Events     []restEvent  `json:"events"`
	Event      *restEvent   `json:"event"`
	Markets    []restMarket `json:"markets"`
	Milestones []milestone  `json:"milestones"`
	Series     *restSeries  `json:"series"`
}

type restSeries struct {
	Ticker        string      `json:"ticker"`
	Title         string      `json:"title,omitempty"`
	Tags          []string    `json:"tags,omitempty"`
	FeeType       string      `json:"fee_type,omitempty"`
	FeeMultiplier json.Number `json:"fee_multiplier,omitempty"`
}

type restEvent struct {
	Ticker    string       `json:"event_ticker"`
	Series    string       `json:"series_ticker"`
	Title     string       `json:"title"`
	Category  string       `json:"category"`
	Index     *int         `json:"exchange_index"`
	Markets   []restMarket `json:"markets"`
	Exclusive bool         `json:"mutually_exclusive"`
	Metadata  struct {
		Competition string `json:"competition"`
		Scope       string `json:"competition_scope"`
	} `json:"product_metadata"`
	FeeType       string      `json:"fee_type_override"`
	FeeMultiplier json.Number `json:"fee_multiplier_override"`
}

func (e *restEvent) series() string {
	prefix, _, _ := strings.Cut(e.Ticker, "-")
	return cmp.Or(e.Series, prefix)
}

type restMarket struct {
	Ticker      string                     `json:"ticker"`
	Event       string                     `json:"event_ticker"`
	Title       string                     `json:"title"`
	YesTitle    string                     `json:"yes_sub_title"`
	Status      string                     `json:"status"`
	Result      string                     `json:"result"`
	OpenTime    string                     `json:"open_time"`
	CloseTime   string                     `json:"close_time"`
	StrikeType  string                     `json:"strike_type"`
	FloorStrike json.RawMessage            `json:"floor_strike"`
	Dollars     string                     `json:"settlement_value_dollars"`
	Cents       json.RawMessage            `json:"settlement_value"`
	Index       *int                       `json:"exchange_index"`
	Strike      map[string]json.RawMessage `json:"custom_strike"`
	Rules       string                     `json:"rules_primary"`
	MoreRules   string                     `json:"rules_secondary"`
	Last        string                     `json:"last_price_dollars"`
	Volume      string                     `json:"volume_fp"`
}

// hasResult is false for one that is in dispute, which is not one to settle on.
func (m *restMarket) hasResult() bool {
	return m.Result != "" && statuses[m.Status] == feed.Closed && m.Status != disputed
}

type milestone struct {
	Start  string   `json:"start_date"`
	Events []string `json:"related_event_tickers"`
}

// readReply moves the markets that stand beside a single event into it.
func readReply(body []byte) (*reply, error) {
	r := &reply{}
	err := wire.Unmarshal(body, r)
	if odd, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && descriptive.MatchString(odd.Field) {
		err = nil // The field is left empty, and the rest has been read.
	}
	if err != nil {
		return nil, fmt.Errorf("a REST reply is unreadable: %w", err)
	}
	if r.Event != nil {
		if len(r.Event.Markets) == 0 {
			r.Event.Markets = r.Markets
		}
		r.Events = []restEvent{*r.Event}
		r.Markets = nil
	}
	return r, nil
}

// millis reads RFC 3339, and gives 0 for anything else.
func millis(text string) int64 {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0
	}
	return max(t.UnixMilli(), 0)
}
