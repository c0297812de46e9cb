package store

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"

	"github.com/cockroachdb/pebble/v2"
)

// keyRange runs from its first key up to, and not including, the second.
type keyRange [2][]byte

func between(prefix byte, first, below uint64) keyRange {
	return keyRange{positionedKey(prefix, first), positionedKey(prefix, below)}
}

func everything(prefix byte) keyRange { return keyRange{{prefix}, {prefix + 1}} }

func onwards(prefix byte, first uint64) keyRange { return between(prefix, first, math.MaxUint64) }

// Trim deletes, all at once, what lies under the floors, and then has Pebble give the room
// back. The floors may only rise. One goroutine may call it, beside the writer.
func (s *Store) Trim(ctx context.Context, floors Floors) error {
	ranges, err := s.under(floors)
	if err != nil {
		return err
	}
	stored, err := json.Marshal(floors)
	if err != nil {
		return err
	}
	batch := s.db.NewBatch()
	for _, r := range ranges {
		err = errors.Join(err, batch.DeleteRange(r[0], r[1], nil))
	}
	if err = errors.Join(err, batch.Set([]byte(floorsKey), stored, nil)); err == nil {
		s.outboxFloor.Store(floors.Outbox) // First, so that a reader that finds a hole knows of it.
		err = batch.Commit(pebble.Sync)
	}
	err = errors.Join(err, batch.Close())
	if err != nil {
		return err
	}
	return s.reclaim(ctx, ranges)
}

// reclaim compacts deleted ranges, and that of the eras which the price history has dropped.
func (s *Store) reclaim(ctx context.Context, ranges []keyRange) error {
	eras, err := groups(s.db, historyPrefix, byPosition)
	if len(eras) > 0 {
		ranges = append(ranges, keyRange{{historyPrefix}, eras[0]})
	}
	for i := 0; i < len(ranges) && err == nil; i++ {
		err = s.db.Compact(ctx, ranges[i][0], ranges[i][1], false)
	}
	return err
}

// under lists the ranges that the floors cut off, where they have risen.
func (s *Store) under(floors Floors) (ranges []keyRange, err error) {
	before, err := readFloors(s.db)
	if err != nil {
		return nil, err
	}
	if floors.Outbox > before.Outbox {
		ranges = append(ranges, between(outboxPrefix, 0, floors.Outbox+1))
	}
	if floors.Journal == before.Journal {
		return ranges, nil
	}
	ranges = append(ranges, between(journalPrefix, 0, floors.Journal+1))
	for _, prefix := range []byte{checkpointPrefix, chunkPrefix, checkPrefix} {
		ranges = append(ranges, between(prefix, 0, floors.Journal))
	}
	feeds, err := groups(s.db, unreadablePrefix, byFeed)
	for _, start := range feeds {
		ranges = append(ranges, keyRange{start, binary.BigEndian.AppendUint64(start, floors.Journal+1)})
	}
	return ranges, err
}

// OutboxFloor returns the position up to which the outbox may lack rows. Look at it after reading.
func (s *Store) OutboxFloor() uint64 { return s.outboxFloor.Load() }

// TrimAudit deletes all but the newest actions.
func (s *Store) TrimAudit(keep int) error {
	var end []byte
	err := scanBack(s.db, []byte{auditPrefix}, []byte{auditPrefix + 1}, func(key, _ []byte) error {
		keep--
		if keep >= 0 {
			return nil
		}
		end = positionedKey(auditPrefix, binary.BigEndian.Uint64(key)+1)
		return ErrStop
	})
	if err != nil || end == nil {
		return err
	}
	return s.db.DeleteRange([]byte{auditPrefix}, end, pebble.NoSync)
}

// DiskBytes is what all of the store's files take.
func (s *Store) DiskBytes() int64 {
	return int64(min(s.db.Metrics().DiskSpaceUsage(), math.MaxInt64))
}

// JournalBytes estimates what the journal above a position takes on disk. Like the other
// estimates, it leaves out what is still in a memtable.
func (s *Store) JournalBytes(after uint64) (int64, error) {
	return s.bytes(onwards(journalPrefix, after+1))
}

// OutboxBytes is JournalBytes for the outbox.
func (s *Store) OutboxBytes(after uint64) (int64, error) {
	return s.bytes(onwards(outboxPrefix, after+1))
}

// PastBytes estimates what would be left of the past, were it trimmed from one set of floors
// to another.
func (s *Store) PastBytes(now, then Floors) (int64, error) {
	rest, errRest := s.bytes(onwards(outboxPrefix, then.Outbox+1), onwards(chunkPrefix, then.Journal), onwards(checkPrefix, then.Journal))
	journal, errJournal := s.JournalBytes(then.Journal)
	whole, errWhole := s.JournalBytes(now.Journal)
	// These are not sorted by position, and are taken to shrink as the journal does.
	unsorted, err := s.bytes(everything(historyBasePrefix), everything(historyPrefix), everything(unreadablePrefix))
	share := float64(unsorted) * float64(journal+1) / float64(max(whole, journal)+1)
	return rest + journal + int64(share), errors.Join(errRest, errJournal, errWhole, err)
}

func (s *Store) bytes(ranges ...keyRange) (total int64, err error) {
	for _, r := range ranges {
		n, err := s.db.EstimateDiskUsage(r[0], r[1])
		if err != nil {
			return 0, err
		}
		total += int64(min(n, math.MaxInt64))
	}
	return total, nil
}
