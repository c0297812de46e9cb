package flow

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestARestartGoesOnWhereTheLastRunEnded(t *testing.T) {
	sightings, c := crawl(30, 300), storedOn(vfs.NewMem())
	first, _ := mergeLines(t, c, linesOf(t, sightings[:100]...))
	c.Workers = 5
	second, _ := mergeLines(t, c, linesOf(t, sightings...))
	if want := reference(t, sightings); !slices.Equal(slices.Concat(first, second), want) {
		t.Errorf("%d and %d records, want %d in all", len(first), len(second), len(want))
	}
}

func TestAStoreThatCannotBeUsedIsRefusedWithTheCause(t *testing.T) {
	for cause, spoil := range map[string]func(*pebble.DB) error{
		"it has format 2, and this oddspine reads only format 1": func(db *pebble.DB) error { return db.Set([]byte(formatKey), []byte("2"), nil) },
		"it holds something other than pages":                    func(db *pebble.DB) error { return db.Delete([]byte(formatKey), nil) },
		"it holds part 2/4, not 1/1":                             func(db *pebble.DB) error { return db.Set([]byte(partKey), []byte("2/4"), nil) },
		"a row is damaged":                                       func(db *pebble.DB) error { return db.Set([]byte(pagePrefix+"a"), []byte{1, 2, 3, 9}, nil) },
	} {
		c := storedOn(vfs.NewMem())
		s, err := openStore(c)
		check(t, err)
		check(t, errors.Join(spoil(s.db), s.Close()))
		wantError(t, RunLines(t.Context(), c, strings.NewReader(`{"url":"a","seen_at":1}`), io.Discard, io.Discard), cause)
	}
}

func TestADamagedManifestIsRefusedAndCostsNoPage(t *testing.T) {
	files := vfs.NewMem()
	c := storedOn(files)
	for range 2 { // The second start moves the pages into a table.
		mergeLines(t, c, linesOf(t, crawl(30, 100)...))
	}
	dir := files.PathJoin(c.Data, "pages")
	found, err := pebble.Peek(dir, files)
	check(t, err)
	manifest, err := files.OpenReadWrite(found.ManifestFilename, vfs.WriteCategoryUnspecified)
	check(t, err)
	info, err := manifest.Stat()
	check(t, err)
	_, err = manifest.WriteAt([]byte("damage"), info.Size()-6)
	check(t, errors.Join(err, manifest.Close()))
	names, err := files.List(dir)
	check(t, err)
	slices.Sort(names)
	logs := slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".log") })
	for _, spent := range logs[:len(logs)-1] {
		check(t, files.Remove(files.PathJoin(dir, spent)))
	}
	wantError(t, RunLines(t.Context(), c, strings.NewReader(""), io.Discard, io.Discard), "MANIFEST")
}
