package polymarket

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// book says how far a market's ladders have got on one link.
type book struct {
	// Link is the epoch of the market's stream for which the rest holds.
	Link uint64 `json:"link"`
	// Lead is the token whose book came last. Of a mirrored pair, its entry applies.
	Lead    int       `json:"lead,omitempty"`
	Cursors [2]cursor `json:"cursors"`
	// Shared follows both tokens' numbers as one series.
	Shared cursor `json:"shared,omitzero"`
}

// cursor follows one series of numbers. Without an epoch it has none to follow.
type cursor struct {
	Epoch string `json:"epoch,omitempty"`
	// Seq is the highest seen in the epoch, applied or not, unless a far lower one has followed.
	Seq uint64 `json:"seq,omitempty"`
	// Based is set from a token's book until a change to the market goes missing.
	Based bool `json:"based,omitempty"`
}

func (b *book) based() bool { return b.Cursors[0].Based || b.Cursors[1].Based }

func (b *book) lose() {
	b.Cursors[0].Based = false
	b.Cursors[1].Based = false
}

// position is a message's place in its series. It is unsequenced without an epoch.
type position struct {
	epoch []byte
	seq   uint64
	// token is 0 or 1, or else anyToken.
	token int
}

const anyToken = -1

func (d *decoder) position(e *entry) (position, error) {
	if e.epoch.Null() || len(e.epoch.Text) == 0 || d.payload.Topic == topicUnchecked {
		return position{}, nil
	}
	if e.epoch.Type != wire.String || !isID(e.epoch.Text) {
		return position{}, errors.New("its epoch is not a short text")
	}
	seq, err := e.seq.Uint()
	if err != nil {
		return position{}, fmt.Errorf("its seq: %w", err)
	}
	return position{epoch: e.epoch.Text, seq: seq}, nil
}

// ahead is false after a wild number, which would otherwise have all that follows it dropped.
func (c *cursor) ahead(at position) bool {
	return c.Epoch == string(at.epoch) && at.seq < c.Seq && !adapter.Renumbered(at.seq, c.Seq)
}

func (c *cursor) moveTo(at position) {
	c.Seq = at.seq
	if c.Epoch != string(at.epoch) {
		c.Epoch = string(at.epoch)
	}
}

// judge weighs one message's numbers for a token, and returns the highest. Entries may share a
// number, and may be listed in either order.
func (c *cursor) judge(positions []position, token int) (v verdict, highest position) {
	counts := func(at position) bool { return at.epoch != nil && (token == anyToken || token == at.token) }
	reached := c.Seq
	for _, at := range positions {
		if !counts(at) {
			continue
		}
		if highest.epoch == nil || at.seq > highest.seq {
			highest = at
		}
		switch {
		case c.Epoch != string(at.epoch) || adapter.Renumbered(at.seq, c.Seq):
			v = restarted
		case at.seq < c.Seq:
			v = max(v, behind)
		case at.seq == reached+1:
			reached++
		}
	}
	for _, at := range slices.Backward(positions) {
		if counts(at) && at.seq == reached+1 {
			reached++
		}
	}
	switch {
	case c.Epoch == "":
		v = silent
	case v == restarted:
	case highest.seq > reached:
		v = skipped
	case reached > c.Seq:
		v = max(v, fits)
	}
	return v, highest
}

// advance leaves a cursor in place for numbers that belong to another series.
func (c *cursor) advance(v verdict, highest position, explained bool) {
	if highest.epoch != nil && !c.ahead(highest) && (v != restarted || !explained) {
		c.moveTo(highest)
	}
}

// checkChange weighs a price change's numbers under every rule, and says what went missing before
// it, if anything. A market that we do not follow has no book, but uses up the link's numbers.
func (d *decoder) checkChange(s *stream, b *book) (v verdicts, gap string) {
	var highest position
	var last [ruleCount]uint64
	cursors := [ruleCount]*cursor{perLink: &s.Counters[0], perLinkWithBooks: &s.Counters[1]}
	if b != nil {
		cursors[perMarket] = &b.Shared
		for token := range b.Cursors {
			// The other token's book says nothing of where this one's numbers stand.
			if c := &b.Cursors[token]; c.Based || !b.based() {
				own, _ := c.judge(d.positions, token)
				if own > v[perToken] {
					v[perToken] = own
					last[perToken] = c.Seq
				}
			}
		}
	}
	for r, c := range cursors {
		if c != nil {
			v[r], highest = c.judge(d.positions, anyToken)
			last[r] = c.Seq
		}
	}
	n := d.learned
	for r, c := range cursors {
		if c != nil {
			c.advance(v[r], highest, n.explains(&v, perToken))
		}
	}
	s.Changed = true
	if r, found := n.hole(&v); found {
		gap = fmt.Sprintf("seq %d came after %d", highest.seq, last[r])
		d.linkGap = d.linkGap || r >= perLink
	}
	n.strike(&v)
	n.score(&v)
	d.learn(n)
	return v, gap
}

// checkBook weighs a book's number under the rules that count a whole link. Under the others a
// book makes good all that came before it.
func (d *decoder) checkBook(s *stream, at position) {
	var v verdicts
	n := d.learned
	for i := range s.Counters {
		r := perLink + rule(i)
		c := &s.Counters[i]
		switch next := c.Seq + uint64(i); {
		case c.Epoch == "":
			c.moveTo(at)
		case c.Epoch != string(at.epoch) || at.seq < c.Seq:
		case !s.Changed && n.narrowest() < perLink:
			c.moveTo(at) // The first books' numbers may be unrelated.
		case at.seq < next:
			v[r] = behind
		case at.seq == next:
			v[r] = fits
			c.moveTo(at)
		default:
			v[r] = skipped
			c.moveTo(at)
		}
	}
	_, found := n.hole(&v)
	d.linkGap = d.linkGap || found
	n.strike(&v)
	d.learn(n)
}

// learn keeps what a message has taught, and tells operators when that changes the rule.
func (d *decoder) learn(n numbering) {
	was := d.learned
	if n == was {
		return
	}
	d.learned = n
	*d.numberings.Edit("") = n
	if text := n.String(); text != was.String() || was == (numbering{}) {
		d.out.Report().State("sequence", text)
		if n.Disregarded != was.Disregarded {
			d.out.Envelopes[len(d.out.Envelopes)-1].Remark = text
		}
	}
}

// noteGap suspends a market until its next book.
func (d *decoder) noteGap(e *feed.Envelope, m *market, b *book, gap string) {
	b.lose()
	m.change(e).Lost = true
	if e.Remark == "" {
		e.Remark = fmt.Sprintf("market %q waits for a new book: %s", m.ID, gap)
	}
	// The engine would ask too, but later if another market has long been waiting.
	e.Requests = append(e.Requests, feed.Request{Stream: m.Stream, IDs: []string{m.ID}})
}

// describeNumbering is the fact to state at a link's first book.
func (d *decoder) describeNumbering(at position) string {
	switch {
	case d.payload.Topic == topicUnchecked:
		return "seq is ignored, as the option sequence says, so a lost change goes unnoticed"
	case at.epoch == nil:
		return "books carry no epoch and seq, so a lost change goes unnoticed"
	}
	return d.learned.String()
}
