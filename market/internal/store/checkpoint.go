package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/oddspine/oddspine/internal/pack"
)

// chunkBytes is about how much of the state one row of a checkpoint holds. It bounds what
// a commit can find ahead of it in the write-ahead log.
const chunkBytes = 128 << 10

// Copy is a checkpoint that is being written. Any one goroutine may use it.
type Copy struct {
	// Chunks and Bytes count what has been written, before compression.
	Chunks uint32
	Bytes  int64

	position uint64
	db       *pebble.DB
	state    *pebble.Snapshot
	// next is the first key of the state that is not copied yet.
	next []byte
	// overlay holds rows that replace the state's, and overlayKeys those of its keys that are to come.
	overlay     map[string][]byte
	overlayKeys []string
	chunk       []byte
}

// BeginCheckpoint fixes the state of the last commit, with some rows laid over it. A nil row
// hides the state's. Only the writer may call it, between commits. It copies nothing yet.
func (s *Store) BeginCheckpoint(position uint64, overlay map[string][]byte) *Copy {
	return &Copy{
		position: position, db: s.db, state: s.db.NewSnapshot(), next: []byte{statePrefix},
		overlay: overlay, overlayKeys: slices.Sorted(maps.Keys(overlay)),
	}
}

// Step writes one chunk, and reports whether that was the last.
func (c *Copy) Step() (done bool, err error) {
	c.chunk = c.chunk[:0]
	done = true
	err = scan(c.state, c.next, []byte{statePrefix + 1}, func(key, value []byte) error {
		if len(c.chunk) >= chunkBytes {
			c.next = append([]byte{statePrefix}, key...)
			done = false
			return ErrStop
		}
		for len(c.overlayKeys) > 0 && c.overlayKeys[0] <= string(key) {
			c.addNextOverlay()
		}
		if _, replaced := c.overlay[string(key)]; !replaced {
			c.chunk = pack.Text(pack.Text(c.chunk, key), value)
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	for done && len(c.overlayKeys) > 0 {
		c.addNextOverlay()
	}
	err = c.db.Set(binary.BigEndian.AppendUint32(positionedKey(chunkPrefix, c.position), c.Chunks), c.chunk, pebble.NoSync)
	c.Chunks++
	c.Bytes += int64(len(c.chunk))
	return done, err
}

// Finish makes the checkpoint durable. Its description is written after the last chunk, so a
// checkpoint that is listed is whole.
func (c *Copy) Finish(description []byte) error {
	return c.db.Set(positionedKey(checkpointPrefix, c.position), description, pebble.Sync)
}

func (c *Copy) addNextOverlay() {
	if value := c.overlay[c.overlayKeys[0]]; value != nil {
		c.chunk = pack.Text(pack.Text(c.chunk, c.overlayKeys[0]), value)
	}
	c.overlayKeys = c.overlayKeys[1:]
}

// Close releases the state. The chunks of a copy that is not done are left to DropUnfinished.
func (c *Copy) Close() error { return c.state.Close() }

// DropUnfinished deletes the chunks that belong to no checkpoint. No Copy may have been
// stepped and still be open.
func (s *Store) DropUnfinished() error {
	begun, err := groups(s.db, chunkPrefix, byPosition)
	for _, start := range begun {
		described, failure := get(s.db, string(checkpointPrefix)+string(start[1:]))
		if failure == nil && described == nil {
			failure = s.db.DeleteRange(start, past(start), pebble.NoSync)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// Checkpoints visits the descriptions of those up to a position, oldest first.
func (v *View) Checkpoints(durable uint64, visit Commits) error {
	return commits(v.rows, checkpointPrefix, 0, durable, visit)
}

// Restore visits a checkpoint's rows in the order of their keys.
func (v *View) Restore(position uint64, wantChunks uint32, visit func(key, value []byte) error) error {
	start := positionedKey(chunkPrefix, position)
	chunks := uint32(0)
	err := scan(v.rows, start, past(start), func(_, chunk []byte) (err error) {
		chunks++
		for r := pack.NewReader(chunk); len(r.Rest()) > 0 && err == nil; {
			key := r.Bytes()
			value := r.Bytes()
			if err = r.Err(); err == nil {
				err = visit(key, value)
			}
		}
		return err
	})
	if err == nil && chunks != wantChunks {
		err = fmt.Errorf("it has %d of its %d parts", chunks, wantChunks)
	}
	return err
}
