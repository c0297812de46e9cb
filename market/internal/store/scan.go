package store

import (
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// ErrStop ends a scan early, and is not returned by it.
var ErrStop = errors.New("stop")

// Commits takes the last position of a commit and what it packed, which is valid
// only during the call.
type Commits func(position uint64, packed []byte) error

// State visits the rows of the state in the order of their keys.
func (s *Store) State(visit func(key, value []byte) error) error {
	return scan(s.db, []byte{statePrefix}, []byte{statePrefix + 1}, visit)
}

// Journal visits the inputs of the commits that end above after and up to
// durable. Pebble shows a batch before its sync has ended, so only the caller can
// know what is durable.
func (s *Store) Journal(after, durable uint64, visit Commits) error {
	return commits(s.db, journalPrefix, after, durable, visit)
}

// Outbox is Journal for the updates. It skips commits that made none.
func (s *Store) Outbox(after, durable uint64, visit Commits) error {
	return commits(s.db, outboxPrefix, after, durable, visit)
}

func commits(from pebble.Reader, prefix byte, after, durable uint64, visit Commits) error {
	if after >= durable {
		return nil
	}
	rows, err := newRowReader(from, prefix, after, durable)
	if err != nil {
		return err
	}
	for err == nil && rows.peek() != 0 {
		position := rows.peek()
		var packed []byte
		if packed, err = rows.read(); err == nil {
			err = visit(position, packed)
		}
	}
	if errors.Is(err, ErrStop) {
		err = nil
	}
	return errors.Join(err, rows.close())
}

// scan hands visit each key without its prefix.
func scan(from pebble.Reader, first, below []byte, visit func(key, value []byte) error) error {
	return walk(from, first, below, (*pebble.Iterator).First, (*pebble.Iterator).Next, visit)
}

// scanBack is scan from the last key to the first.
func scanBack(from pebble.Reader, first, below []byte, visit func(key, value []byte) error) error {
	return walk(from, first, below, (*pebble.Iterator).Last, (*pebble.Iterator).Prev, visit)
}

func walk(from pebble.Reader, first, below []byte, start, step func(*pebble.Iterator) bool, visit func(key, value []byte) error) error {
	rows, err := from.NewIter(&pebble.IterOptions{LowerBound: first, UpperBound: below})
	if err != nil {
		return err
	}
	for more := start(rows); more && err == nil; more = step(rows) {
		var value []byte
		if value, err = rows.ValueAndErr(); err == nil {
			err = visit(rows.Key()[1:], value)
		}
	}
	if errors.Is(err, ErrStop) {
		err = nil
	}
	return errors.Join(err, rows.Close())
}

// groups lists how the keys under a prefix begin, with one seek for each beginning.
// width says how many bytes of a key that is.
func groups(from pebble.Reader, prefix byte, width func(key []byte) int) (found [][]byte, err error) {
	rows, err := from.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	if err != nil {
		return nil, err
	}
	for more := rows.First(); more; more = rows.SeekGE(past(found[len(found)-1])) {
		found = append(found, slices.Clip(slices.Clone(rows.Key()[:width(rows.Key())])))
	}
	return found, rows.Close()
}

// byPosition is the width of a prefix and a position.
func byPosition([]byte) int { return 1 + 8 }

// past returns the first key above all that begin with start, whose first byte is a prefix.
func past(start []byte) []byte {
	end := slices.Clone(start)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}
