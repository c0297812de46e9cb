package flow

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// The default and the bounds of Config.CacheMiB.
const (
	DefaultCacheMiB = 96
	MinCacheMiB     = 12
	MaxCacheMiB     = 1 << 20
)

// options fix the store's memory: memtables, indexes and filters all come out of the cache.
func options(files vfs.FS, c Config) *pebble.Options {
	log := pebbleLogger{c.Logger}
	cacheBytes := int64(cmp.Or(c.CacheMiB, DefaultCacheMiB)) << 20
	o := &pebble.Options{
		FS: files, Logger: log, EventListener: &pebble.EventListener{BackgroundError: log.backgroundError},
		// Named, so that a newer Pebble does not change the files by itself.
		FormatMajorVersion:    pebble.FormatTableFormatV6,
		CacheSize:             cacheBytes,
		MemTableSize:          uint64(min(cacheBytes/6, 64<<20)),
		L0CompactionThreshold: 4,
		L0StopWritesThreshold: 24,
		LBaseMaxBytes:         256 << 20,
	}
	// Every level inherits the filter, which spares a new URL nearly all reads.
	o.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	return o
}

// pebbleLogger implements pebble.Logger, whose methods take any.
type pebbleLogger struct{ to *slog.Logger }

func (l pebbleLogger) Infof(format string, args ...any) {
	l.to.Debug("Pebble: " + fmt.Sprintf(format, args...))
}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.to.Error("Pebble: " + fmt.Sprintf(format, args...))
}

// Fatalf must not return: Pebble would then report a failed sync as a success.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.to.Error("the store cannot go on: " + fmt.Sprintf(format, args...))
	os.Exit(1)
}

// backgroundError ends what Pebble would otherwise retry for ever.
func (l pebbleLogger) backgroundError(err error) {
	if vfs.IsNoSpaceError(err) {
		l.Fatalf("the disk is full: %v", err)
	}
	l.Errorf("%v", err)
}
