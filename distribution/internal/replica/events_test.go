package replica

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/scripted"
)

func TestEventsFollowTheMarkets(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 0)), scripted.New(10, "f", "g")
	r := New(func([]Change) {})
	for logged := uint64(0); w.Position < 3000; logged = w.Position {
		w.Improvise(random)
		if random.IntN(50) == 0 {
			logged = w.Position // The break makes the replica load afresh.
		}
		_ = r.Record(w.Record(logged, 1000), 1000)
		catchUp(t, r, w, 1000)

		want, wantEvents := map[Listing]int{}, map[string]string{}
		for id, q := range w.Served() {
			want[Listing{Event: q.Event, Feed: q.Feed, InPlay: q.InPlay}]++
			wantEvents[id] = q.Event.ID
		}
		got, gotEvents := map[Listing]int{}, map[string]string{}
		for id, tallies := range r.Events("") {
			for _, tally := range tallies {
				got[tally.Listing] = tally.Markets
			}
			_, markets := r.Event(id)
			for _, m := range markets {
				gotEvents[m.ID()] += id
			}
		}
		if !maps.Equal(got, want) || !maps.Equal(gotEvents, wantEvents) {
			t.Fatalf("at %d:\n got %v %v\nwant %v %v", w.Position, got, gotEvents, want, wantEvents)
		}
	}
}
