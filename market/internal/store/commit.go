package store

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
)

// maxBatchHintBytes bounds the room that a batch starts with, which is what the last needed.
const maxBatchHintBytes = 4 << 20

// PutState adds a row of the state to the next commit. A nil value deletes it.
func (s *Store) PutState(key, value []byte) error {
	var op *pebble.DeferredBatchOp
	if value == nil {
		op = s.batch.DeleteDeferred(1 + len(key))
	} else {
		op = s.batch.SetDeferred(1+len(key), len(value))
		copy(op.Value, value)
	}
	op.Key[0] = statePrefix
	copy(op.Key[1:], key)
	return op.Finish()
}

// RowBytes is a good size for a row of the journal or the outbox.
const RowBytes = 96 << 10

// PutInputs adds to the next commit the packed inputs up to a position, and the packed updates
// that they made. Readers take each call for a commit of its own.
func (s *Store) PutInputs(position uint64, inputs, updates []byte) error {
	if len(inputs) == 0 {
		return nil
	}
	err := putInParts(s.batch, positionedKey(journalPrefix, position), inputs)
	if err == nil && len(updates) > 0 {
		err = putInParts(s.batch, positionedKey(outboxPrefix, position), updates)
	}
	return err
}

// Commit writes the rows put so far with a last PutInputs, and returns once all is on disk.
func (s *Store) Commit(position uint64, inputs, updates []byte) error {
	err := errors.Join(
		s.PutInputs(position, inputs, updates),
		s.batch.Set([]byte(positionKey), binary.BigEndian.AppendUint64(nil, position), nil),
	)
	if err == nil {
		err = s.batch.Commit(pebble.Sync)
	}
	if err == nil {
		_, err = s.synced.WriteAt(packSynced(position), 0)
	}
	if err != nil {
		return fmt.Errorf("commit position %d: %w", position, err)
	}
	// Pebble keeps a very large batch as a memtable, so it cannot be reset.
	size := min(s.batch.Len(), maxBatchHintBytes)
	err = s.batch.Close()
	s.batch = s.db.NewBatchWithSize(size+size/4, pebble.WithMaxRetainedSizeBytes(2*maxBatchHintBytes))
	return err
}

// CommitState writes the state rows put so far by themselves. They must say what those that they replace did.
func (s *Store) CommitState() error {
	err := errors.Join(s.batch.Commit(pebble.Sync), s.batch.Close())
	s.batch = s.db.NewBatch()
	return err
}

func positionedKey(prefix byte, position uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{prefix}, position)
}
