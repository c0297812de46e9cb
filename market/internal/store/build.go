package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/storedir"
)

const tableBytes = 32 << 20

// build makes a store of a dump. The rows come sorted, so they go straight into tables,
// with no log and no compaction.
func build(dir string, rows *dumpReader, m *Manifest) error {
	settings := options(vfs.Default, nil, slog.Default())
	settings.DisableWAL = true
	settings.MemTableSize = 1 << 20
	settings.EnsureDefaults()
	db, err := pebble.Open(dir, settings)
	if err != nil {
		return err
	}
	layout := settings.MakeWriterOptions(0, db.TableFormat())
	table := filepath.Join(dir, "incoming")
	for err = rows.next(maxRowBytes); err == nil && len(rows.key) > 0; {
		if err = writeTable(table, layout, rows); err == nil {
			err = db.Ingest(context.Background(), []string{table})
		}
	}
	if err == nil {
		err = mark(db, m)
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	// With no lock file, any number of readers can open it.
	return errors.Join(os.Remove(filepath.Join(dir, "LOCK")), storedir.Sync(vfs.Default, dir))
}

// writeTable writes rows from the current one on, until they end or the table is full.
func writeTable(path string, layout sstable.WriterOptions, rows *dumpReader) error {
	file, err := vfs.Default.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	table := sstable.NewWriter(objstorageprovider.NewFileWritable(file), layout)
	for bytes := 0; err == nil && len(rows.key) > 0 && bytes < tableBytes; {
		bytes += len(rows.key) + len(rows.value)
		if err = table.Set(rows.key, rows.value); err == nil {
			err = rows.next(maxRowBytes)
		}
	}
	if closing := table.Close(); err == nil {
		return closing
	}
	return err
}

func mark(db *pebble.DB, m *Manifest) error {
	position, err := lastPosition(db)
	if err != nil {
		return err
	}
	if position != m.Position {
		return fmt.Errorf("the copy ends at position %d, and its manifest says %d", position, m.Position)
	}
	described, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return errors.Join(db.Set([]byte(backupKey), described, pebble.NoSync), db.Flush())
}
