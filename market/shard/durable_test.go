package shard_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

// onSync wraps files so that hook runs before each sync of the write-ahead log.
func onSync(files vfs.FS, hook *atomic.Pointer[func()]) vfs.FS {
	return errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		syncs := op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData
		if f := hook.Load(); f != nil && syncs && strings.HasSuffix(op.Path, ".log") {
			(*f)()
		}
		return nil
	}))
}

func TestNothingLeavesBeforeTheSyncEnds(t *testing.T) {
	var hook atomic.Pointer[func()]
	r := newRig(t, onSync(vfs.NewMem(), &hook))
	r.Connect("acme")
	before := r.Watermark()
	r.Send("acme", shardtest.PriceDelta(1, "3"))
	verdict := r.Ask("3")

	syncing, release, stepped := make(chan struct{}), make(chan struct{}), make(chan error)
	hook.Store(new(func() { hook.Store(nil); close(syncing); <-release }))
	go func() { _, err := r.Step(); stepped <- err }()
	<-syncing
	greedy := shard.Watermark{Position: before.Position + 1, Updated: before.Position + 1}
	early, _, err := r.AppendOutbox(nil, before.Position, greedy, 1<<20)
	if err != nil || len(early) > 0 || r.Watermark().Position != before.Position || verdict.Reason != "" {
		t.Errorf("during the sync: outbox %q (%v), watermark %+v, verdict %+v", early, err, r.Watermark(), *verdict)
	}
	close(release)
	r.Must(<-stepped)
	if r.Quotes()["acme:m1"].Seq != 1 || !verdict.Accepted {
		t.Errorf("after the sync: %+v, verdict %+v", r.Quotes(), *verdict)
	}
}

// Power is cut in the middle of commits, under a misbehaving provider and with a
// clock that stands still or goes back. Whatever had passed the watermark must
// survive, and the journal must rebuild the outbox byte for byte.
func TestPowerCutsLoseNothingThatWasPublished(t *testing.T) {
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var hook atomic.Pointer[func()]
		disk := vfs.NewCrashableMem()
		r := newRig(t, onSync(disk, &hook))
		world, err := simfeed.NewWorld(simfeed.Config{Seed: seed, Markets: 8, LifeCycle: true, MatchLength: 5 * time.Second}, r.Now)
		r.Must(err)
		provider, err := simfeed.NewFeed(world, simfeed.Faults{Drop: 0.02, Repeat: 0.02, Reorder: 0.05, NewEpoch: 0.005}, nil)
		r.Must(err)
		for range 4 {
			r.Sink("acme").Up("")
			for range 30 {
				r.Play(provider, rng)
				r.Drain()
			}
			published, mark := r.outbox(), r.Watermark()
			var left *vfs.MemFS
			hook.Store(new(func() {
				hook.Store(nil)
				left = disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: rng.IntN(101), RNG: rng})
			}))
			r.Play(provider, rng)
			r.Drain()
			r.Now, disk = r.Now.Add(-time.Hour), left
			r.Reopen(onSync(disk, &hook))
			r.wantSurvived(published, mark)
		}
		r.wantJournalRebuildsOutbox()
	}
}

func (r *rig) outbox() []byte {
	packed, _, err := r.AppendOutbox(nil, 0, r.Watermark(), 1<<30)
	r.Must(err)
	return packed
}

func (r *rig) wantSurvived(published []byte, before shard.Watermark) {
	r.T.Helper()
	if !bytes.HasPrefix(r.outbox(), published) {
		r.T.Fatal("published updates were lost or changed")
	}
	if term := r.Watermark().Term; term <= before.Position {
		r.T.Fatalf("term %d reuses positions up to %d", term, before.Position)
	}
	quotes := r.Quotes()
	for id, q := range quotes {
		if q.Status != market.Closed && !q.Reasons.Has(market.ReasonRestart) {
			r.T.Fatalf("%s is %s (%s) after a restart", id, q.Status, q.Reasons)
		}
	}
	if len(quotes) == 0 {
		r.T.Fatal("the run made no quote")
	}
}

func (r *rig) wantJournalRebuildsOutbox() {
	r.T.Helper()
	var rebuilt []byte
	e := engine.New(providers.NewDecoder)
	r.Must(r.Archive.Journal(0, func(in *engine.Input) error {
		out := e.Step(in)
		for i := range out.Updates {
			rebuilt = out.Updates[i].Pack(rebuilt)
		}
		return out.Refusal
	}))
	if stored := r.outbox(); !bytes.Equal(rebuilt, stored) {
		r.T.Fatalf("the journal gives %d bytes of updates, and the outbox holds %d other ones", len(rebuilt), len(stored))
	}
}

func TestATermStartsAboveTheClockTheStoreAndTheLog(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	first := r.Watermark().Term
	if first != uint64(r.Now.UnixMicro()) {
		t.Errorf("the first term is %d, want the clock in microseconds", first)
	}
	r.Cfg.FS = vfs.NewMem()
	empty, err := shard.Open(r.Cfg)
	r.Must(err)
	defer empty.Close()
	if term, err := empty.Begin(first + 500); term != first+501 || err != nil {
		t.Errorf("an empty store behind a log at %d began term %d (%v)", first+500, term, err)
	}
}

func TestAFeedThatIsNoLongerConfiguredIsRemoved(t *testing.T) {
	disk := vfs.NewMem()
	r := newRig(t, disk)
	r.Connect("acme")
	r.Connect("other")
	r.Cfg.Feeds = r.Cfg.Feeds[:1]
	r.Reopen(disk)
	r.Reopen(disk)
	if quotes := r.Quotes(); len(quotes) != 1 || quotes["acme:m1"].Reasons != market.ReasonRestart {
		t.Errorf("quotes %+v", quotes)
	}
}

func TestAStoreInUseOrOfAnUnknownFormatIsRefused(t *testing.T) {
	r := newRig(t, vfs.Default, func(c *shard.Config) { c.Dir = t.TempDir() })
	if _, err := shard.Open(r.Cfg); err == nil || !strings.Contains(err.Error(), "in use by another oddspine process") {
		t.Errorf("a second Open got %v", err)
	}
	cfg := r.Cfg
	cfg.Dir = t.TempDir()
	for _, format := range []string{"999", "2"} {
		db, err := pebble.Open(cfg.Dir, &pebble.Options{})
		r.Must(err)
		r.Must(errors.Join(db.Set([]byte("i"), []byte(`{"format":`+format+`}`), pebble.Sync), db.Close()))
		if _, err := shard.Open(cfg); err == nil || !strings.Contains(err.Error(), "it has format "+format) {
			t.Errorf("a store of format %s got %v", format, err)
		}
	}
}
