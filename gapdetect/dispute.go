package gapdetect

import "github.com/oddspine/oddspine/feed"

const (
	// confirmMS is how far apart two snapshots must arrive for the second to confirm the
	// first. One alone may be an old one that was reordered.
	confirmMS = 2000
	// wildDistance is further than reordering or a provider's cache can explain.
	wildDistance = 1 << 20
	// minBehind is how many messages it takes to tell another numbering from repeats.
	minBehind = 3
)

// Finding is what the review of a message has shown.
type Finding uint8

const (
	// NothingNew leaves the stream as it was.
	NothingNew Finding = iota
	// WentBack means that the provider carries on below the applied position. Its changes are
	// being dropped as repeats, so what was released is out of date.
	WentBack
	// WildSnapshot means that the applied position came from a snapshot with a wrong number.
	// It has been given up, and the stream needs a snapshot.
	WildSnapshot
)

// Dispute gathers the messages that contradict a sequence number.
type Dispute struct {
	Since    int64 `json:"since"`
	Messages int   `json:"messages"`
	// Highest is the highest number among them.
	Highest uint64 `json:"highest"`
	// AnsweredAt is when the first snapshot came. Confirmed is set by a second, long enough after.
	AnsweredAt feed.Optional[int64] `json:"answered_at"`
	Confirmed  bool                 `json:"confirmed"`
	// Live is set once a delta or heartbeat has agreed. Unlike a snapshot, it comes from no cache.
	Live bool `json:"live"`
	// Reported is set once WentBack has been found.
	Reported bool `json:"reported"`
}

func (d *Dispute) note(e *feed.Envelope, now int64) {
	d.Messages++
	d.Highest = max(d.Highest, e.Seq)
	switch {
	case !endsSnapshot(e):
	case !d.AnsweredAt.Set:
		d.AnsweredAt = feed.Some(now)
	case now-d.AnsweredAt.Value >= confirmMS:
		d.Confirmed = true
	}
}

// disproves reports whether the provider has shown that it never reached seq.
func (d *Dispute) disproves(seq uint64) bool {
	return d.Confirmed && (d.Live || seq-d.Highest > wildDistance)
}

func endsSnapshot(e *feed.Envelope) bool { return e.Kind == feed.Snapshot && e.Part >= e.Parts }

// ReviewHighest follows Observe, and gives up a highest number that the provider's later
// messages disprove. It reports whether it did. Times are milliseconds on any one clock.
func (d *Detector) ReviewHighest(e *feed.Envelope, verdict Verdict, now int64) bool {
	p := &d.Position
	if verdict > Repeat {
		return false
	}
	if e.Seq >= p.Highest || p.Applied >= p.Highest {
		d.Pending.Ahead = nil
		return false
	}
	if d.Pending.Ahead == nil {
		if !endsSnapshot(e) {
			return false
		}
		d.Pending.Ahead = &Dispute{Since: now}
	}
	dispute := d.Pending.Ahead
	dispute.note(e, now)
	if verdict != Accepted {
		return false
	}
	dispute.Live = dispute.Live || e.Kind != feed.Snapshot
	if !dispute.disproves(p.Highest) {
		return false
	}
	d.lowerHighest(max(dispute.Highest, p.Applied))
	// A second wrong number may have hidden behind the first. This message speaks against that too.
	d.ReviewHighest(e, verdict, now)
	return true
}

// ReviewApplied is like ReviewHighest for the applied position. It gives that up only if a
// snapshot alone vouches for it: below a position that a delta or heartbeat has confirmed,
// the sender may be an instance of the provider that is out of date.
func (d *Detector) ReviewApplied(e *feed.Envelope, verdict Verdict, now int64) Finding {
	p := &d.Position
	if verdict < Repeat {
		d.Pending.Behind = nil
	}
	if verdict != Repeat || !p.Based || e.Seq >= p.Applied {
		return NothingNew
	}
	if d.Pending.Behind == nil {
		d.Pending.Behind = &Dispute{Since: now}
	}
	dispute := d.Pending.Behind
	// Left alone, the new numbering could reach ours, and its deltas be laid over the old state.
	continuesSnapshot := dispute.AnsweredAt.Set && e.Kind == feed.Delta && e.Seq == dispute.Highest+1
	dispute.note(e, now)
	dispute.Live = dispute.Live || e.Kind != feed.Snapshot
	if dispute.disproves(p.Applied) && dispute.Highest >= d.Confirmed {
		p.Based = false
		p.Applied = 0
		d.lowerHighest(dispute.Highest)
		return WildSnapshot
	}
	lasts := dispute.Messages >= minBehind && now-dispute.Since >= confirmMS
	wentBack := lasts || continuesSnapshot || p.Applied-e.Seq > wildDistance
	if dispute.Reported || !wentBack {
		return NothingNew
	}
	dispute.Reported = true
	return WentBack
}

// lowerHighest forgets all that was heard of numbers above seq.
func (d *Detector) lowerHighest(seq uint64) {
	d.Position.Highest = seq
	d.Pending.dropAbove(seq)
	d.Pending.Ahead = nil
	d.Pending.Behind = nil
}

// Renumbered reports whether the provider has been below the applied position since WentBack.
func (d *Detector) Renumbered() bool { return d.Pending.Behind != nil && d.Pending.Behind.Reported }

// ConfirmsAt returns the time from which another snapshot would help to settle a dispute, if
// there is one.
func (d *Detector) ConfirmsAt() (at int64, disputed bool) {
	for _, dispute := range [...]*Dispute{d.Pending.Behind, d.Pending.Ahead} {
		if dispute != nil && dispute.AnsweredAt.Set {
			return dispute.AnsweredAt.Value + confirmMS, true
		}
	}
	return 0, false
}
