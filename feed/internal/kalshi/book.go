package kalshi

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// bid is one level as Kalshi writes it, with its price in millionths of a dollar.
type bid struct {
	price uint64
	size  odds.Amount
}

// sideKeys holds the names that a snapshot's sides have had, newest first. The last
// is in cents.
var sideKeys = [2][3]string{{"yes_dollars_fp", "yes_dollars", "yes"}, {"no_dollars_fp", "no_dollars", "no"}}

func (d *decoder) takeBook(topic string) error {
	f := &d.frame
	isSnapshot := f.kind.Is("orderbook_snapshot")
	if fresh, err := d.place(isSnapshot); !fresh {
		return err
	}
	m := d.markets.GetBytes(f.ticker.Text)
	switch {
	case isSnapshot && (m != nil || d.recorded):
		return d.takeSnapshot(topic)
	case !isSnapshot && m != nil && m.Booked == d.stream.Losses:
		d.takeDelta(topic, m)
	default:
		// A difference means nothing without the book that it applies to.
		d.delta()
	}
	return nil
}

func (d *decoder) delta() *feed.Envelope {
	e := d.numbered(feed.Delta, d.stream.Seq)
	e.Time = d.frameTime()
	e.Backdated = !d.frame.kind.Is("orderbook_delta")
	return e
}

func (d *decoder) frameTime() int64 {
	if t := d.frame.time(); t != 0 || !d.recorded {
		return t
	}
	return d.now
}

func (d *decoder) takeSnapshot(topic string) error {
	ticker := string(d.frame.ticker.Text)
	m, err := d.edit(ticker)
	if err != nil {
		d.delta()
		return err
	}
	var yesPriced bool
	if err = d.readSides(); err == nil {
		d.inferPricing(topic)
		yesPriced = len(d.bids[no]) > 0 && d.yesPriced(topic)
	}
	c := d.change(d.delta(), ticker, m)
	if err != nil {
		m.Booked = 0
		c.Invalid = err.Error()
		return nil
	}
	c.Books = true
	d.notePlay(c, m)
	m.Booked = d.stream.Losses
	s := selection(c, yes)
	for side, bids := range d.bids {
		for _, b := range bids {
			s.Levels = append(s.Levels, level(side == int(no), yesPriced, b))
		}
	}
	return nil
}

func (d *decoder) takeDelta(topic string, m *market) {
	f := &d.frame
	isNo := f.side.Is("no")
	yesPriced := isNo && d.yesPriced(topic)
	change := either(f.change, f.oldChange)
	op := feed.Add
	if len(change.Text) > 0 && change.Text[0] == '-' {
		change.Text = change.Text[1:]
		op = feed.Subtract
	}
	b, err := readBid(f.price, f.cents, change)
	if !isNo && !f.side.Is("yes") {
		err = fmt.Errorf("the side %.40q is neither yes nor no", f.side.Text)
	}
	c := d.delta().AddMarket()
	c.ID = append(c.ID, f.ticker.Text...)
	if err != nil {
		d.markets.Edit(string(f.ticker.Text)).Booked = 0
		c.Invalid = err.Error()
		return
	}
	d.notePlay(c, m)
	s := selection(c, yes)
	l := level(isNo, yesPriced, b)
	l.Op = op
	s.Levels = append(s.Levels, l)
}

// level places a bid on the yes selection. A bid for yes is there to be laid, and a
// bid for no is an offer of yes, there to be backed.
func level(isNo, yesPriced bool, b bid) feed.LevelChange {
	if !isNo {
		return feed.LevelChange{Ladder: feed.Lay, Price: oddsAt(b.price), Size: b.size}
	}
	if !yesPriced {
		b.price = dollar - b.price
	}
	return feed.LevelChange{Ladder: feed.Back, Price: oddsAt(b.price), Size: b.size}
}

func readBid(dollars, cents, size wire.Value) (b bid, err error) {
	if b.price, err = readMoney(dollars, cents); err != nil {
		return b, err
	}
	if b.price == 0 || b.price == dollar {
		return b, errors.New("a level is priced at 0 or 1 dollar")
	}
	if !size.Scalar() {
		return b, errors.New("a level has no size")
	}
	b.size, err = odds.ParseAmount(size.Text)
	return b, err
}

// readSides fills d.bids. Kalshi leaves an empty side out, so a side under a name
// that we do not know must not pass for an empty one.
func (d *decoder) readSides() error {
	var (
		r     wire.Reader
		forms [2][3]wire.Value
		// unlisted holds an unknown key that may be each side, and one that may be both.
		unlisted [3][]byte
	)
	r.Reset(d.frame.msg)
	for key := range r.Object() {
		v := r.Value()
		s := slices.IndexFunc(sideNames[:], func(name string) bool {
			return len(key) >= len(name) && string(key[:len(name)]) == name && (len(key) == len(name) || key[len(name)] == '_')
		})
		if form := slices.Index(sideKeys[max(s, 0)][:], string(key)); form >= 0 {
			forms[s][form] = v
		} else if s >= 0 && !v.Null() {
			unlisted[s] = key
		} else if v.Type == wire.Array || v.Type == wire.Object {
			unlisted[2] = key
		}
	}
	for s := range forms {
		if err := d.readSide(side(s), &forms[s]); err != nil {
			return fmt.Errorf("the %s side: %w", sideNames[s], err)
		}
	}
	empty := [3]bool{len(d.bids[yes]) == 0, len(d.bids[no]) == 0, len(d.bids[yes])+len(d.bids[no]) == 0}
	for i, key := range unlisted {
		if key != nil && empty[i] {
			return fmt.Errorf("the book is in a shape that we do not know, with the key %.40q", key)
		}
	}
	return nil
}

// readSide takes the newest form that has levels.
func (d *decoder) readSide(s side, forms *[3]wire.Value) error {
	d.bids[s] = d.bids[s][:0]
	for form, v := range forms {
		if v.Type == wire.Missing || v.Null() || len(d.bids[s]) > 0 {
			continue
		}
		if v.Type != wire.Array {
			return errors.New("it is not a list")
		}
		var r wire.Reader
		r.Reset(v.Text)
		for range r.Array() {
			var cells [2]wire.Value
			if r.Tuple(cells[:]) != len(cells) {
				return errors.New("a level is not a pair of price and size")
			}
			dollars := cells[0]
			cents := wire.Value{}
			if form == len(forms)-1 {
				dollars, cents = cents, dollars
			}
			b, err := readBid(dollars, cents, cells[1])
			if err != nil {
				return err
			}
			d.bids[s] = append(d.bids[s], b)
		}
	}
	return nil
}
