package fanout

import (
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market/record"
)

// A subscription goes ahead without a shard that has not loaded, or that is behind its
// cursor. It does not resume then, so the client forgets what it held of that shard. The
// shard is scanned when it has caught up, and only after that do heartbeats cover it.

// foreignAfterMS is how much younger than a subscription a beat must be to show that the
// cursor ahead of it was never this shard's.
const foreignAfterMS = 10_000

// from returns the cursor's place in a shard.
func (s *subscription) from(shard *shard) protocol.Progress {
	if i := slices.IndexFunc(s.cursor, func(p protocol.Progress) bool { return p.Shard == shard.Name }); i >= 0 {
		return s.cursor[i]
	}
	return protocol.Progress{}
}

// canTake reports whether a shard has quotes that are no older than the client may hold.
func (s *subscription) canTake(shard *shard) bool {
	from := s.from(shard)
	status := shard.Status()
	return status.Loaded() && status.Term >= from.Term && status.Position >= from.Reached
}

func (s *subscription) withhold(shard *shard) {
	s.withheld |= shard.bit
	s.uncovered |= shard.bit
	shard.admitAt = min(shard.admitAt, s.from(shard).Reached)
}

// admit starts a scan of a loaded shard for each subscription that it has caught up with.
func (h *Hub) admit(shard *shard) {
	shard.admitAt = nobodyWaits
	for s := range h.started {
		if s.withheld&shard.bit == 0 {
			continue
		}
		if foreign := !shard.Status().Loading && shard.Status().BeatMS > s.startedMS+foreignAfterMS; !foreign && !s.canTake(shard) {
			s.withhold(shard)
			continue
		}
		s.withheld &^= shard.bit
		s.unscanned |= shard.bit
		if c := s.conn; !h.stopped && !slices.Contains(c.scanning, s) {
			c.scanning = append(c.scanning, s)
			c.wake()
		}
	}
}

// forget lets go of a shard that was dropped.
func (s *subscription) forget(shard *shard) {
	s.withheld &^= shard.bit
	s.unscanned &^= shard.bit
	s.uncovered &^= shard.bit
	if s.place.shard == shard {
		s.place = place{}
	}
}

// takeUnscanned says through which subscription, and in what form, a connection learns of
// a change that came to s while s lacks some shard. It gives nil if it need not.
func (s *subscription) takeUnscanned(d *delivery, traits *record.Traits, form messageKind, moved bool) (*subscription, messageKind) {
	switch {
	case s.withheld&d.shard.bit != 0:
		// In an audience, s speaks for the connection's other subscriptions too.
		for _, other := range s.conn.subscriptions {
			if other.takes(d.shard, traits) {
				return other, max(form, asQuote)
			}
		}
		return nil, form
	case moved || s.passed(d.shard, d.ID):
		return s, form
	case s.stage == scanning:
		return nil, form // The scan will come to it, and no younger subscription's has begun.
	}
	return s, asQuote
}

func (s *subscription) takes(shard *shard, traits *record.Traits) bool {
	return s.stage != waiting && s.stage != ended && s.withheld&shard.bit == 0 && s.Matches(traits)
}
