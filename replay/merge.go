package replay

import (
	"context"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/engine"
)

// clock is the time of merged recordings, in milliseconds. The time is the current message's, and may
// step back. The uptime counts from the first message, and never does.
type clock struct{ time, uptime, began int64 }

func (c *clock) set(timeMS int64) {
	if c.began == 0 {
		c.began = timeMS
	}
	c.time = timeMS
	c.uptime = max(c.uptime, timeMS-c.began)
}

// merge plays all feeds through one engine.
func (r *run) merge(ctx context.Context) error {
	shared := engine.New(providers.NewDecoder)
	settings := &engine.Settings{Version: engine.Version, Depth: r.Depth, Matching: r.Matching}
	var sinks []feed.Sink
	for _, f := range r.Feeds {
		settings.Feeds = append(settings.Feeds, engine.FeedSettings{Name: f.Name, Kind: f.Kind, Recorded: true})
		sinks = append(sinks, &sink{run: r, engine: shared, input: engine.Input{Feed: f.Name}})
	}
	if err := shared.Step(&engine.Input{Kind: engine.Start, Settings: settings}).Refusal; err != nil {
		return err
	}
	r.engines = append(r.engines, shared)
	// Only canonical markets have timers here, and any feed's tick runs them.
	timers := &sink{run: r, engine: shared, input: engine.Input{Feed: r.Feeds[0].Name}}
	return r.Recording.Merge(ctx, r.Feeds, sinks, timers.advanceTo)
}

// advanceTo runs the timers that fall before a time, each at its own.
func (s *sink) advanceTo(timeMS int64) error {
	if timeMS == 0 {
		return nil
	}
	for s.clock.began != 0 {
		due := max(s.engine.Due(s.input.Feed), s.clock.uptime+1)
		if due > timeMS-s.clock.began {
			break
		}
		s.clock.set(s.clock.began + due)
		if err := s.revise(engine.Tick, &feed.Payload{File: s.last.File, Line: s.last.Line}); err != nil {
			return err
		}
	}
	s.clock.set(timeMS)
	return nil
}
