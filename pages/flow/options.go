package flow

import (
	"cmp"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/storedir"
)

// The default and the bounds of Config.CacheMiB.
const (
	DefaultCacheMiB = 96
	MinCacheMiB     = 12
	MaxCacheMiB     = 1 << 20
)

// options fix the store's memory: memtables, indexes and filters all come out of the cache.
func options(files vfs.FS, c Config) *pebble.Options {
	log := storedir.PebbleLogger{To: c.Logger}
	cacheBytes := int64(cmp.Or(c.CacheMiB, DefaultCacheMiB)) << 20
	o := &pebble.Options{
		FS: storedir.Unreserved(files), Logger: log, EventListener: &pebble.EventListener{BackgroundError: log.BackgroundError},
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
