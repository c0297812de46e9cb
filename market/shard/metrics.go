package shard

import (
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
)

// A feed logs at most logBurst notices of a kind in logWindowMS. All are counted.
const (
	logBurst    = 10
	logWindowMS = 10_000
)

// metrics turns what the writer does into counters, log lines and recent events.
type metrics struct {
	logger *slog.Logger
	feeds  map[string]*feedMetrics
	events eventRing

	inputs, notices, requests, overflows, reconnects, reorders *prometheus.CounterVec
	sourceLag                                                  *prometheus.HistogramVec
	queueBytes                                                 *prometheus.GaugeVec
	updates                                                    prometheus.Counter
	position                                                   prometheus.Gauge
	commitSeconds                                              prometheus.Histogram
}

type feedMetrics struct {
	logger                                            *slog.Logger
	inputs, requests, overflows, reconnects, reorders prometheus.Counter
	sourceLag                                         prometheus.Observer
	queueBytes                                        prometheus.Gauge
	notices                                           *prometheus.CounterVec
	windows                                           map[feed.NoticeKind]*logWindow
	events                                            feedEvents

	steps uint64
	// timedAt is the arrival of the last message whose lag was observed, and sampledAt what
	// that was at the last Sample.
	timedAt, sampledAt, worstLagMS int64
	// linked is set once a link has come up, and lost from the end of one until the next.
	recorded, linked, lost bool
}

type logWindow struct {
	ends             int64
	logged, unlogged int
}

func newMetrics(logger *slog.Logger, registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append(labels, "feed"))
	}
	return &metrics{
		logger: logger, feeds: map[string]*feedMetrics{},
		inputs:     counter("oddspine_feed_inputs_total", "Inputs journaled: payloads, link changes, ticks and commands."),
		notices:    counter("oddspine_feed_notices_total", "Snapshots, gaps, repeats and other events on a feed.", "kind"),
		requests:   counter("oddspine_feed_snapshot_requests_total", "Snapshots asked for."),
		overflows:  counter("oddspine_feed_queue_overflows_total", "Times that a feed's queue was discarded."),
		reconnects: counter("oddspine_feed_reconnects_total", "Times that a link came up after one was lost."),
		reorders:   counter("oddspine_feed_reorders_total", "Deltas that came after a later one and were still applied."),
		sourceLag: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "oddspine_feed_source_lag_seconds", Help: "Time from a provider's date on a message to its arrival.",
			Buckets: []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 120},
		}, []string{"feed"}),
		queueBytes: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "oddspine_feed_queue_bytes", Help: "Input that waits for the writer.",
		}, []string{"feed"}),
		updates: factory.NewCounter(prometheus.CounterOpts{
			Name: "oddspine_shard_updates_total", Help: "Changes to quotes and streams put in the outbox.",
		}),
		position: factory.NewGauge(prometheus.GaugeOpts{
			Name: "oddspine_shard_position", Help: "Position of the last commit.",
		}),
		commitSeconds: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "oddspine_shard_commit_seconds", Help: "Time to write and sync one group commit.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2, 14),
		}),
	}
}

func (r *metrics) feed(name string) *feedMetrics {
	f := &feedMetrics{
		logger: r.logger.With("feed", name), windows: map[feed.NoticeKind]*logWindow{},
		inputs: r.inputs.WithLabelValues(name), requests: r.requests.WithLabelValues(name),
		overflows: r.overflows.WithLabelValues(name), queueBytes: r.queueBytes.WithLabelValues(name),
		notices:    r.notices.MustCurryWith(prometheus.Labels{"feed": name}),
		reconnects: r.reconnects.WithLabelValues(name), reorders: r.reorders.WithLabelValues(name),
		sourceLag: r.sourceLag.WithLabelValues(name),
		events:    feedEvents{name: name, ring: &r.events, last: map[string]lastEvent{}},
	}
	// Each has its series from the start, so that the first of its kind shows as a rise.
	for _, kind := range feed.NoticeKinds {
		f.notices.WithLabelValues(string(kind))
	}
	r.feeds[name] = f
	return f
}

func (r *metrics) committed(position uint64, took time.Duration) {
	r.position.Set(float64(position))
	r.commitSeconds.Observe(took.Seconds())
}

func (r *metrics) stepped(in *engine.Input, out *engine.Output) {
	r.updates.Add(float64(len(out.Updates)))
	if f := r.feeds[in.Feed]; f != nil {
		f.stepped(in, out)
	} else if in.Settings != nil && out.Refusal == nil {
		for _, settings := range in.Settings.Feeds {
			if f := r.feeds[settings.Name]; f != nil {
				f.recorded = settings.Recorded
			}
		}
	}
	for _, notice := range out.Notices {
		if f := r.feeds[notice.Feed]; f != nil {
			f.notices.WithLabelValues(string(notice.Kind)).Inc()
			if notice.Detail != "" {
				f.log(in, notice)
			}
			f.events.noticed(in, notice)
		}
	}
	if in.Kind == engine.Order && out.Refusal == nil {
		r.logger.Info("operator's command", "by", in.Command.By, "position", in.Position)
	}
}

func (f *feedMetrics) stepped(in *engine.Input, out *engine.Output) {
	f.inputs.Inc()
	f.steps++
	for _, request := range out.Requests {
		if request.Topic == "" {
			f.requests.Inc()
		}
	}
	if out.Reorders > 0 || out.Losses > 0 {
		f.reorders.Add(float64(out.Reorders))
		f.notices.WithLabelValues(string(feed.NoticeGap)).Add(float64(out.Losses))
		if out.Losses > 0 {
			f.events.add(in, string(feed.NoticeGap), "messages were lost where no sequence could show it")
		}
	}
	switch {
	case out.EventTime != 0 && in.Time != f.timedAt: // One in a millisecond costs a flood nothing.
		f.timedAt = in.Time
		f.worstLagMS = max(f.worstLagMS, in.Time-out.EventTime)
		f.sourceLag.Observe(seconds(in.Time - out.EventTime))
	case in.Kind == engine.LinkDown || in.Kind == engine.LinkUp:
		f.linkChanged(in)
	}
}

func (f *feedMetrics) linkChanged(in *engine.Input) {
	if !f.recorded { // Each file of a recording is a link.
		f.events.linkChanged(in)
	}
	if in.Kind == engine.LinkDown {
		f.lost = f.linked && !f.recorded
		return
	}
	if f.lost {
		f.reconnects.Inc()
	}
	f.linked = true
	f.lost = false
}

func (f *feedMetrics) log(in *engine.Input, notice feed.Notice) {
	w := f.windows[notice.Kind]
	if w == nil {
		w = &logWindow{}
		f.windows[notice.Kind] = w
	}
	if in.Uptime >= w.ends {
		w.ends = in.Uptime + logWindowMS
		w.logged = 0
	}
	if w.logged == logBurst {
		w.unlogged++
		return
	}
	logger := f.logger.With("position", in.Position)
	if p := &in.Payload; p.File != "" {
		logger = logger.With("file", p.File, "line", p.Line)
	}
	if w.unlogged > 0 {
		logger = logger.With("not_logged", w.unlogged)
	}
	w.logged++
	w.unlogged = 0
	logger.Warn(string(notice.Kind) + ": " + notice.Detail)
}

// dropFeed removes the series of a feed that is no longer configured.
func (r *metrics) dropFeed(name string) {
	delete(r.feeds, name)
	for _, vec := range []*prometheus.MetricVec{
		r.inputs.MetricVec, r.notices.MetricVec, r.requests.MetricVec, r.overflows.MetricVec, r.queueBytes.MetricVec,
		r.reconnects.MetricVec, r.reorders.MetricVec, r.sourceLag.MetricVec,
	} {
		vec.DeletePartialMatch(prometheus.Labels{"feed": name})
	}
}
