package flow

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/pages"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func inMemory() Config { return Config{Logger: slog.New(slog.DiscardHandler)} }

func storedOn(files vfs.FS) Config {
	c := inMemory()
	c.Data, c.files = "data", files
	return c
}

// wirePage has the tests read and write JSON with another library than the product's.
type wirePage struct {
	URL         string `json:"url"`
	PublishedAt uint64 `json:"published_at"`
	SeenAt      uint64 `json:"seen_at"`
	Body        string `json:"body"`
	FirstSeenAt uint64 `json:"first_seen_at"`
}

// crawl returns sightings in no order, with repeats. A version always has the same content.
func crawl(urls, count int) []pages.Page {
	random, sightings := rand.New(rand.NewPCG(1, 2)), make([]pages.Page, count)
	for i := range sightings {
		url, seen := random.IntN(urls), random.Uint64N(40)
		sightings[i] = pages.Page{
			URL: fmt.Sprintf("https://example.com/%d", url), PublishedAt: 1000 - seen, SeenAt: seen,
			Body: fmt.Sprintf("«%d»\n<b>\"%d\"\\\x00", url, seen),
		}
	}
	return sightings
}

// reference returns the records that the library gives.
func reference(t *testing.T, sightings []pages.Page) (records []pages.Page) {
	ingestor := pages.NewIngestor()
	for _, p := range sightings {
		merged, err := ingestor.Process(p)
		if check(t, err); merged != nil {
			records = append(records, *merged)
		}
	}
	return records
}

func lastOfEach(records []pages.Page) map[string]pages.Page {
	last := map[string]pages.Page{}
	for _, p := range records {
		last[p.URL] = p
	}
	return last
}

func linesOf(t *testing.T, sightings ...pages.Page) string {
	var text strings.Builder
	for _, p := range sightings {
		check(t, json.NewEncoder(&text).Encode(wirePage(p)))
	}
	return text.String()
}

func recordsIn(t *testing.T, lines []byte) (records []pages.Page) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		var p wirePage
		check(t, json.Unmarshal(line, &p))
		records = append(records, pages.Page(p))
	}
	return records
}

func mergeLines(t *testing.T, c Config, input string) (records []pages.Page, faults string) {
	t.Helper()
	var out, reported bytes.Buffer
	check(t, RunLines(t.Context(), c, strings.NewReader(input), &out, &reported))
	return recordsIn(t, out.Bytes()), reported.String()
}
