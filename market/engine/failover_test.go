package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// bookmaker is a provider with one moneyline and one total on each of two games.
type bookmaker struct {
	name    string
	seq     int
	swapped bool
	markets map[string]*offer
}

type offer struct {
	game, line, price int
	status            string
	homeShut          bool
}

func (b *bookmaker) render(id string) string {
	o := b.markets[id]
	sides := [][2]string{{"Leeds", "Hull"}, {"York", "Bath"}}[o.game]
	kind, selections := `"market_type":"moneyline"`, sides
	if strings.HasPrefix(id, "t") {
		kind, selections = fmt.Sprintf(`"market_type":"total","line":%d.5`, o.line), [2]string{"Over", "Under"}
	}
	if b.swapped {
		sides[0], sides[1] = sides[1], sides[0]
	}
	first := map[bool]string{true: "suspended", false: "active"}[o.homeShut]
	return fmt.Sprintf(`{"id":%q,%s,"status":%q,"event":{"id":"e%d","sport":"rugby","home":%q,"away":%q,"start":%d},`+
		`"selections":[{"id":"x","name":%q,"status":%q,"price":1.%05d},{"id":"y","name":%q,"price":1.%05d}]}`,
		id, kind, o.status, o.game, sides[0], sides[1], startTime, selections[0], first, o.price, selections[1], o.price+1)
}

func (b *bookmaker) snapshot(r *rig, skip string) {
	var all []string
	for _, id := range []string{"m0", "m1", "t0", "t1"} {
		if id != skip {
			all = append(all, b.render(id))
		}
	}
	r.step(engine.Input{Kind: engine.LinkUp, Feed: b.name})
	r.sendTo(b.name, "snapshot", b.seq, strings.Join(all, ","))
}

func (b *bookmaker) act(r *rig, rng *rand.Rand) {
	id := []string{"m0", "m1", "t0", "t1"}[rng.IntN(4)]
	switch o, roll := b.markets[id], rng.IntN(100); {
	case roll < 22:
		b.snapshot(r, "")
		return
	case roll < 24:
		b.snapshot(r, id)
		return
	case roll < 31:
		r.step(engine.Input{Kind: engine.LinkDown, Feed: b.name})
		return
	case roll < 35:
		b.seq++ // It is lost.
	case roll < 55:
		o.status = []string{"open", "open", "open", "open", "suspended", "suspended", "closed"}[rng.IntN(7)]
	case roll < 60:
		o.homeShut = !o.homeShut
	case roll < 64:
		o.line = rng.IntN(2)
	default:
		o.price += 2
	}
	b.seq++
	r.sendTo(b.name, "delta", b.seq, b.render(id))
}

// follower audits canonical markets from what is served, with none of the engine's state.
type follower struct {
	*rig
	before map[string]*market.Quote
	// shutBy names the source whose suspension a market has inherited, and seen says
	// that the source followed has been suspended by its own provider since.
	shutBy       map[string]string
	seen         map[string]bool
	moves, holds int
}

func (f *follower) audit(*engine.Output) {
	for id, q := range f.served {
		if q.Source != "" {
			f.auditPrices(q)
			f.auditMove(q, f.before[id])
		} else if q.Canonical == "" || f.served[q.Canonical] == nil {
			f.tb.Fatalf("%s has no canonical market", id)
		}
	}
	f.before = f.served
}

func (f *follower) auditPrices(q *market.Quote) {
	source := f.served[q.Source]
	if source.Canonical != q.Market || source.Feed != q.Feed || q.Status == market.Open && source.Status != market.Open {
		f.tb.Fatalf("%s\nfollows\n%s", asJSON(q), asJSON(source))
	}
	for _, s := range source.Selections {
		shown := q.Selection(s.Key)
		named := shown.Name == s.Name
		if !named || !slices.Equal(shown.Back, s.Back) || shown.Status == market.SelectionActive && s.Status != market.SelectionActive {
			f.tb.Fatalf("%s\ndoes not show\n%s", asJSON(q), asJSON(source))
		}
	}
}

func (f *follower) auditMove(q, old *market.Quote) {
	id := q.Market
	if old == nil {
		f.shutBy[id] = ""
	} else if old.Source != q.Source {
		left := f.served[old.Source]
		movedLine := left != nil && left.Canonical != id && left.Status != market.Closed
		if left == nil || left.Canonical != id {
			left = f.before[old.Source]
		}
		if f.moves++; q.Generation <= old.Generation {
			f.tb.Fatalf("%s moved within generation %d", id, q.Generation)
		}
		if left.Reasons.Has(market.ReasonProvider) && !movedLine {
			f.shutBy[id] = old.Source
		} else if f.shutBy[id] == q.Source || f.seen[id] {
			f.shutBy[id] = ""
		}
		f.seen[id] = false
	}
	switch shut := f.served[q.Source].Reasons.Has(market.ReasonProvider); {
	case f.shutBy[id] == "":
	case shut:
		f.seen[id] = true
	case f.seen[id] && q.Status == market.Open:
		f.shutBy[id] = ""
	case q.Status == market.Open:
		f.tb.Fatalf("a failover has opened %s, which %s had shut", id, f.shutBy[id])
	default:
		f.holds++
	}
}

func newFollower(t *testing.T) (f *follower, providers []*bookmaker) {
	f = &follower{shutBy: map[string]string{}, seen: map[string]bool{}}
	f.rig = matchingRig(t, &engine.Matching{Shard: "main", DelayMS: 100, QuietMS: 2000})
	for i := range f.settings.Feeds {
		f.settings.Feeds[i].DropAfterMS = 3000
		b := &bookmaker{name: f.settings.Feeds[i].Name, swapped: i == 1, markets: map[string]*offer{}}
		for n, id := range []string{"m0", "m1", "t0", "t1"} {
			b.markets[id] = &offer{game: n % 2, price: 2 + 1000*i, status: "open"}
		}
		providers = append(providers, b)
	}
	return f, providers
}

func TestACanonicalMarketShowsOneSourceAndKeepsWhatItShut(t *testing.T) {
	moves, holds := 0, 0
	for seed := range uint64(14) {
		rng := rand.New(rand.NewPCG(seed, 4))
		f, providers := newFollower(t)
		f.observe = f.audit
		f.start()
		for range 300 {
			f.stir(providers, rng)
		}
		moves, holds = moves+f.moves, holds+f.holds
		f.wantSettledOnTheFirst(providers)
	}
	if moves < 200 || holds < 100 {
		t.Errorf("the runs had only %d moves and %d inherited suspensions", moves, holds)
	}
}

func (f *follower) stir(providers []*bookmaker, rng *rand.Rand) {
	switch roll := rng.IntN(100); {
	case roll < 1:
		f.start()
	case roll < 6:
		f.fork()
	case roll < 25:
		f.wait(rng.Int64N(1 << rng.IntN(12)))
	default:
		providers[rng.IntN(len(providers))].act(f.rig, rng)
	}
}

// wantSettledOnTheFirst ends the faults. Every source then suspends, reopens and moves its
// prices, which lifts whatever was inherited.
func (f *follower) wantSettledOnTheFirst(providers []*bookmaker) {
	for _, status := range []string{"suspended", "open"} {
		for _, b := range providers {
			for _, o := range b.markets {
				o.status, o.line = status, 0
			}
			b.snapshot(f.rig, "")
		}
		f.wait(1)
		for _, b := range providers {
			for _, o := range b.markets {
				o.price += 2
			}
			b.snapshot(f.rig, "")
		}
		f.wait(2000)
	}
	for id, q := range f.served {
		if q.Source != "" && (q.Status != market.Open || q.Feed != "a") {
			f.tb.Fatalf("after the quiet period %s is %s (%s) from %s", id, q.Status, q.Reasons, q.Feed)
		}
	}
}
