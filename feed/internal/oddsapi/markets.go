package oddsapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// longTextBytes is more than the ID and name of a real market take together.
const longTextBytes = 512

// builder turns a reply's outcomes into markets. One market key of the API becomes a
// market for each player and line, and a key that ends in _lay joins the one without.
type builder struct {
	reply  *reply
	format odds.Format
	// maxAgeMS is 0 for none. nowMS is the time of the poll, or 0 if it is not known.
	maxAgeMS, nowMS int64

	// weight counts the reply's markets, and each of them again for every longTextBytes of its ID and name.
	weight, replyBytes int

	envelope *feed.Envelope
	// index finds the envelope's markets by ID.
	index    map[string]int
	id, line []byte
	details  feed.MarketDetails
}

func (b *builder) begin(e *feed.Envelope) {
	b.envelope = e
	if b.index == nil {
		b.index = map[string]int{}
	}
	clear(b.index)
}

func (b *builder) addEvent(e *event) error {
	b.details = describeEvent(e)
	first := len(b.envelope.Markets)
	for _, book := range within(b.reply.bookmakers, e.bookmakers) {
		for _, m := range within(b.reply.markets, book.markets) {
			for i := m.outcomes.from; i < m.outcomes.to; i++ {
				b.addOutcome(e, &book, &m, &b.reply.outcomes[i])
				if err := wire.Markets.Check(b.weight, b.replyBytes); err != nil {
					return err
				}
			}
		}
	}
	// The API's order is its own affair, and must not make a revision.
	for i := first; i < len(b.envelope.Markets); i++ {
		slices.SortFunc(b.envelope.Markets[i].Selections, func(x, y feed.SelectionChange) int {
			return cmp.Or(cmp.Compare(rank(e, x.ID), rank(e, y.ID)), bytes.Compare(x.ID, y.ID))
		})
	}
	return nil
}

func (b *builder) addOutcome(e *event, book *bookmaker, m *market, o *outcome) {
	key, isLay := bytes.CutSuffix(m.key, []byte("_lay"))
	lineErr := b.readLine(e, key, o)
	b.id = append(b.id[:0], e.id...)
	for _, part := range [...][]byte{book.key, key, o.player, b.line} {
		if len(part) > 0 {
			b.id = append(append(b.id, '/'), part...)
		}
	}
	i, known := b.index[string(b.id)]
	if !known {
		i = len(b.envelope.Markets)
		b.index[string(b.id)] = i
		c := b.envelope.AddMarket()
		c.ID = append(c.ID, b.id...)
		c.InPlay = feed.Some(e.startMS != 0 && e.startMS <= b.nowMS)
		c.PlayByClock = true
		c.UpdatedAt = m.updatedMS
		c.Details = describeMarket(b.details, book.title, key, o.player, b.line)
		b.weight += 1 + (len(b.id)+len(c.Details.Name.Value))/longTextBytes
	}
	c := &b.envelope.Markets[i]
	c.UpdatedAt = min(c.UpdatedAt, m.updatedMS)
	b.limitAge(c, m.updatedMS, e.startMS)
	if err := cmp.Or(lineErr, b.addPrice(c, o, isLay)); err != nil && c.Invalid == "" {
		c.Invalid = err.Error()
	}
}

// readLine sets b.line. The away team's point is turned into the home team's, so that
// the two sides of a spread meet in one market.
func (b *builder) readLine(e *event, key []byte, o *outcome) (err error) {
	b.line = b.line[:0]
	isSpread := bytes.Contains(key, []byte("spreads"))
	isAway := bytes.Equal(o.name, e.away)
	if o.point.Type == wire.Missing || o.point.Null() {
		if isSpread || bytes.Contains(key, []byte("totals")) {
			return fmt.Errorf("the outcome %.40q has no point", o.name)
		}
		return nil
	}
	if b.line, err = o.point.AppendSigned(b.line); err != nil {
		return err
	}
	switch {
	case isSpread && !isAway && !bytes.Equal(o.name, e.home):
		return fmt.Errorf("the spread's outcome %.40q is neither team", o.name)
	case !isAway || string(b.line) == "0":
	case b.line[0] == '-':
		b.line = slices.Delete(b.line, 0, 1)
	default:
		b.line = slices.Insert(b.line, 0, '-')
	}
	return nil
}

// limitAge goes by the oldest part of a market. One with no time is stale at once, and
// a time in the future counts as now. A price from before the start does not outlast it,
// since bookmakers withdraw theirs then and the API is slow to show that.
func (b *builder) limitAge(c *feed.MarketChange, updatedMS, startMS int64) {
	if b.maxAgeMS <= 0 {
		return
	}
	updatedMS = min(updatedMS, b.nowMS)
	at := updatedMS + b.maxAgeMS + 1
	if updatedMS < startMS {
		at = min(at, startMS)
	}
	if !c.Deadline.Set || at < c.Deadline.Value.At {
		c.Deadline = feed.Some(feed.Deadline{At: at, Then: feed.GoesStale})
	}
}

func (b *builder) addPrice(c *feed.MarketChange, o *outcome, isLay bool) (err error) {
	if len(o.name) == 0 {
		return errors.New("an outcome has no name")
	}
	s := selection(c, o.name)
	level := feed.LevelChange{Ladder: feed.Back}
	if isLay {
		level.Ladder = feed.Lay
	}
	if level.Price, err = o.price.Price(b.format); err != nil {
		return err
	}
	if b.format == odds.Decimal && bytes.HasPrefix(o.price.Text, []byte("-")) {
		return fmt.Errorf("%.40q is not a decimal price: see odds_format", o.price.Text)
	}
	if i := slices.IndexFunc(s.Levels, func(l feed.LevelChange) bool { return l.Ladder == level.Ladder }); i < 0 {
		s.Levels = append(s.Levels, level)
	} else if s.Levels[i] != level {
		return fmt.Errorf("the outcome %.40q has two prices", o.name)
	}
	return nil
}

// selection finds or adds one. It searches no further than the engine's bound on a
// market's selections, past which the market is invalid anyway.
func selection(c *feed.MarketChange, name []byte) *feed.SelectionChange {
	const maxSelections = 2048
	for i := range min(len(c.Selections), maxSelections) {
		if bytes.Equal(c.Selections[i].ID, name) {
			return &c.Selections[i]
		}
	}
	s := c.AddSelection()
	s.ID = append(s.ID, name...)
	s.Name = feed.Some(string(name))
	return s
}
