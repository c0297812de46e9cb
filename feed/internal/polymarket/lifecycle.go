package polymarket

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

const (
	// unlistedGraceMS keeps a market that Gamma leaves out by mistake from closing.
	unlistedGraceMS = 5 * 60_000
	wholeShare      = 1_000_000
)

func (d *decoder) readListings() error {
	var listings []listing
	if err := json.Unmarshal(d.payload.Data, &listings); err != nil {
		return fmt.Errorf("a list of markets from Gamma is unreadable: %w", err)
	}
	e := d.out.Add(feed.Aside, d.payload.Stream)
	for i := range listings {
		l := &listings[i]
		m := d.markets.Get(l.ID)
		switch {
		case !l.usable():
		case l.Closed && m != nil:
			d.close(e, m, l)
		case l.Closed && d.awaited.Has(l.ID):
			d.revive(e, l)
		case l.Closed, m != nil && m.Stage >= resolved:
		case m != nil || d.markets.Len() < maxRows:
			d.describe(e, l)
		}
	}
	return nil
}

func (d *decoder) describe(e *feed.Envelope, l *listing) {
	m := d.markets.Edit(l.ID)
	was := *m
	now := market{ID: l.ID, Tokens: [2]string(l.Tokens), Stream: d.payload.Stream, GammaID: l.GammaID}
	d.awaited.Remove(l.ID)
	now.Paused = !l.AcceptingOrders || l.Archived
	*m = now
	c := m.change(e)
	// The start of a pause needs no book. Its end does, as the orders may have gone.
	was.Paused = was.Paused || now.Paused
	if was != now {
		// It waits for a book from this stream, and for the poll result to date its status.
		d.books.Delete(m.ID)
		c.Image = was.ID != "" && was.Tokens != now.Tokens
		c.Lost = true
		c.Deadline = feed.Some(feed.Deadline{At: d.payload.Time, Then: feed.GoesStale})
	}
	c.Status = feed.Some(feed.Suspended)
	if !now.Paused {
		c.Status.Value = feed.Open
	}
	c.Mirrored = true
	report := &e.Report
	if was.ID != "" {
		report = &feed.Report{} // It has been counted.
	}
	c.Details = l.details(report)
	c.InPlay = feed.Some(l.Event.Live)
	c.BetDelayMS = feed.Some(int64(min(max(l.SecondsDelay, 0), 3600) * 1000))
	for token, name := range l.Outcomes {
		s := m.selection(c, token)
		s.Name = feed.Some(name)
		s.Status = feed.Some(feed.SelectionActive)
	}
}

// revive brings back a market that was dropped before its result, once it has one.
func (d *decoder) revive(e *feed.Envelope, l *listing) {
	if _, final := l.payouts(); final {
		d.describe(e, l)
		d.close(e, d.markets.Get(l.ID), l)
	}
}

// readPoll renews the statuses that Gamma has confirmed. The market channel never
// says that trading has paused, so without Gamma they must run out.
func (d *decoder) readPoll() error {
	var poll pollResult
	if err := json.Unmarshal(d.payload.Data, &poll); err != nil {
		return fmt.Errorf("the result of a poll of Gamma is unreadable: %w", err)
	}
	validMS := make(map[string]int64, poll.count())
	for _, group := range poll.groups() {
		for _, id := range group.Markets {
			validMS[id] = group.ValidMS
		}
	}
	e := d.out.Add(feed.Aside, "")
	now := d.payload.Time
	e.KnownOnly = true
	missing := d.awaited.Due(now, func(id string) { e.Report.Omit("no_result", id) })
	for id := range d.markets.Keys() {
		m := d.markets.Get(id)
		valid, present := validMS[id]
		switch {
		case m.Stage != listed:
		case present:
			m.change(e).Deadline = feed.Some(feed.Deadline{At: now + valid, Then: feed.GoesStale})
		case !poll.Partial:
			d.markets.Edit(id).Stage = unlisted
			c := m.change(e)
			c.Status = feed.Some(feed.Suspended)
			c.Deadline = feed.Some(feed.Deadline{At: now + unlistedGraceMS, Then: feed.Closes})
		}
		if !present {
			missing = append(missing, cmp.Or(m.GammaID, id))
		}
	}
	if len(missing) > 0 {
		e.Requests = []feed.Request{{Topic: topicResults, IDs: missing}}
	}
	return nil
}

// end closes a market and empties its ladders, which also ends any wait for a book.
func (d *decoder) end(e *feed.Envelope, m *market, reached stage) *feed.MarketChange {
	d.markets.Edit(m.ID).Stage = reached
	d.books.Delete(m.ID)
	c := m.change(e)
	c.Status = feed.Some(feed.Closed)
	c.Books = true
	c.Deadline = feed.Some(feed.Deadline{})
	return c
}

func (d *decoder) close(e *feed.Envelope, m *market, l *listing) {
	if payouts, final := l.payouts(); final && m.Tokens == [2]string(l.Tokens) {
		m.settle(d.end(e, m, settled), payouts)
	} else if m.Stage < closed {
		m.suspendTokens(d.end(e, m, closed))
	}
}

func (d *decoder) resolve(e *feed.Envelope, ev *event) {
	m := d.marketOf(ev)
	if m == nil || m.Stage == settled {
		return
	}
	winner, err := d.identify(e, m, &entry{token: ev.winner})
	c := d.end(e, m, resolved)
	if err != nil {
		m.suspendTokens(c) // It may be a split, whose payouts only Gamma has.
		return
	}
	var payouts [2]uint64
	payouts[winner] = wholeShare
	m.settle(c, payouts)
}

func (m *market) suspendTokens(c *feed.MarketChange) {
	for token, id := range m.Tokens {
		if id != "" {
			m.selection(c, token).Status = feed.Some(feed.SelectionSuspended)
		}
	}
}

// settle takes what a share of each token pays, in millionths. A part of the whole is
// a dead heat: a bet returns its stake times its odds times that part.
func (m *market) settle(c *feed.MarketChange, payouts [2]uint64) {
	m.Decided = true
	for token, payout := range payouts {
		if m.Tokens[token] == "" {
			continue
		}
		status := feed.SelectionWon
		factor := odds.Amount{}
		if payout == 0 {
			status = feed.SelectionLost
		} else if payout < wholeShare {
			factor = odds.Millionths(payout)
		}
		s := m.selection(c, token)
		s.Status = feed.Some(status)
		s.Settlement = &feed.Settlement{DeadHeatFactor: feed.Some(factor)}
	}
}
