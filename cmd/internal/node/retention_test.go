package node_test

import (
	"errors"
	"flag"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
)

var soakFor = flag.Duration("soak", 6*time.Second, "how long each round of BenchmarkSoak runs; it takes 36m to level off")

// BenchmarkSoak runs a steady load in which markets close and give way to new ones, under tight
// retention. It reports the live heap and the data folder in the last third of the run, as
// ratios to the middle third. The writer and the gateway remember removed markets for ten
// minutes, so the first third must be longer than that for the heap to be level.
func BenchmarkSoak(b *testing.B) {
	const samples = 20
	_, source := simulate(b, "acme", simfeed.ServerConfig{
		Rate: 4000, World: simfeed.Config{Markets: 2000, LifeCycle: true, MatchLength: 10 * time.Second},
	})
	source.DropAfter = config.Duration(time.Second)
	cfg := configFor(b, source)
	cfg.Retention = node.Retention{
		Journal: node.Kept{Age: node.Age(30 * time.Second), Size: 256 << 20}, Log: node.Kept{Age: node.Age(10 * time.Second)},
	}
	c, err := client.New(client.Config{URLs: []string{start(b, cfg).URL()}})
	must(b, err)
	sub, err := c.Subscribe(b.Context(), client.Filter{})
	must(b, err)
	defer sub.Close()
	var heap, disk [3]float64
	events := 0
	for b.Loop() {
		for i := range 3 * samples {
			next := time.Now().Add(*soakFor / (3 * samples))
			until(b, sub, "steady load", func(client.Event) bool { events++; return time.Now().After(next) })
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heap[i/samples] += float64(memory.HeapAlloc)
			disk[i/samples] += float64(folderBytes(cfg.Data))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
	b.ReportMetric(heap[2]/heap[1], "heap-last/middle")
	b.ReportMetric(disk[2]/disk[1], "disk-last/middle")
	b.ReportMetric(heap[2]/float64(b.N*samples<<20), "heap-MiB")
	b.ReportMetric(disk[2]/float64(b.N*samples<<20), "disk-MiB")
}

// folderBytes passes over files that are deleted as it looks.
func folderBytes(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return nil
	})
	return total
}

func TestABackupUnderLoadIsWholeAndServesOnHold(t *testing.T) {
	_, source := simulate(t, "acme", simfeed.ServerConfig{Rate: 500, World: simfeed.Config{Markets: 5, Plain: true}})
	cfg := configFor(t, source)
	cfg.Retention.Journal.Age = node.Age(time.Second)
	n := start(t, cfg)
	_, sub := subscribe(t, n, client.Config{})
	changes := 0
	until(t, sub, "prices", func(client.Event) bool { changes++; return changes > 300 })

	ops, err := admin.NewClient(n.OpsURL())
	must(t, err)
	dump, err := ops.Backup(bounded(t), "ann")
	must(t, err)
	cfg.Data = t.TempDir()
	made, err := archive.SaveBackup(dump, cfg.Data)
	must(t, errors.Join(err, dump.Close()))
	until(t, sub, "prices after the backup", func(e client.Event) bool { return e.Quote != nil && e.Quote.Revision > made.Position })

	backup, err := archive.OpenBackup(cfg.Data)
	must(t, err)
	reached := backup.Checkpoints()[0].Position
	must(t, backup.Commits(reached, made.Position, func(c archive.Commit) error {
		first, _, err := engine.UnpackInput(c.Inputs)
		if reached != 0 && first.Position != reached+1 {
			t.Errorf("the backup's journal leaps from %d to %d", reached, first.Position)
		}
		reached = c.Position
		return err
	}))
	actions, err := backup.Audit(0, 0)
	must(t, errors.Join(err, backup.Close()))
	if reached != made.Position || len(actions) != 1 || actions[0].By != "ann" || actions[0].Command.Note.Action != "backup" {
		t.Errorf("the backup at %d reaches %d, with actions %+v", made.Position, reached, actions)
	}

	_, sub = subscribe(t, start(t, cfg), client.Config{})
	until(t, sub, "a market in sync", func(e client.Event) bool {
		if e.Quote != nil && e.Quote.Status == market.Open {
			t.Fatalf("%s is open after a restore", e.Quote.Market)
		}
		return e.Quote != nil && e.Quote.Reasons == market.ReasonOperator
	})
}

func TestTheServiceStopsWhileAFullDiskPausesARecording(t *testing.T) {
	path := filepath.Join(t.TempDir(), "acme.jsonl")
	must(t, os.WriteFile(path, []byte(`{"type":"snapshot","seq":1,"markets":[]}`), 0o600))
	cfg := configFor(t, node.Feed{Name: "acme", Kind: "native", Target: path})
	cfg.Retention.MinFree = 1 << 60
	n, err := node.Start(t.Context(), cfg, slog.New(slog.DiscardHandler))
	must(t, err)
	ops, err := admin.NewClient(n.OpsURL())
	must(t, err)
	// The file's stream appears just before its first payload has to wait.
	for ctx, playing := bounded(t), false; !playing; {
		status, err := ops.Status(ctx)
		must(t, err)
		playing = status.Storage.Halted != "" && len(status.Feeds[0].Streams) > 0
	}
	stopped := make(chan error, 1)
	go func() { stopped <- n.Close() }()
	select {
	case err := <-stopped:
		must(t, err)
	case <-bounded(t).Done():
		t.Fatal("the service does not stop")
	}
}

func TestRetentionSettings(t *testing.T) {
	for section, want := range map[string]string{
		"{journal: {age: forever, size: unlimited}, outbox: {age: 30d}, min_free: off}": "",
		"{journal: {age: 0s}}":    "invalid age",
		"{journal: {age: 1w}}":    "invalid age",
		"{journal: {size: 20}}":   "invalid size",
		"{outbox: {age: 8d}}":     "retention.outbox is above retention.journal",
		"{log: {age: forever}}":   "retention.log must have limits",
		"{journal: {days: 1000}}": "days",
	} {
		path := filepath.Join(t.TempDir(), "oddspine.yaml")
		must(t, os.WriteFile(path, []byte("retention: "+section), 0o600))
		cfg := configFor(t, node.Feed{Name: "acme", Kind: "native", Target: "tcp://" + listen(t).Addr().String()})
		err := config.Load(path, &cfg)
		if err == nil && want == "" {
			start(t, cfg)
			continue
		} else if err == nil {
			_, err = node.Start(t.Context(), cfg, nil)
		}
		if err == nil || want == "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s got %v, want %q", section, err, want)
		}
	}
}
