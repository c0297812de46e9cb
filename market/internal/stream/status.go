package stream

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
)

// FeedStatus is one feed as an operator sees it.
type FeedStatus struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Recorded bool   `json:"recorded"`
	// Cause is why a link last went down, until one comes up.
	Cause string `json:"cause,omitempty"`
	// ClockOffsetMS is the feed's setting.
	ClockOffsetMS int64 `json:"clock_offset_ms,omitempty"`
	// Open, Suspended and Closed count its markets.
	Open      int `json:"open"`
	Suspended int `json:"suspended"`
	Closed    int `json:"closed"`
	// Followed counts the canonical markets that take their prices from it.
	Followed int `json:"followed"`
	// Streams leaves out the files of a recording that are not playing.
	Streams []Status `json:"streams"`
	// Report has the adapter's omissions since the writer started, and its latest facts.
	feed.Report
}

// Status is one stream as an operator sees it.
type Status struct {
	Name       string `json:"name"`
	Linked     bool   `json:"linked"`
	Provider   string `json:"provider,omitempty"`
	Epoch      uint64 `json:"epoch"`
	Seq        uint64 `json:"seq"`
	Generation uint64 `json:"generation"`
	// Reasons suspend at least some of its markets.
	Reasons       market.Reasons `json:"reasons"`
	AwaitsHandoff bool           `json:"awaits_handoff,omitempty"`
	// Renumbered is set while the provider has restarted its numbering without a new epoch.
	Renumbered bool `json:"renumbered,omitempty"`
	// Late is set while its messages are older than the TTL, and ClockAhead while they are
	// dated more than the TTL ahead of our clock.
	Late       bool `json:"late,omitempty"`
	ClockAhead bool `json:"clock_ahead,omitempty"`
	// LagMS is how much longer than the link's best the last message took.
	LagMS int64 `json:"lag_ms"`
	// SourceLagMS is the time from the provider's date on that message to its arrival,
	// so it includes any difference between the clocks that ClockOffsetMS does not
	// make up for. It is 0 while no message on this link has had a date.
	SourceLagMS int64 `json:"source_lag_ms"`
	// SilenceMS is the age of its last sign of life, and 0 in a recording.
	SilenceMS int64 `json:"silence_ms"`
}

// Status describes the feed at an uptime, without the counts of markets.
func (f *Feed) Status(uptime int64) FeedStatus {
	status := FeedStatus{
		Name: f.Settings.Name, Kind: f.Settings.Kind, Recorded: f.Settings.Recorded, Cause: f.Cause, Streams: []Status{},
		ClockOffsetMS: f.Settings.ClockOffsetMS, Report: f.reports.sum(),
	}
	for _, s := range f.streams {
		if !f.Settings.Recorded || s.Linked && !s.isPlaceholder() {
			status.Streams = append(status.Streams, s.status(uptime))
		}
	}
	return status
}

// isPlaceholder reports whether s was made only for a link, whose messages then named other streams.
func (s *Stream) isPlaceholder() bool {
	return s.name == "" && len(s.feed.streams) > 1 && len(s.members) == 0 && !s.Detector.Position.EpochKnown
}

func (s *Stream) status(uptime int64) Status {
	p := &s.Detector.Position
	status := Status{
		Name: s.name, Linked: s.Linked, Provider: p.Provider, Epoch: p.Epoch, Seq: p.Applied,
		Generation: s.Shared.Generation, Reasons: s.Shared.Reasons, AwaitsHandoff: p.AwaitsHandoff,
		Renumbered: s.Detector.Renumbered(), Late: s.Pulse.Late, ClockAhead: s.Pulse.Age < -s.feed.Settings.TTLMS,
		LagMS: s.Pulse.Lag(), SourceLagMS: s.Pulse.Age,
	}
	if !s.Recovering || len(s.behind) > 0 {
		status.Reasons |= s.Lost
	}
	if !s.feed.Settings.Recorded {
		status.SilenceMS = max(uptime-s.Pulse.LastLife, 0)
	}
	return status
}
