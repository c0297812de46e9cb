package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
)

// A message's value is a LinkUpdate as JSON. One without the header has format 1.
const (
	formatHeader = "format"
	format       = "1"
)

// maxMessageBytes is just under what a broker takes by default.
const maxMessageBytes = 1_000_000

func (c KafkaConfig) connect(more ...kgo.Opt) (*kgo.Client, error) {
	security, err := c.security()
	if err != nil {
		return nil, err
	}
	return kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(c.Brokers...),
		kgo.AllowAutoTopicCreation(),
		kgo.RequiredAcks(kgo.AllISRAcks()),
		// An idempotent write cannot be given up while its broker is away, and the
		// inbox drops repeats anyway.
		kgo.DisableIdempotentWrite(),
		kgo.ProducerLinger(0),
		kgo.ProducerBatchMaxBytes(maxMessageBytes),
		kgo.MetadataMinAge(250 * time.Millisecond),
	}, security, more)...)
}

// write returns nil once every replica in sync has the record.
func write(ctx context.Context, client *kgo.Client, timeout time.Duration, record kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for purged := false; ; {
		attempt := record
		done := make(chan error, 1)
		client.Produce(ctx, &attempt, func(_ *kgo.Record, err error) { done <- err })
		var err error
		select {
		case err = <-done:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err == nil {
			return nil
		}
		if errors.Is(err, kerr.UnknownTopicID) && !purged {
			// The topic was made anew, and the client must forget the old one.
			client.PurgeTopicsFromProducing(record.Topic)
			purged = true
			continue
		}
		// The client fails all that is queued behind a record whose own time ran out.
		inherited := ctx.Err() == nil && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled))
		if !inherited {
			return fmt.Errorf("writing to the topic %s: %w", record.Topic, err)
		}
	}
}

type kafkaSender struct {
	client *kgo.Client
	cfg    KafkaConfig
}

func (s kafkaSender) Send(ctx context.Context, update botapi.LinkUpdate) error {
	value, err := json.Marshal(update)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRejected, err)
	}
	err = write(ctx, s.client, time.Duration(s.cfg.Timeout), kgo.Record{
		Topic: s.cfg.Topic, Key: strconv.AppendInt(nil, update.ID, 10), Value: value,
		Headers: []kgo.RecordHeader{{Key: formatHeader, Value: []byte(format)}},
	})
	if errors.Is(err, kerr.MessageTooLarge) {
		return fmt.Errorf("%w: %w", ErrRejected, err)
	}
	return err
}
