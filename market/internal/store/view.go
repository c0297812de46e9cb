package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/storedir"
)

// Folder is the name of the store's folder within a data folder or a backup.
const Folder = "store"

// View is a store as it stood at one moment. It is safe for concurrent use.
type View struct {
	rows pebble.Reader
	// live is nil for a store that nothing writes to.
	live         *pebble.DB
	syncedAtOpen uint64
}

// View returns the store as it stands, which may take in a commit whose sync has not
// ended. What is trimmed later stays on disk until the view is closed.
func (s *Store) View() *View { return &View{rows: s.db.NewSnapshot(), live: s.db} }

// OpenView opens a store that no service has open, given its own folder or the one
// that holds it. It changes nothing there.
func OpenView(files vfs.FS, dir string) (*View, error) {
	v, err := openView(files, dir)
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", dir, err)
	}
	return v, nil
}

func openView(files vfs.FS, dir string) (*View, error) {
	if _, err := files.List(dir); err != nil {
		return nil, err
	}
	if inner := files.PathJoin(dir, Folder); holdsStore(files, inner) {
		dir = inner
	} else if !holdsStore(files, dir) {
		return nil, errors.New("there is no store in it: name a data folder or a backup")
	}
	settings := options(readersFS{files}, nil, slog.Default())
	settings.ReadOnly = true
	settings.EventListener.DataCorruption = func(pebble.DataCorruptionInfo) {} // The read fails, and says why.
	if err := storedir.CheckManifest(dir, settings, accountsFor); err != nil {
		return nil, err
	}
	synced, err := readSynced(files, dir)
	if err != nil {
		return nil, err
	}
	db, err := pebble.Open(dir, settings)
	if err != nil {
		return nil, err
	}
	v := &View{rows: db, syncedAtOpen: synced}
	if _, err := v.ID(); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	return v, nil
}

func holdsStore(files vfs.FS, dir string) bool {
	found, err := pebble.Peek(dir, files)
	return err == nil && found.Exists
}

// readersFS takes a store's lock only where a service could hold it, so that a backup
// or a read-only disk can be read, and no lock file is left behind.
type readersFS struct{ vfs.FS }

func (f readersFS) Lock(name string) (io.Closer, error) {
	if _, err := f.Stat(name); err != nil {
		return io.NopCloser(nil), nil //nolint:nilerr // No service has ever locked it.
	}
	lock, err := f.FS.Lock(name)
	if _, readOnly := errors.AsType[*fs.PathError](err); readOnly {
		return io.NopCloser(nil), nil
	} else if err != nil {
		return nil, errors.New("in use by another oddspine process: stop that one, or ask the running service instead")
	}
	return lock, nil
}

// Close releases the view.
func (v *View) Close() error { return v.rows.Close() }

// ID is that of the store.
func (v *View) ID() (string, error) {
	stored, err := get(v.rows, identityKey)
	if err != nil {
		return "", err
	}
	if stored == nil {
		return "", errors.New("it is not an Oddspine store")
	}
	id, err := parseIdentity(stored)
	return id.ID, err
}

// Position returns that of the last commit, or 0.
func (v *View) Position() (uint64, error) { return lastPosition(v.rows) }

// Floors are the positions up to which rows have been trimmed. The journal's is 0 or
// that of a checkpoint.
type Floors struct {
	Journal uint64 `json:"journal"`
	Outbox  uint64 `json:"outbox"`
}

// Floors says how far the store has been trimmed.
func (v *View) Floors() (Floors, error) { return readFloors(v.rows) }

func readFloors(from pebble.Reader) (f Floors, err error) {
	stored, err := get(from, floorsKey)
	if stored != nil {
		err = json.Unmarshal(stored, &f)
	}
	return f, err
}

// Journal is like Store.Journal.
func (v *View) Journal(after, durable uint64, visit Commits) error {
	return commits(v.rows, journalPrefix, after, durable, visit)
}

// Outbox is like Store.Outbox.
func (v *View) Outbox(after, durable uint64, visit Commits) error {
	return commits(v.rows, outboxPrefix, after, durable, visit)
}

// Commits is Journal with each commit's updates, which are nil if the outbox has none.
func (v *View) Commits(after, durable uint64, visit func(position uint64, inputs, updates []byte) error) error {
	if after >= durable {
		return nil
	}
	outbox, err := newRowReader(v.rows, outboxPrefix, after, durable)
	if err != nil {
		return err
	}
	err = v.Journal(after, durable, func(position uint64, inputs []byte) (err error) {
		for err == nil && outbox.peek() != 0 && outbox.peek() < position {
			_, err = outbox.read()
		}
		var updates []byte
		if err == nil && outbox.peek() == position {
			updates, err = outbox.read()
		}
		if err = errors.Join(err, outbox.rows.Error()); err != nil {
			return err
		}
		return visit(position, inputs, updates)
	})
	return errors.Join(err, outbox.close())
}

// StateUnder is State for the rows whose keys start with a byte.
func (v *View) StateUnder(first byte, visit func(key, value []byte) error) error {
	return scan(v.rows, []byte{statePrefix, first}, []byte{statePrefix, first + 1}, visit)
}

// State is like Store.State. The rows are those of the commit at Position.
func (v *View) State(visit func(key, value []byte) error) error {
	return scan(v.rows, []byte{statePrefix}, []byte{statePrefix + 1}, visit)
}

// HasState reports whether the state has a row.
func (v *View) HasState(key string) (bool, error) {
	value, err := get(v.rows, string(statePrefix)+key)
	return value != nil, err
}
