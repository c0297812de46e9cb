// Package history turns a shard's updates into rows by market, and a market's rows back
// into points. It does no I/O.
//
// Making rows takes no memory of earlier ones: a record is an update with all but the
// best prices left out. What a market showed, under its stream's suspensions, is worked
// out only when somebody asks, or when its rows are about to be dropped.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/internal/prefetch"
	"github.com/oddspine/oddspine/market/record"
)

// What the key of a market and of a stream begin with, and that of the note that a stream is gone.
const (
	Markets = "m"
	Streams = "s"
	Gone    = "g"
)

// Key names a market or a stream in the index. No key begins with another.
func Key(kind, id string) string { return string(pack.Text([]byte(kind), id)) }

// ID returns what a key names.
func ID(key []byte) string {
	r := pack.NewReader(key[1:])
	return r.Text()
}

// Row holds the records of one market or stream over one span. A record is the kind of its
// update, its revision and time as steps from the record before, and what skim.go keeps.
type Row struct {
	Key     string
	Records []byte

	revision uint64
	time     int64
	// lastEntry is where that of a list begins.
	lastEntry int
	// listed is set while it is one of a span's rows.
	listed bool
}

// ID implements record.Keyed.
func (r *Row) ID() string { return r.Key }

// These are set in the kind of a record that has more than the first ones did. A store may hold records without them.
const (
	// withSport says that the description has the sport.
	withSport = 0x80
	// withListing says that a whole quote ends with the event's start and its listing.
	withListing = 0x40
	// withDelay says that the time is followed by how long before it the provider's time was. Only a record
	// that can withdraw a market has it.
	withDelay = 0x20
)

// Span gathers the rows of consecutive commits.
type Span struct {
	// Wants, unless nil, picks the markets' updates. Those of streams are always taken.
	Wants func(kind record.Kind, id []byte) bool
	// TimeOf returns the time of an input, which a removal does not carry.
	TimeOf func(position uint64) (int64, error)

	rows []*Row
	// index has the rows of the last span too, since most markets that changed then will change again.
	index record.Index[*Row]
	// spares are empty rows that no key has.
	spares []*Row
	// These are reused from one update to the next.
	body                        skimmer
	key, providerEvent, listing []byte
	toucher                     prefetch.Toucher
}

// Len returns the number of rows.
func (s *Span) Len() int { return len(s.rows) }

// Rows ends the span, and returns its rows in the order of their keys.
func (s *Span) Rows() []*Row {
	slices.SortFunc(s.rows, func(a, b *Row) int { return strings.Compare(a.Key, b.Key) })
	return s.rows
}

// Reset starts another span. The rows stay in the index, unless they are many or most have stopped changing.
// If they are many, the next span is likely to have as many others, so it gets their memory.
func (s *Span) Reset() {
	const indexedRows, spareRows, keptRowBytes, sparseness = 50_000, 128_000, 4 << 10, 16
	for _, row := range s.rows {
		room := row.Records[:0]
		if cap(room) > keptRowBytes {
			room = nil
		}
		*row = Row{Key: row.Key, Records: room}
	}
	switch used := len(s.rows); {
	case used == 0:
	case used > spareRows || s.index.Len()+len(s.spares) > sparseness*used:
		s.index = record.Index[*Row]{}
		s.rows = nil
		s.spares = nil
	case s.index.Len() > indexedRows:
		s.spares = slices.AppendSeq(s.spares, s.index.All())
		s.index.Clear()
	}
	s.rows = s.rows[:0]
}

// Add takes a commit's packed updates.
func (s *Span) Add(updates []byte) error {
	entries := pack.NewReader(updates)
	for n := 0; len(entries.Rest()) > 0; n++ {
		if n%prefetchEntries == 0 && s.Wants == nil {
			s.prefetch(entries)
		}
		kind, body := record.KindAndBody(record.NextEntry(&entries))
		s.body.Reader = pack.NewReader(body)
		if err := s.add(kind, &s.body); err != nil {
			return err
		}
		if err := cmp.Or(entries.Err(), s.body.Err()); err != nil {
			return fmt.Errorf("unreadable update: %w", err)
		}
	}
	return nil
}

const prefetchEntries = 32

// prefetch brings the rows of the next few entries into the processor's cache.
func (s *Span) prefetch(entries pack.Reader) {
	rows := make([]*Row, 0, prefetchEntries)
	for n := 0; n < prefetchEntries && len(entries.Rest()) > 0; n++ {
		_, body := record.KindAndBody(record.NextEntry(&entries))
		in := pack.NewReader(body)
		s.key = pack.Text(append(s.key[:0], Markets...), in.Bytes())
		if row := s.index.Likely(s.key); row != nil {
			rows = append(rows, row)
		}
	}
	for _, row := range rows {
		prefetch.Value(&s.toucher, row)
	}
	for _, row := range rows {
		s.toucher.Text(row.Key)
		prefetch.Slice(&s.toucher, row.Records[max(len(row.Records)-1, 0):])
	}
}

func (s *Span) add(kind record.Kind, in *skimmer) (err error) {
	prefix := Markets
	switch kind {
	case record.StreamChanged:
		prefix = Streams
	case record.QuoteReplaced, record.QuoteChanged, record.QuoteRemoved:
	default:
		return nil
	}
	id := in.Bytes()
	if s.Wants != nil && prefix == Markets && !s.Wants(kind, id) {
		return nil
	}
	revision := in.Uint()
	var eventTime, time int64
	if kind != record.QuoteRemoved {
		eventTime, time = in.times()
	} else if time, err = s.TimeOf(revision); err != nil {
		return err
	}
	row := s.row(prefix, id)
	tag := byte(kind)
	if kind == record.QuoteReplaced {
		tag |= withSport | withListing | withDelay
	} else if kind == record.QuoteChanged && in.isAbsent() {
		tag |= withDelay
	}
	records := pack.Int(pack.Uint(append(row.Records, tag), revision-row.revision), time-row.time)
	if tag&withDelay != 0 {
		records = pack.Int(records, time-cmp.Or(eventTime, time))
	}
	row.Records = in.appendBody(records, kind)
	row.revision = revision
	row.time = time
	if kind == record.QuoteReplaced {
		s.list(row, id, &in.described)
	}
	return nil
}

func (s *Span) row(prefix string, id []byte) *Row {
	s.key = pack.Text(append(s.key[:0], prefix...), id)
	row := s.index.GetBytes(s.key)
	if row == nil {
		row = s.takeSpare()
		row.Key = string(s.key)
		s.index.Add(row)
	}
	if !row.listed {
		row.listed = true
		s.rows = append(s.rows, row)
	}
	return row
}

func (s *Span) takeSpare() *Row {
	const firstBytes = 48
	last := len(s.spares) - 1
	if last < 0 {
		return &Row{Records: make([]byte, 0, firstBytes)}
	}
	row := s.spares[last]
	s.spares = s.spares[:last]
	return row
}

// records reads a row.
type records struct {
	pack.Reader
	kind                 record.Kind
	hasSport, hasListing bool
	revision             uint64
	time                 int64
	// eventTime is the provider's time, or else the same as time.
	eventTime int64
}

// next reads up to the body of a record.
func (r *records) next() bool {
	if len(r.Rest()) == 0 {
		return false
	}
	tag := r.Byte()
	r.kind = record.Kind(tag &^ (withSport | withListing | withDelay))
	r.hasSport = tag&withSport != 0
	r.hasListing = tag&withListing != 0
	r.revision += r.Uint()
	r.time += r.Int()
	r.eventTime = r.time
	if tag&withDelay != 0 {
		r.eventTime -= r.Int()
	}
	return r.Err() == nil
}
