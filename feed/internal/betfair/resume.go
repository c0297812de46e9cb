package betfair

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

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
	// ClocksAtMS is how old the clocks are, and Worked whether the subscription has ever had an image.
	ClocksAtMS int64 `json:"clocks_at_ms"`
	Worked     bool  `json:"worked"`
}

func (p *resumePoint) canResume(now time.Time, maxAge time.Duration) bool {
	return p.Clocks.usable() && now.Sub(time.UnixMilli(p.ClocksAtMS)).Abs() < maxAge
}

// subscribing tells the decoder of a subscription that is about to be sent.
type subscribing struct {
	Criteria string `json:"criteria"`
	// From is empty if an image is asked for.
	From         clocks   `json:"from"`
	MarketIDs    []string `json:"market_ids,omitempty"`
	EventTypeIDs []string `json:"event_type_ids,omitempty"`
	Virtual      bool     `json:"virtual,omitempty"`
}

// ResumePoint implements feed.Decoder.
func (d *Decoder) ResumePoint(name string) []byte {
	s := d.streams.Get(name)
	if s == nil || s.Criteria == "" {
		return nil
	}
	return encode(resumePoint{
		Criteria: s.Criteria, Clocks: s.Clocks, ClocksAtMS: s.ClocksAtMS, Worked: s.Worked, InSync: s.Epoch > 0 && !s.Lost && !s.Interrupted,
	})
}

func (d *Decoder) subscribe(s *stream, p *feed.Payload) error {
	var next subscribing
	if err := json.Unmarshal(p.Data, &next); err != nil {
		return fmt.Errorf("the note of a subscription: %w", err)
	}
	if next.Criteria != s.Criteria {
		s.Criteria = next.Criteria
		s.Clocks = clocks{}
		s.Worked = false
	}
	s.Expected = next.MarketIDs
	s.ExpectedSports = next.EventTypeIDs
	s.Virtual = next.Virtual
	// A request made for the link before can reach the connection late. A catch-up from
	// its clock would leave out what has changed and changed back.
	if next.From.usable() && !slices.Equal(next.From.Latest, s.Clocks.Latest) {
		return errors.New("the subscription resumes from another clock than that of the markets")
	}
	return nil
}

// noteClocks keeps the clocks of a message after which the markets are as Betfair has them.
func (s *stream) noteClocks(m *message, arrivedMS int64) {
	if s.Lost || s.Interrupted || len(s.Segments) > 0 {
		return
	}
	if m.changeType == image {
		s.Clocks = clocks{}
	}
	s.Worked = true
	if len(m.clocks.Initial) > 0 {
		s.Clocks.Initial = append(s.Clocks.Initial[:0], m.clocks.Initial...)
	}
	if len(m.clocks.Latest) > 0 {
		s.Clocks.Latest = append(s.Clocks.Latest[:0], m.clocks.Latest...)
		s.ClocksAtMS = min(arrivedMS, cmp.Or(m.envelope.Time, arrivedMS))
	}
	if len(s.Clocks.Initial) > maxClockBytes || len(s.Clocks.Latest) > maxClockBytes {
		s.Clocks = clocks{}
	}
}
