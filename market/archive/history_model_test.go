package archive_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

// servedPoints replays the journal through an engine of its own, and notes each quote that
// differs from its market's last in what a point shows. It reads neither outbox nor index.
func (r *rig) servedPoints() map[string][]market.Point {
	e, points := engine.New(providers.NewDecoder), map[string][]market.Point{}
	note := func(id string, p market.Point, in *engine.Input) {
		if all := points[id]; len(all) > 0 {
			if p.Time, p.Revision = all[len(all)-1].Time, all[len(all)-1].Revision; reflect.DeepEqual(p, all[len(all)-1]) {
				return
			}
		}
		p.Time, p.Revision = max(p.Time, in.Time), in.Position
		points[id] = append(points[id], p)
	}
	best := func(ladder []market.Level) market.Level { return append(slices.Clip(ladder), market.Level{})[0] }
	r.Must(r.Archive.Journal(0, func(in *engine.Input) error {
		for _, u := range e.Step(in).Updates {
			if u.Kind != record.QuoteRemoved {
				continue
			}
			if all := points[u.Quote.Market]; all[len(all)-1].Status != market.Closed {
				p := all[len(all)-1]
				p.Status, p.Reasons = market.Closed, market.ReasonAbsent
				note(u.Quote.Market, p, in)
			}
		}
		for q := range e.Quotes() {
			p := market.Point{Status: q.Status, Reasons: q.Reasons, InPlay: q.InPlay, Line: q.Line, Source: q.Source, Sport: q.Event.Sport}
			for _, s := range q.Selections {
				p.Selections = append(p.Selections, market.BestPrices{ID: s.ID, Status: s.Status, Back: best(s.Back).Price, Lay: best(s.Lay).Price, Last: s.Last})
			}
			note(q.Market, p, in)
		}
		return nil
	}))
	return points
}

// improvise sends one of two feeds that price the same games something, or does it harm.
func (r *rig) improvise(random *rand.Rand, seqs map[string]int) {
	name, game := []string{"acme", "other"}[random.IntN(2)], random.IntN(3)
	whole := func(game int) string {
		return fmt.Sprintf(`{"id":"m%d","market_type":"moneyline","cancels":[{"start":1}],"event":{"id":"e%[1]d","sport":"tennis","home":%q,"away":%q,"start":1800003600000},`+
			`"selections":[{"id":"h","name":%[2]q,"back":[[2,5],[1.5,1]],"lay":[[9,1],[10,1]],"last":2,"volume":7},{"id":"a","name":%[3]q,"price":2}]}`,
			game, []string{"Ann Abbot", "Bea Baker", "Cy Cole"}[game], []string{"Xi Xu", "Yan Young", "Zoe Zane"}[game])
	}
	kind, markets := "delta", ""
	switch n := random.IntN(24); {
	case n < 5:
		r.Sink(name).Up("")
		kind, markets = "snapshot", whole(0)+","+whole(1)+","+whole(2)
	case n == 5:
		seqs[name]++
	case n == 6:
		r.Sink(name).Down("", "lost")
	case n < 9:
		markets = fmt.Sprintf(`{"id":"m%d","in_play":%t}`, game, n == 7)
	case n < 11:
		markets = fmt.Sprintf(`{"id":"m%d","status":%q}`, game, []string{"open", "suspended"}[n-9])
	case n == 11:
		markets = fmt.Sprintf(`{"id":"m%d","line":"%d.5"}`, game, random.IntN(2))
	default:
		markets = fmt.Sprintf(`{"id":"m%d","selections":[{"id":"h","back":[[2.%d,%d]]}]}`, game, random.IntN(4), random.IntN(3))
	}
	seqs[name]++
	r.Now = r.Now.Add(time.Duration(random.IntN(900)) * time.Millisecond)
	r.Send(name, fmt.Sprintf(`{"type":%q,"epoch":1,"seq":%d,"markets":[%s]}`, kind, seqs[name], markets))
	r.Drain()
}

func TestHistoryIsWhatWasServedThroughFaultsPowerCutsAndTrimming(t *testing.T) {
	testenv.SkipUnderRace(t)
	sources := map[string]bool{}
	for seed := range uint64(12) {
		random, files, seqs := rand.New(rand.NewPCG(seed, 5)), vfs.NewCrashableMem(), map[string]int{}
		r := newRig(t, files, func(c *shard.Config) { c.Matching = &engine.Matching{Shard: "main"} })
		var floor uint64
		marks := []uint64{0}
		for step := range 300 {
			r.improvise(random, seqs)
			switch n := random.IntN(60); {
			case n < 6:
				marks = append(marks, r.History.CatchUp())
			case n < 9:
				r.Must(r.History.IndexHalfASpan())
			case n < 12:
				floor = max(floor, marks[random.IntN(len(marks))])
				r.Must(r.History.Trim(floor))
			case n < 15:
				floor = max(floor, marks[random.IntN(len(marks))])
				r.Must(r.History.TrimHalfway(floor))
			case n == 15:
				files = files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50, RNG: random})
				r.Reopen(files)
			}
			if step%30 != 29 {
				continue
			}
			for id, served := range r.servedPoints() {
				sources[served[len(served)-1].Source] = true
				if err := r.compareHistory(id, served, floor); err != nil {
					t.Fatalf("seed %d, step %d, %s: %v", seed, step, id, err)
				}
			}
		}
	}
	if !sources["acme:m0"] || !sources["other:m0"] {
		t.Errorf("no canonical market failed over: %v", sources)
	}
}

func (r *rig) compareHistory(id string, served []market.Point, floor uint64) error {
	// A market that has been removed starts afresh once that is trimmed.
	forgettable := slices.ContainsFunc(served, func(p market.Point) bool { return p.Status == market.Closed && p.Revision <= floor })
	h, err := r.History.Query(r.T.Context(), market.HistoryQuery{Market: id})
	if errors.Is(err, market.ErrNoHistory) && forgettable && served[len(served)-1].Revision <= floor {
		return nil
	} else if err != nil {
		return err
	}
	trimmed := len(served) - len(h.Points)
	if trimmed < 0 || trimmed > 0 && served[trimmed-1].Revision > floor || !reflect.DeepEqual(h.Points, served[trimmed:]) {
		return fmt.Errorf("the points are\n%v, but these were served:\n%v", h.Points, served)
	}
	var opening, closing, prePlay *market.Point
	for i, p := range served {
		if p.Status == market.Open && opening == nil {
			opening = &served[i]
		}
		if p.Reasons.Has(market.ReasonAbsent) && !p.InPlay && closing == nil {
			prePlay = nil // Every game here is still to start, so it was withdrawn.
		}
		if p.Status == market.Open && !p.InPlay {
			prePlay, closing = &served[i], nil
		} else if p.InPlay || p.Status == market.Closed {
			closing = prePlay
		}
	}
	if !forgettable && (!reflect.DeepEqual(h.Opening, opening) || !reflect.DeepEqual(h.Closing, closing)) {
		return fmt.Errorf("it opens with %v and closes with %v, want %v and %v", h.Opening, h.Closing, opening, closing)
	}
	return nil
}

func TestHistoryForgetsAStreamOnceNothingKeptLayUnderIt(t *testing.T) {
	r, seq := newRig(t, vfs.NewMem()), 0
	nextEra := func() uint64 {
		seq++
		r.Send("acme", shardtest.PriceDelta(seq, fmt.Sprint(seq+2)))
		r.Drain()
		r.Must(r.History.Trim(0))
		return r.History.CatchUp()
	}
	r.Connect("acme")
	r.Connect("other")
	r.Sink("other").Down("", "lost")
	nextEra()
	quiet := nextEra()
	r.Cfg.Feeds = r.Cfg.Feeds[:1]
	r.Reopen(r.Cfg.FS)
	r.Connect("acme")
	seq = 0
	nextEra()

	r.Must(r.History.Trim(quiet))
	h, err := r.History.Query(t.Context(), market.HistoryQuery{Market: "other:m1"})
	if r.Must(err); len(h.Points) != 2 || h.Points[0].Reasons != market.ReasonDisconnected || h.Points[1].Status != market.Closed {
		t.Errorf("with its removal still kept, the market has the points %+v", h.Points)
	}
	for range 3 {
		r.Must(r.History.Trim(nextEra()))
	}
	keys, err := r.History.Bases()
	if r.Must(err); strings.Contains(fmt.Sprint(keys), "other") || !strings.Contains(fmt.Sprint(keys), "acme/") {
		t.Errorf("the bases are %q", keys)
	}
}

func TestBookmarksChangeNoAnswer(t *testing.T) {
	testenv.SkipUnderRace(t)
	for seed := range uint64(4) {
		var rigs [2]*rig
		for i, every := range []int{60, 1 << 30} {
			random, seqs := rand.New(rand.NewPCG(seed, 7)), map[string]int{}
			rigs[i] = newRig(t, vfs.NewMem(), func(c *shard.Config) { c.Matching = &engine.Matching{Shard: "main"} })
			rigs[i].History.BookmarkEvery(every)
			for range 400 {
				rigs[i].improvise(random, seqs)
				if n := random.IntN(40); n == 0 {
					rigs[i].Must(rigs[i].History.Trim(0))
				} else if n < 12 {
					rigs[i].History.CatchUp()
				}
			}
		}
		if rigs[0].History.Bookmarks() < 50 || rigs[1].History.Bookmarks() > 0 {
			t.Fatalf("seed %d made %d and %d bookmarks", seed, rigs[0].History.Bookmarks(), rigs[1].History.Bookmarks())
		}
		random := rand.New(rand.NewPCG(seed, 8))
		for id, served := range rigs[0].servedPoints() {
			for range 40 {
				q := randomQuery(random, id, served)
				got, gotErr := rigs[0].History.Query(t.Context(), q)
				want, wantErr := rigs[1].History.Query(t.Context(), q)
				if !reflect.DeepEqual(got, want) || (gotErr == nil) != (wantErr == nil) {
					t.Fatalf("seed %d, %+v gives\n%+v, %v, want\n%+v, %v", seed, q, got, gotErr, want, wantErr)
				}
			}
		}
	}
}

func randomQuery(random *rand.Rand, id string, served []market.Point) market.HistoryQuery {
	some := func() market.Point {
		if random.IntN(3) > 0 {
			return market.Point{}
		}
		return served[random.IntN(len(served))]
	}
	q := market.HistoryQuery{Market: id, Newest: random.IntN(2) == 0, Limit: 1 + random.IntN(8), From: some().Time, To: some().Time, After: some().Revision}
	q.EveryMS = int64(random.IntN(2) * 5000)
	if random.IntN(3) == 0 {
		q.Selections = []string{served[0].Selections[random.IntN(2)].ID}
	}
	return q
}
