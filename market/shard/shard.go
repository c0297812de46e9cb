// Package shard is the one writer of a set of feeds.
//
// It takes whatever inputs are waiting, steps the engine, and writes journal,
// state and outbox in one synced batch. Nothing leaves it, neither an update nor
// a verdict, before that batch is on disk.
//
// It is public only so that other folders of the module can import it.
package shard

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/ledger"
)

const defaultQueueBytes = 64 << 20

// Config says what a shard runs and on what.
type Config struct {
	// Dir holds the store.
	Dir string
	// Depth is how many levels of each side a quote has. 0 means all.
	Depth    int
	Feeds    []engine.FeedSettings
	Decoders engine.Decoders
	// Matching is nil for no canonical markets.
	Matching *engine.Matching
	// Ask passes a request to a feed's connection, and must not block.
	// Nil drops them.
	Ask func(feedName string, r feed.Request)
	// QueueBytes bounds each live feed's queue. 0 means 64 MiB.
	QueueBytes int
	Retention  archive.Retention

	// FS is the file system. Nil means the real one.
	FS vfs.FS
	// Now is the clock. Nil means time.Now.
	Now func() time.Time
	// Observe, if set, sees each input with its output, before they are durable. It holds the writer up,
	// and must keep neither.
	Observe func(*engine.Input, *engine.Output)
	// Logger and Metrics may be nil.
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

// Shard is an open shard. Begin, Step and Run are for one goroutine; every
// other method is safe for concurrent use.
type Shard struct {
	// Archive reads the store's past, and History its prices by market.
	Archive *archive.Live
	History *archive.HistoryIndex
	// Maintainer takes checkpoints and applies retention. Run runs it.
	Maintainer *archive.Maintainer
	// Control tracks the control state on its way to the log.
	Control *Control
	// Monitor describes the shard to operators.
	Monitor *Monitor
	// Results and Checks are the ledgers, which outlast the journal.
	Results *ledger.Results
	Checks  *ledger.Checks

	cfg    Config
	store  *store.Store
	engine *engine.Engine
	clock  clock
	queue  *queue

	// opened is the store's position when it was opened.
	opened         uint64
	term, position uint64
	batch          batch
	pacer          pacer
	// taken and payload are the writer's buffers for a slice of items and a decompressed payload.
	taken    [sliceItems]item
	payload  []byte
	outbox   outboxCache
	removals removals
	metrics  *metrics
	// haltChanged tells the writer to place or lift the hold for a full disk.
	haltChanged atomic.Bool

	watermark atomic.Pointer[Watermark]
	advanced  chan struct{}
}

// Open locks the store and restores the state that it holds. Inputs may be
// queued from now on, but none is taken before Begin.
func Open(cfg Config) (*Shard, error) {
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	cfg.QueueBytes = cmp.Or(cfg.QueueBytes, defaultQueueBytes)
	if cfg.FS == nil {
		cfg.FS = vfs.Default
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	st, err := store.Open(cfg.FS, cfg.Dir, cfg.Logger)
	if err != nil {
		return nil, err
	}
	s, err := newShard(cfg, st)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("store %s: %w", cfg.Dir, err), st.Close())
	}
	return s, nil
}

func newShard(cfg Config, st *store.Store) (*Shard, error) {
	position, err := st.Position()
	if err != nil {
		return nil, err
	}
	s := &Shard{
		cfg: cfg, store: st, engine: engine.New(cfg.Decoders), advanced: make(chan struct{}, 1),
		clock: clock{now: cfg.Now, opened: cfg.Now()}, metrics: newMetrics(cfg.Logger, cfg.Metrics),
		opened: position, position: position, outbox: outboxCache{above: position},
	}
	s.queue = newQueue(cfg.Feeds, cfg.QueueBytes, s.clock, s.metrics)
	s.watermark.Store(&Watermark{})
	s.Archive = archive.NewLive(st, s.durable)
	s.History = archive.NewHistoryIndex(s.Archive, cfg.Now, cfg.Logger)
	s.Control = &Control{store: st, archive: s.Archive, watermark: s.Watermark}
	s.Monitor = &Monitor{shard: s, surveyor: surveyor{shard: s}}
	s.Maintainer, err = archive.NewMaintainer(archive.Config{
		Retention: cfg.Retention, FS: cfg.FS, Dir: cfg.Dir, Halt: s.setHalt, Now: cfg.Now, Logger: cfg.Logger, Metrics: cfg.Metrics,
	}, s.Archive, s.History, position)
	if err != nil {
		return nil, err
	}
	if err := st.State(s.engine.Restore); err != nil {
		return nil, err
	}
	if err := s.migrate(); err != nil {
		return nil, err
	}
	return s, s.openLedgers()
}

// StoreID tells this shard's store from any other.
func (s *Shard) StoreID() string { return s.store.ID() }

// Close refuses what is still queued and closes the store. Run must have returned.
func (s *Shard) Close() error {
	s.queue.close()
	return errors.Join(s.Maintainer.Close(), s.store.Close())
}

// clock reads the wall clock and the monotonic one together.
type clock struct {
	now    func() time.Time
	opened time.Time
}

func (c clock) uptime() int64 { return c.now().Sub(c.opened).Milliseconds() }

func (c clock) wall() int64 { return c.now().UnixMilli() }

func (c clock) read() (wallMS, uptimeMS int64) {
	now := c.now()
	return now.UnixMilli(), now.Sub(c.opened).Milliseconds()
}
