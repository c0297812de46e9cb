package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed/odds"
)

// What a subscription is sent.
const (
	ViewQuotes        = "quotes"
	ViewCompare       = "compare"
	ViewOpportunities = "opportunities"
)

// The ways to take a margin out.
const (
	Multiplicative = "multiplicative"
	Power          = "power"
	Shin           = "shin"
)

// The kinds of opportunity.
const (
	Arbitrage = "arbitrage"
	Value     = "value"
)

const (
	// MaxVenues bounds each list of the Settings.
	MaxVenues = 256
	// maxAgeMS is a year.
	maxAgeMS = 365 * 24 * 60 * 60 * 1000
)

// Settings say how the sources of a market are compared. The zero Settings ask for quotes instead.
type Settings struct {
	View string `json:"view,omitempty"`
	// Bookmakers and Reference have entries FEED or FEED/BOOKMAKER.
	Bookmakers List    `json:"bookmakers,omitempty"`
	Reference  List    `json:"reference,omitempty"`
	Method     string  `json:"method,omitempty"`
	MaxAgeMS   uint64  `json:"max_age_ms,omitempty"`
	Stake      Decimal `json:"stake,omitempty"`
	// The rest are for opportunities only.
	Kind     string  `json:"kind,omitempty"`
	MinEdge  Decimal `json:"min_edge,omitempty"`
	Outliers bool    `json:"outliers,omitempty"`
}

// The names of the Settings besides the view, as keys and as query parameters.
var (
	CompareKeys     = []string{"bookmakers", "reference", "method", "max_age_ms", "stake"}
	OpportunityKeys = []string{"kind", "min_edge", "outliers"}
)

// List may also be written as one string, with commas.
type List []string

// UnmarshalJSON implements json.Unmarshaler.
func (l *List) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*[]string)(l))
	}
	*l = SplitAtCommas([]string{text})
	return nil
}

// SplitAtCommas returns the entries of some lists that are written with commas.
func SplitAtCommas(lists []string) []string {
	return strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' })
}

// Decimal is a number as it was written, with or without quotation marks.
type Decimal string

// UnmarshalJSON implements json.Unmarshaler. Complete says what is wrong with the text.
func (d *Decimal) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*d = Decimal(strings.Trim(string(data), `"`))
	}
	return nil
}

// ParseSettings reads and completes those of a view from query parameters.
func ParseSettings(query url.Values, view string) (Settings, error) {
	maxAge, ageErr := ParseNumber(query, "max_age_ms", 0, 1, min(maxAgeMS, math.MaxInt))
	outliers, outliersErr := ParseFlag(query, "outliers")
	s := Settings{
		View: view, Reference: SplitAtCommas(query["reference"]), Method: query.Get("method"), MaxAgeMS: uint64(maxAge),
		Stake: Decimal(query.Get("stake")), Kind: query.Get("kind"), MinEdge: Decimal(query.Get("min_edge")),
		Outliers: outliers != nil && *outliers,
	}
	if s.Compares() {
		s.Bookmakers = SplitAtCommas(slices.Concat(query["bookmaker"], query["bookmakers"]))
	}
	err := cmp.Or(ageErr, outliersErr, s.Complete())
	return s, err
}

// AddTo is the opposite of ParseSettings.
func (s *Settings) AddTo(query url.Values) {
	query["bookmakers"] = s.Bookmakers
	query["reference"] = s.Reference
	texts := map[string]string{"method": s.Method, "stake": string(s.Stake), "kind": s.Kind, "min_edge": string(s.MinEdge)}
	if s.MaxAgeMS > 0 {
		texts["max_age_ms"] = strconv.FormatUint(s.MaxAgeMS, 10)
	}
	if s.Outliers {
		texts["outliers"] = "true"
	}
	for name, text := range texts {
		if text != "" {
			query.Set(name, text)
		}
	}
}

// Compares reports whether the view is another than that of quotes.
func (s *Settings) Compares() bool { return s.View != "" && s.View != ViewQuotes }

// Complete names a setting that is wrong. Otherwise it writes Settings that mean the same in the same way.
func (s *Settings) Complete() error {
	if err := cmp.Or(s.checkView(), s.completeLists(), s.completeNumbers()); err != nil || !s.Compares() {
		return err
	}
	s.Method = cmp.Or(s.Method, Multiplicative)
	return cmp.Or(oneOf("method", s.Method, Multiplicative, Power, Shin), oneOf("kind", s.Kind, Arbitrage, Value))
}

func oneOf(name, text string, words ...string) error {
	if text == "" || slices.Contains(words, text) {
		return nil
	}
	last := len(words) - 1
	return fmt.Errorf("%s is %.40q: use %s or %s", name, text, strings.Join(words[:last], ", "), words[last])
}

func (s *Settings) checkView() error {
	if err := oneOf("view", s.View, ViewQuotes, ViewCompare, ViewOpportunities); err != nil {
		return err
	}
	given := url.Values{}
	s.AddTo(given)
	for _, name := range slices.Concat(CompareKeys, OpportunityKeys) {
		switch {
		case len(given[name]) == 0:
		case s.View != ViewOpportunities && slices.Contains(OpportunityKeys, name):
			return fmt.Errorf("%s is a setting of the view opportunities", name)
		case !s.Compares() && name == "bookmakers":
			return errors.New("bookmakers is a setting of the views compare and opportunities: to filter quotes, put it in where")
		case !s.Compares():
			return fmt.Errorf("%s is a setting of the views compare and opportunities", name)
		}
	}
	return nil
}

func (s *Settings) completeLists() error {
	s.Bookmakers = slices.Compact(slices.Sorted(slices.Values(s.Bookmakers)))
	return cmp.Or(checkVenues("bookmakers", s.Bookmakers), checkVenues("reference", s.Reference))
}

func checkVenues(name string, venues []string) error {
	if len(venues) > MaxVenues {
		return fmt.Errorf("%s has %d entries: give at most %d", name, len(venues), MaxVenues)
	}
	for _, venue := range venues {
		if venue == "" || len(venue) > MaxEntryBytes || venue[0] == '/' || venue[len(venue)-1] == '/' {
			return fmt.Errorf("%s has the entry %.40q: use FEED or FEED/BOOKMAKER", name, venue)
		}
	}
	return nil
}

func (s *Settings) completeNumbers() error {
	if s.MaxAgeMS > maxAgeMS {
		return fmt.Errorf("max_age_ms is %d: use at most %d", s.MaxAgeMS, uint64(maxAgeMS))
	}
	if s.Stake != "" {
		stake, err := odds.ParseAmount(s.Stake)
		if err != nil || stake.Millionths() == 0 {
			return fmt.Errorf("stake is %.40q: use an amount above 0, such as 100", s.Stake)
		}
		s.Stake = Decimal(stake.String())
	}
	if s.MinEdge != "" {
		edge, err := strconv.ParseFloat(string(s.MinEdge), 64)
		if err != nil || !(edge >= 0 && edge <= 1e6) {
			return fmt.Errorf("min_edge is %.40q: use a share of 0 or more, such as 0.02 for 2%%", s.MinEdge)
		}
		s.MinEdge = ""
		if edge > 0 {
			s.MinEdge = Decimal(strconv.FormatFloat(edge, 'g', -1, 64))
		}
	}
	return nil
}

// Finding is one message of a view other than quotes: a market's comparison, or an opportunity in it.
type Finding struct {
	ID string
	// Since is when it was first found, in Unix milliseconds.
	Since int64
	// Digest changes with all that the Message says, apart from when that expires.
	Digest  uint64
	Message []byte
}

// Report is what such a view has to say of one canonical market.
type Report struct {
	// Findings are in order of ID.
	Findings []Finding
	// StaleAt, unless 0, is when the view would say something else though no quote had changed.
	StaleAt int64
	// Slack is about how far a price's implied probability can move before the findings are likely
	// to change. It only decides which markets are compared first.
	Slack float64
}

// AppendFinding appends a finding's message, for one subscription.
func AppendFinding(dst []byte, subscription string, f *Finding) []byte {
	dst = append(dst, f.Message[:len(f.Message)-1]...)
	return append(appendText(dst, `,"subscription":`, subscription), '}')
}

// AppendWithdrawn appends a withdrawn message.
func AppendWithdrawn(dst []byte, subscription, id string) []byte {
	dst = appendText(dst, `{"type":"withdrawn","id":`, id)
	return append(appendText(dst, `,"subscription":`, subscription), '}')
}
