package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/health"
	"github.com/oddspine/oddspine/normalizer"
)

// start takes new settings. Whatever a feed that starts afresh has inherited is suspended
// until a snapshot.
func (e *Engine) start(settings *Settings) error {
	if settings == nil {
		return errors.New("a start has no settings")
	}
	feeds, err := e.plan(settings)
	if err == nil && settings.Matching != nil {
		err = settings.Matching.check(feeds)
	}
	var inherited map[string][]byte
	if err == nil && settings.Inherited != nil {
		inherited, err = settings.Inherited.unpack()
	}
	if err != nil {
		return err
	}
	if e.in.Kind == Start {
		e.term = e.in.Position
	}
	if inherited != nil {
		e.disown()
	}
	for _, name := range slices.Sorted(maps.Keys(e.feeds)) {
		if old := e.feeds[name]; feeds[name] != old {
			e.removeFeed(old)
		}
	}
	before := e.feeds
	e.feeds = feeds
	for _, s := range settings.Feeds {
		if f := feeds[s.Name]; e.in.Kind == Start || f != before[s.Name] || f.Settings != s || slices.Contains(settings.Renewed, s.Name) {
			e.restart(f, s)
		}
	}
	if settings.Depth != e.publisher.Depth {
		e.publisher.Depth = settings.Depth
		for _, m := range byID(slices.Collect(e.slots.all())) {
			m.Review()
			e.touch(m)
		}
	}
	e.enrolAll()
	e.restartCanon(settings)
	e.unsaved.engine = true
	if err := e.inherit(inherited); err != nil {
		return err
	}
	if e.canon != nil && len(e.dormant) > 0 {
		return e.wakeCanon()
	}
	return nil
}

// plan returns the feeds that settings ask for, and changes nothing.
func (e *Engine) plan(settings *Settings) (map[string]*source, error) {
	feeds := map[string]*source{}
	for _, s := range settings.Feeds {
		if err := normalizer.CheckFeedName(s.Name); err != nil {
			return nil, err
		}
		if feeds[s.Name] != nil {
			return nil, fmt.Errorf("two feeds are named %q", s.Name)
		}
		if !s.Recorded && (s.TTLMS <= 0 || s.MaxWaitMS <= 0) {
			return nil, fmt.Errorf("feed %s: a live feed needs a TTL and a longest wait", s.Name)
		}
		f := e.feeds[s.Name]
		if f == nil || settings.Inherited != nil || f.Settings.Kind != s.Kind || f.Settings.Recorded != s.Recorded {
			f = &source{Settings: s}
			if err := e.equip(f); err != nil {
				return nil, err
			}
		}
		feeds[s.Name] = f
	}
	return feeds, nil
}

func (e *Engine) equip(f *source) (err error) {
	f.markets, f.deadlines = map[string]*entry{}, newDeadlines()
	if f.decoder, err = e.decoders(f.Settings.Kind, f.Settings.Recorded); err != nil {
		return fmt.Errorf("feed %s: %w", f.Settings.Name, err)
	}
	return nil
}

func (e *Engine) removeFeed(f *source) {
	for _, m := range byID(slices.Collect(maps.Values(f.markets))) {
		e.remove(m)
	}
	for _, s := range f.streams {
		// After a Start, replicas load afresh.
		if s.removed = true; e.in.Kind == Reload {
			e.touchStream(s)
		}
	}
	e.unsaved.dropFeed(f)
}

func (e *Engine) restart(f *source, settings FeedSettings) {
	now := e.in.Uptime
	f.Settings, f.Backlog, f.Cause, f.SweepAt = settings, health.Backlog{}, "", health.Never
	if len(f.markets) > 0 {
		f.planSweep(now)
	}
	f.setClock(e.in)
	f.decoder.Disconnect("")
	e.unsaved.addFeed(f)
	for _, s := range f.streams {
		e.touchStream(s)
		s.Linked, s.Lagging, s.Pulse, s.Asker = false, false, health.Pulse{LastLife: now}, health.Asker{}
		s.HoleAt, s.CalmAt, s.Health = now, now, failover.Starting(now)
		s.Detector.RequireHandoff, s.Detector.Pending = settings.RequireHandoff, gapdetect.Pending{}
		s.Detector.Position.AwaitsHandoff = s.Detector.Position.AwaitsHandoff && settings.RequireHandoff
		for m := range s.crossed {
			m.crossedAt = now
			e.unsaved.addMarket(m)
		}
		e.lose(s, market.ReasonRestart)
		// Even if it was lost already, it takes a new revision: another writer may have served it since.
		s.LostAt = e.in.Position
	}
}
