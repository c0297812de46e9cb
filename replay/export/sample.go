package export

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// rewindMS is how far time must step back for us to take it that another recording has
// begun. A smaller step is jitter between clocks, and counts as no time.
const rewindMS = 60_000

// sample is a quote as it stood at a time. A revision that is no sample has no label.
type sample struct {
	quote  *market.Quote
	origin replay.Origin
	time   int64
	label  string
}

// sampler turns revisions into samples. It learns that a quote stood at some time only
// from what comes later, so it holds a few quotes of each market until that closes.
type sampler struct {
	everyMS     int64
	fill        bool
	lastPrePlay bool
	// leads are the times before the start, longest first.
	leads []lead
	emit  func(*sample) error

	tracks map[string]*track
	seen   int
	// closed are the tracks that end once their last interval has passed.
	closed []*track
	// horizons has the latest time in each file, and horizon that of the current one. Tracks keep it for their own.
	horizons map[string]*int64
	horizon  *int64
	// previousEnd is the horizon of the file before the current one.
	previousEnd int64
	// passes has what the tracks that have ended covered, by market.
	passes map[string][]pass
}

type lead struct {
	ms    int64
	label string
}

func newSampler(e Options, emit func(*sample) error) *sampler {
	s := &sampler{
		everyMS: e.Every.Milliseconds(), fill: e.Fill, lastPrePlay: e.LastPrePlay,
		emit: emit, tracks: map[string]*track{}, horizons: map[string]*int64{}, passes: map[string][]pass{},
	}
	for _, d := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(e.BeforeStart)))) {
		s.leads = append(s.leads, lead{d.Milliseconds(), "before_start_" + seconds(d)})
	}
	return s
}

func seconds(d time.Duration) string {
	return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + "s"
}

// advance is told the time and file of every quote, before add.
func (s *sampler) advance(now int64, file string) error {
	if s.horizons[file] == nil {
		s.horizons[file] = new(int64)
	}
	if s.horizon != nil && s.horizon != s.horizons[file] {
		s.previousEnd = *s.horizon
	}
	s.horizon = s.horizons[file]
	*s.horizon = max(*s.horizon, now)
	for len(s.closed) > 0 {
		t := s.closed[0]
		if t.now.quote.Status == market.Closed && s.tracks[t.now.quote.Market] == t {
			if now <= s.tickFrom(t.now.time) && now >= t.now.time-rewindMS {
				break
			}
			if err := s.end(t); err != nil {
				return err
			}
		}
		s.closed[0] = nil
		s.closed = s.closed[1:]
	}
	return nil
}

func (s *sampler) add(q *market.Quote, at replay.Origin) error {
	t := s.tracks[q.Market]
	var lastSeen kept
	if t != nil && q.IngestTime < t.now.time-rewindMS {
		t.interrupted = true
		if err := s.end(t); err != nil {
			return err
		}
		lastSeen = t.lastSeen
		t = nil
	}
	now := q.IngestTime
	if t == nil {
		s.seen++
		t = &track{sampler: s, order: s.seen, firstSeen: now, beforeStart: make([]kept, len(s.leads)), lastSeen: lastSeen}
		t.earlier = s.passes[q.Market]
		s.tracks[q.Market] = t
	} else {
		now = max(now, t.now.time)
		if err := t.stoodUntil(now); err != nil {
			return err
		}
	}
	t.revise(&sample{quote: q, origin: at, time: now})
	if q.Status == market.Closed {
		s.closed = append(s.closed, t)
	}
	return nil
}

func (s *sampler) end(t *track) error {
	delete(s.tracks, t.now.quote.Market)
	err := t.finish()
	s.passes[t.now.quote.Market] = append(t.earlier, t.pass)
	return err
}

// close ends the markets that are left, in order of first sight.
func (s *sampler) close() error {
	for _, t := range slices.SortedFunc(maps.Values(s.tracks), func(a, b *track) int { return cmp.Compare(a.order, b.order) }) {
		if err := s.end(t); err != nil {
			return err
		}
	}
	return nil
}

// tickFrom returns the first multiple of the interval that is not before a time.
func (s *sampler) tickFrom(ms int64) int64 {
	if s.everyMS == 0 {
		return ms
	}
	return ms + (s.everyMS-ms%s.everyMS)%s.everyMS
}
