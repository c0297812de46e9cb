package ledgerstream

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market/record"
)

// Kind names a stream.
type Kind struct{ stream, subjects, description string }

// The streams.
var (
	Results = Kind{"ODDSPINE_RESULTS", "oddspine.results.", "Oddspine's results log"}
	Checks  = Kind{"ODDSPINE_CHECKS", "oddspine.checks.", "Private copy of Oddspine's checks on record"}
)

// entryHeader has an entry's number, the number before, its revision, its time and its escaped key.
const (
	entryHeader = "Oddspine-Entry"
	entryLayout = "%d %d %d %d %s"
)

// JetStream is one of the streams on a NATS connection. It is safe for concurrent use.
type JetStream struct {
	kind     Kind
	conn     *nats.Conn
	js       jetstream.JetStream
	replicas int
	// handle is nil until the stream has been found.
	handle atomic.Pointer[jetstream.Stream]
}

// Open does no I/O. A stream that it has to make gets so many replicas, as in log.Replicas.
func Open(conn *nats.Conn, kind Kind, replicas int) (*JetStream, error) {
	js, err := jetstream.New(conn)
	return &JetStream{kind: kind, conn: conn, js: js, replicas: replicas}, err
}

func (j *JetStream) stream(ctx context.Context) (jetstream.Stream, error) {
	if handle := j.handle.Load(); handle != nil {
		return *handle, nil
	}
	stream, err := j.js.Stream(ctx, j.kind.stream)
	if err == nil {
		j.handle.Store(&stream)
	}
	return stream, err
}

// failure is nil if the stream or the message is merely missing.
func (j *JetStream) failure(doing string, err error) error {
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		j.handle.Store(nil)
		return nil
	}
	if err == nil || errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	return fmt.Errorf("%s stream %s: %w", doing, j.kind.stream, err)
}

// Ensure makes the stream, unless it was there at the last look.
func (j *JetStream) Ensure(ctx context.Context) error {
	if _, err := j.stream(ctx); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return j.failure("open", err)
	}
	_, err := j.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: j.kind.stream, Description: j.kind.description, Subjects: []string{j.kind.subjects + "*"},
		Storage: jetstream.FileStorage, Replicas: log.Replicas(j.conn, j.replicas), AllowAtomicPublish: true,
		// This limits nothing. It makes NATS use blocks of 4 MB instead of 8, and the first read of a block loads all of it.
		MaxMsgsPerSubject: math.MaxInt64,
		// Were sequences to start again with a wiped stream, a condition on an old one could fit.
		FirstSeq: uint64(time.Now().UnixMicro()),
	})
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return nil
	}
	return j.failure("create", err)
}

// Shards lists those that have entries, in order.
func (j *JetStream) Shards(ctx context.Context) ([]string, error) {
	// Info changes its handle, so this one is not shared.
	stream, err := j.js.Stream(ctx, j.kind.stream)
	if err != nil {
		return nil, j.failure("list", err)
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(j.kind.subjects+"*"))
	if err != nil {
		return nil, j.failure("list", err)
	}
	names := slices.Sorted(maps.Keys(info.State.Subjects))
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], j.kind.subjects)
	}
	return names, nil
}

// Shard returns a shard's part of the stream.
func (j *JetStream) Shard(name string) Stream { return &subject{j, j.kind.subjects + name} }

type subject struct {
	*JetStream
	name string
}

func (s *subject) Last(ctx context.Context) (Message, error) {
	return s.read(ctx, func(stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return stream.GetLastMsgForSubject(ctx, s.name)
	})
}

func (s *subject) From(ctx context.Context, sequence uint64) (Message, error) {
	return s.read(ctx, func(stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return stream.GetMsg(ctx, sequence, jetstream.WithGetMsgSubject(s.name))
	})
}

func (s *subject) read(ctx context.Context, get func(jetstream.Stream) (*jetstream.RawStreamMsg, error)) (m Message, err error) {
	stream, err := s.stream(ctx)
	if err != nil {
		return m, s.failure("open", err)
	}
	raw, err := get(stream)
	if err != nil {
		return m, s.failure("read", err)
	}
	m.Sequence = raw.Sequence
	m.Data = raw.Data
	_, err = fmt.Sscanf(raw.Header.Get(entryHeader), entryLayout, &m.Number, &m.Prev, &m.Revision, &m.Time, &m.Key)
	if err == nil {
		m.Key, err = url.QueryUnescape(m.Key)
	}
	if err != nil {
		return Message{}, fmt.Errorf("message %d of stream %s is not Oddspine's, so delete it: %w", raw.Sequence, s.kind.stream, err)
	}
	return m, nil
}

// Append sends several entries as an atomic batch, because a replicated stream takes only one
// conditional message at a time.
func (s *subject) Append(ctx context.Context, entries []record.LedgerEntry, last uint64) error {
	if err := s.Ensure(ctx); err != nil {
		return err
	}
	messages := s.messages(entries, last)
	final := len(messages) - 1
	for _, m := range messages[:final] {
		if err := s.conn.PublishMsg(m); err != nil {
			return s.failure("append to", err)
		}
	}
	reply, err := s.conn.RequestMsgWithContext(ctx, messages[final])
	var ack struct {
		Error *jetstream.APIError `json:"error"`
	}
	if err == nil {
		err = json.Unmarshal(reply.Data, &ack)
	}
	if err == nil && ack.Error != nil {
		err = ack.Error
	}
	if err != nil {
		return fmt.Errorf("append to stream %s: %w", s.kind.stream, err)
	}
	return nil
}

func (s *subject) messages(entries []record.LedgerEntry, last uint64) []*nats.Msg {
	messages := make([]*nats.Msg, len(entries))
	batch := rand.Text()
	for i, e := range entries {
		m := nats.NewMsg(s.name)
		m.Data = e.Data
		m.Header.Set(entryHeader, fmt.Sprintf(entryLayout, e.Number, e.Prev, e.Revision, e.Time, url.QueryEscape(e.Key)))
		if len(entries) > 1 {
			m.Header.Set("Nats-Batch-Id", batch)
			m.Header.Set("Nats-Batch-Sequence", strconv.Itoa(i+1))
		}
		messages[i] = m
	}
	messages[0].Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(last, 10))
	if len(entries) > 1 {
		messages[len(entries)-1].Header.Set("Nats-Batch-Commit", "1")
	}
	return messages
}

func (s *subject) Trim(ctx context.Context, below uint64) error {
	stream, err := s.stream(ctx)
	if err == nil {
		err = stream.Purge(ctx, jetstream.WithPurgeSubject(s.name), jetstream.WithPurgeSequence(below))
	}
	return s.failure("trim", err)
}
