package store

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/storedir"
)

func openIn(dir string) (*Store, error) { return Open(vfs.Default, dir, slog.New(slog.DiscardHandler)) }

func filesIn(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	return paths
}

// flushedStore has six commits in three tables, and a seventh in its write-ahead log.
func flushedStore(t *testing.T) (dir string) {
	dir = t.TempDir()
	s, err := openIn(dir)
	must(t, err)
	for position := uint64(1); position <= 7; position++ {
		must(t, s.Commit(position, []byte("input"), nil))
		if position%2 == 0 {
			must(t, s.db.Flush())
		}
	}
	must(t, s.Close())
	return dir
}

func TestADamagedManifestFailsTheStartAndCostsNoFile(t *testing.T) {
	flip := func(content []byte, at int) []byte {
		content[at] ^= 0xff
		return content
	}
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":               func([]byte) []byte { return nil },
		"halved":                func(content []byte) []byte { return content[:len(content)/2] },
		"one byte short":        func(content []byte) []byte { return content[:len(content)-1] },
		"changed at its start":  func(content []byte) []byte { return flip(content, 10) },
		"changed in its middle": func(content []byte) []byte { return flip(content, len(content)/2) },
		"changed at its end":    func(content []byte) []byte { return flip(content, len(content)-1) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := flushedStore(t)
			// Pebble keeps spent logs to reuse them, and would replay those.
			logs := filesIn(t, dir, "*.log")
			for _, path := range logs[:len(logs)-1] {
				must(t, os.Remove(path))
			}
			manifest := slices.Max(filesIn(t, dir, "MANIFEST-*"))
			content, err := os.ReadFile(manifest)
			must(t, err)
			must(t, os.WriteFile(manifest, damage(slices.Clone(content)), 0o600))
			before := filesIn(t, dir, "*")

			if _, err := openIn(dir); !errors.Is(err, storedir.ErrManifest) {
				t.Errorf("the start gave %v", err)
			}
			if after := filesIn(t, dir, "*"); !slices.Equal(before, after) {
				t.Fatalf("the files were %v, and are %v", before, after)
			}
			must(t, os.WriteFile(manifest, content, 0o600))
			s, err := openIn(dir)
			must(t, err)
			must(t, s.Close())
		})
	}
}

func TestTablesThatACrashLeftDoNotFailTheStart(t *testing.T) {
	dir := flushedStore(t)
	table, err := os.ReadFile(filesIn(t, dir, "*.sst")[0])
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "000900.sst"), table, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "000901.sst"), table[:len(table)/2], 0o600))
	s, err := openIn(dir)
	must(t, err)
	must(t, s.Close())
}
