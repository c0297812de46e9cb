package archive_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/internal/testenv/splittime"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

func keeping(r archive.Retention) func(*shard.Config) {
	return func(c *shard.Config) { c.Retention = r }
}

// maintain does all the maintenance that is due.
func (r *rig) maintain() {
	r.T.Helper()
	for worked := true; worked; {
		var err error
		worked, err = r.Maintainer.Step(r.T.Context())
		r.Must(err)
	}
}

// inArchive closes the archive afterwards, since an open one holds on to what is trimmed.
func (r *rig) inArchive(look func(*archive.Archive)) {
	r.T.Helper()
	a, err := r.Archive.Open()
	r.Must(err)
	defer a.Close()
	look(a)
}

// turnover returns what plays some rounds of a faulty provider whose markets come and go.
func (r *rig) turnover(seed uint64, markets int) (play func(rounds int)) {
	rng := rand.New(rand.NewPCG(seed, 2))
	world, err := simfeed.NewWorld(simfeed.Config{Seed: seed, Markets: markets, LifeCycle: true, MatchLength: 3 * time.Second}, r.Now)
	r.Must(err)
	provider, err := simfeed.NewFeed(world, simfeed.Faults{Drop: 0.01, Repeat: 0.02, Reorder: 0.1}, nil)
	r.Must(err)
	return func(rounds int) {
		r.Sink("acme").Up("")
		for range rounds {
			r.Play(provider, rng)
			r.Drain()
			r.maintain()
		}
	}
}

// replayFrom rebuilds the commits behind a checkpoint, and returns how many it could compare.
func replayFrom(a *archive.Archive, from archive.Checkpoint) (compared int, err error) {
	e := engine.New(providers.NewDecoder)
	if err := a.Restore(from, e.Restore); err != nil {
		return 0, err
	}
	reached := from.Position
	err = a.Commits(from.Position, a.Span().Last, func(c archive.Commit) (err error) {
		var rebuilt []byte
		for packed := c.Inputs; len(packed) > 0; {
			var in engine.Input
			if in, packed, err = engine.UnpackInput(packed); err != nil {
				return err
			}
			if in.Position != reached+1 && in.Kind != engine.Start {
				return fmt.Errorf("the journal leaps from %d to %d", reached, in.Position)
			}
			out := e.Step(&in)
			for i := range out.Updates {
				rebuilt = out.Updates[i].Pack(rebuilt)
			}
			reached = in.Position
		}
		if c.Trimmed {
			return nil
		}
		if compared++; !bytes.Equal(rebuilt, c.Updates) {
			return fmt.Errorf("from %d, the commit at %d replays differently", from.Position, c.Position)
		}
		return nil
	})
	if err == nil && reached != a.Span().Last {
		err = fmt.Errorf("the replay ends at %d, and the span at %d", reached, a.Span().Last)
	}
	return compared, err
}

func (r *rig) wantEveryCheckpointReplays() {
	r.T.Helper()
	r.inArchive(func(a *archive.Archive) {
		total := 0
		for _, c := range a.Checkpoints() {
			compared, err := replayFrom(a, c)
			r.Must(err)
			total += compared
		}
		if total == 0 {
			r.T.Fatal("no commit was compared")
		}
	})
}

func TestWhatRetentionLeavesStillReplays(t *testing.T) {
	const age = 40 * time.Second
	disk := vfs.NewMem()
	r := newRig(t, disk, keeping(archive.Retention{Journal: archive.Limit{Age: age}, Outbox: archive.Limit{Age: 20 * time.Second}}))
	play := r.turnover(1, 8)
	play(300)
	r.Reopen(disk)
	play(150)
	r.wantEveryCheckpointReplays()
	r.inArchive(func(a *archive.Archive) {
		span := a.Span()
		if kept := r.Now.Sub(time.UnixMilli(span.FirstTime)); kept < age || kept > age*3/2 {
			t.Errorf("the journal reaches back %s, with a limit of %s", kept, age)
		}
		if st := r.Maintainer.Storage(); st.OldestPosition != span.First || st.OldestTime != span.FirstTime || st.Bytes == 0 {
			t.Errorf("storage %+v, span %+v", st, span)
		}
		var trimmed []bool
		r.Must(a.Commits(span.First, span.Last, func(c archive.Commit) error { trimmed = append(trimmed, c.Trimmed); return nil }))
		if got := slices.Compact(trimmed); !slices.Equal(got, []bool{true, false}) {
			t.Errorf("the commits' updates are trimmed in runs of %v, want the older ones only", got)
		}
		_, errTime := a.PositionAt(span.FirstTime - 1)
		_, _, errOutbox := r.AppendOutbox(nil, span.First, r.Watermark(), 1<<20)
		for _, err := range []error{errTime, errOutbox, a.Commits(span.First-1, span.Last, nil)} {
			if !errors.Is(err, archive.ErrTrimmed) {
				t.Errorf("reading what was trimmed got %v", err)
			}
		}
	})
}

// sendNoise commits markets whose names cannot be compressed.
func (r *rig) sendNoise(rng *rand.Rand, seq, first, count int) {
	markets := make([]string, count)
	for i := range markets {
		var name []byte
		for range 50 {
			name = fmt.Appendf(name, "%016x", rng.Uint64())
		}
		markets[i] = fmt.Sprintf(`{"id":"n%d","name":%q}`, first+i, name)
	}
	r.Send("acme", fmt.Sprintf(`{"type":"delta","epoch":1,"seq":%d,"markets":[%s]}`, seq, strings.Join(markets, ",")))
	r.Drain()
}

func tableBytes(t *testing.T, files vfs.FS, dir string) (total int64) {
	t.Helper()
	names, err := files.List(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if info, err := files.Stat(files.PathJoin(dir, name)); err == nil && strings.HasSuffix(name, ".sst") {
			total += info.Size()
		}
	}
	return total
}

func TestASizeLimitGivesTheRoomBack(t *testing.T) {
	testenv.SkipUnderRace(t)
	for name, retention := range map[string]archive.Retention{
		"journal": {Journal: archive.Limit{Bytes: 2 << 20}},
		"outbox":  {Outbox: archive.Limit{Bytes: 1 << 20}},
	} {
		t.Run(name, func(t *testing.T) {
			disk, rng := vfs.NewMem(), rand.New(rand.NewPCG(1, 1))
			r := newRig(t, disk, keeping(retention))
			r.Connect("acme")
			for seq := 1; seq <= 100; seq++ {
				r.sendNoise(rng, seq, 0, 50)
				r.maintain()
			}
			r.Reopen(disk) // That moves all from the memtable to tables, where sizes are measured.
			for range 3 {
				r.maintain()
				r.Now = r.Now.Add(10 * time.Second)
			}
			r.Reopen(disk) // That waits for old tables to be deleted.
			// 4 MB went to the journal, and as much to the outbox.
			want := retention.Journal.Bytes
			if want == 0 {
				want = 4_300_000 + retention.Outbox.Bytes
			}
			if got := tableBytes(t, disk, r.Cfg.Dir); got > want+200_000 || got < want/2 {
				t.Errorf("the tables take %d bytes, want a little under %d", got, want)
			}
			r.wantEveryCheckpointReplays()
		})
	}
}

func TestCheckpointsNeverOutweighTheJournal(t *testing.T) {
	r := newRig(t, vfs.NewMem(), keeping(archive.Retention{Journal: archive.Limit{Age: 8 * time.Second}}))
	r.Connect("acme")
	r.sendNoise(rand.New(rand.NewPCG(1, 1)), 1, 0, 200)
	for seq := 2; seq < 7; seq++ {
		r.Now = r.Now.Add(time.Second)
		r.Send("acme", shardtest.PriceDelta(seq, fmt.Sprint(seq)))
		r.Drain()
		r.maintain()
	}
	r.inArchive(func(a *archive.Archive) {
		if made := a.Checkpoints(); len(made) != 2 {
			t.Errorf("checkpoints %+v, want the beginning and one more", made)
		}
	})
}

// The power is cut at every write and sync of a checkpoint in several parts, and of the
// trimming that follows it, while commits go on between the parts.
func TestPowerCutsDuringMaintenanceLeaveAStoreThatReplays(t *testing.T) {
	testenv.SkipUnderRace(t)
	var cut atomic.Pointer[func()]
	disk, rng := vfs.NewCrashableMem(), rand.New(rand.NewPCG(3, 1))
	retention := keeping(archive.Retention{Journal: archive.Limit{Age: 2 * time.Second}})
	r := newRig(t, errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if f := cut.Load(); f != nil && (op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData) {
			(*f)()
		}
		return nil
	})), retention)
	r.Connect("acme")
	r.sendNoise(rng, 1, 0, 700)
	r.maintain()
	crashes := make(chan *vfs.MemFS, 64)
	cut.Store(new(func() {
		if n := len(crashes); n < cap(crashes)/2 {
			crashes <- disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: n % 3 * 50, RNG: rand.New(rand.NewPCG(uint64(n), 1))})
		}
	}))
	for seq := 2; seq < 10; seq++ {
		r.Now = r.Now.Add(time.Second)
		r.Send("acme", shardtest.PriceDelta(seq, fmt.Sprint(seq)))
		r.Drain()
		_, err := r.Maintainer.Step(t.Context())
		r.Must(err)
	}
	r.maintain()
	cut.Store(nil)

	outcomes := map[string]bool{}
	for len(crashes) > 0 {
		r.Reopen(<-crashes)
		r.wantEveryCheckpointReplays()
		r.inArchive(func(a *archive.Archive) {
			outcomes[fmt.Sprint(len(a.Checkpoints()), a.Checkpoints()[0].Position > 0)] = true
		})
		r.maintain()
		r.wantEveryCheckpointReplays()
	}
	if !outcomes["1 false"] || !outcomes["2 false"] || !outcomes["1 true"] {
		t.Errorf("the cuts left %v: want some before the checkpoint, after it, and after the trimming", outcomes)
	}
}

// A checkpoint holds all of the engine's and the decoders' state, so its size stands for theirs.
func TestStateAndJournalLevelOffUnderTurnover(t *testing.T) {
	testenv.SkipUnderRace(t)
	r := newRig(t, vfs.NewMem(), keeping(archive.Retention{Journal: archive.Limit{Age: time.Minute}}), func(c *shard.Config) {
		c.Matching = &engine.Matching{Shard: "main"}
	})
	play := r.turnover(2, 12)
	var thirds [3]map[string]int
	for i := range thirds {
		thirds[i] = map[string]int{}
		for range 5 {
			play(120)
			r.inArchive(func(a *archive.Archive) {
				made := a.Checkpoints()
				r.Must(a.Restore(made[len(made)-1], func(key, value []byte) error {
					thirds[i]["state bytes"] += len(key) + len(value)
					thirds[i]["state rows"]++
					return nil
				}))
				r.Must(a.Commits(made[0].Position, a.Span().Last, func(c archive.Commit) error {
					thirds[i]["past bytes"] += len(c.Inputs) + len(c.Updates)
					return nil
				}))
			})
		}
	}
	t.Log(thirds)
	for what, last := range thirds[2] {
		if middle := thirds[1][what]; last > middle*5/4 {
			t.Errorf("%s: %d in the middle third, and %d in the last", what, middle, last)
		}
	}
}

func TestAClockThatLeapsAheadTrimsNothingEarly(t *testing.T) {
	start := time.UnixMilli(1_800_000_000_000)
	var elapsed, leap time.Duration
	r := newRig(t, vfs.NewMem(), keeping(archive.Retention{Journal: archive.Limit{Age: 24 * time.Hour}}), func(c *shard.Config) {
		c.Now = func() time.Time { return splittime.New(start.Add(elapsed+leap), elapsed) }
	})
	trimmedAfter := func(hours int) (trimmed bool) {
		for range hours {
			elapsed += time.Hour
			r.Connect("acme")
			r.maintain()
		}
		r.inArchive(func(a *archive.Archive) { trimmed = a.Checkpoints()[0].Position > 0 })
		return trimmed
	}
	trimmedAfter(8)
	leap = 365 * 24 * time.Hour
	if trimmedAfter(2) {
		t.Error("the leap has trimmed a journal that is ten hours old")
	}
	if !trimmedAfter(24) {
		t.Error("nothing is trimmed once it is due")
	}
}
