package compare

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
)

// quote makes an open market from selections written as KEY=BACK or KEY=BACK/LAY.
func quote(id, selections string) *market.Quote {
	q := &market.Quote{Market: id, ExpiresAt: 2000}
	q.Feed, _, _ = strings.Cut(id, ":")
	q.Status = market.Open
	for i, text := range strings.Fields(selections) {
		key, prices, _ := strings.Cut(text, "=")
		s := market.Selection{ID: fmt.Sprint(i), Key: key, Status: market.SelectionActive}
		for side, price := range bookOf(strings.ReplaceAll(prices, "/", " ")) {
			*[...]*[]market.Level{&s.Back, &s.Lay}[side] = []market.Level{{Price: price}}
		}
		if q.Feed == "c" {
			s.ID, s.Key = key, ""
		}
		q.Selections = append(q.Selections, s)
	}
	return q
}

func team(id, key, price string) *market.Quote {
	q := quote(id, key+"="+price+" =9")
	q.MarketType, q.Event.ProviderID = "team_to_win", "GAME"
	return q
}

// brief gives the margins, and then the best back and lay of each selection.
func brief(m *Market) string {
	margin := func(text *string) string {
		if text == nil {
			return "none"
		}
		return (*text)[:len(*text)-6]
	}
	var words []string
	for _, s := range m.Sources {
		words = append(words, s.ID+"="+margin(s.Margin))
	}
	words = append(words, "best="+margin(m.BestMargin))
	for _, s := range m.Selections {
		for _, best := range []*Best{s.BestBack, s.BestLay} {
			if best != nil {
				words = append(words, best.Price+"@"+best.Market+"/"+best.Selection)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestOnlyUsablePricesCount(t *testing.T) {
	type quotes struct{ canonical, a, b, home, away *market.Quote }
	const withoutB = "a:1=0.12 b:1=none k:GAME=0.05 best=0.00 2@a:1/0 2.2@a:1/0 2@k:A/0 1.7@a:1/1"
	for name, c := range map[string]struct {
		edit func(quotes)
		want string
	}{
		"all usable":      {func(quotes) {}, "a:1=0.12 b:1=0.20 k:GAME=0.05 best=-0.10 2.5@b:1/1 2.2@a:1/0 2@k:A/0 1.3@b:1/0"},
		"suspended":       {func(q quotes) { q.b.Status = market.Suspended }, withoutB},
		"expired":         {func(q quotes) { q.b.ExpiresAt = 1000 }, withoutB},
		"behind the play": {func(q quotes) { q.b.BehindPlay = true }, withoutB},
		"a winner": {
			func(q quotes) { q.canonical.Selections[0].Status = market.SelectionWon }, "a:1=none b:1=none k:GAME=none best=none",
		},
		"inactive selection": {
			func(q quotes) { q.b.Selections[1].Status = market.SelectionSuspended },
			"a:1=0.12 b:1=none k:GAME=0.05 best=0.00 2@a:1/0 2.2@a:1/0 2@k:A/0 1.3@b:1/0",
		},
		"no back price, and an outcome too many": {
			func(q quotes) {
				q.a.Selections[0].Back, q.b.Selections = nil, append(q.b.Selections, quote("b:2", "=9").Selections...)
			},
			"a:1=none b:1=none k:GAME=0.05 best=-0.10 2.5@b:1/1 2.2@a:1/0 2@k:A/0 1.3@b:1/0",
		},
		"one team suspended": {
			func(q quotes) { q.home.Status = market.Suspended },
			"a:1=0.12 b:1=0.20 k:GAME=none best=0.02 2.5@b:1/1 2.2@a:1/0 1.6@a:1/1 1.3@b:1/0",
		},
		"a selection that nobody prices": {
			func(q quotes) { q.canonical.Selections = quote("c:m:1", "home away draw").Selections },
			"a:1=none b:1=none k:GAME=none best=none 2.5@b:1/1 2.2@a:1/0 2@k:A/0 1.3@b:1/0",
		},
		"a non-runner": {
			func(q quotes) {
				q.canonical.Selections = append(q.canonical.Selections, market.Selection{ID: "x", Status: market.SelectionRemoved})
			},
			"a:1=0.12 b:1=0.20 k:GAME=0.05 best=-0.10 2.5@b:1/1 2.2@a:1/0 2@k:A/0 1.3@b:1/0",
		},
	} {
		q := quotes{
			quote("c:m:1", "home away"), quote("a:1", "home=2/2.2 away=1.6/1.7"), quote("b:1", "away=1.25/1.3 home=2.5/2.6"),
			team("k:H", "home", "1.8"), team("k:A", "away", "2"),
		}
		c.edit(q)
		m := New(protocol.Settings{}, market.View{}).Analyze(q.canonical, []*market.Quote{q.home, q.b, q.away, q.a}, time.UnixMilli(1000)).Market()
		if got := brief(m); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRunnersFormOneSourceThatMayLackSome(t *testing.T) {
	runner := func(id, key, price string) *market.Quote {
		q := team(id, key, price)
		q.MarketType = "yes_no"
		q.CanonicalType = "runner_to_win"
		return q
	}
	ash, elm, oak := runner("k:ASH", "ash", "3"), runner("k:ELM", "elm", "4"), runner("k:OAK", "oak", "50")
	ash.UpdatedAt = 900
	elm.UpdatedAt = 800
	elm.Rules = market.TieHalf
	oak.Status = market.Closed
	book := quote("a:1", "ash=2 elm=5 oak=5 yew=5")
	book.Bookmaker = "acme"
	book.BookmakerName = "Acme"
	m := New(protocol.Settings{}, market.View{}).Analyze(quote("c:m:1", "ash elm oak yew"), []*market.Quote{ash, elm, oak, book}, time.UnixMilli(1000)).Market()
	if got, want := brief(m), "a:1=0.10 k:GAME=none best=-0.06 3@k:ASH/0 5@a:1/1 5@a:1/2 5@a:1/3"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if a, k := m.Sources[0], m.Sources[1]; a.Bookmaker != "acme" || a.BookmakerName != "Acme" || k.UpdatedAt != 800 || k.Rules != market.TieHalf {
		t.Errorf("the sources are %+v and %+v", a, k)
	}
}
