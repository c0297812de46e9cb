package store

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Pebble allocates a row of over 256 KiB anew each time that it flushes or compacts it. So a large row
// of the journal or the outbox is kept in parts. The first has the row's own key, and the others a number behind that.
const partBytes = 128 << 10

func putInParts(batch *pebble.Batch, key, value []byte) error {
	partKey, number := key, uint32(0)
	for part := range slices.Chunk(value, partBytes) {
		if err := batch.Set(partKey, part, nil); err != nil {
			return err
		}
		number++
		partKey = binary.BigEndian.AppendUint32(slices.Clip(key), number)
	}
	return nil
}

// rowReader reads the rows of the journal or the outbox in order, each of them whole.
type rowReader struct {
	rows *pebble.Iterator
	// passed is set if the iterator is already at the row after the one last read.
	passed bool
	joined []byte
}

// newRowReader takes the rows above a position and up to another. It must be closed.
func newRowReader(from pebble.Reader, prefix byte, after, upTo uint64) (*rowReader, error) {
	rows, err := from.NewIter(&pebble.IterOptions{LowerBound: positionedKey(prefix, after+1), UpperBound: positionedKey(prefix, upTo+1)})
	if err != nil {
		return nil, err
	}
	rows.First()
	return &rowReader{rows: rows, passed: true}, nil
}

// peek returns the position of the next row, or 0 at the end or after an error. It ends the life of the last value.
func (r *rowReader) peek() uint64 {
	if !r.passed {
		r.rows.Next()
		r.passed = true
	}
	if !r.rows.Valid() {
		return 0
	}
	return binary.BigEndian.Uint64(r.rows.Key()[1:])
}

// read returns the row that peek has found.
func (r *rowReader) read() ([]byte, error) {
	position := r.peek()
	value, err := r.rows.ValueAndErr()
	r.passed = false
	if err != nil || len(value) != partBytes {
		return value, err
	}
	r.joined = append(r.joined[:0], value...)
	for err == nil && r.peek() == position {
		value, err = r.rows.ValueAndErr()
		r.joined = append(r.joined, value...)
		r.passed = false
	}
	return r.joined, errors.Join(err, r.rows.Error())
}

func (r *rowReader) close() error { return r.rows.Close() }
