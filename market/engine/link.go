package engine

import (
	"fmt"

	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

func (e *Engine) linkUp(f *source) {
	name := e.in.Payload.Stream
	if f.Cause = ""; len(f.streams) == 0 {
		f.stream(name) // It must exist to ask for its first snapshot.
	}
	for _, s := range f.named(name) {
		e.touchStream(s)
		if f.Settings.Recorded {
			// The file is read from its start, whatever an earlier term read of it.
			s.Detector, s.Shadowed = gapdetect.Detector{}, nil
		}
		if !s.Detector.Position.EpochKnown {
			s.Pulse.Beat(e.in.Uptime) // A new stream's silence counts from now.
		}
		s.Linked, s.Asker = true, health.Asker{}
		s.Pulse.Relink(e.in.Uptime)
	}
}

func (e *Engine) linkDown(f *source) {
	name := e.in.Payload.Stream
	f.Cause = e.in.Payload.Problem
	f.decoder.Disconnect(name)
	for _, s := range f.named(name) {
		e.touchStream(s)
		if s.Linked = false; !f.Settings.Recorded {
			e.lose(s, market.ReasonDisconnected)
			continue
		}
		// An archive of many files then takes the memory of its quotes, not of its
		// ladders.
		for _, m := range s.members {
			m.Shed()
			e.unsaved.addMarket(m)
		}
	}
}

func (e *Engine) resync(f *source, order *Resync) error {
	if f.Settings.Recorded {
		return fmt.Errorf("feed %s plays a recording, which cannot be asked for a snapshot", f.Settings.Name)
	}
	if _, found := f.search(order.Stream); !found && order.Stream != "" {
		return fmt.Errorf("feed %s has no stream %.80q: 'oddspine status' lists them", f.Settings.Name, order.Stream)
	}
	for _, s := range f.named(order.Stream) {
		e.touchStream(s)
		e.lose(s, market.ReasonMismatch)
		s.Asker, s.CalmAt = health.Asker{}, e.in.Uptime
	}
	return nil
}

func (e *Engine) handoff(f *source, order *Handoff) error {
	if f.Settings.Recorded || !f.Settings.ProviderEpochs {
		return fmt.Errorf("feed %s has no epochs to hand off: only a live provider that numbers its own has", f.Settings.Name)
	}
	if len(f.streams) == 0 {
		if order.Epoch == nil {
			return fmt.Errorf("feed %s has seen no epoch yet: name one", f.Settings.Name)
		}
		f.stream("").Pulse.Beat(e.in.Uptime)
	}
	for _, s := range f.streams {
		e.touchStream(s)
		epoch := s.Detector.Position.Epoch
		if order.Epoch != nil {
			epoch = *order.Epoch
		}
		s.Detector.Handoff(epoch)
		s.Asker = health.Asker{}
		s.Pulse.Relink(e.in.Uptime)
	}
	return nil
}
