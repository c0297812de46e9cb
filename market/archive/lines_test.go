package archive_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

func withMatching(c *shard.Config) { c.Matching = &engine.Matching{Shard: "main"} }

// total is a bookmaker's market of a game that starts an hour after the rig does.
func total(bookmaker, line, price, more string) string {
	return fmt.Sprintf(`{"id":"%s/%s","bookmaker":%[1]q,"market_type":"total","line":%[2]q,%[4]s`+
		`"event":{"id":"e","sport":"soccer","home":"Leeds","away":"Hull","start":1800003600000},`+
		`"selections":[{"id":"over","name":"Over","price":%[3]s},{"id":"under","name":"Under","price":1.5}]}`, bookmaker, line, price, more)
}

const isMain = `"main":true,`

func (r *rig) event() string {
	var id string
	packed, _, err := r.AppendOutbox(nil, 0, r.Watermark(), 1<<30)
	r.Must(err)
	r.EachUpdate(packed, func(u *record.Update) {
		if u.Kind == record.QuoteReplaced {
			id = u.Quote.Event.ID
		}
	})
	return id
}

// toldLines writes lines in short.
func toldLines(lines *market.Lines) string {
	point := func(p *market.Point) string {
		switch {
		case p == nil:
			return "-"
		case p.Status != market.Open:
			return p.Status.String()
		}
		return p.Line + "@" + p.Selections[0].Back.String()
	}
	var told []string
	for _, l := range lines.Lines {
		text := fmt.Sprintf("%s %s to %s:", l.Bookmaker, point(l.Opening), point(l.Closing))
		for i := range l.Points {
			text += " " + point(&l.Points[i])
		}
		told = append(told, text)
	}
	return strings.Join(told, "; ")
}

func (r *rig) wantLines(q market.LinesQuery, want string) {
	r.T.Helper()
	lines, err := r.History.Lines(r.T.Context(), q, nil, nil)
	r.Must(err)
	if got := toldLines(lines); got != want {
		r.T.Fatalf("%+v gives\n%s, want\n%s", q, got, want)
	}
}

func TestLinesFollowEachBookmakerFromMarketToMarket(t *testing.T) {
	r := newRig(t, vfs.NewMem(), withMatching)
	seq := 0
	poll := func(markets ...string) {
		seq++
		r.plot("snapshot", seq, strings.Join(markets, ","))
	}
	r.Sink("acme").Up("")
	poll(total("a", "2.5", "2", isMain), total("a", "4.5", "3", ""), total("b", "2.5", "2.1", isMain))
	q := market.LinesQuery{Event: r.event()}
	poll(total("a", "2.5", "2.2", isMain), total("a", "4.5", "3.1", ""), total("b", "2.5", "2.1", isMain))
	r.History.CatchUp()
	poll(total("a", "3.5", "2.3", isMain), total("a", "4.5", "3.2", ""))
	for r.Quotes()["acme:a/2.5"].Revision != 0 {
		seq++
		r.plot("delta", seq, "")
	}
	poll(total("a", "3.5", "2.3", ""), total("a", "4.5", "2.4", isMain))
	r.wantLines(q, "a 2.5@2 to -: 2.5@2 2.5@2.2 3.5@2.3 4.5@2.4; b 2.5@2.1 to -: 2.5@2.1 closed")

	poll(total("a", "5.5", "2.5", isMain+`"in_play":true,`))
	r.wantLines(market.LinesQuery{Event: q.Event, Bookmakers: []string{"acme/a"}, Points: market.HistoryQuery{Newest: true, Limit: 2}},
		"a 2.5@2 to 4.5@2.4: 4.5@2.4 5.5@2.5")
	for _, limits := range [][2][]string{{{"other"}, nil}, {nil, {"tennis"}}} {
		if lines, err := r.History.Lines(t.Context(), q, limits[0], limits[1]); !errors.Is(err, market.ErrNoHistory) {
			t.Errorf("within %v there are %v, %v", limits, lines, err)
		}
	}
	if _, err := r.History.Lines(t.Context(), q, []string{"acme"}, []string{"soccer"}); err != nil {
		t.Error(err)
	}

	trim := func() { r.Must(r.History.Trim(r.Watermark().Position)) }
	trim()
	r.wantLines(q, "a 2.5@2 to 4.5@2.4: 5.5@2.5; b 2.5@2.1 to -: closed")
	for range 4 {
		poll()
	}
	r.wantLines(q, "a 2.5@2 to 4.5@2.4: 5.5@2.5 closed; b 2.5@2.1 to -: closed")
	trim()
	keys, err := r.History.Bases()
	r.Must(err)
	if _, err := r.History.Lines(t.Context(), q, nil, nil); !errors.Is(err, market.ErrNoHistory) || strings.Contains(fmt.Sprint(keys), "acme:e") {
		t.Errorf("an event that was removed and trimmed gave %v, and left %q", err, keys)
	}
}

func TestAMarketThatIsWithdrawnBeforeItsStartHasNoClosingPrice(t *testing.T) {
	for name, c := range map[string]struct {
		wait   time.Duration
		closes bool
	}{"before": {0, false}, "after": {time.Hour, true}} {
		r := newRig(t, vfs.NewMem())
		r.Sink("acme").Up("")
		r.plot("snapshot", 1, total("a", "2.5", "2", ""))
		r.Must(r.History.Trim(r.Watermark().Position))
		r.Now = r.Now.Add(c.wait)
		r.plot("snapshot", 2, "")
		h, err := r.History.Query(t.Context(), market.HistoryQuery{Market: "acme:a/2.5"})
		r.Must(err)
		if h.Opening == nil || (h.Closing != nil) != c.closes {
			t.Errorf("withdrawn %s the start: %s", name, told(h))
		}
	}
}

func TestLinesAreTheSameThroughTrimming(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 7))
		whole, trimmed := newRig(t, vfs.NewMem(), withMatching), newRig(t, vfs.NewMem(), withMatching)
		var q market.LinesQuery
		for seq := range 60 {
			markets := []string{total("steady", "2.5", "2", isMain)}
			for _, bookmaker := range []string{"a", "b"} {
				for _, line := range []string{"1.5", "2.5", "3.5"} {
					more := []string{"", isMain, isMain + `"status":"suspended",`}[random.IntN(3)] + fmt.Sprintf(`"in_play":%t,`, seq > 45)
					if random.IntN(2) == 0 {
						markets = append(markets, total(bookmaker, line, fmt.Sprint(2+random.IntN(2)), more))
					}
				}
			}
			lost := random.IntN(8) == 0
			for _, r := range []*rig{whole, trimmed} {
				if lost {
					r.Sink("acme").Down("", "lost")
				}
				if lost || seq == 0 {
					r.Sink("acme").Up("")
				}
				r.plot("snapshot", seq, strings.Join(markets, ","))
			}
			if seq == 0 {
				q.Event = whole.event()
			}
			switch position := trimmed.History.CatchUp(); random.IntN(6) {
			case 0:
				trimmed.Must(trimmed.History.Trim(position))
			case 1:
				trimmed.Must(trimmed.History.Trim(0))
			case 2:
				trimmed.Must(trimmed.History.TrimHalfway(position))
			}
			want, wantErr := whole.History.Lines(t.Context(), q, nil, nil)
			got, err := trimmed.History.Lines(t.Context(), q, nil, nil)
			trimmed.Must(errors.Join(wantErr, err))
			for i, w := range want.Lines {
				g := got.Lines[i]
				if !reflect.DeepEqual([]any{g.Opening, g.Closing, g.Points}, []any{w.Opening, w.Closing, w.Points[max(0, len(w.Points)-len(g.Points)):]}) {
					t.Fatalf("seed %d, poll %d: got\n%+v, want the end of\n%+v", seed, seq, g.Points, w.Points)
				}
			}
		}
	}
}
