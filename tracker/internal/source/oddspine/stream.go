package oddspine

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// marketsPerStream keeps a subscription well within what a gateway takes in one request.
	marketsPerStream = 500
	// resubscribeEvery is how often the stream catches up with the markets that are polled.
	resubscribeEvery = time.Second
	maxStreamBackoff = 30 * time.Second
)

// stream follows a gateway's markets between polls, and notes in a journal what they do.
type stream struct {
	client  *client.Client
	journal *journal
	logger  *slog.Logger
}

func (s *stream) run(ctx context.Context) {
	for failures := 0; backoff.Sleep(ctx, backoff.Delay(resubscribeEvery/4, maxStreamBackoff, failures)); {
		err := s.follow(ctx, s.journal.markets())
		if err == nil || ctx.Err() != nil {
			failures = 0
			continue
		}
		failures++
		s.journal.interrupt()
		s.logger.Warn("cannot follow the gateway's stream, so changes between polls go unseen", "error", err)
	}
}

// follow returns nil once other markets are wanted.
func (s *stream) follow(ctx context.Context, markets []string) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for part := range slices.Chunk(markets, marketsPerStream) {
		subscription, err := s.client.Subscribe(ctx, client.Filter{Markets: part})
		if err != nil {
			return err
		}
		readers.Go(func() {
			defer subscription.Close()
			s.read(subscription)
			cancel(subscription.Err())
		})
	}
	for backoff.Sleep(ctx, resubscribeEvery) {
		if !slices.Equal(markets, s.journal.markets()) {
			return nil
		}
	}
	return context.Cause(ctx)
}

func (s *stream) read(subscription *client.Subscription) {
	for event := range subscription.Events() {
		switch event.Kind {
		case client.Changed:
			s.journal.note(event.Quote)
		case client.Disconnected:
			s.journal.interrupt()
		default:
			// Polls find a market that has gone or whose prices have expired.
		}
	}
}
