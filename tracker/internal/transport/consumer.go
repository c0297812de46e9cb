package transport

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
)

const (
	recordsPerCommit = 100
	// maxDeadBytes leaves room for a dead letter's key and headers.
	maxDeadBytes = maxMessageBytes - 10_000
)

type consumer struct {
	cfg    KafkaConfig
	client *kgo.Client
	inbox  Inbox
	logger *slog.Logger
	taken  *prometheus.CounterVec
	// rewind is set from the loss of a topic until a message of its successor is taken.
	rewind atomic.Bool
}

// Consume moves updates from the topic to the inbox until ctx ends, and waits
// out any outage of either. An offset is committed only when its message is in
// the inbox, or in the dead-letter topic with headers that say why and whence.
func Consume(ctx context.Context, cfg KafkaConfig, inbox Inbox, logger *slog.Logger, registry prometheus.Registerer) error {
	c := &consumer{cfg: cfg, inbox: inbox, logger: logger}
	c.taken = promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_kafka_messages_total", Help: "Messages read from Kafka, by result: accepted or dead.",
	}, []string{"result"})
	c.taken.WithLabelValues("dead")
	for ctx.Err() == nil {
		if err := c.follow(ctx); err != nil {
			return fmt.Errorf("kafka: %w", err)
		}
	}
	return nil
}

// follow reads until ctx ends or the topic is made anew, which one client cannot outlast.
func (c *consumer) follow(ctx context.Context) (err error) {
	c.client, err = c.cfg.connect(
		kgo.ConsumeTopics(c.cfg.Topic), kgo.ConsumerGroup(c.cfg.Group), kgo.DisableAutoCommit(),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.FetchMaxBytes(4<<20),
		kgo.AdjustFetchOffsetsFn(c.startingOffsets),
		// There is one bot. Under a fixed name it takes over from a killed one at
		// once, and not when that one's session runs out.
		kgo.InstanceID(c.cfg.Group),
		kgo.WithLogger(kafkaLog{c.logger}),
	)
	if err != nil {
		return err
	}
	defer c.client.Close()
	for ctx.Err() == nil {
		if recreated := c.round(ctx); recreated {
			c.logger.Warn("the Kafka topic was deleted, so its successor is read from the start", "topic", c.cfg.Topic)
			c.rewind.Store(true)
			break
		}
	}
	return nil
}

// startingOffsets sets aside those of a former topic, which would skip messages of the new one.
func (c *consumer) startingOffsets(_ context.Context, committed map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	if c.rewind.Load() {
		for partition := range committed[c.cfg.Topic] {
			committed[c.cfg.Topic][partition] = kgo.NewOffset().AtStart()
		}
	}
	return committed, nil
}

func (c *consumer) round(ctx context.Context) (recreated bool) {
	fetches := c.client.PollRecords(ctx, recordsPerCommit)
	records := fetches.Records()
	for _, record := range records {
		for err := c.take(ctx, record); err != nil; err = c.take(ctx, record) {
			if !c.backOff(ctx, "a Kafka message must wait", err) {
				return false
			}
		}
	}
	if len(records) > 0 {
		c.rewind.Store(false)
		c.commit(ctx, records)
	}
	if err := fetches.Err(); err != nil {
		c.backOff(ctx, "cannot read from Kafka", err)
	}
	return slices.ContainsFunc(fetches.Errors(), func(e kgo.FetchError) bool { return errors.Is(e.Err, kerr.UnknownTopicID) })
}

func (c *consumer) commit(ctx context.Context, records []*kgo.Record) {
	bounded, cancel := context.WithTimeout(ctx, time.Duration(c.cfg.Timeout))
	defer cancel()
	if err := c.client.CommitRecords(bounded, records...); err != nil && ctx.Err() == nil {
		c.logger.Warn("a Kafka commit failed, so some messages may be read again", "error", err)
	}
}

// backOff reports whether to go on.
func (c *consumer) backOff(ctx context.Context, what string, err error) bool {
	if ctx.Err() == nil {
		c.logger.Warn(what, "error", err)
	}
	return backoff.Sleep(ctx, time.Duration(c.cfg.Backoff))
}

func (c *consumer) take(ctx context.Context, record *kgo.Record) error {
	update, malformed := decode(record)
	if malformed != nil {
		return c.deadLetter(ctx, record, fmt.Sprintf("%.300s", malformed))
	}
	if err := c.inbox.Accept(ctx, update); err != nil {
		return err
	}
	c.taken.WithLabelValues("accepted").Inc()
	return nil
}

func decode(record *kgo.Record) (update botapi.LinkUpdate, err error) {
	for _, header := range record.Headers {
		if header.Key == formatHeader && string(header.Value) != format {
			return update, fmt.Errorf("the message has format %.20q, and this bot reads only %s: upgrade it", header.Value, format)
		}
	}
	if len(record.Value) > maxDeadBytes {
		return update, fmt.Errorf("the message has %d bytes, and only the first %d are kept here", len(record.Value), maxDeadBytes)
	}
	if err := json.Unmarshal(bytes.TrimPrefix(record.Value, []byte("\ufeff")), &update); err != nil {
		return update, fmt.Errorf("the message is not a LinkUpdate in JSON: %w", err)
	}
	return update, check(update)
}

// deadLetter cuts a letter to what a broker takes, as one that cannot be written
// would hold up its partition for ever.
func (c *consumer) deadLetter(ctx context.Context, record *kgo.Record, reason string) error {
	err := write(ctx, c.client, time.Duration(c.cfg.Timeout), kgo.Record{
		Topic: c.cfg.DeadLetterTopic,
		Key:   record.Key[:min(len(record.Key), 1024)], Value: record.Value[:min(len(record.Value), maxDeadBytes)],
		Headers: []kgo.RecordHeader{
			{Key: "error", Value: []byte(reason)},
			{Key: "topic", Value: []byte(record.Topic)},
			{Key: "partition", Value: strconv.AppendInt(nil, int64(record.Partition), 10)},
			{Key: "offset", Value: strconv.AppendInt(nil, record.Offset, 10)},
		},
	})
	if err == nil {
		c.taken.WithLabelValues("dead").Inc()
		c.logger.Warn("a Kafka message went to the dead-letter topic", "partition", record.Partition, "offset", record.Offset, "reason", reason)
	}
	return err
}

// kafkaLog passes on the client's warnings, the only sign of a broker that cannot be reached.
type kafkaLog struct{ logger *slog.Logger }

func (kafkaLog) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (l kafkaLog) Log(_ kgo.LogLevel, message string, pairs ...any) {
	l.logger.Warn("kafka: "+message, pairs...)
}
