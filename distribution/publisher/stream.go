package publisher

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

const (
	// replyTimeout is how long NATS may take over one reply.
	replyTimeout = 3 * time.Second
	// headerRoomBytes is kept free in a message, for our headers and the server's.
	headerRoomBytes = 2 << 10
)

// stream is one shard's end of the shared stream.
type stream struct {
	conn     *nats.Conn
	js       jetstream.JetStream
	shard    string
	replicas int
	// handle and maxQuoteBytes are set by end.
	handle        jetstream.Stream
	maxQuoteBytes int
}

// fence is the shard's last beat. Its sequence is 0 if there is none.
type fence struct {
	sequence  uint64
	publisher string
	reached   uint64
}

// end returns the fence that the stream really holds, and creates the stream if it is missing.
func (s *stream) end(ctx context.Context) (f fence, err error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	if err := s.open(ctx); err != nil {
		return f, fmt.Errorf("open stream %s: %w", streamName, err)
	}
	m, err := s.handle.GetLastMsgForSubject(ctx, beatsPrefix+s.shard)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return f, nil
	} else if err != nil {
		return f, fmt.Errorf("read the last beat in %s: %w", streamName, err)
	}
	// A beat that lacks these is a stranger's, and is replaced.
	version, _ := strconv.Atoi(m.Header.Get(headerVersion))
	reached, _ := strconv.ParseUint(m.Header.Get(headerReached), 10, 64)
	if version > formatVersion {
		return f, fmt.Errorf("stream %s was written by a newer version of Oddspine: upgrade this one", streamName)
	}
	return fence{m.Sequence, m.Header.Get(headerPublisher), reached}, nil
}

func (s *stream) open(ctx context.Context) (err error) {
	if s.handle, err = s.js.Stream(ctx, streamName); errors.Is(err, jetstream.ErrStreamNotFound) {
		s.handle, err = s.js.CreateStream(ctx, s.config())
	}
	if err != nil {
		return err
	}
	c := s.handle.CachedInfo().Config
	if !c.AllowAtomicPublish || !c.AllowMsgTTL || c.MaxMsgsPerSubject != 1 || c.Retention != jetstream.LimitsPolicy ||
		c.MaxAge > 0 || c.Discard == jetstream.DiscardOld && (c.MaxBytes > 0 || c.MaxMsgs > 0) {
		return errors.New("it must keep one message per subject and drop no other, and allow atomic batches and message TTLs " +
			"(NATS 2.12 or later): correct it, or delete it to have it made anew")
	}
	limit := int(s.conn.MaxPayload())
	if c.MaxMsgSize > 0 {
		limit = min(limit, int(c.MaxMsgSize)-maxSubjectBytes)
	}
	s.maxQuoteBytes = limit - headerRoomBytes
	return nil
}

func (s *stream) config() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: streamName, Description: "The latest quote of each Oddspine market, and the beats that renew them",
		Subjects: []string{quotesPrefix + "*.*", beatsPrefix + "*"}, Storage: jetstream.FileStorage, Replicas: log.Replicas(s.conn, s.replicas),
		MaxMsgsPerSubject: 1, AllowAtomicPublish: true, AllowMsgTTL: true,
		// An ordered consumer goes on from the sequence that it had. In a stream that counted
		// from 1 again it would skip quotes, and then take the beats that cover them.
		FirstSeq: uint64(time.Now().UnixMicro()),
	}
}

// commit stores all the messages or none, and only while the shard's last beat has the given
// sequence. The last message is a beat, whose sequence it returns. A replicated stream
// takes one such condition at a time, and judges it for the whole batch.
func (s *stream) commit(ctx context.Context, messages []*nats.Msg, after uint64) (uint64, error) {
	first := messages[0]
	last := messages[len(messages)-1]
	first.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(after, 10))
	first.Header.Set(jetstream.ExpectedLastSubjSeqSubjHeader, beatsPrefix+s.shard)
	if first != last {
		id := []string{rand.Text()}
		for i, m := range messages {
			m.Header["Nats-Batch-Id"] = id
			m.Header["Nats-Batch-Sequence"] = []string{strconv.Itoa(i + 1)}
		}
		last.Header.Set("Nats-Batch-Commit", "1")
	}
	for _, m := range messages[:len(messages)-1] {
		if err := s.conn.PublishMsg(m); err != nil {
			return 0, fmt.Errorf("publish to %.200s: %w", m.Subject, err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	ack, err := s.js.PublishMsg(ctx, last, jetstream.WithRetryAttempts(0))
	if err != nil {
		return 0, fmt.Errorf("publish to %s: %w", streamName, err)
	}
	return ack.Sequence, nil
}

// heldQuote is a quote that the stream holds, of any shard.
type heldQuote struct{ id, shard, feed string }

// list returns the quotes that come before the shard's last beat, which has the given sequence.
func (s *stream) list(ctx context.Context, fence uint64) (held []heldQuote, err error) {
	starting, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	// An ordered consumer would go on unawares in a stream that was made anew.
	consumer, err := s.handle.CreateConsumer(starting, jetstream.ConsumerConfig{
		HeadersOnly: true, AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: replyTimeout,
	})
	if err != nil {
		return nil, err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return nil, err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	for n := uint64(1); ; n++ {
		m, err := messages.Next(jetstream.NextMaxWait(replyTimeout))
		if err != nil {
			return nil, err
		}
		meta, err := m.Metadata()
		if err != nil || meta.Sequence.Consumer != n {
			return nil, errors.Join(err, errors.New("a message went missing"))
		}
		if meta.Sequence.Stream >= fence {
			return held, nil
		}
		if id, isQuote := idOf(m.Subject()); isQuote && m.Headers().Get(headerFeed) != "" {
			held = append(held, heldQuote{id, m.Headers().Get(headerShard), m.Headers().Get(headerFeed)})
		}
	}
}

// idOf undoes subjectOf.
func idOf(subject string) (id string, ok bool) {
	rest, ok := strings.CutPrefix(subject, quotesPrefix)
	feed, escaped, _ := strings.Cut(rest, ".")
	id, err := url.PathUnescape(escaped)
	return feed + ":" + id, ok && err == nil
}
