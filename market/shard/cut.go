package shard

import (
	"context"
	"time"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// Cut puts a marker in the log at which replicas keep their state for a time, and returns
// its position with the writer's own state there, once that is durable.
func (s *Shard) Cut(ctx context.Context, keep time.Duration) (uint64, *engine.Copy, error) {
	var state *engine.Copy
	position, err := s.mark(ctx, record.Marker{KeepMS: keep.Milliseconds()}, func() { state = s.engine.Copy() })
	if err != nil {
		return 0, nil, err
	}
	return position, state, nil
}

// Mark puts a marker in the log, and returns its position once it is durable.
func (s *Shard) Mark(ctx context.Context, marker record.Marker) (position uint64, err error) {
	return s.mark(ctx, marker, func() {})
}

// mark runs then straight after the marker's input, before any other of its commit.
func (s *Shard) mark(ctx context.Context, marker record.Marker, then func()) (uint64, error) {
	return await(ctx, func(reply func(uint64, error)) {
		it := requestFor(func(int64) uint64 { then(); return s.position }, reply)
		it.input = engine.Input{Kind: engine.Cut, Marker: &marker}
		s.queue.ask("", it)
	})
}
