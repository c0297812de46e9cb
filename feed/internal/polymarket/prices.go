package polymarket

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

const sizeUnit = "shares"

// trading returns the market that an event's prices are for, or nil to ignore them.
func (d *decoder) trading(s *stream, ev *event) (*market, *book) {
	m := d.markets.GetBytes(ev.market.Text)
	if m == nil || m.Stage != listed || m.Stream != d.payload.Stream {
		return nil, nil
	}
	b := d.books.Get(m.ID)
	if b == nil || b.Link != s.Epoch {
		b = d.books.Edit(m.ID)
		*b = book{Link: s.Epoch}
	}
	return m, b
}

// replaceBook leaves out a book's last_trade_price, which may be either token's.
func (d *decoder) replaceBook(s *stream, e *feed.Envelope, ev *event) {
	if d.recorded {
		d.introduce(e, ev)
	}
	m, b := d.trading(s, ev)
	if m == nil {
		return
	}
	token, err := d.identify(e, m, &ev.entry)
	at, badPosition := d.position(&ev.entry)
	if err := cmp.Or(err, badPosition); err != nil {
		d.refuse(e, m, err)
		return
	}
	if b.Cursors[token].ahead(at) {
		return
	}
	c := m.change(e)
	c.Books = true
	selection := m.selection(c, token)
	if !b.based() {
		selection.Last = feed.Some(odds.Price{}) // Trades may have been missed.
	}
	d.books.Edit(m.ID)
	b.Lead = token
	b.Cursors[token].Based = true
	b.Cursors[token].moveTo(at)
	if err := cmp.Or(d.readLadder(selection, feed.Back, ev.asks), d.readLadder(selection, feed.Lay, ev.bids)); err != nil {
		d.refuse(e, m, err)
	}
}

// introduce opens a recording's market at its first book.
func (d *decoder) introduce(e *feed.Envelope, ev *event) {
	if d.markets.GetBytes(ev.market.Text) != nil || d.markets.Len() >= maxRows {
		return
	}
	id := string(ev.market.Text)
	m := d.markets.Edit(id)
	*m = market{ID: id, Tokens: [2]string{string(ev.token.Text)}, Stream: d.payload.Stream}
	c := m.change(e)
	c.Mirrored = true
	c.Status = feed.Some(feed.Open)
	c.Details = &feed.MarketDetails{SizeUnit: feed.Some(sizeUnit)}
	m.selection(c, 0)
}

// identify returns which token an entry is for. A recording names the second only here.
func (d *decoder) identify(e *feed.Envelope, m *market, of *entry) (int, error) {
	if token := m.token(of.token.Text); token >= 0 {
		return token, nil
	}
	if m.Tokens[1] != "" || !of.hasToken() {
		return 0, fmt.Errorf("%.80q is neither of its tokens", of.token.Text)
	}
	d.markets.Edit(m.ID).Tokens[1] = string(of.token.Text)
	m.selection(m.change(e), 1)
	return 1, nil
}

// refuse suspends a market until its next book.
func (d *decoder) refuse(e *feed.Envelope, m *market, problem error) {
	d.books.Edit(m.ID).lose()
	m.change(e).Invalid = problem.Error()
}

func (d *decoder) readLadder(s *feed.SelectionChange, ladder feed.Ladder, levels wire.Value) error {
	if levels.Type != wire.Array && !levels.Null() {
		return errors.New("its book lacks the list of bids or of asks")
	}
	r := &d.ladders
	first := len(s.Levels)
	r.Reset(levels.Text)
	for range r.Array() {
		var level entry
		for key := range r.Object() {
			level.readMember(r, key)
		}
		r.Fail(setLevel(s, ladder, &level))
	}
	// The best price comes last, and a ladder is quickest to build from its best.
	slices.Reverse(s.Levels[first:])
	return r.Close()
}

func setLevel(s *feed.SelectionChange, ladder feed.Ladder, level *entry) error {
	price, badPrice := odds.Parse(level.price.Text, odds.Probability)
	size, badSize := odds.ParseAmount(level.size.Text)
	if err := cmp.Or(badPrice, badSize); err != nil {
		return err
	}
	s.Levels = append(s.Levels, feed.LevelChange{Ladder: ladder, Price: price, Size: size})
	return nil
}

func (d *decoder) changeBook(s *stream, e *feed.Envelope, ev *event) {
	m, b := d.trading(s, ev)
	if m == nil {
		return
	}
	// A change is usually stated for both tokens, and the engine mirrors the one it gets.
	applies := 1 - b.Lead
	for i := range ev.changes {
		if m.token(ev.changes[i].token.Text) == b.Lead {
			applies = b.Lead
		}
	}
	for i := range ev.changes {
		if err := d.changeLevel(e, m, b, &ev.changes[i], applies); err != nil {
			d.refuse(e, m, err)
		}
	}
}

func (d *decoder) changeLevel(e *feed.Envelope, m *market, b *book, change *entry, applies int) error {
	token, err := d.identify(e, m, change)
	at, badPosition := d.position(change)
	if err := cmp.Or(err, badPosition); err != nil {
		return err
	}
	if !d.follow(e, m, b, token, at) || token != applies {
		return nil
	}
	// An offer to sell is what a customer can back.
	switch {
	case change.side.Is("SELL"):
		return setLevel(m.selection(m.change(e), token), feed.Back, change)
	case change.side.Is("BUY"):
		return setLevel(m.selection(m.change(e), token), feed.Lay, change)
	}
	return fmt.Errorf("the side %.40q is neither BUY nor SELL", change.side.Text)
}

// follow moves a token's cursor on, and reports whether the change at that position
// can be applied to the book that we hold.
func (d *decoder) follow(e *feed.Envelope, m *market, b *book, token int, at position) bool {
	c := &b.Cursors[token]
	if c.ahead(at) {
		return false
	}
	if c.Based && !c.leadsTo(at) {
		b.lose()
		m.change(e).Lost = true
		e.Remark = fmt.Sprintf("market %q waits for a new book: %s", m.ID, c.describeGap(at))
		// The engine would ask too, but later if another market has long been waiting.
		e.Requests = append(e.Requests, feed.Request{Stream: m.Stream, IDs: []string{m.ID}})
	}
	if !c.at(at) {
		d.books.Edit(m.ID)
		c.moveTo(at)
	}
	return c.Based || at.epoch == nil && b.based()
}

func (d *decoder) noteTrade(s *stream, e *feed.Envelope, ev *event) {
	m, b := d.trading(s, ev)
	if m == nil || !b.based() {
		return
	}
	token, err := d.identify(e, m, &ev.entry)
	price, badPrice := odds.Parse(ev.price.Text, odds.Probability)
	if err := cmp.Or(err, badPrice); err != nil {
		e.Remark = fmt.Sprintf("ignored a trade in market %q: %v", m.ID, err)
		return
	}
	m.selection(m.change(e), token).Last = feed.Some(price)
}
