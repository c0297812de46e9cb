package reconcile_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func alter(change func(*record.Update)) corruption {
	return func(u *record.Update) []*record.Update { change(u); return []*record.Update{u} }
}

func lose(*record.Update) []*record.Update { return nil }

// invent adds a copy of an update under another market's ID.
func invent(kind record.Kind, id string) corruption {
	return func(u *record.Update) []*record.Update {
		extra := *u
		extra.Kind, extra.Quote = kind, u.Quote.Clone()
		extra.Quote.Market = id
		return []*record.Update{u, &extra}
	}
}

func listed(c *reconcile.Comparison) (found []string) {
	for _, d := range c.Differences {
		line := strings.Join(strings.Fields(d.Market+" "+d.Selection+" "+d.Field), " ")
		if d.Field != "revision" {
			line += ": " + d.Writer + " / " + d.Gateway
		}
		found = append(found, line)
	}
	return found
}

func TestPlantedDifferencesAreFoundAndMended(t *testing.T) {
	repriced, added := twoWay("m1", "2.5"), twoWay("m3", "4")
	for name, c := range map[string]struct {
		delta   string
		corrupt corruption
		want    []string
		// missed is set if a client of every revision has missed one, and rewound if
		// clients were given one that the writer never made.
		missed, rewound bool
	}{
		"missing selection": {delta: added, corrupt: alter(func(u *record.Update) { u.Quote.Selections = u.Quote.Selections[:1] }),
			want: []string{"acme:m3 active_selections: 2 / 1", "acme:m3 a selection: present / missing"}},
		"old revision": {delta: repriced, corrupt: lose, missed: true,
			want: []string{"acme:m1 revision", "acme:m1 h back: 2.5 / 2"}},
		"wrong status": {delta: `{"id":"m1","status":"suspended"}`,
			corrupt: alter(func(u *record.Update) { u.Quote.Status, u.Quote.Reasons = market.Open, 0 }),
			want:    []string{"acme:m1 status: suspended / open", "acme:m1 reasons: provider / none"}},
		"wrong selection status": {delta: repriced, corrupt: alter(func(u *record.Update) { u.Quote.Selections[0].Status = market.SelectionVoid }),
			want: []string{"acme:m1 active_selections: 2 / 1", "acme:m1 h status: active / void"}},
		"wrong price": {delta: repriced, corrupt: alter(func(u *record.Update) { u.Quote.Selections[0].Back[0].Price = must(odds.Ratio(9, 1)) }),
			want: []string{"acme:m1 h back: 2.5 / 9"}},
		"wrong size": {delta: repriced, corrupt: alter(func(u *record.Update) { u.Quote.Selections[0].Back[0].Size = odds.Millionths(7_000_000) }),
			want: []string{"acme:m1 h back: 2.5 / 2.5 for 7"}},
		"wrong generation": {delta: repriced, corrupt: alter(func(u *record.Update) { u.Quote.Generation = 5 }),
			want: []string{"acme:m1 generation: 1 / 5"}},
		"missing market": {delta: added, corrupt: lose, missed: true, want: []string{"acme:m3 market: present / missing"}},
		"extra market": {delta: added, corrupt: invent(record.QuoteReplaced, "acme:m0"), missed: true,
			want: []string{"acme:m0 market: missing / present"}},
		"invented removal": {delta: repriced, corrupt: invent(record.QuoteRemoved, "acme:m2"), missed: true, rewound: true,
			want: []string{"acme:m2 market: present / missing"}},
		"invented revision": {delta: repriced, corrupt: invent(record.QuoteChanged, "acme:m2"), missed: true, rewound: true,
			want: []string{"acme:m2 revision", "acme:m2 h back: 3 / 2.5"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			wrong := r.startGateway()
			if report := r.run(true, wrong); report.Outcome != reconcile.Agreed {
				t.Fatalf("before the fault: %+v", report)
			}
			newest, every, bystander := r.watch(wrong, false), r.watch(wrong, true), r.watch(wrong, true, "acme:m9")
			r.log.set(c.corrupt)
			r.send("delta", c.delta)
			found := r.run(false, wrong)
			if r.log.set(nil); found.Outcome != reconcile.Differed || found.Differences != len(c.want) {
				t.Fatalf("%+v %+v", found, found.Gateways[0].Comparison)
			}
			comparison := found.Gateways[0].Comparison
			if got := listed(comparison); !slices.Equal(got, c.want) || found.Gateways[0].AfterFix != nil {
				t.Errorf("found %q, want %q", got, c.want)
			}

			fixed := r.run(true, r.startGateway(), wrong)
			right, mended := fixed.Gateways[0], fixed.Gateways[1]
			if fixed.Outcome != reconcile.Differed || right.Outcome != reconcile.Agreed || right.AfterFix != nil ||
				mended.AfterFix.Outcome != reconcile.Agreed || !slices.Equal(r.reloaded, []string{comparison.Instance}) {
				t.Fatalf("%+v, then %+v, after reloading %q", fixed, mended.AfterFix, r.reloaded)
			}
			for w, wantDropped := range map[*watcher]bool{newest: c.rewound, every: c.missed} {
				eventually(t, "a client has the right quotes", func() bool { quotes, _ := w.seen(); return quotes == r.truth() })
				if _, disconnects := w.seen(); disconnects > 0 != wantDropped {
					t.Errorf("a client (of every revision: %t) was dropped %d times", w == every, disconnects)
				}
			}
			if _, disconnects := bystander.seen(); disconnects > 0 {
				t.Error("a client of another market was dropped")
			}
		})
	}
}

func TestALostSuspensionOfAStreamIsFound(t *testing.T) {
	r := newRig(t)
	g := r.startGateway()
	r.log.set(lose)
	r.seq++
	r.send("delta", twoWay("m1", "2.5"))
	result := r.run(true, g).Gateways[0]
	if result.Outcome != reconcile.Differed || !slices.Contains(listed(result.Comparison), "acme:m2 reasons: gap / none") ||
		result.AfterFix.Outcome != reconcile.Agreed {
		t.Errorf("%+v %+v", result, result.Comparison)
	}
}

func TestWhatCannotBeComparedIsNeitherRightNorWrong(t *testing.T) {
	r := newRig(t)
	stranger := func(reply string) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { must(io.WriteString(w, reply)) }))
		t.Cleanup(server.Close)
		return server
	}
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(gone.Close)
	right := r.startGateway()
	report := r.run(true, right, must(reconcile.NewGateway(strings.Replace(gone.URL, "//", "//me:secret@", 1))),
		must(reconcile.NewGateway(stranger("<html>").URL)))
	if report.Outcome != reconcile.Failed || report.Differences != 0 || report.Gateways[0].Outcome != reconcile.Agreed || r.reloaded != nil {
		t.Errorf("%+v", report)
	}
	for i, want := range []string{"does not answer", "header of a cut"} {
		if got := report.Gateways[i+1]; got.Outcome != reconcile.Failed || !strings.Contains(got.Problem, want) || strings.Contains(got.URL+got.Problem, "secret") {
			t.Errorf("%+v, want %q", got, want)
		}
	}
	if got := r.run(false).Outcome; got != reconcile.Failed {
		t.Errorf("with no gateway the outcome is %s", got)
	}

	kept := must(r.Cut(t.Context()))
	for _, c := range []struct {
		gateway *reconcile.Gateway
		cut     reconcile.Cut
		want    string
	}{
		{r.startGateway(), kept, "was loading"},
		{right, report.Cut, "no longer keeps"},
		{right, reconcile.Cut{Shard: "other", Position: kept.Position}, `no shard "other"`},
	} {
		if _, err := c.gateway.Open(t.Context(), c.cut); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v, want %q", err, c.want)
		}
	}
}
