package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// syncedFile holds the position of the last commit whose sync has ended, and a checksum.
//
// Pebble cannot tell a write-ahead log that has lost its end from one that a crash cut short, and this
// file can. It is written after the sync and is never synced itself, so it costs a commit one small
// write, and after a power cut it may be behind the store but is never ahead of a sound one.
const syncedFile = "SYNCED"

const syncedBytes = 8 + crc32.Size

func packSynced(position uint64) []byte {
	packed := binary.BigEndian.AppendUint64(make([]byte, 0, syncedBytes), position)
	return binary.BigEndian.AppendUint32(packed, crc32.ChecksumIEEE(packed))
}

// readSynced returns 0 if the file is missing, or if a power cut has left it unreadable.
func readSynced(files vfs.FS, dir string) (uint64, error) {
	file, err := files.Open(files.PathJoin(dir, syncedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	packed, err := io.ReadAll(io.LimitReader(file, syncedBytes))
	if err != nil || len(packed) < syncedBytes {
		return 0, err
	}
	position := binary.BigEndian.Uint64(packed)
	if string(packed) != string(packSynced(position)) {
		return 0, nil
	}
	return position, nil
}

func (s *Store) openSynced(files vfs.FS, dir string) (err error) {
	s.syncedAtOpen, err = readSynced(files, dir)
	if err != nil {
		return err
	}
	s.synced, err = files.OpenReadWrite(files.PathJoin(dir, syncedFile), vfs.WriteCategoryUnspecified)
	return err
}

// SyncedAtOpen returns a position that had been synced before the store was opened, or 0. If that is
// above the position that the store opened with, it has lost commits.
func (s *Store) SyncedAtOpen() uint64 { return s.syncedAtOpen }

// SyncedAtOpen is like the Store's. It is 0 for a view of a running store.
func (v *View) SyncedAtOpen() uint64 { return v.syncedAtOpen }
