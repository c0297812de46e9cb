// Package store keeps a shard in Pebble: the journal of its inputs, the state
// that they led to, and the outbox of updates for the log. One synced batch
// writes all three, so after a crash they agree.
package store

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/storedir"
)

// Format is the version of everything that the store holds. It rises with any
// change that an older program would misread.
const Format = 3

// unreleasedFormat was never in a release. Its ledgers' keys are split in another way, so some would not be found.
const unreleasedFormat = 2

// A key's first byte says what it holds. Journal and outbox have one row per
// commit, under the commit's last position, which is stored in parts if it is large.
// The price history has 'h' and 'H'.
const (
	auditPrefix      = 'a'
	backupKey        = "b"
	checkpointPrefix = 'c'
	chunkPrefix      = 'd'
	entryPrefix      = 'e'
	floorsKey        = "f"
	identityKey      = "i"
	journalPrefix    = 'j'
	checkPrefix      = 'k'
	orderPrefix      = 'l'
	ledgersKey       = "m"
	outboxPrefix     = 'o'
	positionKey      = "p"
	queuePrefix      = 'q'
	statePrefix      = 's'
	takeoverPrefix   = 't'
	unreadablePrefix = 'u'
)

// ErrInUse means that another process has the store open.
var ErrInUse = errors.New("in use by another oddspine process: stop that one, or choose another data folder")

type identity struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
}

// Store is an open store. One goroutine writes to it; any may read.
type Store struct {
	db          *pebble.DB
	lock        *pebble.Lock
	batch       *pebble.Batch
	id          string
	outboxFloor atomic.Uint64
	restored    *Manifest
	// synced is the syncedFile, and syncedAtOpen what it held at first.
	synced       vfs.File
	syncedAtOpen uint64
}

// Open opens the store in dir, or creates it.
func Open(files vfs.FS, dir string, logger *slog.Logger) (*Store, error) {
	s, err := open(files, dir, logger)
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", dir, err)
	}
	return s, nil
}

func open(files vfs.FS, dir string, logger *slog.Logger) (*Store, error) {
	if err := checkNew(files, dir); err != nil {
		return nil, err
	}
	if err := storedir.Make(files, dir); err != nil {
		return nil, err
	}
	lock, err := pebble.LockDirectory(dir, files)
	if _, cannotCreate := errors.AsType[*fs.PathError](err); cannotCreate {
		return nil, err
	} else if err != nil {
		return nil, ErrInUse
	}
	settings := options(files, lock, logger)
	if err := storedir.CheckManifest(dir, settings, accountsFor); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	db, err := pebble.Open(dir, settings)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s := &Store{db: db, lock: lock, batch: db.NewBatch()}
	if err := errors.Join(s.load(), s.openSynced(files, dir)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) load() error {
	if err := s.identify(); err != nil {
		return err
	}
	floors, err := readFloors(s.db)
	s.outboxFloor.Store(floors.Outbox)
	return errors.Join(err, s.adopt())
}

func (s *Store) identify() error {
	stored, err := get(s.db, identityKey)
	if err != nil {
		return err
	}
	id := identity{ID: rand.Text()}
	if stored != nil {
		if id, err = parseIdentity(stored); err != nil {
			return err
		}
	}
	s.id = id.ID
	current, err := json.Marshal(identity{Format: Format, ID: id.ID})
	switch {
	case err != nil || id.Format == Format:
		return err
	case stored == nil:
		return s.db.Set([]byte(identityKey), current, pebble.Sync)
	}
	// An older store takes the new format with its next commit, so that reading it changes nothing.
	return s.batch.Set([]byte(identityKey), current, nil)
}

func parseIdentity(stored []byte) (id identity, err error) {
	if err = json.Unmarshal(stored, &id); err == nil {
		err = checkFormat(id.Format)
	}
	return id, err
}

func checkFormat(format int) error {
	if format == unreleasedFormat {
		return fmt.Errorf("it has format %d, which only builds between releases wrote: read it with that build, or choose another data folder", format)
	}
	if format > Format {
		return fmt.Errorf("it has format %d, and this version of Oddspine reads up to %d: upgrade it", format, Format)
	}
	return nil
}

// get returns nil for a key that is not there.
func get(from pebble.Reader, key string) ([]byte, error) {
	value, closer, err := from.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return append([]byte{}, value...), closer.Close()
}

// ID tells this store from any other.
func (s *Store) ID() string { return s.id }

// Position returns that of the last commit, or 0.
func (s *Store) Position() (uint64, error) { return lastPosition(s.db) }

func lastPosition(from pebble.Reader) (uint64, error) {
	value, err := get(from, positionKey)
	if err != nil || value == nil {
		return 0, err
	}
	return parsePosition(value)
}

func parsePosition(value []byte) (uint64, error) {
	if len(value) != 8 {
		return 0, errors.New("the stored position is damaged")
	}
	return binary.BigEndian.Uint64(value), nil
}

// Close discards what was not committed.
func (s *Store) Close() error {
	var err error
	if s.synced != nil {
		err = s.synced.Close()
	}
	return errors.Join(err, s.batch.Close(), s.db.Close(), s.lock.Close())
}
