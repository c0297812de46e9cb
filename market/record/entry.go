package record

import (
	"encoding/binary"
	"fmt"

	"github.com/oddspine/oddspine/internal/pack"
)

// Entry is one packed update that has been checked but not decoded. It shares the memory that it was read from.
type Entry struct {
	Kind     Kind
	Revision uint64
	// ID is the market's, or in a StreamChanged the stream's.
	ID []byte
	// Packed is all of it, as Reader takes it.
	Packed []byte
}

// Split appends the entries of a run of packed updates, without those of kinds that it does not know.
// It allocates nothing else, and fails on whatever would fail a Reader.
func Split(entries []Entry, updates []byte) ([]Entry, error) {
	r := pack.NewReader(updates)
	for packed := NextEntry(&r); packed != nil; packed = NextEntry(&r) {
		e := Entry{Kind: Kind(packed[0]), Packed: packed}
		if e.Kind < StreamChanged || e.Kind > Marked {
			continue
		}
		if err := e.check(); err != nil {
			return entries, unreadable(err)
		}
		entries = append(entries, e)
	}
	return entries, unreadable(r.Err())
}

// NextEntry takes one packed update, without checking it. It returns nil at the end, or if the data is cut short.
func NextEntry(r *pack.Reader) []byte {
	rest := r.Rest()
	if len(rest) == 0 {
		return nil
	}
	size := entryHeaderBytes
	if len(rest) >= entryHeaderBytes {
		size += int(binary.LittleEndian.Uint32(rest[1:]))
	}
	return r.Take(size)
}

// KindAndBody splits what NextEntry returned. For nil, it gives the kind 0.
func KindAndBody(packed []byte) (Kind, []byte) {
	if packed == nil {
		return 0, nil
	}
	return Kind(packed[0]), packed[entryHeaderBytes:]
}

func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("unreadable update: %w", err)
}

// body reads an entry that has passed its check.
func (e *Entry) body() unpacker {
	return unpacker{Reader: pack.NewReader(e.Packed[entryHeaderBytes:]), checked: true}
}

// check also fills in the ID and the revision.
func (e *Entry) check() error {
	var in unpacker
	in.Reset(e.Packed[entryHeaderBytes:])
	if e.Kind != Marked {
		e.ID = in.Bytes()
	}
	e.Revision = in.Uint()
	if err := in.Err(); err != nil {
		return err
	}
	in.Reset(e.Packed[entryHeaderBytes:])
	switch e.Kind {
	case StreamChanged:
		in.stream()
	case Marked:
		in.marker()
	case QuoteRemoved:
		in.Bytes()
		in.Uint()
		in.Bytes()
	case QuoteReplaced:
		in.skipHead()
		in.skipDescription()
		in.skipEvent()
		in.skipResult()
		for range in.Count() {
			in.skipNames()
			in.skipPrices()
		}
		in.skipTags()
	case QuoteChanged:
		in.skipHead()
		least := 0
		for range in.Count() {
			least = in.index(least) + 1
			in.skipPrices()
		}
	}
	return in.Err()
}

// Stream decodes a StreamChanged.
func (e *Entry) Stream() Stream {
	in := e.body()
	return in.stream()
}

// Marker decodes a Marked.
func (e *Entry) Marker() *Marker {
	in := e.body()
	return in.marker()
}

// Feed returns that of a QuoteRemoved.
func (e *Entry) Feed() string {
	in := e.body()
	in.Bytes()
	in.Uint()
	return in.word()
}

// Changed appends the indexes of the selections in a QuoteChanged.
func (e *Entry) Changed(indexes []int) []int {
	data := e.Packed[entryHeaderBytes:]
	count, at := numberAt(data, afterHead(data))
	for range count {
		index, prices := numberAt(data, at)
		indexes = append(indexes, index)
		at = afterPrices(data, prices)
	}
	return indexes
}

// Each of these checks one part of a quote, unless that has been done, and returns its bytes.

func (in *unpacker) since(start []byte) []byte { return start[:len(start)-len(in.Rest())] }

func (in *unpacker) skipHead() []byte {
	start := in.Rest()
	if in.checked {
		return in.Take(afterHead(start))
	}
	in.Bytes()
	in.head()
	return in.since(start)
}

func (in *unpacker) skipTexts(n int) {
	for range n {
		in.Bytes()
	}
}

func (in *unpacker) skipDescription() []byte {
	start := in.Rest()
	in.Bytes()
	in.Uint()
	in.skipTexts(descriptionTextCount)
	return in.since(start)
}

func (in *unpacker) skipEvent() []byte {
	start := in.Rest()
	in.skipTexts(eventTextCount)
	in.Int()
	return in.since(start)
}

func (in *unpacker) skipResult() []byte {
	start := in.Rest()
	in.Int()
	for range 2 * in.Count() {
		in.Int()
	}
	return in.since(start)
}

// skipNames is for a selection's ID, name and key.
func (in *unpacker) skipNames() []byte {
	start := in.Rest()
	in.skipTexts(3)
	return in.since(start)
}

func (in *unpacker) skipPrices() []byte {
	start := in.Rest()
	if in.checked {
		return in.Take(afterPrices(start, 0))
	}
	in.selectionStatus()
	for range in.Count() + in.Count() {
		in.price()
		in.amount()
	}
	if in.skipNoFigures() {
		return in.since(start)
	}
	in.price()
	in.price()
	for range figureAmounts {
		in.amount()
	}
	return in.since(start)
}

// skipNoFigures passes over the figures of a selection that has none, as is usual at a bookmaker.
func (in *unpacker) skipNoFigures() (skipped bool) {
	const none = "\x00\x00\x00\x00\x00\x00"
	rest := in.Rest()
	if len(rest) < len(none) || string(rest[:len(none)]) != none {
		return false
	}
	in.Take(len(none))
	return true
}
