package adapter

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
)

// Out gathers the envelopes of one payload, and reuses their memory for the next.
type Out struct {
	Envelopes []feed.Envelope
}

// Reset starts on the next payload.
func (o *Out) Reset() { o.Envelopes = o.Envelopes[:0] }

// Report returns where to count omissions and state facts, until the next Add. It belongs to the
// newest envelope, or to an empty Aside if there is none yet.
func (o *Out) Report() *feed.Report {
	if len(o.Envelopes) == 0 {
		o.Add(feed.Aside, "")
	}
	return &o.Envelopes[len(o.Envelopes)-1].Report
}

// Add appends an empty envelope, valid until the next call.
func (o *Out) Add(kind feed.Kind, stream string) *feed.Envelope {
	n := len(o.Envelopes)
	o.Envelopes = slices.Grow(o.Envelopes, 1)[:n+1]
	e := &o.Envelopes[n]
	e.Reset()
	e.Kind = kind
	e.Stream = stream
	return e
}
