package replica

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// marked returns the record from prev, with a marker as the writer's next input.
func marked(w *scripted.Writer, prev uint64, marker record.Marker, nowMS int64) *log.Record {
	marker.Position = w.Next().Position
	logged := w.Record(prev, nowMS)
	logged.Updates = (&record.Update{Kind: record.Marked, Marker: &marker}).Pack(logged.Updates)
	return logged
}

// readCut calls between after every two markets.
func readCut(t *testing.T, c *Cut, between func()) map[string]string {
	quotes := map[string]*market.Quote{}
	for after := ""; ; {
		batch, err := c.Read(make([]Market, 2), after)
		if err != nil {
			t.Fatal(err)
		}
		if len(batch) == 0 {
			return texts(quotes)
		}
		between()
		for i := range batch {
			after = batch[i].ID()
			quotes[after] = batch[i].Quote(new(record.Buffer), nil)
		}
	}
}

func TestACutInMidRecordStaysAsItWas(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		w, r := scripted.New(10, "f", "g"), New(func([]Change) {})
		catchUp(t, r, w, 1)
		improvise := func() {
			for range 5 {
				w.Improvise(random)
			}
		}
		states := map[uint64]map[string]string{}
		for range maxCuts {
			improvise()
			logged := marked(w, r.Position(), record.Marker{KeepMS: 1000}, 1)
			states[w.Position] = texts(w.Served())
			improvise()
			logged.Updates, logged.Position = append(logged.Updates, w.Record(logged.Position, 1).Updates...), w.Position
			if err := r.Record(logged, 1); err != nil {
				t.Fatal(err)
			}
		}
		for position, want := range states {
			c, err := r.Cut(position, 1)
			if err != nil {
				t.Fatal(err)
			}
			got := readCut(t, c, func() {
				if improvise(); random.IntN(20) == 0 {
					catchUp(t, r, w, 1) // The chain breaks, and the table is replaced.
				} else if err := r.Record(w.Record(r.Position(), 1), 1); err != nil {
					t.Fatal(err)
				}
			})
			if !maps.Equal(got, want) {
				t.Fatalf("seed %d, position %d:\n got %v\nwant %v", seed, position, got, want)
			}
		}
	}
}

func (r *rig) mark(marker record.Marker, nowMS int64) (position uint64, err error) {
	err = r.Record(marked(r.writer, r.writer.Position, marker, nowMS), nowMS)
	return r.writer.Position, err
}

func TestCutsAreBoundedInNumberAndTime(t *testing.T) {
	r := newRig(t)
	wantCut := func(position uint64, nowMS int64, want error) *Cut {
		t.Helper()
		c, err := r.Cut(position, nowMS)
		if !errors.Is(err, want) {
			t.Fatalf("the cut at %d: %v, want %v", position, err, want)
		}
		return c
	}
	first, _ := r.mark(record.Marker{KeepMS: 1000}, 1000)
	evicted := wantCut(first, 1000, nil)
	for range maxCuts {
		_, _ = r.mark(record.Marker{KeepMS: 1 << 40}, 1000)
	}
	wantCut(first, 1000, ErrNoCut)
	if _, err := evicted.Read(make([]Market, 1), ""); !errors.Is(err, ErrNoCut) {
		t.Errorf("reading on in a dropped cut: %v", err)
	}
	last, _ := r.mark(record.Marker{Release: first + 1}, 1000)
	wantCut(first+1, 1000, ErrNoCut)
	wantCut(last+1, 1000, ErrNotReached)
	wantCut(first+2, 999+maxKeepCutMS, nil)
	if wantCut(first+2, 1000+maxKeepCutMS, ErrNoCut); len(r.cuts)+len(r.served.cuts) > 0 {
		t.Error("cuts that have run out are still held")
	}
}

func TestAnOrderedReloadPassesChangesOnButRenewsNothing(t *testing.T) {
	r := newRig(t)
	if _, err := r.mark(record.Marker{Reload: []string{"another"}}, 1000); err != nil || r.Loading() {
		t.Fatalf("an order for another replica: %v", err)
	}
	if _, err := r.mark(record.Marker{Reload: []string{r.Instance()}}, 1000); !errors.Is(err, ErrOrdered) || !r.Loading() {
		t.Fatalf("an order for this one: %v", err)
	}
	r.writer.Next().Set(scripted.Quote("f:1", 210))
	r.accept(t, r.writer.Record(13, 2000), 2000)
	r.expect(t, 14, 4000, "f:1@14")
	during, _ := r.mark(record.Marker{KeepMS: 1000}, 2000)

	r.writer.Next().Set(scripted.Quote("f:2", 300))
	lost := r.writer.Record(15, 2000)
	lost.Updates = nil
	r.accept(t, lost, 2000)
	catchUp(t, r.Replica, r.writer, 3000)
	r.expect(t, 16, 6000, "f:2@16")
	if _, err := r.Cut(during, 3000); !errors.Is(err, ErrWasLoading) {
		t.Errorf("a cut during the load: %v", err)
	}
	if r.Horizon() <= 16 {
		t.Errorf("the horizon is %d, so a client that holds the old f:2 could resume", r.Horizon())
	}
}

// BenchmarkCutStall reports for how long a marker and a turn of a download hold the hub,
// beside one walk over all the markets.
func BenchmarkCutStall(b *testing.B) {
	const markets = 1_000_000
	w, r := scripted.New(10, "f").Next(), New(func([]Change) {})
	w.PageSize = 1000
	for i := range markets {
		w.Set(scripted.Quote(fmt.Sprint("f:", i), 200))
	}
	catchUp(b, r, w, 1)
	mark := func() {
		if err := r.Record(marked(w, w.Position, record.Marker{KeepMS: 1000}, 1), 1); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("marker", func(b *testing.B) {
		for b.Loop() {
			mark()
		}
	})
	b.Run("turn", func(b *testing.B) {
		mark()
		room, after := make([]Market, 256), ""
		for b.Loop() {
			batch, _ := r.cuts[0].Read(room, after)
			if after = ""; len(batch) == len(room) {
				after = batch[len(batch)-1].ID()
			}
		}
	})
	b.Run("baseline-walk", func(b *testing.B) {
		var buffer record.Buffer
		for b.Loop() {
			for m := range r.Markets("") {
				m.Quote(&buffer, nil)
			}
		}
	})
}
