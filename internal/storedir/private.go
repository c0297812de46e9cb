// Package storedir guards the folders that hold stored data: from other users of the machine, and
// from Pebble's tidying after its MANIFEST was damaged.
package storedir

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Mode is that of a new folder of stored data.
const Mode fs.FileMode = 0o700

const worldBits = 0o007

var (
	// dataFolders are those that Oddspine makes in a data folder or a backup.
	dataFolders = []string{"store", "store.partial", "nats", "pages"}
	// companions may lie beside those in a folder that serves no other purpose.
	companions = []string{"manifest.json", "lost+found"}
)

// Make creates a private folder, and any above it, so that it is still there after a power cut.
func Make(files vfs.FS, dir string) error {
	parent := files.PathDir(dir)
	if _, err := files.Stat(dir); err == nil || parent == dir {
		return nil
	}
	if err := Make(files, parent); err != nil {
		return err
	}
	if err := files.MkdirAll(dir, Mode); err != nil {
		return err
	}
	return Sync(files, parent)
}

// Sync makes the names in a folder durable.
func Sync(files vfs.FS, dir string) error {
	folder, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Restrict closes the stored data in dir to other users, if all of them can reach it. It closes dir
// itself too, unless that also holds something else, as a home folder does. Some file systems have no
// modes, so a failure is only logged.
func Restrict(dir string, logger *slog.Logger) {
	entries, err := os.ReadDir(dir)
	if err != nil || runtime.GOOS == "windows" {
		return // Whoever opens the data reports a folder that cannot be read.
	}
	shared := false
	for _, entry := range entries {
		if !slices.Contains(dataFolders, entry.Name()) {
			shared = shared || !slices.Contains(companions, entry.Name())
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if err := closeToOthers(path); err != nil {
			logger.Warn("every user of this machine can read the stored data", "folder", path, "cause", err)
		}
	}
	if !shared {
		_ = closeToOthers(dir) // The root of a volume often belongs to another user, and the data is closed already.
	}
}

// closeToOthers leaves alone a folder that an operator has opened to a group only.
func closeToOthers(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || info.Mode()&worldBits == 0 || info.Mode()&fs.ModeSticky != 0 {
		return err
	}
	return os.Chmod(dir, info.Mode()&^fs.ModePerm|Mode)
}
