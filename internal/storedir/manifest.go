package storedir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrManifest means that Pebble's list of a store's files cannot be trusted.
var ErrManifest = errors.New("its MANIFEST or a file that it lists is damaged, and no file was changed: keep the folder, and restore a backup")

// Accounted reports whether a store has, or has rightly deleted, what a table holds.
type Accounted func(store pebble.Reader, table *Table) (bool, error)

// CheckManifest must pass before a store is opened for writing, and changes nothing.
//
// Pebble takes a damaged record for the end of its MANIFEST, and then deletes each table that the
// rest does not list. A crash leaves such tables too, but those hold nothing that the store lacks.
func CheckManifest(dir string, options *pebble.Options, accounted Accounted) error {
	names, err := options.FS.List(dir)
	if err != nil {
		return err
	}
	tables := slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".sst") })
	if len(tables) == 0 {
		return nil
	}
	options = options.Clone()
	options.ReadOnly = true
	options.EnsureDefaults()
	if options.Lock == nil {
		if options.Lock, err = pebble.LockDirectory(dir, options.FS); err != nil {
			return err
		}
		defer options.Lock.Close()
	}
	unlisted, err := withoutListed(dir, options, tables)
	if err != nil || len(unlisted) == 0 {
		return err
	}
	store, err := pebble.Open(dir, options)
	if err != nil {
		return err
	}
	defer store.Close()
	for _, name := range unlisted {
		ok, err := checkTable(options.FS.PathJoin(dir, name), options, store, accounted)
		if err != nil {
			return fmt.Errorf("compare %s with the store: %w", name, err)
		}
		if !ok {
			return fmt.Errorf("%w (it does not list %s)", ErrManifest, name)
		}
	}
	return nil
}

// withoutListed returns the tables that the MANIFEST does not list.
func withoutListed(dir string, options *pebble.Options, tables []string) ([]string, error) {
	options = options.Clone()
	options.FS = withoutLogs{options.FS}
	store, err := pebble.Open(dir, options)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrManifest, err)
	}
	defer store.Close()
	levels, err := store.SSTables()
	listed := map[string]bool{}
	for _, table := range slices.Concat(levels...) {
		listed[table.BackingSSTNum.String()+".sst"] = true
	}
	return slices.DeleteFunc(tables, func(name string) bool { return listed[name] }), err
}

// withoutLogs hides the write-ahead logs, whose replay takes most of the time of opening a store.
type withoutLogs struct{ vfs.FS }

func (f withoutLogs) List(dir string) ([]string, error) {
	names, err := f.FS.List(dir)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, ".log") }), err
}

func checkTable(path string, options *pebble.Options, store pebble.Reader, accounted Accounted) (bool, error) {
	file, err := options.FS.Open(path)
	if err != nil {
		return false, err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return false, errors.Join(err, file.Close())
	}
	reader, err := sstable.NewReader(context.Background(), readable, options.MakeReaderOptions())
	if err != nil {
		return true, readable.Close() // A crash cut it short, so no MANIFEST ever listed it.
	}
	defer reader.Close()
	return accounted(store, &Table{reader})
}

// Table is a file of rows that the MANIFEST does not list.
type Table struct{ reader *sstable.Reader }

// Scan visits the rows whose keys have a prefix, until visit returns false. It leaves out deletions.
func (t *Table) Scan(prefix string, visit func(key, value []byte) bool) error {
	rows, err := t.reader.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
	if err != nil {
		return err
	}
	for row := rows.SeekGE([]byte(prefix), 0); row != nil && strings.HasPrefix(string(row.K.UserKey), prefix); row = rows.Next() {
		if kind := row.Kind(); kind != pebble.InternalKeyKindSet && kind != pebble.InternalKeyKindSetWithDelete {
			continue
		}
		value, _, err := row.Value(nil)
		if err != nil || !visit(row.K.UserKey, value) {
			return errors.Join(err, rows.Close())
		}
	}
	return rows.Close()
}
