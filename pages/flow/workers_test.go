package flow

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/pages"
)

func TestPartsShareOutURLsAndReportABadLineOnce(t *testing.T) {
	const urls, parts = 300, 3
	sightings := crawl(urls, 1000)
	all, allFaults := map[string]pages.Page{}, ""
	for number := 1; number <= parts; number++ {
		c := inMemory()
		check(t, c.Part.Set(fmt.Sprintf("%d/%d", number, parts)))
		records, faults := mergeLines(t, c, "bad\n"+linesOf(t, sightings...))
		share, before := lastOfEach(records), len(all)
		if maps.Copy(all, share); len(all) != before+len(share) || len(share) < urls/parts/2 {
			t.Errorf("part %d has %d URLs, of which %d are its own", number, len(share), len(all)-before)
		}
		allFaults += faults
	}
	if !maps.Equal(all, lastOfEach(reference(t, sightings))) || allFaults != "line 1: not valid JSON\n" {
		t.Errorf("together they have %d URLs, and faults %q", len(all), allFaults)
	}
}

// The CRC-32 of "123456789" is 0xCBF43926, which leaves 2 when divided by 4.
func TestTheHashIsTheDocumentedOne(t *testing.T) {
	var p Part
	if check(t, p.Set("3/4")); p.worker("123456789", 1) == nobody {
		t.Error("the URL belongs to another part")
	}
}

func TestShortMessagesThatBringOutALongBodyAreCommittedInPieces(t *testing.T) {
	const count = 40
	f := &flow{state: newMemory(), workers: 2}
	body := strings.Repeat("x", 1<<20)
	check(t, f.state.commit([]pages.Page{{URL: "a", SeenAt: 99, FirstSeenAt: 99, Body: body}}))
	var sightings []sighting
	for i := range uint64(count) {
		sightings = append(sightings, sighting{page: pages.Page{URL: "a", SeenAt: count - i}, worker: 1})
	}
	for next := uint64(count); len(sightings) > 0; {
		records, merged, err := f.mergeSome(sightings)
		if err != nil || merged == 0 || len(records) != merged || merged*len(body) > maxCommitBytes {
			t.Fatalf("%d records from %d sightings: %v", len(records), merged, err)
		}
		for _, p := range records {
			if p.FirstSeenAt != next || p.Body != body {
				t.Fatalf("first seen at %d, want %d, with a body of %d bytes", p.FirstSeenAt, next, len(p.Body))
			}
			next--
		}
		check(t, f.state.commit(records))
		sightings = sightings[merged:]
	}
}
