package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/storedir"
)

const (
	manifestFile = "manifest.json"
	// partialSuffix marks a store's folder until all of it has been written.
	partialSuffix = ".partial"
)

// SaveBackup makes a backup of a dump, in a folder that is new or empty.
func SaveBackup(dump io.Reader, dir string) (*Manifest, error) {
	if err := checkVacant(dir); err != nil {
		return nil, err
	}
	return save(dump, dir, func(m *Manifest) error {
		described, err := json.MarshalIndent(m, "", "  ")
		if err != nil {
			return err
		}
		file, err := vfs.Default.Create(filepath.Join(dir, manifestFile), vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		_, err = file.Write(append(described, '\n'))
		return errors.Join(err, file.Sync(), file.Close())
	}, 0)
}

// SaveRestored makes a data folder's store of a dump.
func SaveRestored(dump io.Reader, dataDir string, above uint64) (*Manifest, error) {
	if holdsStore(vfs.Default, dataDir) {
		return nil, fmt.Errorf("%s is a store's own folder: name a data folder that has none", dataDir)
	}
	if err := checkVacant(filepath.Join(dataDir, Folder)); err != nil {
		return nil, fmt.Errorf("a restore overwrites no store: %w", err)
	}
	return save(dump, dataDir, nil, above)
}

// checkVacant fails unless dir is missing or empty.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty: move it away, or name another folder", dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// save writes the store under another name, and renames it last. On an error it leaves nothing.
func save(dump io.Reader, dir string, describe func(*Manifest) error, above uint64) (m *Manifest, err error) {
	rows, m, err := readDump(dump)
	if err != nil {
		return nil, err
	}
	m.Above = max(m.Above, above)
	_, missing := os.Stat(dir)
	final := filepath.Join(dir, Folder)
	if err := storedir.Make(vfs.Default, dir); err != nil {
		return nil, err
	}
	storedir.Restrict(dir, slog.Default())
	if err := os.Mkdir(final+partialSuffix, storedir.Mode); errors.Is(err, fs.ErrExist) {
		return nil, errPartial(final)
	} else if err != nil {
		return nil, err
	}
	if err = build(final+partialSuffix, rows, m); err == nil && describe != nil {
		err = describe(m)
	}
	if err == nil {
		_ = os.Remove(final) // If it is there it is empty, or else the renaming fails.
		err = os.Rename(final+partialSuffix, final)
	}
	if err == nil {
		return m, storedir.Sync(vfs.Default, dir)
	}
	if describe != nil {
		_ = os.Remove(filepath.Join(dir, manifestFile))
	}
	err = errors.Join(err, os.RemoveAll(final+partialSuffix))
	if missing != nil {
		_ = os.Remove(dir)
	}
	return nil, err
}

func errPartial(dir string) error {
	return fmt.Errorf("%s is a backup or a restore that has not finished: if none is running, delete it and try again", dir+partialSuffix)
}

// checkNew refuses to start an empty store where a backup was meant to be.
func checkNew(files vfs.FS, dir string) error {
	if holdsStore(files, dir) {
		return nil
	}
	if _, err := files.Stat(dir + partialSuffix); err == nil {
		return errPartial(dir)
	}
	if holdsStore(files, files.PathJoin(dir, Folder)) {
		return errors.New("a whole backup or data folder lies in it: move that away, and use 'oddspine restore'")
	}
	return nil
}

// CheckBackup fails unless the view is the backup in dir, as it was taken.
func (v *View) CheckBackup(dir string) error {
	described, err := os.ReadFile(filepath.Join(filepath.Clean(dir), manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it has no %s: name a folder that 'oddspine backup' wrote", manifestFile)
	} else if err != nil {
		return err
	}
	claimed, err := parseManifest(described)
	if err != nil {
		return err
	}
	switch held, err := readMark(v.rows); {
	case err != nil:
		return err
	case held == nil:
		return errors.New("a service has run on it, so it is a data folder now: back it up with --data, and restore that")
	case *held != *claimed:
		return fmt.Errorf("its %s belongs to another backup", manifestFile)
	}
	return nil
}

// Restored returns the manifest if the store was a backup when it was opened, or else nil.
func (s *Store) Restored() *Manifest { return s.restored }

// adopt gives a backup an identity of its own, and makes it an ordinary store with its first commit.
func (s *Store) adopt() (err error) {
	if s.restored, err = readMark(s.db); s.restored == nil || err != nil {
		return err
	}
	s.id = rand.Text()
	stored, err := json.Marshal(identity{Format: Format, ID: s.id})
	return errors.Join(err, s.batch.Set([]byte(identityKey), stored, nil), s.batch.Delete([]byte(backupKey), nil))
}
