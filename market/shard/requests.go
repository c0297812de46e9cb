package shard

import (
	"context"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

// requeued reports whether an item has gone back in the queue, to wait behind more input.
func (s *Shard) requeued(it *item) bool {
	r := it.request
	if r == nil {
		return false
	}
	if r.route != nil {
		r.behind = r.route()
		r.route = nil
		r.asked = it.input.Uptime
	}
	return len(r.behind) > 0 && s.queue.requeue(it)
}

// Mappings waits its turn, and says how providers' events are matched.
func (s *Shard) Mappings(ctx context.Context) (engine.Mappings, error) {
	return askInTurn(ctx, s, func() (engine.Mappings, error) { return s.engine.Mappings() })
}

// Explain waits its turn, and says why a provider's event is or is not joined to a target, or without one to any other.
func (s *Shard) Explain(ctx context.Context, source, target string) (normalizer.Explanation, error) {
	return askInTurn(ctx, s, func() (normalizer.Explanation, error) { return s.engine.Explain(source, target) })
}

// askInTurn is readInTurn for a question that the engine may refuse.
func askInTurn[T any](ctx context.Context, s *Shard, ask func() (T, error)) (T, error) {
	var refusal error
	answer, err := readInTurn(ctx, s, func(int64) (answer T) {
		answer, refusal = ask()
		return answer
	})
	if err != nil {
		return answer, err
	}
	return answer, refusal
}

// Order journals an operator's command, to a feed or with "" to none, and returns its
// position once it has taken effect durably. If ctx ends first, it may still take effect.
func (s *Shard) Order(ctx context.Context, feedName string, command engine.Command) (position uint64, err error) {
	return order(ctx, s, engine.Input{Kind: engine.Order, Feed: feedName, Command: &command}, func() uint64 { return s.position })
}

// order journals an input, and unless the engine refuses it returns what after does right then.
// A command that changes the control state also waits for the log to have it.
func order[T any](ctx context.Context, s *Shard, in engine.Input, after func() T) (T, error) {
	result, err := await(ctx, func(reply func(T, error)) { submit(s, in, after, reply) })
	if c := in.Command; err == nil && c != nil && c.Note == nil && c.Resync == nil {
		err = s.Control.awaitLogged(ctx)
	}
	return result, err
}

// Submit is Order for whoever calls Step. It replies as Check does, once the command is durable
// here, and leaves the wait for the log to Control.Confirmed.
func (s *Shard) Submit(feedName string, command engine.Command, reply func(position uint64, err error)) {
	submit(s, engine.Input{Kind: engine.Order, Feed: feedName, Command: &command}, func() uint64 { return s.position }, reply)
}

func submit[T any](s *Shard, in engine.Input, after func() T, reply func(T, error)) {
	var it item
	it = requestFor(func(int64) (result T) {
		if it.request.err == nil {
			result = after()
		}
		return result
	}, reply)
	it.input = in
	s.queue.ask(in.Feed, it)
}

func query[T any](s *Shard, feedName string, read func(uptime int64) T, reply func(T, error)) {
	s.queue.ask(feedName, requestFor(read, reply))
}

// readInTurn runs read on the writer's goroutine, and returns its result once that is durable.
func readInTurn[T any](ctx context.Context, s *Shard, read func(uptime int64) T) (T, error) {
	return await(ctx, func(reply func(T, error)) { query(s, "", read, reply) })
}

// requestFor holds back what read returns until the commit is durable.
func requestFor[T any](read func(uptime int64) T, reply func(T, error)) item {
	var result, none T
	return item{request: &request{
		run: func(uptime int64) { result = read(uptime) },
		done: func(err error) {
			if err != nil {
				result = none
			}
			reply(result, err)
		},
	}}
}

func await[T any](ctx context.Context, ask func(reply func(T, error))) (T, error) {
	type answer struct {
		value T
		err   error
	}
	answers := make(chan answer, 1)
	ask(func(value T, err error) { answers <- answer{value, err} })
	select {
	case a := <-answers:
		return a.value, a.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
