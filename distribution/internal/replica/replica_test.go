package replica

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// rig is a replica that has loaded f:1 and f:2, and was renewed at time 1000.
type rig struct {
	*Replica
	writer  *scripted.Writer
	changes []string
}

func newRig(t *testing.T) *rig {
	r := &rig{writer: scripted.New(10, "f")}
	r.Replica = New(each(func(c *Change) { r.changes = append(r.changes, fmt.Sprint(c.ID, "@", c.Revision)) }))
	r.writer.Next().Set(scripted.Quote("f:1", 200))
	r.writer.Set(scripted.Quote("f:2", 200))
	catchUp(t, r.Replica, r.writer, 1000)
	r.expect(t, 11, 4000)
	return r
}

func each(observe func(*Change)) func([]Change) {
	return func(changes []Change) {
		for i := range changes {
			observe(&changes[i])
		}
	}
}

func catchUp(t testing.TB, r *Replica, w *scripted.Writer, nowMS int64) {
	t.Helper()
	_ = r.Record(w.Record(w.Position, nowMS), nowMS)
	for request, wanted := r.Want(); wanted; request, wanted = r.Want() {
		if err := r.Page(request, w.Page(request.Token)); err != nil {
			t.Fatal(err)
		}
	}
}

// expect also checks the changes since it was last called.
func (r *rig) expect(t *testing.T, position uint64, expires int64, changes ...string) {
	t.Helper()
	if r.Position() != position || r.Expires()["f"] != expires || !slices.Equal(r.changes, changes) {
		t.Fatalf("at %d until %d after %v, want at %d until %d after %v",
			r.Position(), r.Expires()["f"], r.changes, position, expires, changes)
	}
	r.changes = nil
}

func (r *rig) accept(t *testing.T, record *log.Record, arrivalMS int64) {
	t.Helper()
	if err := r.Record(record, arrivalMS); err != nil {
		t.Fatal(err)
	}
}

func TestRepeatsOverlapsAndOldTermsChangeNothingTwice(t *testing.T) {
	r := newRig(t)
	r.writer.Next().Set(scripted.Quote("f:1", 210))
	first := r.writer.Record(11, 1100)
	r.accept(t, first, 1100)
	r.accept(t, first, 1100)
	r.expect(t, 12, 4100, "f:1@12")

	r.writer.Next().Set(scripted.Quote("f:2", 220))
	r.accept(t, r.writer.Record(11, 1200), 1200)
	r.expect(t, 13, 4200, "f:2@13")

	first.Beat.Time = 9000
	r.accept(t, first, 9000)
	r.accept(t, &log.Record{Term: 9, Prev: 13, Position: 14, Beat: first.Beat}, 9000)
	r.expect(t, 13, 4200)
}

func TestBeatIsDatedAtTheEarlierClock(t *testing.T) {
	r := newRig(t)
	r.accept(t, r.writer.Record(11, 2000), 7000)
	r.expect(t, 11, 5000)
	r.accept(t, r.writer.Record(11, 90_000), 7000)
	r.expect(t, 11, 10_000)
	r.accept(t, r.writer.Record(11, 0), 8000)
	r.expect(t, 11, 10_000)
	r.accept(t, &log.Record{Term: 10, Prev: 11, Position: 11, Beat: log.Beat{Time: 5, ValidForMS: map[string]int64{"f": -9}}}, 5)
	r.expect(t, 11, 0)
}

func TestOnlyARecordsLastRevisionIsRenewed(t *testing.T) {
	r := newRig(t)
	var expiries []int64
	r.observe = each(func(c *Change) { expiries = append(expiries, c.After.Quote(new(record.Buffer), c.Expires).ExpiresAt) })
	r.writer.Next().Set(scripted.Quote("f:1", 210))
	r.writer.Next().Set(scripted.Quote("f:1", 220))
	r.accept(t, r.writer.Record(11, 2000), 2000)
	if !slices.Equal(expiries, []int64{4000, 5000}) {
		t.Errorf("the revisions expire at %v", expiries)
	}
}

func TestBreakStopsRenewalUntilTheReload(t *testing.T) {
	unknown := record.Update{Kind: record.QuoteChanged, Quote: &market.Quote{Market: "f:9", Stamp: market.Stamp{Revision: 12}}}
	for name, spoil := range map[string]func(*scripted.Writer) *log.Record{
		"gap":      func(w *scripted.Writer) *log.Record { return w.Record(12, 2000) },
		"new term": func(w *scripted.Writer) *log.Record { w.Restart(); return w.Record(0, 2000) },
		"damage": func(w *scripted.Writer) *log.Record {
			record := w.Record(11, 2000)
			record.Updates = record.Updates[:len(record.Updates)-1]
			return record
		},
		"unknown market": func(w *scripted.Writer) *log.Record {
			record := w.Record(11, 2000)
			record.Updates = append(unknown.Pack(nil), record.Updates...)
			return record
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.writer.Next().Set(scripted.Quote("f:1", 210))
			r.writer.Next().Remove("f:2")
			if r.Record(spoil(r.writer), 2000) == nil {
				t.Error("no cause was given")
			}
			r.accept(t, r.writer.Record(r.writer.Position, 2500), 2500)
			r.expect(t, 11, 4000)
			catchUp(t, r.Replica, r.writer, 3000)
			r.expect(t, r.writer.Position, 6000, "f:1@12", "f:2@13")
		})
	}
}

func TestLoadTakesOnlyItsOwnPagesAndWaitsForTheLog(t *testing.T) {
	r := newRig(t)
	early := r.writer.Page(0)
	_ = r.Record(r.writer.Next().Record(12, 2000), 2000)
	abandoned, _ := r.Want()
	_ = r.Record(r.writer.Next().Record(13, 2000), 2000)
	request, _ := r.Want()
	if !errors.Is(r.Page(abandoned, r.writer.Page(0)), ErrStalePage) || !errors.Is(r.Page(request, early), ErrStalePage) {
		t.Error("a stale page was taken")
	}
	if err := r.Page(request, &record.Page{Term: 99, Position: 99}); err == nil || errors.Is(err, ErrStalePage) {
		t.Errorf("a page of another term gave %v", err)
	}
	r.accept(t, r.writer.Record(13, 2000), 2000)
	r.writer.Next().Set(scripted.Quote("f:1", 210))
	request, _ = r.Want()
	if err := r.Page(request, r.writer.Page(0)); err != nil {
		t.Fatal(err)
	}
	r.expect(t, 11, 4000)
	r.accept(t, r.writer.Record(13, 3000), 3000)
	r.expect(t, 14, 6000, "f:1@14")
}

func TestForgottenRemovalsRaiseTheHorizon(t *testing.T) {
	r := newRig(t)
	r.writer.Next().Remove("f:1")
	r.accept(t, r.writer.Record(11, 2000), 2000)
	r.accept(t, r.writer.Record(12, 2000), 2000+keepRemovalsMS)
	if kept := slices.Collect(r.Removals(Removal{})); len(kept) != 1 || r.Horizon() != 0 {
		t.Errorf("kept %v with horizon %d", kept, r.Horizon())
	}
	r.accept(t, r.writer.Record(12, 2000), 2001+keepRemovalsMS)
	if kept := slices.Collect(r.Removals(Removal{})); len(kept) != 0 || r.Horizon() != 12 {
		t.Errorf("kept %v with horizon %d", kept, r.Horizon())
	}
	r.writer.Forget()
	fresh := New(nil)
	if catchUp(t, fresh, r.writer, 2000); fresh.Horizon() != 12 {
		t.Errorf("a fresh replica has horizon %d", fresh.Horizon())
	}
}

func texts(quotes map[string]*market.Quote) map[string]string {
	all := map[string]string{}
	for id, q := range quotes {
		q.ExpiresAt = 0
		all[id] = string(q.AppendJSON(nil, market.View{}))
	}
	return all
}

// Records are delayed, lost and overlapped, and pages are read and delivered at
// any time. Whatever is served must be the writer's state at that position.
func TestAnyInterleavingServesTheWritersState(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		w, r := scripted.New(10, "f", "g"), New(func([]Change) {})
		states := map[uint64]map[string]string{}
		var (
			records []*log.Record
			logged  uint64
			request Request
			page    *record.Page
		)
		check := func() {
			got := map[string]*market.Quote{}
			for m := range r.Markets("") {
				got[m.ID()] = m.Quote(new(record.Buffer), nil)
			}
			if want := states[r.Position()]; !maps.Equal(texts(got), want) {
				t.Fatalf("seed %d, position %d:\n got %v\nwant %v", seed, r.Position(), texts(got), want)
			}
		}
		for range 300 {
			switch n := random.IntN(100); {
			case n < 30:
				if w.Improvise(random); n == 0 {
					w.Restart()
				}
				states[w.Position] = texts(w.Served())
			case n < 50:
				if record := w.Record(logged-min(logged, random.Uint64N(2)), 1); n > 30 {
					records = append(records, record)
				}
				logged = w.Position
			case n < 72 && len(records) > 0:
				_ = r.Record(records[0], 1)
				records = records[1:]
				check()
			case page == nil:
				if want, wanted := r.Want(); wanted {
					request, page = want, w.Page(want.Token)
				}
			default:
				_ = r.Page(request, page)
				page = nil
				check()
			}
		}
		if catchUp(t, r, w, 1); r.Position() != w.Position {
			t.Fatalf("seed %d: stuck at %d of %d", seed, r.Position(), w.Position)
		}
		check()
	}
}

// A page that the table has overtaken would lose the changes in between.
func TestAPageIsStaleOnceTooMuchHasWaitedForIt(t *testing.T) {
	r := newRig(t)
	_ = r.Record(r.writer.Next().Record(12, 2000), 2000)
	request, _ := r.Want()
	early := r.writer.Page(0)
	r.writer.Next().Set(scripted.Quote("f:1", 210))
	large := scripted.Quote("f:3", 200)
	large.Name = strings.Repeat("x", maxDeferredBytes)
	r.writer.Set(large)
	r.accept(t, r.writer.Record(12, 2000), 2000)
	if err := r.Page(request, early); !errors.Is(err, ErrStalePage) || len(r.load.deferred) > 0 {
		t.Fatalf("the page gave %v", err)
	}
	catchUp(t, r.Replica, r.writer, 3000)
	r.expect(t, 13, 6000, "f:1@13", "f:3@13")
}

// BenchmarkLoad loads a bookmaker's three-way markets, and reports the heap that each takes. That
// includes the events, which a writer in the same process shares.
func BenchmarkLoad(b *testing.B) {
	const markets = 200_000
	for _, perEvent := range []int{20, 1} {
		b.Run(fmt.Sprint(perEvent, "-an-event"), func(b *testing.B) {
			w := scripted.New(1_800_000_000_000_000, "f").Next()
			w.PageSize = 1000
			for i := range markets {
				q := scripted.Quote(fmt.Sprint("f:m", 1_000_000+i), 200)
				q.Event.ID = fmt.Sprint("f:e", i/perEvent)
				back := []market.Level{{Price: q.Selections[0].Back[0].Price}}
				q.Selections = []market.Selection{{ID: "1", Back: back}, {ID: "X", Back: back}, {ID: "2", Back: back}}
				w.Set(q)
			}
			heap := func() float64 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.GC()
				runtime.ReadMemStats(&stats)
				return float64(stats.HeapAlloc)
			}
			empty := heap()
			var r *Replica
			for b.Loop() {
				r = New(nil)
				catchUp(b, r, w, 1)
			}
			b.ReportMetric((heap()-empty)/markets, "B/market")
			runtime.KeepAlive(r)
			runtime.KeepAlive(w)
		})
	}
}

func TestANewTermThatTakesAMarketBackIsNotPassedOver(t *testing.T) {
	r := newRig(t)
	r.writer.Next().Set(scripted.Quote("f:1", 210))
	r.accept(t, r.writer.Record(11, 1100), 1100)

	old := scripted.New(10, "f").Next()
	old.Set(scripted.Quote("f:1", 200))
	old.Term, old.Position = 20, 20
	old.Next().Set(scripted.Quote("f:2", 220))
	catchUp(t, r.Replica, old, 2000)
	if rewound := r.TakeRewound().Markets; r.Term() != 20 || len(rewound) != 1 || rewound[0].Market != "f:1" {
		t.Errorf("term %d has rewound %v", r.Term(), rewound)
	}
}
