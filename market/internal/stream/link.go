package stream

import (
	"fmt"

	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// LinkUp concerns the stream with a name, or all of the feed's if that is empty. So does LinkDown.
func (f *Feed) LinkUp(name string) {
	f.Cause = ""
	if len(f.streams) == 0 {
		f.stream(name) // It must exist to ask for its first snapshot.
	}
	for _, s := range f.named(name) {
		s.touch()
		if f.Settings.Recorded {
			// The file is read from its start, whatever an earlier term read of it.
			s.Detector, s.Shadowed = gapdetect.Detector{}, nil
		}
		if !s.Detector.Position.EpochKnown {
			s.Pulse.Beat(f.step.Uptime) // A new stream's silence counts from now.
		}
		s.Linked, s.Asker = true, health.Asker{}
		s.Pulse.Relink(f.step.Uptime)
	}
}

// LinkDown suspends a live stream until a snapshot.
func (f *Feed) LinkDown(name, cause string) {
	f.Cause = cause
	f.decoder.Disconnect(name)
	for _, s := range f.named(name) {
		s.touch()
		s.Linked = false
		if !f.Settings.Recorded {
			s.lose(market.ReasonDisconnected)
			continue
		}
		// An archive of many files then takes the memory of its quotes, not of its
		// ladders.
		for _, m := range s.members {
			if m.Peek().HasHiddenLevels() {
				m.Load().Shed()
				m.markUnsaved()
			}
		}
	}
}

// Resync suspends a stream, or with no name all, until a fresh snapshot.
func (f *Feed) Resync(name string) error {
	if f.Settings.Recorded {
		return fmt.Errorf("feed %s plays a recording, which cannot be asked for a snapshot", f.Settings.Name)
	}
	if _, found := f.search(name); !found && name != "" {
		return fmt.Errorf("feed %s has no stream %.80q: 'oddspine status' lists them", f.Settings.Name, name)
	}
	for _, s := range f.named(name) {
		s.touch()
		s.lose(market.ReasonMismatch)
		s.Asker, s.RetryAt = health.Asker{}, f.step.Uptime
	}
	return nil
}

// Handoff makes the feed follow an epoch, or with nil the highest that it has seen.
func (f *Feed) Handoff(to *uint64) error {
	if f.Settings.Recorded || !f.Settings.ProviderEpochs {
		return fmt.Errorf("feed %s has no epochs to hand off: only a live provider that numbers its own has", f.Settings.Name)
	}
	if len(f.streams) == 0 {
		if to == nil {
			return fmt.Errorf("feed %s has seen no epoch yet: name one", f.Settings.Name)
		}
		f.stream("").Pulse.Beat(f.step.Uptime)
	}
	for _, s := range f.streams {
		s.touch()
		epoch := s.Detector.Position.Epoch
		if to != nil {
			epoch = *to
		}
		s.Detector.Handoff(epoch)
		s.Asker = health.Asker{}
		s.Pulse.Relink(f.step.Uptime)
	}
	return nil
}
