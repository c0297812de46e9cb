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
	for packed := nextEntry(&r); packed != nil; packed = nextEntry(&r) {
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

// nextEntry returns nil at the end, or if the data is cut short.
func nextEntry(r *pack.Reader) []byte {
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
	in := e.body()
	if e.Kind != Marked {
		e.ID = in.Bytes()
	}
	e.Revision = in.Uint()
	in = e.body()
	in.checked = false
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
	in := e.body()
	in.skipHead()
	for range in.Count() {
		indexes = append(indexes, int(in.Uint()))
		in.skipPrices()
	}
	return indexes
}

// A head has so many numbers around its flags, and a selection's figures end in so many amounts.
const numbersBeforeFlags, numbersAfterFlags, figureAmounts = 8, 2, 4

// Each of these checks one part of a quote, unless that has been done, and returns its bytes.

func (in *unpacker) since(start []byte) []byte { return start[:len(start)-len(in.Rest())] }

func (in *unpacker) skipHead() []byte {
	start := in.Rest()
	in.Bytes()
	if in.checked {
		in.SkipNumbers(numbersBeforeFlags)
		in.SkipNumbers(NumbersAfter(in.Byte()) + numbersAfterFlags)
	} else {
		in.head()
	}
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
	in.selectionStatus()
	for range in.Count() + in.Count() {
		in.skipPrice()
		in.amount()
	}
	in.skipPrice()
	in.skipPrice()
	if in.checked {
		in.SkipNumbers(figureAmounts)
		return in.since(start)
	}
	for range figureAmounts {
		in.amount()
	}
	return in.since(start)
}

// skipPrice passes over a denominator and, unless that is 0, a numerator.
func (in *unpacker) skipPrice() {
	if !in.checked {
		in.price()
	} else if in.Uint() != 0 {
		in.SkipNumbers(1)
	}
}
