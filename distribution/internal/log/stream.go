package log

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const streamPrefix = "ODDSPINE_LOG_"

// Topic is one of the subjects of a shard's stream.
type Topic string

// The topics that a writer appends to.
const (
	// Records has the updates and the beats.
	Records Topic = "record"
	// ControlBases has whole copies of the control state, and ControlChanges what followed them.
	ControlBases   Topic = "control.base"
	ControlChanges Topic = "control.change"

	leases Topic = "lease"
)

// Shard is one shard's log and request subjects on a NATS connection.
type Shard struct {
	name string
	conn *nats.Conn
	js   jetstream.JetStream
}

var shardName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Open returns the named shard. It does no I/O.
func Open(conn *nats.Conn, name string) (*Shard, error) {
	if !shardName.MatchString(name) {
		return nil, fmt.Errorf("shard %q: a name is made of letters, digits, _ and -", name)
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, fmt.Errorf("shard %s: %w", name, err)
	}
	return &Shard{name: name, conn: conn, js: js}, nil
}

// Shards lists those that have a log, in order.
func Shards(ctx context.Context, conn *nats.Conn) (names []string, err error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	streams := js.StreamNames(ctx, jetstream.WithStreamListSubject("oddspine.log.>"))
	for stream := range streams.Name() {
		if name, ours := strings.CutPrefix(stream, streamPrefix); ours {
			names = append(names, name)
		}
	}
	if err := streams.Err(); err != nil {
		return nil, fmt.Errorf("list the shards: %w", err)
	}
	slices.Sort(names)
	return names, nil
}

func (s *Shard) streamName() string            { return streamPrefix + s.name }
func (s *Shard) subject(t Topic) string        { return "oddspine.log." + s.name + "." + string(t) }
func (s *Shard) askSubject(what string) string { return "oddspine.ask." + s.name + "." + what }

// Replicas returns how many copies a stream gets: those asked for, or else 3 on a cluster and 1
// on a single server.
func Replicas(conn *nats.Conn, asked int) int {
	switch {
	case asked > 0:
		return asked
	case conn.ConnectedClusterName() != "":
		return 3
	}
	return 1
}

// Create makes the stream, with Replicas copies, unless it is there.
func (s *Shard) Create(ctx context.Context, replicas int) error {
	// The stream has no limits of its own, because they would remove the lease and the control
	// state too. The writer trims it.
	_, err := s.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: s.streamName(), Description: "Private log of an Oddspine shard", Subjects: []string{s.subject(">")},
		Storage: jetstream.FileStorage, Replicas: Replicas(s.conn, replicas),
		// A fence is a sequence. Were those to start again with a wiped stream, an old writer's could fit.
		FirstSeq: uint64(time.Now().UnixMicro()),
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return fmt.Errorf("create stream %s: %w", s.streamName(), err)
	}
	return nil
}

// Tail is where a stream ends.
type Tail struct {
	// Missing is set if there is no stream.
	Missing bool
	// Sequence is that of the last message on any subject.
	Sequence uint64
	// Lease is zero if there is none. Fence is its sequence.
	Lease Lease
	Fence uint64
}

// Tail returns what the stream really holds.
func (s *Shard) Tail(ctx context.Context) (Tail, error) {
	stream, err := s.stream(ctx)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return Tail{Missing: true}, nil
	} else if err != nil {
		return Tail{}, err
	}
	t := Tail{Sequence: stream.CachedInfo().State.LastSeq}
	lease, fence, err := lastMessage(ctx, stream, s.subject(leases))
	t.Fence = fence
	if lease != nil {
		t.Lease, err = ParseLease(lease)
	}
	return t, err
}

// Last returns the last message of a record, which is zero if there is none.
func (s *Shard) Last(ctx context.Context) (Message, error) {
	stream, err := s.stream(ctx)
	var last []byte
	if err == nil {
		last, _, err = lastMessage(ctx, stream, s.subject(Records))
	}
	if last == nil {
		return Message{}, err
	}
	return ParseMessage(last)
}

func (s *Shard) stream(ctx context.Context) (jetstream.Stream, error) {
	stream, err := s.js.Stream(ctx, s.streamName())
	if err != nil {
		return nil, fmt.Errorf("open stream %s: %w", s.streamName(), err)
	}
	return stream, nil
}

func lastMessage(ctx context.Context, stream jetstream.Stream, subject string) ([]byte, uint64, error) {
	m, err := stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, fmt.Errorf("read the end of %s: %w", subject, err)
	}
	return m.Data, m.Sequence, nil
}

// TakeLease replaces the lease if the stream still ends at a sequence, so a message that the
// caller has not seen defeats it. It returns the new fence.
func (s *Shard) TakeLease(ctx context.Context, lease Lease, sequence uint64) (uint64, error) {
	return s.publish(ctx, leases, lease.Pack(), jetstream.WithExpectLastSequence(sequence))
}

// ReplaceLease is TakeLease on condition only that fence is still the lease's sequence.
func (s *Shard) ReplaceLease(ctx context.Context, lease Lease, fence uint64) (uint64, error) {
	return s.Append(ctx, leases, lease.Pack(), fence)
}

// Append adds a message if fence is still the lease's sequence, and returns the message's own.
// Only one call may be in flight: a replicated stream refuses a second.
func (s *Shard) Append(ctx context.Context, topic Topic, message []byte, fence uint64) (uint64, error) {
	return s.publish(ctx, topic, message, jetstream.WithExpectLastSequenceForSubject(fence, s.subject(leases)))
}

func (s *Shard) publish(ctx context.Context, topic Topic, data []byte, condition jetstream.PublishOpt) (uint64, error) {
	ack, err := s.js.Publish(ctx, s.subject(topic), data, condition, jetstream.WithRetryAttempts(0))
	if err != nil {
		return 0, fmt.Errorf("publish to %s: %w", s.subject(topic), err)
	}
	return ack.Sequence, nil
}

// Trim removes a topic's messages below a sequence.
func (s *Shard) Trim(ctx context.Context, topic Topic, below uint64) error {
	stream, err := s.stream(ctx)
	if err == nil {
		err = stream.Purge(ctx, jetstream.WithPurgeSubject(s.subject(topic)), jetstream.WithPurgeSequence(below))
	}
	if err != nil {
		return fmt.Errorf("trim %s: %w", s.subject(topic), err)
	}
	return nil
}
