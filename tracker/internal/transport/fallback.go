package transport

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
	"github.com/oddspine/oddspine/tracker/internal/api/endpoint"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
)

// Fallback is the Sender that tries one transport and then the other. Updates
// keep their order on each, but one may overtake another at a change of way.
type Fallback struct {
	ways    []way
	closers []func()
	stay    time.Duration
	now     func() time.Time
	// until is when, in Unix nanoseconds, the first way is worth a try again.
	// Without it, every update of an outage would wait for a timeout.
	until  atomic.Int64
	logger *slog.Logger
	sends  *prometheus.CounterVec
}

type way struct {
	Sender
	kind Kind
}

// NewSender returns a Sender over the transports that cfg sets up. It connects
// when it first sends, so neither need be up yet.
func NewSender(cfg Config, logger *slog.Logger, registry prometheus.Registerer) (*Fallback, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	f := &Fallback{stay: time.Duration(cfg.FallbackFor), now: time.Now, logger: logger}
	f.sends = promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_transport_sends_total", Help: "Tries to hand an update to the bot, by transport and result: sent, failed or rejected.",
	}, []string{"transport", "result"})
	if cfg.BotURL != "" {
		doer := resilient.NewClient("bot", cfg.Client, logger, registry)
		client := botapi.Client{Endpoint: endpoint.Endpoint{URL: cfg.BotURL, Token: cfg.Token, HTTP: doer}}
		f.ways = append(f.ways, way{httpSender{client}, HTTP})
		f.closers = append(f.closers, doer.CloseIdleConnections)
	}
	if len(cfg.Kafka.Brokers) > 0 {
		client, err := cfg.Kafka.connect()
		if err != nil {
			return nil, fmt.Errorf("kafka: %w", err)
		}
		f.ways = append(f.ways, way{kafkaSender{client, cfg.Kafka}, Kafka})
		f.closers = append(f.closers, client.Close)
	}
	if f.ways[0].kind != cfg.First {
		slices.Reverse(f.ways)
	}
	return f, nil
}

// Send implements Sender. Its error wraps ErrRejected only if every way rejected the update.
func (f *Fallback) Send(ctx context.Context, update botapi.LinkUpdate) error {
	ways := slices.Clone(f.ways)
	if f.now().UnixNano() < f.until.Load() {
		slices.Reverse(ways)
	}
	var failures, rejections []error
	for i, w := range ways {
		err := w.Send(ctx, update)
		switch {
		case err == nil:
			f.sends.WithLabelValues(string(w.kind), "sent").Inc()
			if i > 0 && len(failures) > 0 {
				f.prefer(w.kind, failures[0])
			}
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, ErrRejected):
			f.sends.WithLabelValues(string(w.kind), "rejected").Inc()
			rejections = append(rejections, fmt.Errorf("%s: %w", w.kind, err))
		default:
			f.sends.WithLabelValues(string(w.kind), "failed").Inc()
			failures = append(failures, fmt.Errorf("%s: %w", w.kind, err))
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	return errors.Join(rejections...)
}

// prefer puts a way first, as it worked where the other did not.
func (f *Fallback) prefer(kind Kind, failure error) {
	f.logger.Warn("changed transport", "to", kind, "error", failure)
	if kind == f.ways[0].kind {
		f.until.Store(0)
		return
	}
	f.until.Store(f.now().Add(f.stay).UnixNano())
}

// Close ends the connections.
func (f *Fallback) Close() {
	for _, end := range f.closers {
		end()
	}
}
