package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/oddspine/oddspine/internal/pack"
)

// Entry is a row of an index.
type Entry struct {
	Position uint64
	Value    []byte
}

// PutAudit adds an operator's action to the next commit.
func (s *Store) PutAudit(position uint64, entry []byte) error {
	return s.batch.Set(positionedKey(auditPrefix, position), entry, nil)
}

// PutUnreadable adds to the next commit why a feed's payload could not be read.
func (s *Store) PutUnreadable(feed string, position uint64, problem string) error {
	return s.batch.Set(binary.BigEndian.AppendUint64(unreadableOf(feed), position), []byte(problem), nil)
}

func unreadableOf(feed string) []byte {
	return slices.Clip(append(append([]byte{unreadablePrefix}, feed...), 0))
}

func byFeed(key []byte) int { return bytes.IndexByte(key, 0) + 1 }

// Audit returns the newest actions below a position, newest first.
func (v *View) Audit(below uint64, limit int) ([]Entry, error) {
	return v.newest([]byte{auditPrefix}, below, limit)
}

// Format1Checks returns the oldest checks with a ref in a store that has not been upgraded, oldest first.
func (v *View) Format1Checks(ref string, durable uint64, limit int) (found []Entry, err error) {
	eras, err := groups(v.rows, checkPrefix, byPosition)
	for _, era := range eras {
		if start := slices.Clip(pack.Text(era, ref)); err == nil && len(found) < limit {
			err = scan(v.rows, start, binary.BigEndian.AppendUint64(start, durable+1), collect(&found, limit))
		}
	}
	return found, err
}

// Unreadable is like Audit for the problems of a feed, or with "" of all.
func (v *View) Unreadable(feed string, below uint64, limit int) (found []Entry, err error) {
	if feed != "" {
		return v.newest(unreadableOf(feed), below, limit)
	}
	feeds, err := groups(v.rows, unreadablePrefix, byFeed)
	if err != nil {
		return nil, err
	}
	for _, start := range feeds {
		more, err := v.newest(start, below, limit)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	slices.SortFunc(found, func(a, b Entry) int { return cmp.Compare(b.Position, a.Position) })
	return found[:min(len(found), limit)], nil
}

func (v *View) newest(start []byte, below uint64, limit int) (found []Entry, err error) {
	err = scanBack(v.rows, start, binary.BigEndian.AppendUint64(start, below), collect(&found, limit))
	return found, err
}

// collect takes rows whose keys end in a position.
func collect(found *[]Entry, limit int) func(key, value []byte) error {
	return func(key, value []byte) error {
		if *found = append(*found, Entry{binary.BigEndian.Uint64(key[len(key)-8:]), slices.Clone(value)}); len(*found) >= limit {
			return ErrStop
		}
		return nil
	}
}
