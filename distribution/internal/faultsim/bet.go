package faultsim

import (
	"fmt"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// bet is a check on its way.
type bet struct {
	market.Check
	// side is the selection's place in the quote.
	side  int
	asked time.Duration
	// answeredBy is the first writer that did.
	answeredBy *writer
}

// bet checks any price that the client has, however old, as a careless one would.
func (c *client) bet() {
	if len(c.quotes) == 0 {
		return
	}
	if q := pick(c.w, c.quotes).quote; q != nil {
		c.betOn(q)
	}
}

func (c *client) betOn(q *market.Quote) {
	w := c.w
	b := &bet{side: w.rand.IntN(2), asked: w.now}
	b.Check = market.Check{
		Market: q.Market, Selection: q.Selections[b.side].ID, Revision: q.Revision,
		Price: contentOf(q).prices[b.side].String(), Policy: pick(w, []market.Policy{market.Exact, market.Any}),
	}
	w.request(&c.gateway.host, func(p *writer) { p.check(b) })
}

func (p *writer) check(b *bet) {
	w, check, queued := p.w, b.Check, p.w.now
	freeze := w.mix.on[pauseInCheck] && w.chance(4)
	if freeze || w.chance(10) {
		check.Ref = fmt.Sprint(w.now) // It is journaled, so its reply waits for a sync.
	}
	if freeze {
		p.nextCommit = func(p *writer) { w.note(p.name, string(pauseInCheck)); p.pause() }
	}
	p.answers.Check(check, func(v market.Verdict, err error) {
		if p.dead || err != nil {
			return
		}
		if w.count("check is answered " + string(v.Reason)); w.tracing {
			w.tracef("%s: answers %s on %s at %s, price %s", p.name, v.Reason, b.Market, w.position(v.Revision), v.Price)
		}
		w.checkOneWriter(p, b)
		if check.Ref != "" {
			w.checkOnRecord(p, check.Ref)
		}
		w.published(p, v.Revision)
		if !v.Accepted {
			return
		}
		price, err := odds.Parse(v.Price, odds.Decimal)
		if w.must(err) {
			w.checkAccepted(p, b, price, queued)
			w.checkPriceOfRevision(b.Market, v.Revision, b.side, price)
			w.checkNotHeld("a check", b.Market, price, func(h *promisedHold) bool { return h.acknowledged < b.asked })
			w.checkForward("a check", b.Market, price, p, func(s *sighting) bool { return s.at < b.asked })
			w.acceptedAt = w.now
		}
	})
}
