// Package log is the road between a shard's writer and its replicas: the
// records of the JetStream log, its subjects and fence, and the requests that a
// gateway sends to the writer.
package log

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/oddspine/oddspine/internal/pack"
)

const (
	// formatVersion opens every message. It also rises when the layout stays but a reader must follow
	// new rules: one of format 1 would offer sources that are behind the play as best prices.
	formatVersion = 2
	// oldestFormat is the oldest log that a writer can take over. Gateways serve only the current one.
	oldestFormat = 1
)

// chunkBytes keeps a message, with its beat and headers, under the 1 MiB that
// NATS allows by default.
const chunkBytes = 896 << 10

// compressFromBytes picks out snapshots and floods. NATS keeps what it has lately stored in memory.
const compressFromBytes = 64 << 10

var (
	// ErrNewerFormat means that a later version of Oddspine wrote the log.
	ErrNewerFormat = errors.New("written by a newer version of Oddspine: upgrade this one")
	// ErrOlderFormat means that the shard's writer is of an earlier version, whose quotes are not served.
	ErrOlderFormat = errors.New("written by an older version of Oddspine: upgrade the shard's writer")
)

// Record takes a replica from position Prev to Position. One in which the two
// are equal is only a beat.
type Record struct {
	// Term is the position at which the writer started.
	Term           uint64
	Prev, Position uint64
	// Beat renews a replica that is at Position. Its Time is 0 in a record that
	// stops short of the writer's own position.
	Beat Beat
	// Updates are packed market.Updates, with revisions above Prev and up to
	// Position, in order.
	Updates []byte
}

// Beat says for how long each feed's quotes hold.
type Beat struct {
	// Time is the writer's clock, in Unix milliseconds.
	Time int64
	// ValidForMS has every feed of the shard. It counts from Time, and is negative
	// for a feed that has already expired.
	ValidForMS map[string]int64
}

// encodeBuffers hold a chunk that has been compressed, until it is copied behind its header.
var encodeBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Messages splits the record into messages that NATS accepts.
func (r *Record) Messages() [][]byte {
	var messages [][]byte
	room := encodeBuffers.Get().(*[]byte)
	defer encodeBuffers.Put(room)
	for rest := r.Updates; messages == nil || len(rest) > 0; {
		chunk := rest[:min(len(rest), chunkBytes)]
		rest = rest[len(chunk):]
		compressed := len(chunk) >= compressFromBytes
		if compressed {
			chunk = s2.Encode(*room, chunk) //nolint:staticcheck // S2 is part of the log's format, and NATS brings it in already.
			*room = chunk[:cap(chunk)]
		}
		m := append(make([]byte, 0, len(chunk)+128), formatVersion)
		m = pack.Uint(pack.Uint(pack.Uint(m, r.Term), r.Prev), r.Position)
		m = pack.Bool(pack.Count(m, len(messages)), len(rest) > 0)
		m = pack.Count(pack.Int(m, r.Beat.Time), len(r.Beat.ValidForMS))
		for _, feed := range slices.Sorted(maps.Keys(r.Beat.ValidForMS)) {
			m = pack.Int(pack.Text(m, feed), r.Beat.ValidForMS[feed])
		}
		messages = append(messages, append(pack.Bool(m, compressed), chunk...))
	}
	return messages
}

// Message is one piece of a record. Its Updates may stop in mid-update.
type Message struct {
	Record
	// Part counts from 0. More is false in the last.
	Part uint64
	More bool
}

// Whole returns the position up to which a log that ends with the message has whole records.
// The rest of one that goes on may never come.
func (m Message) Whole() uint64 {
	if m.More {
		return m.Prev
	}
	return m.Position
}

// ParseMessage reads one of the messages that Record.Messages returns.
func ParseMessage(data []byte) (Message, error) {
	r := pack.NewReader(data)
	checkVersion(&r, oldestFormat)
	m := Message{Record: Record{Term: r.Uint(), Prev: r.Uint(), Position: r.Uint()}, Part: r.Uint(), More: r.Bool()}
	m.Beat = Beat{Time: r.Int(), ValidForMS: map[string]int64{}}
	for range r.Count() {
		feed := r.Text()
		m.Beat.ValidForMS[feed] = r.Int()
	}
	compressed := r.Err() == nil && data[0] > oldestFormat && r.Bool()
	m.Updates = r.Rest()
	if compressed {
		m.Updates = decompress(&r)
	}
	if r.Err() != nil {
		return Message{}, fmt.Errorf("log message: %w", r.Err())
	}
	return m, nil
}

func decompress(r *pack.Reader) []byte {
	if size, err := s2.DecodedLen(r.Rest()); err == nil && size <= chunkBytes {
		if updates, err := s2.Decode(nil, r.Rest()); err == nil {
			return updates
		}
	}
	r.Fail(pack.ErrDamaged)
	return nil
}

func checkVersion(r *pack.Reader, oldest byte) {
	switch version := r.Byte(); {
	case version > formatVersion:
		r.Fail(fmt.Errorf("format %d: %w", version, ErrNewerFormat))
	case version < oldestFormat:
		r.Fail(pack.ErrDamaged)
	case version < oldest:
		r.Fail(fmt.Errorf("format %d: %w", version, ErrOlderFormat))
	}
}

// Assembler joins messages into records. The zero value is ready.
type Assembler struct {
	// last is the latest message of a record that goes on, and chunks are the updates so far.
	last   Message
	chunks [][]byte
}

// Add returns the record that data completes, or nil. It keeps data until then, and drops a record that
// lacks a part, which the reader then sees as a broken chain.
func (a *Assembler) Add(data []byte) (*Record, error) {
	m, err := ParseMessage(data)
	if err != nil {
		return nil, err
	}
	last, chunks := a.last, a.chunks
	*a = Assembler{}
	switch {
	case m.Part == 0:
		chunks = nil
	case !last.More || m.Part != last.Part+1 || m.Term != last.Term || m.Prev != last.Prev || m.Position != last.Position:
		return nil, nil
	}
	if m.More {
		*a = Assembler{m, append(chunks, m.Updates)}
		return nil, nil
	}
	if m.Part > 0 {
		m.Updates = slices.Concat(append(chunks, m.Updates)...)
	}
	return &m.Record, nil
}
