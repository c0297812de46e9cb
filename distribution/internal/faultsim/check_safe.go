package faultsim

import (
	"slices"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Safe: a check is accepted only at a price that the provider had open, at a moment between
// question and answer when the writer's link was in sync. A client can use a price for at most 3 s
// after such a moment, and never beyond the TTL of the provider's last sign of life.
//
// Not promised: to the extent that a writer's clock is ahead of a gateway's, prices can last that
// much longer. Clients here read their gateway's clock directly, so they also see a step of it before
// the next heartbeat has moved the expiry times.
// Lateness goes unseen to the extent that a provider's clock is ahead of the writer's.

const (
	longestValidity = 3 * time.Second
	// rounding allows for times in whole milliseconds.
	rounding = 3 * ms
)

// span is a time in which a link was in sync at one view. It begins with a sign of life.
type span struct {
	view     *view
	from, to time.Duration
}

// syncModel is the contract's table for the native feed, written anew. It says when one link is in
// sync, from the messages that have been handed to the writer.
type syncModel struct {
	ttl   time.Duration
	spans *[]span
	// applied is nil until a snapshot.
	applied        *view
	epoch, highest uint64
	kept           []*view
	// ended is set once the link must not be trusted again.
	ended bool
}

func (s *syncModel) take(m message, now, writerSkew time.Duration) {
	v := m.view
	if v == nil || s.ended {
		s.lose(now)
		return
	}
	if v.epoch < s.epoch {
		return
	}
	if v.epoch > s.epoch {
		s.epoch, s.applied, s.highest, s.kept = v.epoch, nil, 0, nil
	}
	if m.wild && m.kind != "snapshot" {
		s.lose(now)
		return
	}
	if m.wild {
		// Nothing shows a writer that this snapshot is any older than its number says.
		s.applied, s.highest, s.kept = nil, 0, nil
	}
	s.highest = max(s.highest, v.seq)
	switch a := s.applied; {
	case m.kind == "snapshot" && (a == nil || v.seq >= a.seq),
		m.kind == "delta" && a != nil && v.seq == a.seq+1,
		m.kind == "heartbeat" && a != nil && v.seq == a.seq:
		s.apply(m, now, now+writerSkew-m.dated)
	case a == nil || v.seq > a.seq:
		if s.lose(now); m.kind == "delta" {
			s.kept = append(s.kept, v)
		}
	}
}

func (s *syncModel) apply(m message, now, age time.Duration) {
	follows := func(v *view) bool { return v.seq == s.applied.seq+1 }
	for s.applied = m.view; slices.ContainsFunc(s.kept, follows); {
		s.applied = s.kept[slices.IndexFunc(s.kept, follows)]
	}
	// A message that fills a hole is judged by those that waited for it, which the model does not date.
	late := m.kind != "snapshot" && s.applied == m.view && age > s.ttl+rounding
	s.lose(now)
	if s.applied.seq == s.highest && !late {
		*s.spans = append(*s.spans, span{s.applied, now, never})
	}
}

func (s *syncModel) lose(now time.Duration) {
	if spans := *s.spans; len(spans) > 0 {
		spans[len(spans)-1].to = min(spans[len(spans)-1].to, now)
	}
}

// vouches reports whether a writer had a market open in a state that fits, late enough that this
// still holds at a time if it is given some grace.
func (p *writer) vouches(price odds.Price, at, grace time.Duration, fits func(*state) bool) bool {
	issued, known := p.w.truth.prices[price]
	if !known {
		return false
	}
	for _, s := range slices.Backward(p.spans[issued.provider.index]) {
		if at > min(s.to+grace, s.from+p.w.mix.ttl)+rounding {
			return false
		}
		for i := range s.view.markets {
			if m := &s.view.markets[i]; m.status == "open" && fits(m) {
				return true
			}
		}
	}
	return false
}

func (w *world) checkAccepted(p *writer, b *bet, price odds.Price, queued time.Duration) {
	if !p.vouches(price, queued, 0, func(m *state) bool { return m.prices[b.side] == price }) {
		w.fail(Safe, "%s accepted %s on %s, which it did not have open and in sync", p.name, price, b.Market)
	}
}

// checkUsable is called before a client's quotes change, and judges each at the last moment at
// which it could have been used.
func (w *world) checkUsable(c *client) {
	for i := range c.quotes {
		h := &c.quotes[i]
		last := min(w.now, h.expires)
		if h.quote == nil || h.quote.Status != market.Open || last < h.since {
			continue
		}
		p, prices := w.writerOf(h.revision), contentOf(h.quote).prices
		if !p.vouches(prices[0], last-c.gateway.mostAheadOf(p), longestValidity, func(m *state) bool { return m.prices == prices }) {
			w.fail(Safe, "%s could use %v on %s until %.3f, when %s had long not had that open and in sync", c.name, prices, h.id, last.Seconds(), p.name)
		}
		w.count("price is usable")
	}
}

// mostAheadOf returns by how much the clocks can have lengthened the life of a writer's prices at a gateway.
func (g *gateway) mostAheadOf(p *writer) time.Duration {
	return max(p.machine.clock.mostAhead-g.clock.mostBehind, 0) + g.clock.mostAhead - g.clock.mostBehind
}

// checkQuote judges what a client has just been sent.
func (w *world) checkQuote(c *client, q *market.Quote) {
	content := contentOf(q)
	w.checkContentOfRevision(q.Market, q.Revision, content)
	w.published(w.writerOf(q.Revision), q.Revision)
	w.noteResult(q)
	w.noteStage(q)
	if q.Status != market.Open {
		w.countReasons(q.Reasons)
		return
	}
	if issued := w.truth.prices[content.prices[0]]; issued.market != q.Market && issued.market != q.Source {
		w.fail(Safe, "%s has %s open at %v, which are not its prices", c.name, q.Market, content.prices)
		return
	}
	if q.Source != "" && q.Feed != w.providers[0].name {
		w.count("canonical market follows the second feed")
	}
	w.checkEpoch(q, content.prices[0])
	w.checkForward(c.name, q.Market, content.prices[0], w.writerOf(q.Revision), func(s *sighting) bool { return s.revision <= q.Revision })
	w.checkNotHeld(c.name, q.Market, content.prices[0], func(h *promisedHold) bool { return h.position <= q.Revision })
}

func (w *world) countReasons(reasons market.Reasons) {
	for r := market.Reasons(1); r <= reasons; r <<= 1 {
		if reasons.Has(r) {
			w.count(suspendedFor[r])
		}
	}
}

var suspendedFor = func() map[market.Reasons]string {
	names := map[market.Reasons]string{}
	for r := market.ReasonProvider; r <= market.ReasonOperator; r <<= 1 {
		names[r] = "client sees the reason " + r.String()
	}
	return names
}()
