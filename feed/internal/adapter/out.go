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
