package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// defaultAckWait is how soon the messages that a crash left unacknowledged come again.
	defaultAckWait = 10 * time.Second
	// abandonedAfter is when NATS removes the consumer of a run that had no store.
	abandonedAfter = time.Hour
)

// RunJetStream merges the messages of one subject into another until ctx is done, and then returns
// nil. The subjects must have passed their Check.
func RunJetStream(ctx context.Context, c Config, conn *nats.Conn, subjects Subjects) (err error) {
	f, err := c.open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.state.Close()) }()
	if err = f.runJetStream(ctx, c, conn, subjects); errors.Is(err, context.Canceled) {
		// An acknowledgement that is lost brings a repeat, which changes nothing.
		_ = conn.FlushTimeout(time.Second)
		return nil
	}
	return err
}

func (f *flow) runJetStream(ctx context.Context, c Config, conn *nats.Conn, subjects Subjects) error {
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncTimeout(publishTimeout))
	if err != nil {
		return err
	}
	defer js.CleanupPublisher()
	var streams [3]jetstream.Stream
	for i, subject := range []string{subjects.From, subjects.To, subjects.Dead} {
		if streams[i], err = streamOf(ctx, js, subject, c.Logger); err != nil {
			return err
		}
	}
	from, to, dead := streams[0], streams[1], streams[2]
	f.maxRecordBytes = payloadLimit(conn, to)
	f.ends = &publisher{
		stop: ctx, js: js, subjects: subjects, logger: c.Logger, state: f.state.identity(),
		source: from.CachedInfo(), maxDeadBytes: payloadLimit(conn, dead),
	}

	// The consumer is named after the state, so that an empty state never resumes where another stopped.
	config := jetstream.ConsumerConfig{
		Durable: "pages-" + f.state.identity() + "-" + tag(subjects.From), FilterSubject: subjects.From,
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: cmp.Or(c.ackWait, defaultAckWait), MaxAckPending: 4 * maxBatchMessages,
	}
	if c.Data == "" {
		config.InactiveThreshold = abandonedAfter
	}
	consumer, err := from.CreateOrUpdateConsumer(ctx, config)
	if err != nil {
		return fmt.Errorf("consume %s: %w", subjects.From, err)
	}
	deliveries, err := consumer.Messages(
		jetstream.PullMaxBytes(max(maxBatchBytes, 2*int(conn.MaxPayload()))), jetstream.WithMessagesErrOnMissingHeartbeat(false))
	if err != nil {
		return fmt.Errorf("consume %s: %w", subjects.From, err)
	}
	defer deliveries.Stop()
	c.Logger.Info("merging pages", "from", subjects.From, "to", subjects.To, "dead", subjects.Dead, "consumer", config.Durable)
	return f.run(ctx, func() (message, error) {
		m, err := receive(deliveries)
		if err != nil {
			return m, fmt.Errorf("consume %s: %w", subjects.From, err)
		}
		return m, nil
	})
}

func receive(deliveries jetstream.MessagesContext) (message, error) {
	delivery, err := deliveries.Next()
	if err != nil {
		return message{}, err
	}
	about, err := delivery.Metadata()
	if err != nil {
		return message{}, err
	}
	m := message{number: about.Sequence.Stream, delivery: delivery, tooLong: len(delivery.Data()) > maxMessageBytes}
	if !m.tooLong {
		m.data = delivery.Data()
	}
	return m, nil
}

// payloadLimit returns how much a message to stream may hold beside our headers.
func payloadLimit(conn *nats.Conn, stream jetstream.Stream) int {
	const headerBytes = 512
	limit := int(conn.MaxPayload())
	if own := int(stream.CachedInfo().Config.MaxMsgSize); own > 0 {
		limit = min(limit, own)
	}
	return max(limit-headerBytes, 1)
}
