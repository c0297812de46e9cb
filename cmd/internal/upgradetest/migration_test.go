//go:build unix

package upgradetest

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market/shard"
)

// migration is a logger that hears of each step of a migration.
type migration struct {
	slog.Handler
	step func(done, total int64)
}

func (migration) Enabled(context.Context, slog.Level) bool { return true }

func (m migration) Handle(_ context.Context, r slog.Record) error {
	if r.Message != "upgrading the store" {
		return nil
	}
	counts := map[string]int64{}
	r.Attrs(func(a slog.Attr) bool {
		counts[a.Key] = a.Value.Int64()
		return true
	})
	m.step(counts["done"], counts["markets"])
	return nil
}

// migrate opens and closes the store in /store, and returns how many markets it set out to migrate.
func migrate(files vfs.FS, step func(done, total int64)) (markets int64, err error) {
	logger := slog.New(migration{slog.DiscardHandler, func(done, total int64) {
		markets = total
		step(done, total)
	}})
	s, err := shard.Open(shard.Config{Dir: "/store", FS: files, Decoders: providers.NewDecoder, Logger: logger})
	if err != nil {
		return 0, err
	}
	return markets, s.Close()
}

// inMemory copies the fixture's store to /store of a disk that can lose what was not synced.
func (f *fixture) inMemory() *vfs.MemFS {
	files := vfs.NewCrashableMem()
	_, err := vfs.Clone(vfs.Default, files, f.path("data/store"), "/store", vfs.CloneSync)
	must(f.t, err)
	root, err := files.OpenDir("/")
	must(f.t, err)
	must(f.t, root.Sync())
	must(f.t, root.Close())
	return files
}

func TestAMigrationThatIsCutOffLosesNothing(t *testing.T) {
	testenv.SkipUnderRace(t)
	f := unpack(t, program(testenv.Build(t, ".", "../../oddspine")))
	type crash struct {
		files *vfs.MemFS
		left  int64
	}
	var crashes []crash
	files := f.inMemory()
	_, err := migrate(files, func(done, total int64) {
		crashes = append(crashes, crash{files.CrashClone(vfs.CrashCloneCfg{}), total - done})
	})
	must(t, err)
	if len(crashes) < 3 {
		t.Fatalf("the migration showed its progress %d times", len(crashes))
	}

	must(t, os.RemoveAll(f.path("data/store")))
	_, err = vfs.Clone(crashes[len(crashes)/2].files, vfs.Default, "/store", f.path("data/store"))
	must(t, err)
	f.checkService(f.program.serve(t, f.path("data"), "all", keepAll))

	for _, c := range append(crashes, crash{files: files}) {
		resumed, err := migrate(c.files, func(int64, int64) {})
		must(t, err)
		if resumed != c.left {
			t.Errorf("with %d markets left, the next start migrated %d", c.left, resumed)
		}
	}
}

type fullDisk struct{ vfs.FS }

func (fullDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: 100 << 20, TotalBytes: 10 << 30}, nil
}

func TestAMigrationWaitsForDiskSpace(t *testing.T) {
	files := unpack(t, "").inMemory()
	_, err := migrate(fullDisk{files}, func(int64, int64) { t.Error("the migration began on a full disk") })
	if err == nil || !strings.Contains(err.Error(), "MiB of free disk space, and there are 100") {
		t.Fatalf("on a full disk: %v", err)
	}
	markets, err := migrate(files, func(int64, int64) {})
	must(t, err)
	if markets == 0 {
		t.Error("with room again, nothing was migrated")
	}
}
