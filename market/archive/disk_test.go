package archive_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

// gaugedDisk has as many MiB free as a test says.
type gaugedDisk struct {
	vfs.FS
	freeMiB atomic.Uint64
}

func (d *gaugedDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: d.freeMiB.Load() << 20}, nil
}

func (r *rig) wantOwnOrders(want string) {
	r.T.Helper()
	got := ""
	r.Must(r.Archive.Journal(0, func(in *engine.Input) error {
		if in.Kind == engine.Order && in.Command.By == "oddspine" {
			got += map[bool]string{true: " hold", false: " release"}[in.Command.Hold != nil]
		}
		return nil
	}))
	if got = strings.TrimSpace(got); got != want {
		r.T.Fatalf("the service's own orders are %q, want %q", got, want)
	}
}

func TestANearlyFullDiskSuspendsEverythingUntilThereIsRoom(t *testing.T) {
	disk := &gaugedDisk{FS: vfs.NewMem()}
	disk.freeMiB.Store(100)
	r := newRig(t, disk, keeping(archive.Retention{MinFreeBytes: 100 << 20}), func(c *shard.Config) {
		c.Feeds[1] = engine.FeedSettings{Name: "other", Kind: "native", Recorded: true}
	})
	free := func(mib uint64) { disk.freeMiB.Store(mib); r.maintain(); r.Drain() }
	r.Connect("acme")
	r.Connect("other")
	free(100)
	r.WantReasons("acme:m1", 0)

	free(99)
	r.WantReasons("other:m1", market.ReasonOperator)
	err := r.Sink("acme").Deliver(&feed.Payload{Data: []byte(shardtest.PriceDelta(1, "3"))})
	if st := r.Maintainer.Storage(); err == nil || st.Halted != err.Error() || !strings.Contains(st.Halted, "99 MiB were free") || st.FreeBytes != 99<<20 {
		t.Errorf("a payload got %v, with storage %+v", err, st)
	}
	if q := r.Quotes()["acme:m1"]; q.Status != market.Suspended {
		t.Errorf("the live market is %s", q.Status)
	}

	free(149)
	r.Reopen(disk)
	free(149)
	if r.wantOwnOrders("hold"); r.Maintainer.Storage().Halted == "" {
		t.Error("a restart ended the halt")
	}
	free(150)
	r.Connect("acme")
	r.WantReasons("acme:m1", 0)

	free(10)
	disk.freeMiB.Store(500)
	r.Reopen(disk)
	r.wantOwnOrders("hold release hold release")
	r.wantEveryCheckpointReplays()
}

func TestTrimmingComesBeforeAHalt(t *testing.T) {
	disk := &gaugedDisk{FS: vfs.NewMem()}
	disk.freeMiB.Store(100)
	r := newRig(t, disk, keeping(archive.Retention{Journal: archive.Limit{Age: time.Hour}, MinFreeBytes: 100 << 20}))
	r.Connect("acme")
	r.Now = r.Now.Add(time.Hour)
	r.Drain()
	r.maintain()
	r.Now = r.Now.Add(time.Hour - time.Millisecond)
	r.maintain()
	r.Now = r.Now.Add(time.Millisecond) // The checkpoint has come of age, but no sweep is due.
	before := r.Maintainer.Storage()

	disk.freeMiB.Store(90)
	_, err := r.Maintainer.Step(t.Context())
	if after := r.Maintainer.Storage(); err != nil || after.OldestPosition <= before.OldestPosition || after.Halted != "" {
		t.Errorf("storage went from %+v to %+v (%v)", before, after, err)
	}
	disk.freeMiB.Store(110)
	r.maintain()
	r.Drain()
	r.wantOwnOrders("")
}
