package faultsim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
)

// A provider lists so many markets. Both list the same events, and the last market now and then
// closes and gives way to another.
const listed = 3

var teams = [listed][2]string{{"Leeds", "Hull"}, {"Derby", "Stoke"}, {"Luton", "Millwall"}}

// state is one market as its provider once had it. No price is ever used for another market or
// in another epoch, and a delta changes one of the two, so a lost delta leaves a pair that never was.
type state struct {
	id, status string
	prices     [2]odds.Price
	stage      stage
}

// view is all that a provider listed at one seq.
type view struct {
	epoch, seq uint64
	markets    [listed]state
}

// truth is what the providers really said.
type truth struct {
	prices map[odds.Price]issue
	// everShut holds the places in the list at which some market has not always been open.
	everShut [listed]bool
	// gameLeader is the provider that is first with news of the game, or nil until there is some.
	gameLeader *provider
}

// issue says what a price was made for.
type issue struct {
	provider *provider
	market   string
	epoch    uint64
	// stage is that of the provider's first game.
	stage stage
}

// provider is a native feed. Every writer that connects gets the same messages, with faults of its own.
type provider struct {
	w     *world
	name  string
	index int
	view  *view
	// past has the last view of each earlier epoch.
	past    []*view
	links   []*link
	haunted bool
	// During the storm its clock is off by skew, and its messages take lateBy longer to arrive.
	skew, lateBy time.Duration
}

// message is a line of the native feed, with what it means.
type message struct {
	kind string
	// view is the provider's once the message is applied. It is nil for garbage.
	view *view
	// dated is the time on it, by the provider's clock.
	dated time.Duration
	// wild is set if it bears another number than its view's.
	wild bool
	data []byte
}

func (w *world) startProviders() {
	w.truth.prices = map[odds.Price]issue{}
	for i, name := range []string{"acme", "bolt"} {
		p := &provider{w: w, name: name, index: i, view: &view{epoch: 1}}
		for place := range listed {
			p.view.markets[place] = p.newMarket(fmt.Sprint("m", place))
		}
		w.providers = append(w.providers, p)
		w.every(nil, p.speak)
	}
}

func (p *provider) newMarket(id string) state {
	return state{id, "open", [2]odds.Price{p.newPrice(id), p.newPrice(id)}, preMatch}
}

func (p *provider) newPrice(id string) odds.Price {
	price, err := odds.Fixed(uint64(10_001+len(p.w.truth.prices)), 4)
	p.w.must(err)
	p.w.truth.prices[price] = issue{p, p.name + ":" + id, p.view.epoch, p.view.markets[0].stage}
	return price
}

// speak changes a market or sends a heartbeat. In the calm it only does the latter, so that what
// is right stands still.
func (p *provider) speak() time.Duration {
	w := p.w
	if w.calm || w.chance(10) {
		p.broadcast(p.message("heartbeat", p.view, ""))
		return w.between(300*ms, time.Second)
	}
	next, place, side := *p.view, w.rand.IntN(listed), w.rand.IntN(2)
	if next.markets[place].stage == settled {
		place++
	}
	next.seq++
	m, change := &next.markets[place], ""
	switch was := m.status; {
	case was == "closed":
		*m = p.newMarket(fmt.Sprintf("m%d-%d", place, len(w.truth.prices)))
		change = m.describe(place)
	case was == "open" && place > 0 && w.chance(20):
		if m.status, w.truth.everShut[place] = "suspended", true; place == listed-1 {
			m.status = "closed"
		}
		change = fmt.Sprintf(`{"id":%q,"status":%q}`, m.id, m.status)
	default:
		m.status, m.prices[side] = "open", p.newPrice(m.id)
		change = fmt.Sprintf(`{"id":%q,"status":"open","selections":[{"id":"%c","price":"%s"}]}`, m.id, "ha"[side], m.prices[side])
	}
	p.view = &next
	p.broadcast(p.message("delta", p.view, change+p.settlement()))
	if w.chance(25) {
		return w.between(0, 4*ms)
	}
	return w.between(100*ms, 1200*ms)
}

func (s *state) describe(place int) string {
	home, away := teams[place][0], teams[place][1]
	marketFields, homeFields := s.stage.fields()
	return fmt.Sprintf(`{"id":%q,"status":%q,%s"market_type":"moneyline",`+
		`"event":{"id":"e%d","sport":"soccer","league":"EFL","home":%q,"away":%q,"start":1800090000000},`+
		`"selections":[{"id":"h",%s"name":%q,"price":"%s"},{"id":"a","name":%q,"price":"%s"}]}`,
		s.id, s.status, marketFields, place, home, away, homeFields, home, s.prices[0], away, s.prices[1])
}

func (p *provider) snapshot(v *view) message { return p.message("snapshot", v, v.describe()) }

func (v *view) describe() string {
	var markets []string
	for place := range v.markets {
		markets = append(markets, v.markets[place].describe(place))
	}
	return strings.Join(markets, ",")
}

func (p *provider) message(kind string, v *view, markets string) message {
	return p.numbered(kind, v, v.seq, markets)
}

func (p *provider) numbered(kind string, v *view, seq uint64, markets string) message {
	dated := p.w.now
	if !p.w.calm {
		dated += p.skew
	}
	data := fmt.Appendf(nil, `{"provider":%q,"epoch":%d,"seq":%d,"time":%d,"type":%q`,
		p.name, v.epoch, seq, origin.Add(dated).UnixMilli(), kind)
	if markets != "" {
		data = fmt.Appendf(data, `,"markets":[%s]`, markets)
	}
	return message{kind: kind, view: v, dated: dated, wild: seq != v.seq, data: append(data, '}')}
}

func (p *provider) broadcast(m message) {
	p.links = slices.DeleteFunc(p.links, func(l *link) bool { return l.down || l.writer.dead })
	for _, l := range p.links {
		l.send(m)
	}
}

// openEpoch is a restart of the provider, with new prices. It sends a snapshot only when asked.
func (p *provider) openEpoch() {
	next := *p.view
	next.epoch, next.seq = next.epoch+1, 0
	p.past, p.view = append(p.past, p.view), &next
	for i := range next.markets {
		m := &next.markets[i]
		m.prices = p.newMarket(m.id).prices
	}
}

// haunt has an instance of an earlier epoch send its snapshot, now and for the rest of the storm to
// each writer that connects.
func (p *provider) haunt() {
	if len(p.past) == 0 {
		p.openEpoch()
		p.broadcast(p.snapshot(p.view))
	}
	p.haunted = true
	p.broadcast(p.snapshot(pick(p.w, p.past)))
}
