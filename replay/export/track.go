package export

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
)

// maxRepeats bounds how often one quote fills an interval, so that a wild timestamp
// cannot fill the disk.
const maxRepeats = 86_400

const lastPrePlayLabel, lastSeenLabel = "last_pre_play", "last_seen"

// track is what the sampler knows of one market.
type track struct {
	*sampler
	order     int
	firstSeen int64
	// now is the latest quote, with the time since which it has stood.
	now     kept
	fileEnd *int64
	// beforeStart has an entry for each lead, and prePlay is the latest quote that was
	// open before the off. Both wait for the end, as a start can be moved or a false one undone.
	beforeStart []kept
	prePlay     kept

	// interrupted is set if another recording of the market follows. The track then leaves lastSeen to
	// the next one, which may get as far as the off.
	interrupted bool
	lastSeen    kept
	// pass is what this track has written, and earlier what those before it have.
	pass    pass
	earlier []pass
}

// pass is what one recording of a market has given. Another recording of the same time does not repeat it.
type pass struct {
	from, until int64
	// labels are those of the samples that a market has once.
	labels []string
}

func (t *track) hasTicked(tick int64) bool {
	return slices.ContainsFunc(t.earlier, func(p pass) bool { return p.from <= tick && tick <= p.until })
}

func (t *track) hasTaken(label string) bool {
	return slices.ContainsFunc(t.earlier, func(p pass) bool {
		return t.firstSeen <= p.until && (slices.Contains(p.labels, label) || label == lastSeenLabel && slices.Contains(p.labels, lastPrePlayLabel))
	})
}

// kept is a sample with a quote of its own, or none.
type kept struct{ sample }

func (k *kept) set(s *sample) {
	if k.quote == nil {
		k.quote = new(market.Quote)
	}
	q := k.quote
	k.sample = sample{q, s.origin, s.time, s.label}
	selections := slices.Grow(q.Selections[:0], len(s.quote.Selections))[:len(s.quote.Selections)]
	*q = *s.quote
	q.Selections = selections
	q.Cancels = slices.Clone(q.Cancels)
	for i, from := range s.quote.Selections {
		from.Back, from.Lay = append(selections[i].Back[:0], from.Back...), append(selections[i].Lay[:0], from.Lay...)
		selections[i] = from
	}
}

func isOff(q *market.Quote) bool { return q.InPlay || q.Status == market.Closed }

func isOpenPrePlay(q *market.Quote) bool { return q.Status == market.Open && !q.InPlay }

// isWithdrawn reports whether the provider has stopped listing a market before its start, as a bookmaker
// does with a line that it has moved. Its last price is then no closing price.
func (t *track) isWithdrawn(s *sample) bool {
	if s.time == t.previousEnd {
		return false // A file with no time of its own, such as an empty reply, may be from after the start.
	}
	return s.quote.Reasons.Has(market.ReasonAbsent) && !s.quote.InPlay && s.time < s.quote.Event.Start
}

func (t *track) revise(next *sample) {
	if t.lastPrePlay && t.now.quote != nil && isOpenPrePlay(t.now.quote) && !isOpenPrePlay(next.quote) {
		t.prePlay.set(&t.now.sample)
	}
	if t.isWithdrawn(next) {
		t.prePlay = kept{}
		if t.lastSeen.time <= next.time {
			t.lastSeen = kept{}
		}
	}
	t.now.set(next)
	t.fileEnd = t.horizon
}

// stoodUntil takes the samples that fall from the latest quote's time up to, but not at, end.
func (t *track) stoodUntil(end int64) error {
	if t.everyMS > 0 {
		return t.tickUntil(end)
	}
	start := t.now.quote.Event.Start
	if start == 0 || isOff(t.now.quote) {
		return nil
	}
	for i, lead := range t.leads {
		taken := &t.beforeStart[i]
		due := start - lead.ms
		switch {
		case due >= end:
		case due >= t.now.time:
			taken.set(&sample{t.now.quote, t.now.origin, due, lead.label})
		case taken.quote == nil && t.firstSeen <= due && t.now.time < end:
			// The start was brought forward, and this is when anybody could know.
			taken.set(&sample{t.now.quote, t.now.origin, t.now.time, lead.label})
		}
	}
	return nil
}

func (t *track) tickUntil(end int64) error {
	q := t.now.quote
	from := t.now.time
	if len(t.leads) > 0 {
		if q.Event.Start == 0 || isOff(q) {
			return nil
		}
		from = max(from, q.Event.Start-t.leads[0].ms)
	}
	repeats := 1
	if t.fill && q.Status != market.Closed {
		repeats = maxRepeats
	}
	for tick := t.tickFrom(from); tick < end && repeats > 0; tick, repeats = tick+t.everyMS, repeats-1 {
		if t.hasTicked(tick) {
			continue
		}
		if err := t.emit(&sample{q, t.now.origin, tick, "every"}); err != nil {
			return err
		}
	}
	return nil
}

// finish writes all that was waiting. The latest quote is known to have stood for as long
// as its file went on.
func (t *track) finish() error {
	if err := t.stoodUntil(max(*t.fileEnd, t.tickFrom(t.now.time)) + 1); err != nil {
		return err
	}
	t.pass = pass{from: t.firstSeen, until: t.tickFrom(t.now.time)}
	if t.fill && t.now.quote.Status != market.Closed {
		t.pass.until = max(t.pass.until, *t.fileEnd)
	}
	waiting := append(slices.Clip(t.beforeStart), t.lastOpen())
	slices.SortStableFunc(waiting, func(a, b kept) int { return cmp.Compare(a.time, b.time) })
	for i := range waiting {
		if waiting[i].quote == nil || t.hasTaken(waiting[i].label) {
			continue
		}
		t.pass.labels = append(t.pass.labels, waiting[i].label)
		if err := t.emit(&waiting[i].sample); err != nil {
			return err
		}
	}
	return nil
}

// lastOpen returns the sample of the last open quote before the off, or none.
func (t *track) lastOpen() kept {
	if isOff(t.now.quote) {
		t.lastSeen = kept{}
		t.prePlay.label = lastPrePlayLabel
		return t.prePlay
	}
	if t.lastPrePlay && isOpenPrePlay(t.now.quote) {
		t.prePlay = t.now
	}
	if t.prePlay.time >= t.lastSeen.time {
		t.lastSeen = t.prePlay
		t.lastSeen.label = lastSeenLabel
	}
	if t.interrupted {
		return kept{}
	}
	return t.lastSeen
}
