package node_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/testenv"
)

// figures has what a comparison says, by kind and then by what each figure is about.
type figures map[string]map[string]float64

func (f figures) set(kind string, figure float64, about ...string) {
	if f[kind] == nil {
		f[kind] = map[string]float64{}
	}
	f[kind][fmt.Sprint(about)] = figure
}

// read takes a figure from a reply, unless it is null.
func (f figures) read(t *testing.T, kind, text string, about ...string) {
	if text != "" {
		figure, err := strconv.ParseFloat(text, 64)
		must(t, err)
		f.set(kind, figure, about...)
	}
}

// breakEven is what floating point can make of an edge of exactly 0.
const breakEven = 1e-9

func (m *comparisonModel) addTo(f figures, outliers bool) {
	consensus := m.fair("")
	for _, b := range m.books {
		outlier, others := m.isOutlier(b.bookmaker), m.fair(b.bookmaker)
		if outlier {
			f.set("outlier", 1, b.market)
		}
		for name, price := range b.prices {
			f.set("net price", m.net(price), b.market, name)
			if p, known := consensus[name]; known {
				f.set("fair probability", p, b.market, name)
				f.set("fair price", 1/p, b.market, name)
			}
			if p, known := others[name]; known {
				edge := p*m.net(price) - 1
				f.set("edge", edge, b.market, name)
				if edge > breakEven && (outliers || !outlier && !m.isOutlier(m.reference)) {
					f.set("value bet", edge, b.market, name)
				}
			}
		}
	}
	if edge, best := m.arbitrage(outliers); edge > breakEven {
		first := slices.MinFunc(m.books, func(a, b book) int { return cmp.Compare(a.market, b.market) }).market
		f.set("arbitrage", edge, first)
		for name, share := range best.each(inverse).normalised() {
			f.set("share", share, first, name)
		}
	}
}

// servedFigures names an arbitrage by the first usable source of its market.
func servedFigures(t *testing.T, c *client.Client, settings client.Settings) figures {
	f, firstSource := figures{}, map[string]string{}
	plain := client.Settings{Method: settings.Method, Reference: settings.Reference}
	for m, err := range c.Compare(t.Context(), client.Filter{}, plain) {
		must(t, err)
		for _, source := range m.Sources {
			if source.Usable {
				firstSource[m.Market] = cmp.Or(firstSource[m.Market], source.Source)
			}
			if source.Outlier {
				f.set("outlier", 1, source.Source)
			}
		}
		for _, s := range m.Selections {
			for _, p := range s.Prices {
				f.read(t, "net price", p.Net, p.Market, p.Selection)
				f.read(t, "edge", p.Edge, p.Market, p.Selection)
				if p.Usable && s.Fair != nil {
					f.read(t, "fair probability", s.Fair.Probability, p.Market, p.Selection)
					f.read(t, "fair price", s.Fair.Price, p.Market, p.Selection)
				}
			}
		}
	}
	for o, err := range c.Opportunities(t.Context(), client.Filter{}, settings) {
		must(t, err)
		if o.Kind == "value" {
			f.read(t, "value bet", o.Edge, o.Legs[0].Market, o.Legs[0].Selection)
			continue
		}
		f.read(t, "arbitrage", o.Edge, firstSource[o.Market])
		for _, leg := range o.Legs {
			f.read(t, "share", leg.Share, firstSource[o.Market], leg.Selection)
		}
	}
	return f
}

// differences lists what only one side has, and what differs by more than rounding.
func differences(want, got figures) (list []string) {
	for kind := range want {
		for about, w := range want[kind] {
			if g, served := got[kind][about]; !served || math.Abs(g-w) > 1e-6*max(w, 1) {
				list = append(list, fmt.Sprintf("%s of %s: got %v (served: %t), want %v", kind, about, g, served, w))
			}
		}
	}
	for kind := range got {
		for about, g := range got[kind] {
			if _, wanted := want[kind][about]; !wanted {
				list = append(list, fmt.Sprintf("%s of %s: got %v, want none", kind, about, g))
			}
		}
	}
	slices.Sort(list)
	return list
}

var netOfFee = map[string]func(price float64) float64{
	"commission:0":      func(price float64) float64 { return price },
	"commission:0.01":   func(price float64) float64 { return 1 + (price-1)*0.99 },
	"per_contract:0.02": func(price float64) float64 { return 1 / (1/price + 0.02/price*(1-1/price)) },
}

func servePoll(t *testing.T, path, fee string) *client.Client {
	feed := node.Feed{Name: "books", Kind: "oddsapi", Target: path, Options: map[string][]string{
		"max_age": {pollMaxAge.String()}, "in_play_max_age": {pollInPlayMaxAge.String()},
	}}
	must(t, feed.Fee.Set(fee))
	c, sub := subscribe(t, start(t, configFor(t, feed)), client.Config{})
	events, _ := readPoll(t, path)
	markets := 0
	for _, e := range events {
		for _, b := range e.Bookmakers {
			markets += len(b.Markets)
		}
	}
	until(t, sub, "the whole poll", func(client.Event) bool { return len(sub.Quotes()) == markets })
	return c
}

func TestComparisonsOfRealPollsAgreeWithAModel(t *testing.T) {
	dir := testenv.Recordings(t, "oddsapi")
	paths, err := filepath.Glob(filepath.Join(dir, "*.json.gz"))
	must(t, err)
	inPlay, err := filepath.Glob(filepath.Join(dir, "mlb_inplay", "*.json.gz"))
	must(t, err)
	fees := slices.Sorted(maps.Keys(netOfFee))
	agreed := map[string]int{}
	for i, path := range slices.Concat(paths, inPlay) {
		fee := fees[i%len(fees)]
		t.Run(filepath.Base(path), func(t *testing.T) {
			c, bets := servePoll(t, path, fee), betsOf(t, path)
			// The polls take the methods in turn, so that each meets each fee.
			method := []string{"multiplicative", "power", "shin"}[i/len(fees)%3]
			for _, run := range []struct {
				reference string
				outliers  bool
			}{{"", false}, {"", true}, {"draftkings", false}} {
				settings := client.Settings{Method: method, Outliers: run.outliers}
				if run.reference != "" {
					settings.Reference = []string{"books/" + run.reference}
				}
				want := figures{}
				for _, books := range bets {
					newComparisonModel(books, method, run.reference, netOfFee[fee]).addTo(want, run.outliers)
				}
				if list := differences(want, servedFigures(t, c, settings)); len(list) > 0 {
					t.Errorf("with %s and %+v, %d figures differ, such as %q", fee, settings, len(list), list[:min(len(list), 3)])
				}
				for kind := range want {
					agreed[kind] += len(want[kind])
				}
			}
		})
	}
	t.Log(agreed)
	for kind, least := range map[string]int{"fair price": 100_000, "edge": 100_000, "value bet": 1000, "arbitrage": 30, "outlier": 10} {
		if agreed[kind] < least {
			t.Errorf("only %d figures of the kind %s were compared", agreed[kind], kind)
		}
	}
}
