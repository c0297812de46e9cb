// Package gapdetect applies the epoch and sequence rules to one stream.
//
// It releases each message once and in order, keeps those that come early, and
// says whether the stream is in sync. It does no I/O and reads no clock: when
// to ask for a snapshot is for its caller to decide. A caller that also reviews each
// message recovers from a wrong sequence number.
//
// It is public only so that other folders of the module can import it.
package gapdetect

import "github.com/oddspine/oddspine/feed"

// Verdict says what became of a message.
type Verdict uint8

const (
	// Accepted is a message in sequence, a snapshot or a part of one. Only these
	// are signs of life.
	Accepted Verdict = iota
	// Early is ahead of the sequence, or came before its epoch's snapshot.
	Early
	// Repeat is at or below what has been applied.
	Repeat
	// Fenced is from an earlier epoch.
	Fenced
	// Foreign is from another provider.
	Foreign
	// Held is from an epoch that waits for Handoff.
	Held
	// Misfit is a part of a snapshot that is out of order, or makes it too large.
	Misfit
)

// Result is the outcome of Observe.
type Result struct {
	Verdict Verdict
	// Released are the messages to apply, in order. They are valid until the next
	// call, and no longer than the envelope observed.
	Released []*feed.Envelope
	// NewEpoch is set if the message fenced the epoch before it.
	NewEpoch bool
	// Restates is set if the first released message is a snapshot of the very
	// position that had been applied.
	Restates bool
	// A very large snapshot is released in pieces, of which all but the last have a Part below
	// their Parts and leave the stream out of sync. Continues is set with all but the first.
	Continues bool
}

// Position is where a stream stands.
type Position struct {
	// Provider counts once ProviderKnown is set, and Epoch once EpochKnown is.
	Provider      string `json:"provider"`
	ProviderKnown bool   `json:"provider_known"`
	Epoch         uint64 `json:"epoch"`
	EpochKnown    bool   `json:"epoch_known"`
	// Based is set once this epoch has had a snapshot.
	Based bool `json:"based"`
	// Applied is the sequence number released last, and Highest the highest seen
	// in this epoch, in any message.
	Applied uint64 `json:"applied"`
	Highest uint64 `json:"highest"`
	// Doubt is set from an unreadable message until one that is in sequence.
	Doubt bool `json:"doubt"`
	// AwaitsHandoff is set while a new epoch waits for an operator.
	AwaitsHandoff bool `json:"awaits_handoff"`
}

// Detector follows one stream. The zero value is ready, and encoding/json saves
// and restores all of it.
type Detector struct {
	Position Position `json:"position"`
	Pending  Pending  `json:"pending"`
	// RequireHandoff makes each epoch after the first wait for Handoff.
	RequireHandoff bool `json:"require_handoff"`
	// Confirmed is the number of the last delta or heartbeat that was in sequence.
	Confirmed uint64 `json:"confirmed,omitempty"`

	released []*feed.Envelope
}

// InSync reports whether what was released is all that the provider is known to
// have sent.
func (d *Detector) InSync() bool {
	p := &d.Position
	return p.Based && p.Applied >= p.Highest && !p.Doubt
}

// Unreadable notes a message that could not be decoded.
func (d *Detector) Unreadable() { d.Position.Doubt = true }

// Handoff sets the epoch, and forgets the sequence and the provider.
func (d *Detector) Handoff(epoch uint64) {
	d.Position = Position{Epoch: epoch, EpochKnown: true}
	d.Pending = Pending{}
	d.Confirmed = 0
}

// Observe takes the stream's next delta, heartbeat, snapshot or beginning.
func (d *Detector) Observe(e *feed.Envelope) Result {
	clear(d.released)
	d.released = d.released[:0]
	var r Result
	if !d.admit(e, &r) {
		return r
	}
	p := &d.Position
	p.Highest = max(p.Highest, e.Seq)
	switch {
	case e.Kind == feed.Begin:
		p.Based = true
		p.Doubt = false
		p.Highest = e.Seq
		d.Pending = Pending{}
		d.release(e)
	case e.Kind == feed.Snapshot:
		d.snapshot(e, &r)
	case p.Based && e.Seq == p.Applied+step(e):
		p.Doubt = false
		d.release(e)
		d.Confirmed = p.Applied
	case p.Based && e.Seq <= p.Applied:
		r.Verdict = Repeat
	default:
		r.Verdict = Early
		if e.Kind == feed.Delta {
			d.Pending.keep(e)
		}
	}
	r.Released = d.released
	return r
}

// step is how far a message in sequence is ahead of the one before.
func step(e *feed.Envelope) uint64 {
	if e.Kind == feed.Delta {
		return 1
	}
	return 0
}

// admit applies the rules on epoch and provider.
func (d *Detector) admit(e *feed.Envelope, r *Result) bool {
	p := &d.Position
	switch {
	case e.Epoch < p.Epoch:
		r.Verdict = Fenced
		return false
	case p.ProviderKnown && e.Provider != p.Provider:
		r.Verdict = Foreign
		return false
	case p.EpochKnown && e.Epoch > p.Epoch:
		r.NewEpoch = true
		d.Handoff(e.Epoch)
		p.AwaitsHandoff = d.RequireHandoff
	}
	p.Provider = e.Provider
	p.ProviderKnown = true
	p.Epoch = e.Epoch
	p.EpochKnown = true
	if p.AwaitsHandoff {
		r.Verdict = Held
	}
	return !p.AwaitsHandoff
}

func (d *Detector) snapshot(e *feed.Envelope, r *Result) {
	p := &d.Position
	if p.Based && e.Seq < p.Applied && !d.Pending.Snapshot.takes(e) {
		r.Verdict = Repeat
		return
	}
	piece, first, verdict := d.Pending.assemble(e)
	r.Verdict = verdict
	if piece == nil {
		return
	}
	r.Continues = !first
	if piece.Part < piece.Parts {
		// No delta can be laid over half a snapshot, whatever becomes of the rest.
		p.Based = false
		p.Applied = piece.Seq
		d.released = append(d.released, piece)
		return
	}
	r.Restates = p.Based && piece.Seq == p.Applied
	p.Based = true
	p.Doubt = false
	d.release(piece)
}

// release hands on e and the kept deltas that follow it.
func (d *Detector) release(e *feed.Envelope) {
	d.released = append(d.released, e)
	d.Position.Applied = e.Seq
	if d.Pending.empty() {
		return
	}
	if e.Kind == feed.Delta && d.Pending.Snapshot != nil {
		// The snapshot under way is now behind us, and will need this again.
		d.Pending.keep(e)
	}
	for _, next := range d.Pending.run(e.Seq) {
		d.released = append(d.released, next)
		d.Position.Applied = next.Seq
	}
	d.Pending.prune(d.Position.Applied)
}
