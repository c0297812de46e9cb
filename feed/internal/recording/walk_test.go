package recording

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEveryFormReadsAlikeFromDiskPipeAndReopened(t *testing.T) {
	const text, plain = "one\ntwo\n", "in:1 one|in:2 two"
	bz := bzip2OfTwoLines()
	deep := text
	for range maxLayers + 1 {
		deep = gzipOf(deep)
	}
	stored := zipOf(zip.Store, "a", text, "b", "three")
	cases := map[string]struct{ data, want string }{
		"plain":           {text, plain},
		"empty":           {"", ""},
		"gzip":            {gzipOf(text), plain},
		"joined gzips":    {gzipOf("one\nt") + gzipOf("wo\n"), plain},
		"bzip2":           {bz, plain},
		"joined bzip2s":   {bz + bz, plain + "|in:3 one|in:4 two"},
		"zstd":            {zstdOf(text), plain},
		"gzip of bzip2":   {gzipOf(bz), plain},
		"UTF-16":          {utf16Of("one\r\ntwo\r\n", false), plain},
		"gzip of UTF-16":  {gzipOf(utf16Of("Malmö 🐎", true)), "in:1 Malmö 🐎"},
		"tar of bzip2":    {tarOf("./PRO/1.2.bz2", bz, "b", "three"), "in/PRO/1.2.bz2:1 one|in/PRO/1.2.bz2:2 two|in/b:1 three"},
		"tar.gz":          {gzipOf(tarOf("a", gzipOf("x"), "../b", "y")), "in/a:1 x|in/b:1 y"},
		"joined tars":     {tarOf("a", "x") + tarOf("b", "y"), "in/a:1 x|in/b:1 y"},
		"tar of zip":      {tarOf("z", zipOf(zip.Deflate, "a", "x")), "in/z/a:1 x"},
		"zip of tars":     {zipOf(zip.Deflate, "t", tarOf("a", gzipOf("x")), "u", tarOf("b", "y")), "in/t/a:1 x|in/u/b:1 y"},
		"zip of zip":      {zipOf(zip.Store, "z", zipOf(zip.Deflate, "a", "x")), "in/z/a:1 x"},
		"clutter":         {zipOf(zip.Deflate, "__MACOSX/a", "x", "d/._a", "x", ".git/a", "x", "a", "y"), "in/a:1 y"},
		"xz":              {"\xfd7zXZ\x00", "in skipped: it is in xz format, which is not supported: unpack or convert it first"},
		"rar in a tar":    {tarOf("a", "Rar!\x1a\x07"), "in/a skipped: it is in rar format, which is not supported: unpack or convert it first"},
		"too deep":        {deep, "error in: it has more than 8 layers of archives and compression"},
		"truncated bzip2": {bz + bz[:20], plain + "|error in: the bzip2 data is truncated"},
		"truncated zstd":  {zstdOf(text) + zstdOf(text)[:10], plain + "|error in: the zstd data is truncated"},
		"corrupt gzip":    {gzipOf(text) + "not gzip at all", plain + "|error in: the gzip data is corrupt (gzip: invalid header)"},
		"truncated zip":   {stored[:len(stored)-30], "error in: " + errNoZipDirectory.Error()},
		"corrupt member": {
			strings.Replace(stored, "two", "tow", 1),
			"in/a:1 one|in/a:2 tow|error in/a: the zip data is corrupt (zip: checksum error)|in/b:1 three",
		},
	}
	t.Chdir(t.TempDir())
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			write("in", c.data)
			pipe := func() io.Reader { return iotest.HalfReader(strings.NewReader(c.data)) }
			for way, got := range map[string]string{
				"disk":          walked(t, &Walker{}, "in"),
				"disk ahead":    walkedAhead(t, &Walker{}, "in"),
				"pipe ahead":    walkedAhead(t, &Walker{Stdin: pipe()}, "-"),
				"disk reopened": reopened(t, &Walker{Keep: true}, "in"),
				"disk spooled":  reopened(t, &Walker{Keep: true, openFiles: maxOpenFiles}, "in"),
				"pipe":          walked(t, &Walker{Stdin: pipe()}, "-"),
				"pipe reopened": reopened(t, &Walker{Keep: true, Stdin: pipe()}, "-"),
			} {
				if got = strings.ReplaceAll(got, stdinName, "in"); got != c.want {
					t.Errorf("%s:\n got %s\nwant %s", way, got, c.want)
				}
			}
		})
	}
}

func TestTruncationGivesWholeLinesAndThenAnError(t *testing.T) {
	var text strings.Builder
	for i := range 150 {
		fmt.Fprintf(&text, "line %d\n", i*i)
	}
	archive := tarOf("a", text.String(), "b", text.String())
	forms := map[string]string{
		"gzip":   gzipOf(text.String()),
		"tar":    archive[:len(archive)-2*tarBlockBytes],
		"tar.gz": gzipOf(archive),
	}
	t.Chdir(t.TempDir())
	for name, data := range forms {
		write("in", data)
		whole := walked(t, &Walker{}, "in")
		// Less than half may be too little to tell the form by.
		for size := len(data) - 1; size > len(data)/2; size -= 7 {
			if name == "tar" && size%tarBlockBytes == 0 {
				continue // may be a cut between two members, which has a test of its own
			}
			write("in", data[:size])
			for _, got := range []string{walked(t, &Walker{}, "in"), walkedAhead(t, &Walker{}, "in"), reopened(t, &Walker{Keep: true}, "in")} {
				lines, failure, _ := strings.Cut(got, "|error in")
				if !strings.HasSuffix(failure, "data is truncated") || !strings.HasPrefix(whole+"|", lines+"|") {
					t.Fatalf("%s cut to %d of %d bytes gave %s", name, size, len(data), got)
				}
			}
		}
	}
}

func TestATarCutBetweenTwoMembersIsTruncated(t *testing.T) {
	t.Chdir(t.TempDir())
	archive := tarOf("a", "first\n", "b", "second\n")
	write("in", archive[:strings.Index(archive, "first\n")+tarBlockBytes])
	for _, got := range []string{walked(t, &Walker{}, "in"), walkedAhead(t, &Walker{}, "in"), reopened(t, &Walker{Keep: true}, "in")} {
		if !strings.HasPrefix(got, "in/a:1 first|") || !strings.HasSuffix(got, "the tar data is truncated") {
			t.Errorf("got %s", got)
		}
	}
}

func TestFolderIsSortedAndFollowsLinksOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/b", "in/B/z", "in/a/10", "in/a/9", "in/.hidden", "in/__MACOSX/a", "in/._b", "outside"} {
		write(name, "x")
	}
	if err := os.Symlink("../outside", "in/c"); err != nil {
		t.Skip("no symbolic links:", err)
	}
	check(os.Symlink("..", "in/a/loop"))
	check(os.Symlink("d", "in/d"))
	want := "in/B/z:1 x|in/a/10:1 x|in/a/9:1 x|in/b:1 x|in/c:1 x|in/d skipped: it is a broken link"
	if got := walked(t, &Walker{}, "in"); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if _, err := Find("absent"); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "absent: ") {
		t.Errorf("a missing path gave %v", err)
	}
}

func TestProgressRisesToTheTotal(t *testing.T) {
	t.Chdir(t.TempDir())
	text := strings.Repeat("a line\n", 20_000)
	write("in/a", text)
	write("in/b", zipOf(zip.Store, "a", text))
	write("in/c", gzipOf(text))
	var done []int64
	walked(t, &Walker{Progress: func(bytes int64) { done = append(done, bytes) }}, "in")
	total := Bytes([]*Input{must(Find("in"))})
	if !slices.IsSorted(done) || done[0] >= int64(len(text)) || done[len(done)-1] != total {
		t.Errorf("progress towards %d was %v", total, done)
	}
}

func TestAWalkAheadKeepsItsOrderAndEndsWithItsVisitor(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 20 {
		write(fmt.Sprintf("in/%02d", i), gzipOf(strings.Repeat(fmt.Sprintln(i), 1+i%3*2000)))
	}
	// Empty members with long comments make a file that is too large for a worker to hold.
	empty := "\x1f\x8b\x08\x10\x00\x00\x00\x00\x00\x00" + strings.Repeat("c", 500) + gzipOf("")[9:]
	empty = strings.Replace(empty, "c\xff", "c\x00", 1)
	write("in/10-large", gzipOf("first\n")+strings.Repeat(empty, maxDetachedBytes/500)+gzipOf("last\n"))
	var done int64
	got := walkedAhead(t, &Walker{Progress: func(bytes int64) { done = bytes }}, "in")
	inputs := []*Input{must(Find("in")), must(Find("-"))}
	if got != walked(t, &Walker{}, "in") || !strings.Contains(got, "large:2 last") || done != Bytes(inputs[:1]) {
		t.Errorf("after %d bytes, it gave %.200s", done, got)
	}

	silent, writer := io.Pipe()
	defer writer.Close()
	w, refused := &Walker{Stdin: silent}, errors.New("refused")
	w.WalkAhead(t.Context(), inputs, 64)
	if err := w.Walk(t.Context(), inputs[0], func(*File) error { return refused }); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
	check(w.Close())
}

func TestWalkEndsWhileAPipeIsSilent(t *testing.T) {
	refused := errors.New("refused")
	for name, start := range map[string]string{"plain": "{\"a\":1}\n", "gzip": gzipOf("{\"a\":1}\n") + strings.Repeat(gzipOf(""), 40)} {
		for _, want := range []error{context.Canceled, refused} {
			silent, writer := io.Pipe()
			ctx, cancel := context.WithCancel(t.Context())
			w := &Walker{Stdin: io.MultiReader(strings.NewReader(start), silent)}
			err := w.Walk(ctx, must(Find("-")), func(f *File) error {
				if errors.Is(want, refused) {
					return refused
				}
				cancel()
				_, err := io.ReadAll(f)
				return err
			})
			if !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
			cancel()
			writer.Close()
		}
	}
}

func TestSpoolReusesItsSpaceAndLeavesNothing(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	var s spool
	kept := s.store(t.Context(), strings.NewReader("kept"))
	for i := range 5 {
		want := strings.Repeat(fmt.Sprint(i, "abcdef"), chunkBytes/3)
		copied := s.store(t.Context(), strings.NewReader(want))
		if string(must(io.ReadAll(copied.reader()))) != want {
			t.Fatalf("copy %d differs", i)
		}
		copied.release()
	}
	if got := must(io.ReadAll(kept.reader())); string(got) != "kept" || s.endBytes != 4*chunkBytes {
		t.Errorf("kept %q in a spool of %d bytes", got, s.endBytes)
	}
	check(s.close())
	if left := must(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
