package flow

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/text/encoding/unicode"

	"github.com/oddspine/oddspine/pages"
)

func TestEveryConfigurationGivesTheLibrarysRecordsInOrder(t *testing.T) {
	sightings := crawl(700, maxBatchMessages+500)
	input, want := linesOf(t, sightings...), reference(t, sightings)
	for _, workers := range []int{1, 3, MaxWorkers} {
		for _, c := range []Config{inMemory(), storedOn(vfs.NewMem())} {
			c.Workers = workers
			if got, faults := mergeLines(t, c, input); !slices.Equal(got, want) || faults != "" {
				t.Errorf("%d workers, data %q: %d records, want %d; faults %q", workers, c.Data, len(got), len(want), faults)
			}
		}
	}
}

func TestInputAsPeopleSaveIt(t *testing.T) {
	const a, b = `{"url":"a","published_at":1,"seen_at":2,"body":"é"}`, `{"url":"b","seen_at":18446744073709551615}`
	want := []pages.Page{
		{URL: "a", PublishedAt: 1, SeenAt: 2, Body: "é", FirstSeenAt: 2},
		{URL: "b", SeenAt: math.MaxUint64, FirstSeenAt: math.MaxUint64},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b + "\r\n")
	check(t, err)
	for name, input := range map[string]string{
		"no last newline":  a + "\n" + b,
		"CRLF":             a + "\r\n" + b + "\r\n",
		"blank lines":      "\n" + a + "\n \t\n  " + b + " \n\n",
		"joined with BOMs": byteOrderMark + a + "\n" + byteOrderMark + b + "\n",
		"UTF-16":           utf16,
		"other fields":     `{ "body": "\u00e9", "x": {"url": [1]}, "first_seen_at": 0, "seen_at": 2, "published_at": 1, "url": "a" }` + "\n" + b,
		"nulls":            a + "\n" + `{"body":null,"published_at":null,` + b[1:],
		"floats":           `{"url":"a","published_at":1.0,"seen_at":2.00,"body":"é"}` + "\n" + b,
	} {
		if got, faults := mergeLines(t, inMemory(), input); !slices.Equal(got, want) || faults != "" {
			t.Errorf("%s: got %v, faults %q", name, got, faults)
		}
	}
}

func TestABadLineIsReportedByNumberAndSkipped(t *testing.T) {
	for line, cause := range map[string]string{
		`{"url":"a","seen_at":1`:                               "not valid JSON",
		`{"url":"a","seen_at":1}{}`:                            "not valid JSON",
		`[{"url":"a","seen_at":1}]`:                            "not a JSON object",
		"{\"url\":\"\xe9\"}":                                   "not UTF-8",
		`"a"`:                                                  "not a JSON object",
		`{"url":"","seen_at":1}`:                               "url is missing",
		`{"url":7,"seen_at":1}`:                                "url is not a string",
		`{"url":"a","seen_at":null}`:                           "seen_at is missing",
		`{"url":"a","seen_at":-1}`:                             "seen_at is not a whole number",
		`{"url":"a","seen_at":1.5}`:                            "seen_at is not a whole number",
		`{"url":"a","published_at":"today"}`:                   "published_at is not a whole number",
		`{"seen_at":18446744073709551616}`:                     "seen_at is not a whole number",
		strings.Repeat("x", maxMessageBytes+1):                 "longer than 8 MiB",
		`{"url":"` + strings.Repeat("x", maxURLBytes+1) + `"}`: "url is longer than 16 KiB",
	} {
		got, faults := mergeLines(t, inMemory(), `{"url":"x","seen_at":0}`+"\n\n"+line+"\n"+`{"url":"y","seen_at":0}`)
		if !slices.Equal(got, []pages.Page{{URL: "x"}, {URL: "y"}}) || !strings.HasPrefix(faults, "line 3: "+cause) || strings.Count(faults, "\n") != 1 {
			t.Errorf("%.40s: got %v, faults %q", line, got, faults)
		}
	}
}

func TestARecordComesOutWhileTheInputStaysOpen(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	in, feed := io.Pipe()
	defer feed.Close()
	results, out := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- RunLines(ctx, storedOn(vfs.NewMem()), in, out, io.Discard) }()
	_, err := io.WriteString(feed, "\n"+`{"url":"a","seen_at":1}`+"\n")
	check(t, err)
	line, err := bufio.NewReader(results).ReadString('\n')
	if want := `{"url":"a","published_at":0,"seen_at":1,"body":"","first_seen_at":1}` + "\n"; line != want {
		t.Errorf("got %q, %v", line, err)
	}
	interrupt()
	wantError(t, <-ended, "interrupted after line 2")
}

func TestAFailedReadKeepsWhatCameBefore(t *testing.T) {
	in := io.MultiReader(strings.NewReader(`{"url":"a","seen_at":1}`+"\n"), iotest.ErrReader(errors.New("bad sector")))
	var out strings.Builder
	wantError(t, RunLines(t.Context(), inMemory(), in, &out, io.Discard), "read line 2: bad sector")
	if strings.Count(out.String(), "\n") != 1 {
		t.Errorf("got %q", &out)
	}
}
