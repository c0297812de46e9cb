package screen

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

var start = time.UnixMilli(1000)

// rig judges quotes at the time start.
type rig struct {
	*Board
	quotes map[string]*market.Quote
}

func newRig(colour bool) *rig {
	r := &rig{quotes: map[string]*market.Quote{}}
	r.Board = New(Options{Depth: 3, Colour: colour}, func(id, selection string) (*market.Quote, bool) {
		return r.quotes[id], r.quotes[id].Usable(selection, start)
	})
	r.Apply(client.Event{Kind: client.Synced, Gateway: "http://gw"}, start)
	return r
}

func (r *rig) put(id, price string, edit func(*market.Quote)) {
	p, _ := odds.Parse(price, odds.Decimal)
	q := &market.Quote{Market: id, ExpiresAt: 2000, Selections: []market.Selection{
		{ID: "h", Name: "Leeds", Status: market.SelectionActive, Back: []market.Level{{Price: p}}},
	}}
	q.Status, q.Name, q.Event.Name = market.Open, "Match odds", "Leeds v Hull"
	if edit != nil {
		edit(q)
	}
	r.quotes[id] = q
	r.Apply(client.Event{Kind: client.Changed, Market: id, Quote: q}, start)
}

func (r *rig) text(width, height int, now time.Time) string {
	return strings.Join(r.Window(width, height, now), "\n")
}

func suspend(q *market.Quote) { q.Status, q.Reasons = market.Suspended, market.ReasonGap }

func TestWindow(t *testing.T) {
	r := newRig(false)
	r.put("f:0", "9", func(q *market.Quote) { q.Status = market.Closed })
	r.put("f:1", "2", nil)
	r.put("f:1", "2.5", nil)
	r.put("f:2", "3", suspend)
	r.put("f:3", "4", func(q *market.Quote) { q.ExpiresAt = 1 })
	want := `LIVE  4 markets  decimal odds  http://gw
  SELECTION                    BACK   STATUS
Leeds v Hull · Match odds  f:1
  Leeds (h)                     2.5↑  open
Leeds v Hull · Match odds  f:2
  Leeds (h)                       3   SUSPENDED gap
Leeds v Hull · Match odds  f:3
  Leeds (h)                       4   EXPIRED not renewed
2 rows hidden (0 above, 2 below)  ↑ ↓ PgUp PgDn scroll  q q…`
	if got := r.text(60, 9, start); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	r.press("G")
	r.Apply(client.Event{Kind: client.Disconnected, Err: errors.New("cut")}, start)
	got := r.text(60, 9, start)
	for _, part := range []string{"DISCONNECTED  retrying; cut", "CLOSED", "2 above, 0 below"} {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from\n%s", part, got)
		}
	}
}

func TestCanonicalMarketLeadsItsSourcesAndNamesItsFeed(t *testing.T) {
	const id = "c:main:soccer.leeds.hull.20261225T1500/moneyline"
	r := newRig(false)
	r.put("z:1", "3", func(q *market.Quote) { q.Canonical, q.Event.Name = id, "Hull at Leeds" })
	r.put("a:1", "4", func(q *market.Quote) { q.Event.Name = "Ipswich v York" })
	r.put(id, "3", func(q *market.Quote) { q.Feed, q.Source = "z", "z:1" })
	want := `  SELECTION                             BACK   STATUS
Ipswich v York · Match odds  a:1
  Leeds (h)                                4   open
Leeds v Hull · Match odds  via z
  ` + id + `  follows z:1
  Leeds (h)                                3   open
Hull at Leeds · Match odds  z:1
  Leeds (h)                                3   open`
	if got := strings.Join(r.All(70, start), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := r.table(30, 3, 1, start)[1]; got != "  …ull.20261225T1500/moneyline" {
		t.Errorf("a narrow window has %q", got)
	}
}

func TestAMoveIsColouredForAWhile(t *testing.T) {
	r := newRig(true)
	r.put("f:1", "3", nil)
	r.put("f:1", "2", nil)
	fell := fmt.Sprintf("\x1b[%sm2", falling)
	if !strings.Contains(r.text(80, 5, start), fell) || strings.Contains(r.text(80, 5, start.Add(moveShownFor)), fell) {
		t.Errorf("got %q", r.text(80, 5, start))
	}
}

func TestAnyTextFitsAnyWindow(t *testing.T) {
	const nasty = "浦和レッズ\x1b[2J\n\u009b\u202e👨‍👩‍👧 e\u0301\xff"
	styles := regexp.MustCompile("\x1b\\[[0-9;]*m")
	r := newRig(true)
	r.put(nasty, "2", func(q *market.Quote) {
		suspend(q)
		q.SizeUnit, q.Event.Name, q.Selections[0].Name = "GBP", strings.Repeat(nasty, 9), strings.Repeat(nasty, 9)
	})
	r.put("c:"+strings.Repeat(nasty, 4), "2", func(q *market.Quote) { q.Feed, q.Source, q.Event.Start = nasty, nasty, -1; suspend(q) })
	for width := 1; width < 130; width++ {
		for height := 1; height < 9; height++ {
			lines := r.Window(width, height, start)
			for _, text := range lines {
				text = styles.ReplaceAllString(text, "")
				if uniseg.StringWidth(text) > width || strings.ContainsAny(text, "\x1b\n\u009b\u202e") || len(lines) != height {
					t.Fatalf("%d by %d has %d lines, and one is %q", width, height, len(lines), text)
				}
			}
		}
		if text := r.text(width, 6, start); width > 26 && !strings.Contains(text, "SUSPENDE") {
			t.Fatalf("a width of %d hides the suspension:\n%s", width, text)
		}
	}
}

func TestSizesAreNeverRoundedUp(t *testing.T) {
	for text, want := range map[string]string{
		"20.5": "20.5", "12345.678": "12345.6", "123456.9": "123456", "9999999.9": "9999999", "19999999": "19m", "2999999999": "2bn",
	} {
		if size, _ := odds.ParseAmount(text); brief(size) != want {
			t.Errorf("%s shows as %s, want %s", text, brief(size), want)
		}
	}
}

func TestKeysComeWhole(t *testing.T) {
	got := slices.Collect(keysOf(strings.NewReader("j\x1b[6~\x1bOA\x1bq")))
	if want := []string{"j", "\x1b[6~", "\x1bOA", "q"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAReplayIsNotCalledLive(t *testing.T) {
	b := New(Options{}, nil)
	b.Apply(client.Event{Kind: client.Synced, Replay: true}, time.Time{})
	if header := b.header(80, ""); !strings.HasPrefix(header, "REPLAY") {
		t.Errorf("the header is %q", header)
	}
}
