package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sourceOf reads ID|SELECTIONS and then options. A level is PRICE or PRICExSIZE, with + between levels.
func sourceOf(text string) *market.Quote {
	parts := strings.Split(text, "|")
	q := quote(parts[0], "")
	for _, field := range strings.Fields(parts[1]) {
		key, ladders, _ := strings.Cut(field, "=")
		back, lay, _ := strings.Cut(ladders, "/")
		q.Selections = append(q.Selections, market.Selection{ID: key, Key: key, Status: market.SelectionActive, Back: levelsOf(back), Lay: levelsOf(lay)})
	}
	for _, option := range parts[2:] {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "commission", "per_contract":
			q.Fee = odds.Fee{Model: odds.FeeModel(name), Rate: must(odds.ParseAmount(value))}
		case "unit":
			q.SizeUnit = value
		case "bookmaker":
			q.Bookmaker = value
		case "in_play":
			q.InPlay = true
		case "tie_half":
			q.Rules = market.TieHalf
		case "confirmed":
			_, _ = fmt.Sscan(value, &q.UpdatedAt)
		}
	}
	return q
}

func levelsOf(text string) (levels []market.Level) {
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return r == '+' }) {
		price, size, sized := strings.Cut(field, "x")
		levels = append(levels, market.Level{Price: must(odds.Parse(price, odds.Decimal))})
		if sized {
			levels[len(levels)-1].Size = must(odds.ParseAmount(size))
		}
	}
	return levels
}

// found describes the opportunities in a market that is written TYPE@LINE|SELECTIONS.
func found(query, canonical string, sources []string) string {
	shape, selections, _ := strings.Cut(canonical, "|")
	q := quote("c:m:e:"+shape, selections)
	q.MarketType, q.Line, _ = strings.Cut(shape, "@")
	q.Event.Sport = "tennis"
	var quotes []*market.Quote
	for _, text := range sources {
		quotes = append(quotes, sourceOf(text))
	}
	settings := must(protocol.ParseSettings(must(url.ParseQuery(query)), protocol.ViewOpportunities))
	var lines []string
	for _, o := range New(settings, market.View{}).Analyze(q, quotes, time.UnixMilli(1000)).Opportunities() {
		words := []string{o.Edge}
		for _, l := range o.Legs {
			words = append(words, fmt.Sprintf("%s %s %s at %s net %s", l.Side, l.Market, l.Key, l.Price, l.Net))
		}
		flags := []bool{o.Push, o.RulesDiffer, o.Outlier, o.MaxStake != "", o.StaleAt != 0}
		for i, word := range []string{"push", "rules differ", "outlier", "up to " + o.MaxStake + o.StakeUnit, fmt.Sprint("until ", o.StaleAt)} {
			if flags[i] {
				words = append(words, word)
			}
		}
		lines = append(lines, strings.Join(words, ", "))
	}
	return strings.Join(lines, "; ")
}

func TestOpportunities(t *testing.T) {
	const (
		winner, arbs, values = "moneyline|home away", "kind=arbitrage&", "kind=value&"
		a, b                 = "a:1|home=2.1 away=1.8", "b:1|home=1.8 away=2.1"
		plain                = "0.05000000, back a:1 home at 2.1 net 2.1, back b:1 away at 2.1 net 2.1"
	)
	even := []string{"x:1|home=1.9 away=1.9", "y:1|home=1.9 away=1.9", "z:1|home=1.9 away=1.9"}
	for name, c := range map[string]struct {
		query, market string
		sources       []string
		want          string
	}{
		"an arbitrage":           {arbs, winner, []string{a, b}, plain},
		"just enough":            {arbs + "min_edge=0.05", winner, []string{a, b}, plain},
		"too little":             {arbs + "min_edge=0.0501", winner, []string{a, b}, ""},
		"an edge of exactly 0":   {arbs, winner, []string{"a:1|home=1.1 away=9", "b:1|home=1.05 away=11"}, ""},
		"an outcome is unpriced": {arbs, "moneyline|home draw away", []string{a, b}, ""},
		"a leg is not offered":   {arbs + "bookmakers=a", winner, []string{a, b}, ""},
		"across the start":       {"", winner, []string{a, b + "|in_play"}, ""},
		"both in play":           {arbs, winner, []string{a + "|in_play", b + "|in_play"}, plain},
		"rules and a whole line": {arbs, "spread@-1|home away", []string{a, b + "|tie_half"}, plain + ", push, rules differ"},
		"too old":                {arbs + "max_age_ms=300", winner, []string{a + "|confirmed=699", b + "|confirmed=900"}, ""},
		"young enough":           {arbs + "max_age_ms=300", winner, []string{a + "|confirmed=700", b + "|confirmed=900"}, plain + ", until 1001"},
		"fees make it a loss":    {arbs, winner, []string{a + "|commission=0.1", b + "|commission=0.1"}, ""},
		"both kinds of fee": {
			arbs, winner, []string{"a:1|home=2.2|commission=0.05", "b:1|away=2|per_contract=0.07"},
			"0.01544521, back a:1 home at 2.2 net 2.14, back b:1 away at 2 net 1.932367",
		},
		"a back above a lay": {
			arbs, winner, []string{"a:1|home=2.2 away=1.6", "b:1|home=1.5/2x100|commission=0.05|unit=GBP"},
			"0.03373494, back a:1 home at 2.2 net 2.2, lay b:1 home at 2 net 2.052632, up to 188.63GBP",
		},
		"a lay that is the other back": {
			arbs, winner, []string{"a:1|home=2.2 away=1.6", "b:1|home=1.9/2 away=2/2.2"}, "0.04761905, back a:1 home at 2.2 net 2.2, back b:1 away at 2 net 2",
		},
		"a stake walks the ladder": {
			arbs + "stake=100", winner, []string{"a:1|home=2.2x50+2x100+1.5x900|unit=GBP", b},
			"0.05000000, back a:1 home at 2 net 2.1, back b:1 away at 2.1 net 2.1, up to 300GBP",
		},
		"too thin for the stake": {arbs + "stake=100", winner, []string{"a:1|home=2.5x249|unit=contracts", b}, ""},
		"sizes in two units": {
			arbs, winner, []string{"a:1|home=2.1x10|unit=GBP", "b:1|away=2.1x10|unit=shares"}, plain,
		},
		"a list that lacks runners": {arbs, "outright|ash elm", []string{"a:1|ash=3 elm=4", "b:1|ash=4 elm=3"}, ""},
		"a market in doubt":         {arbs, "total~0a1b|o u", []string{"a:1|o=3 u=3"}, ""},

		"value against the others": {values, winner, append(even, a), "0.05000000, back a:1 home at 2.1 net 2.1"},
		"one side of a prop":       {values, winner, []string{even[0], "a:1|home=2.1"}, "0.05000000, back a:1 home at 2.1 net 2.1"},
		"a bookmaker's other listing": {
			"", winner, []string{"a:1|home=1.9 away=1.9|bookmaker=one", "b:1|home=2.1|bookmaker=one"}, "",
		},
		"the first usable reference": {values + "reference=q,x/none,y", winner, []string{even[1], b, a}, "0.05000000, back b:1 away at 2.1 net 2.1; 0.05000000, back a:1 home at 2.1 net 2.1"},
		"a reference of several bookmakers": {
			values + "reference=r", winner, []string{"r:1|home=1.6 away=2.4|bookmaker=one", "r:2|home=2.4 away=1.6|bookmaker=two", a},
			"0.44000000, back r:1 away at 2.4 net 2.4; 0.05000000, back a:1 home at 2.1 net 2.1; 0.44000000, back r:2 home at 2.4 net 2.4",
		},
		"a bookmaker alone as the reference": {values + "reference=one", winner, []string{even[0] + "|bookmaker=one", a}, "0.05000000, back a:1 home at 2.1 net 2.1"},
		"no usable reference":                {values + "reference=q", winner, append(even, a), ""},
		"an exchange's middle":               {values, winner, []string{"x:1|home=1.6/2 away=2/4", "a:1|home=1.75"}, "0.05000000, back a:1 home at 1.75 net 1.75"},
		"an outlier":                         {"", winner, append(even, "a:1|home=3 away=1.4"), ""},
		"an outlier, if asked for":           {values + "outliers=true", winner, append(even, "a:1|home=3 away=1.4"), "0.50000000, back a:1 home at 3 net 3, outlier"},
	} {
		if got := found(c.query, c.market, c.sources); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestSlackIsHowFarAPriceIsFromAnOpportunity(t *testing.T) {
	for _, c := range []struct {
		name, query string
		sources     []string
		want        float64
	}{
		{"two backs", "kind=arbitrage", []string{"a:1|home=2 away=1.8", "b:1|home=1.8 away=1.92"}, 1/1.92 - 0.5},
		{"a least edge", "kind=arbitrage&min_edge=0.02", []string{"a:1|home=2 away=1.8", "b:1|home=1.8 away=2"}, 1 - 1/1.02},
		{"a back and a lay", "kind=arbitrage", []string{"a:1|home=2 away=1.7", "b:1|home=1.9/2.02 away=1.7"}, 0.5 - 1/2.02},
		{"an arbitrage", "kind=arbitrage", []string{"a:1|home=2.1 away=1.8", "b:1|home=1.8 away=2"}, 0},
		{"value", "kind=value&reference=a", []string{"a:1|home=1.9 away=1.9", "b:1|home=1.96 away=1.8"}, 1/1.96 - 0.5},
		{"a value bet", "kind=value&reference=a", []string{"a:1|home=1.9 away=1.9", "b:1|home=2.1 away=1.7"}, 0},
		{"no prices", "", nil, outlierDistance},
	} {
		var quotes []*market.Quote
		for _, text := range c.sources {
			quotes = append(quotes, sourceOf(text))
		}
		settings := must(protocol.ParseSettings(must(url.ParseQuery(c.query)), protocol.ViewOpportunities))
		report := New(settings, market.View{}).Report(quote("c:m:e:moneyline", "home= away="), quotes, time.UnixMilli(1000), nil)
		if math.Abs(report.Slack-c.want) > 1e-9 || (len(report.Findings) > 0) != (c.want == 0) {
			t.Errorf("%s: a slack of %v with %d opportunities, want %v", c.name, report.Slack, len(report.Findings), c.want)
		}
	}
}

func TestAComparerThatHasSeenOtherMarketsFindsWhatANewOneDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	price := func() string { return []string{"1.9", "2", "2.1", "3.2"}[random.IntN(4)] }
	settings := must(protocol.ParseSettings(url.Values{"kind": {"arbitrage"}}, protocol.ViewOpportunities))
	used, now, total := New(settings, market.View{}), time.UnixMilli(1000), 0
	canonical := quote("c:m:e:moneyline", "home= away=")
	for range 500 {
		var quotes []*market.Quote
		for _, id := range []string{"a:1", "b:1"} {
			quotes = append(quotes, sourceOf(fmt.Sprintf("%s|home=%s/%s away=%s/%s", id, price(), price(), price(), price())))
		}
		got := used.Analyze(canonical, quotes, now).Opportunities()
		want := New(settings, market.View{}).Analyze(canonical, quotes, now).Opportunities()
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("found %+v, want %+v", got, want)
		}
		total += len(got)
	}
	if len(used.splits) == 0 || len(used.splits) > total/2 {
		t.Errorf("%d arbitrages had %d splits, so few were used again", total, len(used.splits))
	}
}
