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
	m := d.marketOf(ev)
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
	at, badPosition := d.position(&ev.entry)
	if at.epoch != nil {
		d.checkBook(s, at)
	}
	if !s.Booked {
		s.Booked = true
		e.Report.State("sequence", d.describeNumbering(at))
	}
	m, b := d.trading(s, ev)
	if m == nil {
		return
	}
	token, err := d.identify(e, m, &ev.entry)
	if err := cmp.Or(err, badPosition); err != nil {
		d.refuse(e, m, err)
		return
	}
	if b.Cursors[token].ahead(at) && !d.learned.Disregarded {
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
	b.Shared.advance(silent, at, false)
	if err := cmp.Or(d.readLadder(selection, feed.Back, ev.asks), d.readLadder(selection, feed.Lay, ev.bids)); err != nil {
		d.refuse(e, m, err)
	}
}

// introduce opens a recording's market at its first book.
func (d *decoder) introduce(e *feed.Envelope, ev *event) {
	if d.marketOf(ev) != nil || d.markets.Len() >= maxRows {
		return
	}
	id := paddedID(string(ev.market.Text))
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
	numbered, err := d.placeChanges(e, m, ev)
	var v verdicts
	var gap string
	if numbered {
		v, gap = d.checkChange(s, b)
	}
	if m == nil {
		return
	}
	if numbered {
		d.books.Edit(m.ID)
	}
	if err != nil {
		d.refuse(e, m, err)
		return
	}
	gap = cmp.Or(d.describeNewEpoch(b), gap)
	if (gap != "" || d.linkGap) && b.based() {
		d.books.Edit(m.ID)
		d.noteGap(e, m, b, cmp.Or(gap, "a change on its connection went missing"))
	}
	// A change is usually stated for both tokens, and the engine mirrors the one it gets.
	applies := 1 - b.Lead
	if slices.ContainsFunc(d.positions, func(at position) bool { return at.token == b.Lead }) {
		applies = b.Lead
	}
	for i, at := range d.positions {
		if d.follow(m, b, at, &v) && at.token == applies {
			err = cmp.Or(err, changeLevel(e, m, &ev.changes[i], applies))
		}
	}
	if err != nil {
		d.refuse(e, m, err)
	}
}

// placeChanges reads the positions of an event's entries. Its market may be nil.
func (d *decoder) placeChanges(e *feed.Envelope, m *market, ev *event) (numbered bool, problem error) {
	d.positions = d.positions[:0]
	for i := range ev.changes {
		at, err := d.position(&ev.changes[i])
		problem = cmp.Or(problem, err)
		if m != nil {
			at.token, err = d.identify(e, m, &ev.changes[i])
			problem = cmp.Or(problem, err)
		}
		numbered = numbered || at.epoch != nil
		d.positions = append(d.positions, at)
	}
	return numbered, problem
}

// describeNewEpoch is empty unless a change is of another epoch than its token's book, which is a hole under any rule.
func (d *decoder) describeNewEpoch(b *book) string {
	for _, at := range d.positions {
		if c := &b.Cursors[at.token]; c.Based && c.Epoch != string(at.epoch) && !d.learned.Disregarded {
			return fmt.Sprintf("epoch %q came after %q", at.epoch, c.Epoch)
		}
	}
	return ""
}

func changeLevel(e *feed.Envelope, m *market, change *entry, token int) error {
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
func (d *decoder) follow(m *market, b *book, at position, v *verdicts) bool {
	c := &b.Cursors[at.token]
	unchecked := at.epoch == nil || d.learned.Disregarded
	if c.ahead(at) && !unchecked {
		return false
	}
	if c.Epoch != string(at.epoch) || c.Seq != at.seq {
		d.books.Edit(m.ID)
		c.moveTo(at)
	}
	return c.Based || b.based() && (unchecked || d.learned.explains(v, perMarket))
}

func (d *decoder) noteTrade(s *stream, e *feed.Envelope, ev *event) {
	m, b := d.trading(s, ev)
	if m == nil {
		return
	}
	token, err := d.identify(e, m, &ev.entry)
	price, badPrice := odds.Parse(ev.price.Text, odds.Probability)
	if err := cmp.Or(err, badPrice); err != nil {
		e.Remark = fmt.Sprintf("ignored a trade in market %q: %v", m.ID, err)
		e.Report.Omit("unreadable_trade", m.ID)
		return
	}
	if b.based() {
		m.selection(m.change(e), token).Last = feed.Some(price)
	}
	size, _ := odds.ParseAmount(ev.size.Text) // A trade with no size still has its price.
	e.Trades = append(e.Trades, feed.Trade{Market: m.ID, Selection: m.Tokens[token], Price: price, Size: size, Side: takerSides[string(ev.side.Text)]})
}

var takerSides = map[string]feed.TradeSide{"BUY": feed.TakerBacked, "SELL": feed.TakerLaid}
