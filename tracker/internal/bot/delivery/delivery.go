// Package delivery sends what waits in Redis to Telegram: replies first, then
// notifications, packed together, at once or as a daily digest. Nothing leaves
// its queue until Telegram has taken it, so a crash may repeat one message in a
// chat but loses none.
package delivery

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
)

// shutBackoffs is how many times Backoff a chat waits in which the bot may not write for now.
const shutBackoffs = 30

// Loop is the delivery loop. Only one may run on a Store's keys.
type Loop struct {
	Config        Config
	Store         *state.Store
	Subscriptions *subscriptions.Client
	Telegram      *tg.Client
	// Backoff is the wait after a failure, and the longest that the loop sleeps.
	Backoff time.Duration
	Now     func() time.Time
	Logger  *slog.Logger

	sent    *prometheus.CounterVec
	refused prometheus.Counter
	delay   prometheus.Histogram
}

// Run delivers until ctx ends, and then lets the messages on their way finish.
func (l *Loop) Run(ctx context.Context, registry prometheus.Registerer) {
	l.measure(promauto.With(registry))
	busy := map[int64]bool{}
	done := make(chan int64, l.Config.Workers)
	for ctx.Err() == nil {
		select {
		case <-time.After(l.dispatch(ctx, busy, done)):
		case chat := <-done:
			delete(busy, chat)
		case <-l.Store.Woken():
		case <-ctx.Done():
		}
	}
	for range busy {
		<-done
	}
}

func (l *Loop) measure(metrics promauto.Factory) {
	l.sent = metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_notifications_sent_total", Help: "Notifications that Telegram took, by mode. One message may hold several.",
	}, []string{"mode"})
	l.sent.WithLabelValues("instant")
	l.sent.WithLabelValues("digest")
	l.refused = metrics.NewCounter(prometheus.CounterOpts{
		Name: "linktracker_messages_refused_total", Help: "Messages given up, as Telegram refused them even as plain text.",
	})
	l.delay = metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "linktracker_notification_delay_seconds", Help: "Time from when a notification was due until Telegram took it.",
		Buckets: []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800},
	})
}

// dispatch starts the turns that are due, and returns the time until the next.
func (l *Loop) dispatch(ctx context.Context, busy map[int64]bool, done chan<- int64) time.Duration {
	workers := int(l.Config.Workers)
	turns, err := l.Store.Turns(ctx, workers+1)
	if err != nil && ctx.Err() == nil {
		l.Logger.Error("cannot read from Redis what is due", "error", err)
	}
	for _, turn := range turns {
		if wait := turn.At.Sub(l.Now()); wait > 0 {
			return min(wait, l.Backoff)
		}
		if busy[turn.Chat] || len(busy) == workers {
			continue
		}
		busy[turn.Chat] = true
		go func() {
			l.take(ctx, turn)
			done <- turn.Chat
		}()
	}
	return l.Backoff
}

func (l *Loop) take(ctx context.Context, turn state.Turn) {
	next, err := l.serve(ctx, turn.Chat)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		l.Logger.Warn("a chat's messages must wait", "chat", turn.Chat, "error", err)
		next = l.Now().Add(l.retryDelay(err))
	}
	if err := l.Store.Postpone(ctx, turn, next); err != nil {
		// The chat is still due, and would be taken up again at once.
		l.Logger.Error("cannot write to Redis", "error", err)
		backoff.Sleep(ctx, l.Backoff)
	}
}

func (l *Loop) retryDelay(err error) time.Duration {
	if cause := tg.CauseOf(err); cause == tg.Restricted || cause == tg.TopicClosed {
		return shutBackoffs * l.Backoff
	}
	return l.Backoff
}
