// Package oddspine reports that a market was suspended, reopened or settled, or
// that its prices moved.
//
// An alert gives a price only from the quote just read, and only if the market is
// open, the selection active and the quote in date on the gateway's clock. A market
// whose prices have expired counts as suspended. A gateway that does not answer is
// an error, and no news of its markets. A change of status that begins and ends
// between two polls is seen on the gateway's stream, and reported by the next poll.
package oddspine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// Source polls the configured gateways, and no others.
type Source struct {
	gateways map[string]*gateway
	rules    rules
}

// New checks cfg and returns a Source. It does no I/O.
func New(cfg Config, logger *slog.Logger, registry prometheus.Registerer, options ...resilient.Option) (*Source, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	s := &Source{gateways: map[string]*gateway{}, rules: newRules(cfg)}
	for i, g := range cfg.Gateways {
		g, _ = g.clean()
		var err error
		calls := resilient.NewClient("oddspine "+g.URL, cfg.HTTP, logger, registry, options...)
		if s.gateways[g.URL], err = newGateway(g, calls, s.rules.debounce, logger); err != nil {
			return nil, fmt.Errorf("gateways[%d]: %w", i, err)
		}
	}
	return s, nil
}

// Run implements source.Streamer.
func (s *Source) Run(ctx context.Context) {
	var streams sync.WaitGroup
	for _, g := range s.gateways {
		streams.Go(func() { g.stream.run(ctx) })
	}
	streams.Wait()
}

// Batch implements source.Source. Each market takes a request of its own.
func (*Source) Batch() int { return 1 }

// Poll implements source.Source.
func (s *Source) Poll(ctx context.Context, watches []source.Watch) []source.Result {
	results := make([]source.Result, len(watches))
	for i, w := range watches {
		results[i] = s.poll(ctx, w)
	}
	return results
}

func (s *Source) poll(ctx context.Context, w source.Watch) source.Result {
	name, id, err := w.Address.Market()
	if err != nil {
		return source.Failed(err)
	}
	g := s.gateways[name]
	if g == nil {
		return source.Failed(fmt.Errorf("%.200q is not a configured gateway", name))
	}
	st, err := source.Load[state](w.Cursor)
	if err != nil {
		return source.Failed(err)
	}
	seen, err := g.fetch(ctx, id)
	if err != nil {
		return source.Failed(err)
	}
	events := s.rules.replay(&st, w.Address, g.stream.journal.spells(id))
	events = append(events, s.rules.advance(&st, w.Address, seen)...)
	result := source.Found(st, events)
	if seen.phase == missing && (st.Gone || st.Phase == settled) {
		result.Reminder = st.Reminder(w.Address, cmp.Or(st.Title, seen.title))
	}
	return result
}
