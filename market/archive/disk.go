package archive

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/market/internal/store"
)

const diskCheckEvery = 500 * time.Millisecond

// DiskWatcher halts the feeds when room is short, and resumes them once there is half as much again.
type DiskWatcher struct {
	cfg      Config
	store    *store.Store
	failures prometheus.Counter

	usedBytes, freeBytes atomic.Int64
	// short is set while there is too little room, and trimmed once retention has done what it can
	// about that.
	short, trimmed atomic.Bool
	// halted is why the feeds are stopped, or nil.
	halted atomic.Pointer[error]
	// wasHalted is set until the first look, if the store was halted when it last ran.
	wasHalted bool
	failing   bool
}

// Start takes the first look, given whether the feeds were halted when the store last ran.
func (d *DiskWatcher) Start(wasHalted bool) {
	d.wasHalted = wasHalted
	d.check()
}

// Halted reports whether the feeds are stopped.
func (d *DiskWatcher) Halted() bool { return d.halted.Load() != nil }

func (d *DiskWatcher) check() {
	least := d.cfg.Retention.MinFreeBytes
	free, err := d.measure()
	if err != nil && least > 0 && !errors.Is(err, vfs.ErrUnsupported) {
		if !d.failing {
			d.cfg.Logger.Error("cannot tell how much room the disk has", "cause", err)
		}
		d.failing = true
		d.failures.Inc()
		return
	}
	halted := d.Halted()
	enough := least + least/2
	short := err == nil && (free < least || (halted || d.wasHalted) && free < enough)
	d.short.Store(short)
	if !short {
		d.trimmed.Store(false)
	}
	switch {
	case short && !halted && (d.wasHalted || d.trimmed.Load() || free < least/2):
		cause := fmt.Errorf("the disk is nearly full: %d MiB were free, and feeds resume at %d MiB", free>>20, enough>>20)
		d.cfg.Logger.Error("every market is suspended: free some room, or lower retention", "cause", cause, "store", d.cfg.Dir)
		d.halted.Store(&cause)
		d.cfg.Halt(cause)
	case !short && (halted || d.wasHalted):
		d.cfg.Logger.Info("the disk has room again: the feeds resume")
		d.halted.Store(nil)
		d.cfg.Halt(nil)
	}
	d.wasHalted = false
	d.failing = false
}

func (d *DiskWatcher) measure() (free int64, err error) {
	d.usedBytes.Store(d.store.DiskBytes())
	usage, err := d.cfg.FS.GetDiskUsage(d.cfg.Dir)
	free = int64(min(usage.AvailBytes, math.MaxInt64))
	if err != nil {
		free = -1
	}
	d.freeBytes.Store(free)
	return free, err
}
