package archive_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

func (r *rig) dump() []byte {
	var dump bytes.Buffer
	r.inArchive(func(a *archive.Archive) { r.Must(a.Dump(&dump, r.Now)) })
	return dump.Bytes()
}

func (r *rig) serveFrom(dataDir string) {
	r.T.Helper()
	r.Cfg.Dir = filepath.Join(dataDir, "store")
	r.Reopen(vfs.Default)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestARestoredStoreStartsHeldAndReusesNoRevision(t *testing.T) {
	for name, c := range map[string]struct {
		clock  time.Duration
		above  bool
		direct bool
	}{
		"right clock":            {clock: 2 * time.Hour},
		"clock behind backup":    {clock: -time.Hour},
		"clock just past backup": {clock: time.Second, above: true},
		"backup served as it is": {clock: 2 * time.Hour, direct: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir, disk := t.TempDir(), vfs.NewMem()
			r := newRig(t, disk)
			r.Connect("acme")
			dump, taken, source := r.dump(), r.Now, r.StoreID()
			r.Now = r.Now.Add(time.Hour)
			r.Reopen(disk)
			r.Connect("acme")
			used, above := r.Watermark().Position, uint64(0)
			if c.above {
				above = used
			}
			var err error
			if c.direct {
				_, err = archive.SaveBackup(bytes.NewReader(dump), dir)
			} else {
				_, err = archive.RestoreBackup(bytes.NewReader(dump), dir, above)
			}
			r.Must(err)

			r.Now = taken.Add(c.clock)
			r.serveFrom(dir)
			id, mark := r.StoreID(), r.Watermark()
			if mark.Term <= used || id == source {
				t.Errorf("store %s began term %d, after store %s reached %d", id, mark.Term, source, used)
			}
			r.inArchive(func(a *archive.Archive) {
				r.Must(a.Commits(mark.Term-1, mark.Term, func(c archive.Commit) error {
					if c.Position != mark.Term+1 {
						t.Errorf("the start at %d was committed without the hold", c.Position)
					}
					return nil
				}))
			})
			r.serveFrom(dir)
			r.Connect("acme")
			r.WantReasons("acme:m1", market.ReasonOperator)
			r.Must(r.command("", engine.Command{Release: &engine.Release{Scope: market.Scope{Everything: true}}}))
			r.WantReasons("acme:m1", 0)
			r.wantEveryCheckpointReplays()
			if r.StoreID() != id {
				t.Error("the store's ID changed again")
			}
		})
	}
}

func TestABrokenDumpLeavesNothing(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	whole := r.dump()
	flipped := bytes.Clone(whole)
	flipped[len(flipped)/2]++
	for _, dump := range [][]byte{nil, whole[:len(whole)-1], flipped, []byte("<html>")} {
		dir := filepath.Join(t.TempDir(), "backup")
		_, err := archive.SaveBackup(bytes.NewReader(dump), dir)
		if wantError(t, err, "the copy broke off"); len(dump) == len(whole)-1 {
			wantError(t, err, "its sender stopped")
		}
		if _, err := os.Stat(dir); err == nil {
			t.Error("the folder was left behind")
		}
	}
}

func listing(t *testing.T, dir string) (all string) {
	t.Helper()
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			all += fmt.Sprintln(path, info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestFoldersThatAreNotWhatTheySeemAreRefused(t *testing.T) {
	outer, empty := t.TempDir(), t.TempDir()
	dir := filepath.Join(outer, "store")
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	dump := r.dump()
	_, err := archive.SaveBackup(bytes.NewReader(dump), dir)
	r.Must(err)

	before := listing(t, dir)
	for _, name := range []string{dir, filepath.Join(dir, "store")} {
		a, err := archive.Open(name)
		r.Must(err)
		_, err = replayFrom(a, a.Checkpoints()[0])
		r.Must(err)
		r.Must(a.Close())
	}
	_, err = archive.Open(empty)
	wantError(t, err, "there is no store in it")
	_, err = archive.SaveBackup(bytes.NewReader(dump), dir)
	wantError(t, err, "is not empty")
	_, err = archive.RestoreBackup(bytes.NewReader(dump), dir, 0)
	wantError(t, err, "overwrites no store")
	cfg := r.Cfg
	cfg.FS, cfg.Dir = vfs.Default, dir
	_, err = shard.Open(cfg)
	wantError(t, err, "use 'oddspine restore'")
	if after := listing(t, dir); after != before || strings.Count(listing(t, empty), "\n") != 1 {
		t.Errorf("reading and refusing changed\n%sto\n%s", before, after)
	}

	r.serveFrom(dir)
	_, err = archive.Open(dir)
	wantError(t, err, "in use by another oddspine process")
	r.Reopen(vfs.NewMem())
	_, err = archive.OpenBackup(dir)
	wantError(t, err, "a service has run on it")
	r.Must(os.WriteFile(filepath.Join(dir, "manifest.json"), []byte(`{"format":999,"store":"x"}`), 0o600))
	_, err = archive.OpenBackup(dir)
	wantError(t, err, "it has format 999")
}
