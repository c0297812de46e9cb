package store

import (
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/storedir"
)

const (
	memTableBytes    = 32 << 20
	filterBitsPerKey = 10
)

// options suit a store that rewrites the same rows very often and reads little.
// A large memtable lets most versions of a row die before they reach a file, and
// loose limits on level 0 keep a burst from stalling the writer. Usually two
// or three memtables are in memory, and the writer waits only once six are full.
func options(files vfs.FS, lock *pebble.Lock, logger *slog.Logger) *pebble.Options {
	log := storedir.PebbleLogger{To: logger}
	settings := &pebble.Options{
		Comparer: comparer(), FS: storedir.Unreserved(files), Lock: lock, Logger: log,
		EventListener: &pebble.EventListener{
			BackgroundError: log.BackgroundError,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { logDamage(logger, info) },
		},
		// Named, so that a newer Pebble does not change the files by itself.
		FormatMajorVersion:          pebble.FormatTableFormatV6,
		CacheSize:                   32 << 20,
		MemTableSize:                memTableBytes,
		MemTableStopWritesThreshold: 6,
		L0CompactionThreshold:       16,
		L0StopWritesThreshold:       64,
		LBaseMaxBytes:               512 << 20,
	}
	// Each level takes this from the one above. What is looked for is usually in the last, where a filter would only cost.
	settings.Levels[0].FilterPolicy = bloom.FilterPolicy(filterBitsPerKey)
	settings.Levels[len(settings.Levels)-1].FilterPolicy = pebble.NoFilterPolicy
	settings.Experimental.SpanPolicyFunc = keepValuesWithKeys
	return settings
}

// keepValuesWithKeys turns off Pebble's separate blocks for a key's older values. Any open snapshot
// keeps such values, and Pebble holds 32 KiB of memory for each of those blocks until its file is complete.
func keepValuesWithKeys([]byte) (policy pebble.SpanPolicy, endKey []byte, err error) {
	return pebble.SpanPolicy{DisableValueSeparationBySuffix: true}, nil, nil
}

// comparer sorts keys as bytes. It tells Pebble that a ledger's entries with one key belong together, so
// that its filters can rule out most files when those are looked for.
func comparer() *pebble.Comparer {
	c := *pebble.DefaultComparer
	c.Split = splitEntryKey
	return &c
}

// logDamage takes the place of Pebble's exit. The writer reads its state only when it starts, so
// what meets a damaged block is a replay, a backup or a compaction, and that alone fails.
func logDamage(logger *slog.Logger, info pebble.DataCorruptionInfo) {
	logger.Error("a file of the store is damaged, and whatever reads that part of it fails", "file", info.Path, "cause", info.Details.Error())
}
