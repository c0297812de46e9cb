package shard

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	// An Overview's census rests for a millisecond per so many markets, which is ten
	// seconds for a million, and for at least overviewPauseMS.
	marketsPerPauseMS = 100
	overviewPauseMS   = 250
)

// Monitor describes a shard to operators. It is safe for concurrent use.
type Monitor struct {
	shard    *Shard
	surveyor surveyor
}

// Collector returns the metrics on the state of markets, feeds and holds. Collecting
// them never waits long for the writer, and takes its time in small parts.
func (m *Monitor) Collector() prometheus.Collector { return &m.surveyor }

// Status describes a shard for operators.
type Status struct {
	Term     uint64              `json:"term"`
	Position uint64              `json:"position"`
	Feeds    []engine.FeedStatus `json:"feeds"`
	Holds    []market.Hold       `json:"holds"`
}

// Status waits its turn, and describes the durable state.
func (m *Monitor) Status(ctx context.Context) (Status, error) {
	s := m.shard
	return readInTurn(ctx, s, func(uptime int64) Status {
		return Status{s.term, s.position, s.engine.StatusAt(uptime), s.engine.Holds()}
	})
}

// Overview is a Status that is cheap to ask for often, because its counts of markets
// come from the last census.
type Overview struct {
	Status
	// Time is when all but the counts were read, in Unix milliseconds.
	Time int64 `json:"time"`
	// CountedMS is the age of the counts. It is -1, and they are 0, before the first census.
	CountedMS int64 `json:"counted_ms"`
	// Faulted counts, by feed, the markets that a fault of any kind suspends.
	Faulted map[string]int `json:"faulted"`
}

// Overview waits its turn. However many callers there are, they share one census with the metrics.
func (m *Monitor) Overview(ctx context.Context) (Overview, error) {
	s := m.shard
	found := m.surveyor.newest(func(last *survey) int64 { return max(overviewPauseMS, last.markets()/marketsPerPauseMS) })
	o, err := readInTurn(ctx, s, func(uptime int64) Overview {
		o := Overview{Status: Status{s.term, s.position, s.engine.Feeds(uptime), s.engine.Holds()}, CountedMS: -1, Faulted: map[string]int{}}
		o.Time, _ = s.clock.read()
		if found != nil {
			o.CountedMS = uptime - found.began
		}
		return o
	})
	for i := 0; found != nil && i < len(o.Feeds); i++ {
		f := &o.Feeds[i]
		if t := found.census.Feeds[f.Name]; t != nil {
			f.Open = t.Markets[market.Open]
			f.Suspended = t.Markets[market.Suspended]
			f.Closed = t.Markets[market.Closed]
			f.Followed = t.Canonical[market.Open] + t.Canonical[market.Suspended] + t.Canonical[market.Closed]
			o.Faulted[f.Name] = faulted(t)
		}
	}
	return o, err
}

func faulted(t *engine.Tally) (n int) {
	for reasons, markets := range t.Suspended {
		if reasons&^(market.ReasonProvider|market.ReasonAbsent|market.ReasonOperator) != 0 {
			n += markets
		}
	}
	return n
}

func (found *survey) markets() (n int64) {
	for _, t := range found.census.Feeds {
		for _, markets := range t.Markets {
			n += int64(markets)
		}
	}
	return n
}

// Sample is a moment in the life of the feeds.
type Sample struct {
	// Time is in Unix milliseconds.
	Time  int64                 `json:"time"`
	Feeds map[string]FeedSample `json:"feeds"`
}

// FeedSample is one feed's part of a Sample.
type FeedSample struct {
	// Inputs counts all that the feed has had journaled since the shard was opened.
	Inputs uint64 `json:"inputs"`
	// LagMS is the longest time from a provider's date on a message to its arrival, since
	// the previous Sample. It is nil if no message had a date.
	LagMS *int64 `json:"lag_ms"`
	// InSync is false while a fault suspends a stream.
	InSync bool `json:"in_sync"`
}

// Sample waits its turn, and visits no market. It is for one reader.
func (m *Monitor) Sample(ctx context.Context) (Sample, error) {
	s := m.shard
	return readInTurn(ctx, s, func(uptime int64) Sample {
		sample := Sample{Feeds: map[string]FeedSample{}}
		sample.Time, _ = s.clock.read()
		for _, status := range s.engine.Feeds(uptime) {
			if f := s.metrics.feeds[status.Name]; f != nil {
				sample.Feeds[status.Name] = f.sample(inSync(&status) == 1)
			}
		}
		return sample
	})
}

func (f *feedMetrics) sample(inSync bool) FeedSample {
	sample := FeedSample{Inputs: f.steps, InSync: inSync}
	if f.timedAt != f.sampledAt {
		sample.LagMS = new(f.worstLagMS)
	}
	f.sampledAt = f.timedAt
	f.worstLagMS = 0
	return sample
}
