package archive

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	// chunkPause keeps a checkpoint to some 50 MB a second, which leaves the disk to the writer.
	chunkPause = 4 * time.Millisecond
	idlePause  = 250 * time.Millisecond
	sweepEvery = 10 * time.Second
)

// Config is what a Maintainer needs besides the store. Only Metrics may be nil.
type Config struct {
	Retention Retention
	// FS and Dir say where the store is.
	FS  vfs.FS
	Dir string
	// Halt stops the feeds because the disk is nearly full, or with nil resumes them.
	Halt    func(cause error)
	Now     func() time.Time
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

// Maintainer schedules the work that runs beside the writer: checkpoints, retention and watching the disk.
type Maintainer struct {
	Disk *DiskWatcher

	cfg          Config
	live         *Live
	checkpointer checkpointer
	trimmer      trimmer
	// sweptAt is the time of the last sweep. It is zero while one is due whatever the time.
	sweptAt               time.Time
	checkpoints, failures prometheus.Counter
}

// NewMaintainer takes over a store whose last commit is at a position. It starts nothing.
func NewMaintainer(cfg Config, live *Live, history *HistoryIndex, position uint64) (*Maintainer, error) {
	m := &Maintainer{
		cfg: cfg, live: live,
		checkpointer: checkpointer{store: live.store, limit: cfg.Retention.Journal},
		trimmer:      trimmer{live: live, history: history, keep: cfg.Retention, now: cfg.Now, opened: cfg.Now()},
	}
	m.registerMetrics()
	m.Disk = &DiskWatcher{cfg: cfg, store: live.store, failures: m.failures}
	return m, m.checkpointer.resume(position, cfg.Now())
}

// Committed begins a checkpoint if one is due. The writer calls it after each commit.
func (m *Maintainer) Committed(e *engine.Engine, position uint64, journaledBytes int, nowMS int64) {
	m.checkpointer.journaled += int64(journaledBytes)
	if !m.checkpointer.due(nowMS) || m.Disk.short.Load() {
		return
	}
	if err := m.checkpointer.begin(e, position, nowMS); err != nil {
		m.logFailure(err)
	}
}

// Run does all of the work until ctx is done.
func (m *Maintainer) Run(ctx context.Context) {
	// The disk is watched apart, since it can fill during one long compaction.
	var watcher sync.WaitGroup
	defer watcher.Wait()
	watcher.Go(func() {
		repeat(ctx, func() time.Duration {
			m.Disk.check()
			return diskCheckEvery
		})
	})
	repeat(ctx, func() time.Duration {
		if worked, err := m.work(ctx); worked && err == nil {
			return chunkPause
		}
		return idlePause
	})
}

// Step looks at the disk, does one piece of a checkpoint or of retention, and reports whether
// there was any to do. It is for whoever does not call Run. Work that fails is tried again later.
func (m *Maintainer) Step(ctx context.Context) (worked bool, err error) {
	m.Disk.check()
	return m.work(ctx)
}

// Close gives up a checkpoint that is under way. Run must have returned.
func (m *Maintainer) Close() error { return m.checkpointer.end() }

func (m *Maintainer) work(ctx context.Context) (worked bool, err error) {
	keep := m.cfg.Retention
	now := m.cfg.Now()
	every := min(stepOf(keep.Journal.Age, sweepEvery), stepOf(keep.Outbox.Age, sweepEvery))
	needsRoom := m.Disk.short.Load() && !m.Disk.trimmed.Load()
	switch p := m.checkpointer.pending.Load(); {
	case p != nil && (!m.sweptAt.IsZero() || p.state.Chunks > 0):
		err = m.advanceCheckpoint(p)
	case m.sweptAt.IsZero() || needsRoom || now.Sub(m.sweptAt) >= max(every, time.Millisecond):
		m.sweptAt = now
		err = m.trimmer.sweep(ctx)
		if needsRoom {
			m.Disk.trimmed.Store(true)
		}
	default:
		return false, nil
	}
	if err != nil && ctx.Err() == nil {
		m.logFailure(err)
	}
	return true, err
}

// advanceCheckpoint copies one chunk, or gives the checkpoint up if the disk is short of room.
func (m *Maintainer) advanceCheckpoint(p *pendingCheckpoint) (err error) {
	if !m.Disk.short.Load() {
		var complete bool
		complete, err = m.checkpointer.copyChunk(p)
		if complete {
			m.checkpoints.Inc()
		} else if err == nil {
			return nil
		}
	}
	m.sweptAt = time.Time{}
	return errors.Join(err, m.checkpointer.end())
}

func (m *Maintainer) logFailure(err error) {
	m.failures.Inc()
	m.cfg.Logger.Error("a checkpoint or a trimming failed, and will be tried again", "cause", err)
}

func repeat(ctx context.Context, work func() (pause time.Duration)) {
	for ctx.Err() == nil {
		backoff.Sleep(ctx, work())
	}
}
