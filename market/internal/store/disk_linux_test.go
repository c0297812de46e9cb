package store

import (
	"log/slog"
	"os"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestASmallStoreTakesLittleDisk(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(vfs.Default, dir, slog.New(slog.DiscardHandler))
	must(t, err)
	defer s.Close()
	must(t, s.Commit(1, []byte{0}, nil))
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		must(t, err)
		if taken := info.Sys().(*syscall.Stat_t).Blocks * 512; taken > 8<<20 {
			t.Errorf("%s takes %d bytes of disk for its %d", entry.Name(), taken, info.Size())
		}
	}
}
