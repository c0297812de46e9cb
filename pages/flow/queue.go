package flow

import (
	"context"
	"errors"
	"io"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

const (
	maxMessageBytes = 8 << 20
	// The queue holds one batch, so these bound both.
	maxBatchMessages = 4096
	maxBatchBytes    = maxMessageBytes
)

// message is one line, or one message of a stream.
type message struct {
	// number is the line's number, or the sequence in the stream.
	number uint64
	// data is nil if tooLong.
	data     []byte
	tooLong  bool
	delivery jetstream.Msg
}

// reader waits for the next message, and returns io.EOF after the last.
type reader func() (message, error)

// queue reads ahead, so that whatever arrives during one commit shares the next.
type queue struct {
	messages chan message
	room     *semaphore.Weighted
	err      error // Set before messages is closed.
}

func startQueue(ctx context.Context, read reader) *queue {
	q := &queue{messages: make(chan message, maxBatchMessages), room: semaphore.NewWeighted(maxBatchBytes)}
	go func() {
		defer close(q.messages)
		if err := q.fill(ctx, read); !errors.Is(err, io.EOF) {
			q.err = err
		}
	}()
	return q
}

func (q *queue) fill(ctx context.Context, read reader) error {
	for {
		m, err := read()
		if err != nil {
			return err
		}
		if err := q.room.Acquire(ctx, m.weight()); err != nil {
			return err
		}
		select {
		case q.messages <- m:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (m message) weight() int64 {
	if m.tooLong && m.delivery != nil {
		return maxBatchBytes // The delivery still holds its data.
	}
	return int64(len(m.data))
}

// take waits for one message and returns all that are ready. It returns none when the input has
// ended or failed, or ctx is done.
func (q *queue) take(ctx context.Context) ([]message, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case first, open := <-q.messages:
		if !open {
			return nil, q.err
		}
		batch := make([]message, min(1+len(q.messages), maxBatchMessages))
		batch[0] = first
		weight := first.weight()
		for i := 1; i < len(batch); i++ {
			batch[i] = <-q.messages
			weight += batch[i].weight()
		}
		q.room.Release(weight)
		return batch, nil
	}
}
