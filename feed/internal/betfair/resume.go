package betfair

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
)

// maxClockBytes bounds a clock, which is saved with every commit.
const maxClockBytes = 4096

// clocks are Betfair's opaque marks of how far a subscription has come.
type clocks struct {
	Initial []byte `json:"initial,omitempty"`
	Latest  []byte `json:"latest,omitempty"`
}

func (c *clocks) usable() bool { return len(c.Initial) > 0 && len(c.Latest) > 0 }

// resumePoint is what the connection learns of the stream with each request.
type resumePoint struct {
	// Criteria identifies the subscription that the clocks are good for.
	Criteria string `json:"criteria"`
	Clocks   clocks `json:"clocks"`
	// InSync means that a request is only for markets that are crossed or invalid.
	InSync bool `json:"in_sync"`
}

// subscribing tells the decoder of a subscription that is about to be sent.
type subscribing struct {
	Criteria string `json:"criteria"`
	// From is empty if an image is asked for.
	From      clocks   `json:"from"`
	MarketIDs []string `json:"market_ids,omitempty"`
}

// ResumePoint implements feed.Decoder.
func (d *Decoder) ResumePoint(name string) []byte {
	s := d.streams.Get(name)
	if s == nil || s.Criteria == "" {
		return nil
	}
	text, _ := json.Marshal(resumePoint{s.Criteria, s.Clocks, s.Epoch > 0 && !s.Lost && !s.Interrupted}) // It cannot fail.
	return text
}

func (d *Decoder) subscribe(s *stream, p *feed.Payload) error {
	var next subscribing
	if err := json.Unmarshal(p.Data, &next); err != nil {
		return fmt.Errorf("the note of a subscription: %w", err)
	}
	if next.Criteria != s.Criteria {
		s.Criteria = next.Criteria
		s.Clocks = clocks{}
	}
	s.Expected = next.MarketIDs
	// A request made for the link before can reach the connection late. A catch-up from
	// its clock would leave out what has changed and changed back.
	if next.From.usable() && !slices.Equal(next.From.Latest, s.Clocks.Latest) {
		return errors.New("the subscription resumes from another clock than that of the markets")
	}
	return nil
}

// noteClocks keeps the clocks of a message after which the markets are as Betfair has them.
func (s *stream) noteClocks(m *message) {
	if s.Lost || s.Interrupted || len(s.Segments) > 0 {
		return
	}
	if m.changeType == image {
		s.Clocks = clocks{}
	}
	if len(m.clocks.Initial) > 0 {
		s.Clocks.Initial = append(s.Clocks.Initial[:0], m.clocks.Initial...)
	}
	if len(m.clocks.Latest) > 0 {
		s.Clocks.Latest = append(s.Clocks.Latest[:0], m.clocks.Latest...)
	}
	if len(s.Clocks.Initial) > maxClockBytes || len(s.Clocks.Latest) > maxClockBytes {
		s.Clocks = clocks{}
	}
}

// missing says what an image lacks of what was subscribed to. To Betfair, a filter that
// matches nothing is no error.
func (s *stream) missing(m *message) string {
	const maxNamed = 10
	markets := m.envelope.Markets
	expected := s.Expected
	s.Expected = nil
	if m.changeType != image {
		return ""
	}
	listed := make(map[string]bool, len(markets))
	for i := range markets {
		listed[string(markets[i].ID)] = true
	}
	ids := slices.DeleteFunc(expected, func(id string) bool { return listed[id] })
	switch {
	case len(ids) > 0:
		return fmt.Sprintf("Betfair has sent nothing for %d of the market_ids, which may be wrong, closed or filtered out: %s",
			len(ids), strings.Join(ids[:min(len(ids), maxNamed)], ", "))
	case len(markets) == 0:
		return "no market matches the feed's filters yet"
	}
	return ""
}
