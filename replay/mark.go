package replay

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/internal/duration"
	"github.com/oddspine/oddspine/internal/timestamp"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// maxTimeMS is in the year 5138. A writer's positions start at the clock in microseconds, so
// they all lie above it.
const maxTimeMS = 1e14

// Mark is a place in a journal: a position, or a time in Unix milliseconds. The zero Mark is none.
type Mark struct {
	Position uint64
	Time     int64
}

// ParseMark reads a position, or a time: in RFC 3339, in Unix milliseconds, as "now", or
// counted back from now, like -10m.
func ParseMark(text string, now time.Time) (Mark, error) {
	if number, err := strconv.ParseUint(text, 10, 63); err == nil && number >= maxTimeMS {
		return Mark{Position: number}, nil
	}
	ms, ok := timestamp.Parse(text)
	if ago, err := duration.Parse(text); text == "now" || err == nil && strings.HasPrefix(text, "-") {
		ms = now.Add(ago).UnixMilli()
		ok = true
	}
	if !ok || ms <= 0 {
		return Mark{}, fmt.Errorf("invalid position or time %.60q: write one like 2026-12-25T08:00:00Z, 1798185600000 or -10m", text)
	}
	return Mark{Time: ms}, nil
}

// String returns what ParseMark reads back.
func (m Mark) String() string {
	switch {
	case m.Position != 0:
		return strconv.FormatUint(m.Position, 10)
	case m.Time != 0:
		return time.UnixMilli(m.Time).UTC().Format("2006-01-02T15:04:05.000Z")
	}
	return ""
}

// MarshalText implements encoding.TextMarshaler.
func (m Mark) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is ParseMark at the present time.
func (m *Mark) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMark(string(text), time.Now())
	return err
}

// UnmarshalJSON takes a number as well as a string.
func (m *Mark) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return m.UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}

func timeText(ms int64) string { return Mark{Time: ms}.String() }

// Selection narrows what is asked of a Journal. The zero Selection is all that it holds.
type Selection struct {
	// Feed takes in the canonical markets that follow it.
	Feed   string `json:"feed,omitempty"`
	Market string `json:"market,omitempty"`
	// From and To both belong to the range.
	From Mark `json:"from,omitzero"`
	To   Mark `json:"to,omitzero"`
}

// Validate says what is wrong with a Selection that could match in no journal.
func (s *Selection) Validate() error {
	switch {
	case s.Market != "" && !strings.Contains(s.Market, ":"):
		return fmt.Errorf("invalid market ID %.80q: write FEED:ID, such as acme:m1", s.Market)
	case s.To.Position != 0 && s.From.Position > s.To.Position, s.To.Time != 0 && s.From.Time > s.To.Time:
		return errors.New("the range ends before it starts")
	case s.Feed != "":
		return normalizer.CheckFeedName(s.Feed)
	}
	return nil
}

func (s *Selection) name() string {
	switch {
	case s.Feed+s.Market == "":
		return "any market"
	case s.Market == "":
		return "a market of feed " + s.Feed
	case s.Feed == "":
		return fmt.Sprintf("market %.200q", s.Market)
	}
	return fmt.Sprintf("market %.200q of feed %s", s.Market, s.Feed)
}

func (s *Selection) takes(q *market.Quote) bool {
	return (s.Feed == "" || s.Feed == q.Feed) && (s.Market == "" || s.Market == q.Market)
}

// concerns is generous: a difference that is in no one market, or in a canonical market's
// feed, may touch the market selected.
func (s *Selection) concerns(d *Difference) bool {
	if s.Feed != "" && d.Feed != "" && d.Feed != s.Feed {
		return false
	}
	if s.Market == "" || d.Market != "" {
		return s.Market == "" || d.Market == s.Market
	}
	feedName, _ := normalizer.SplitMarketID(s.Market)
	return d.Feed == "" || d.Feed == feedName || market.IsCanonical(s.Market)
}
