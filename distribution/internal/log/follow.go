package log

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/internal/pack"
)

const (
	// beatTimeout is how long a reader waits for the next beat before it looks at
	// what the stream holds.
	beatTimeout = time.Second
	// readAheadBytes bounds what a reader holds and has not yet applied.
	readAheadBytes = 16 << 20
)

// Follow hands each record to receive, starting with the last that the log
// holds, until ctx is done or reading fails. The caller then starts it again.
// Records can repeat or go missing: the receiver checks the chain.
func (s *Shard) Follow(ctx context.Context, receive func(*Record)) error {
	// For minutes after a server has died, NATS still places new consumers on it, and then
	// does not answer. Only one with another name gets another place.
	opening, cancel := context.WithTimeout(ctx, 2*beatTimeout)
	defer cancel()
	stream, err := s.stream(opening)
	if err != nil {
		return err
	}
	consumer, err := stream.OrderedConsumer(opening, jetstream.OrderedConsumerConfig{
		MaxResetAttempts: 1,
		FilterSubjects:   []string{s.subject(Records)},
		DeliverPolicy:    jetstream.DeliverLastPolicy,
	})
	if err != nil {
		return fmt.Errorf("follow stream %s: %w", s.streamName(), err)
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(readAheadBytes))
	if err != nil {
		return fmt.Errorf("follow stream %s: %w", s.streamName(), err)
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	if err := s.read(ctx, stream, deliver(reading, messages), receive); ctx.Err() == nil {
		return fmt.Errorf("follow stream %s: %w", s.streamName(), err)
	}
	return ctx.Err()
}

type delivery struct {
	data []byte
	err  error
}

// deliver reads until ctx is done. It has a goroutine because Next and Stop both block, whatever
// their deadline, while the consumer is being made anew.
func deliver(ctx context.Context, messages jetstream.MessagesContext) <-chan delivery {
	deliveries := make(chan delivery, 1)
	context.AfterFunc(ctx, messages.Stop)
	go func() {
		for d := (delivery{}); d.err == nil; {
			var m jetstream.Msg
			if m, d.err = messages.Next(); d.err == nil {
				d.data = m.Data()
			}
			select {
			case deliveries <- d:
			case <-ctx.Done():
				return
			}
		}
	}()
	return deliveries
}

func (s *Shard) read(ctx context.Context, stream jetstream.Stream, deliveries <-chan delivery, receive func(*Record)) error {
	var (
		assembler Assembler
		last      []byte
		behind    bool
	)
	for silence := time.NewTimer(beatTimeout); ; silence.Reset(beatTimeout) {
		var d delivery
		select {
		case d = <-deliveries:
		case <-ctx.Done():
			return ctx.Err()
		case <-silence.C:
			if len(deliveries) > 0 {
				continue
			}
			// An ordered consumer does not notice a stream that was rewound or made
			// anew. One look can race with a message on its way, so it takes two.
			if behind {
				return errors.New("it holds records that do not arrive")
			}
			if behind, d.err = s.endsOtherwise(ctx, stream, last); d.err == nil {
				continue
			}
		}
		if d.err != nil {
			return d.err
		}
		last = d.data
		behind = false
		head := pack.NewReader(last)
		checkVersion(&head, formatVersion)
		if head.Err() != nil {
			return head.Err()
		}
		record, err := assembler.Add(last)
		if err != nil {
			return err
		}
		if record != nil {
			receive(record)
		}
	}
}

// endsOtherwise reports whether the stream's last record message differs from
// the last one received.
func (s *Shard) endsOtherwise(ctx context.Context, stream jetstream.Stream, received []byte) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, beatTimeout)
	defer cancel()
	held, _, err := lastMessage(ctx, stream, s.subject(Records))
	return string(held) != string(received), err
}
