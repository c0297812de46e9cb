package oddsapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/intern"
)

// longTextBytes is more than the ID and name of a real market take together.
const longTextBytes = 512

// builder turns a reply's outcomes into markets. One market key of the API becomes a
// market for each player and line, and a key that ends in _lay joins the one without.
type builder struct {
	reply  *reply
	format odds.Format
	limits ageLimits
	// nowMS is the time of the poll, or 0 if it is not known.
	nowMS int64

	// weight counts the reply's markets, and each of them again for every longTextBytes of its ID and name.
	weight, replyBytes int

	envelope *feed.Envelope
	// index finds the envelope's markets by ID.
	index    map[string]int
	id, line []byte
	meanings meanings
	// details is the memory for those of a reply's markets, and the first detailsUsed are taken.
	details     []*feed.MarketDetails
	detailsUsed int
}

func (b *builder) begin(e *feed.Envelope) {
	b.envelope = e
	if b.index == nil {
		b.index = map[string]int{}
	}
	clear(b.index)
}

// addEvent takes the scores of the event's sport, or nil.
func (b *builder) addEvent(e *event, scores *scoreboard) error {
	details := describeEvent(e)
	details.Score = feed.Some(scores.score(e.id, b.nowMS))
	b.meanings.setSport(details.Sport.Value)
	first := len(b.envelope.Markets)
	for i := e.bookmakers.from; i < e.bookmakers.to; i++ {
		book := &b.reply.bookmakers[i]
		details.Bookmaker = feed.Some(intern.Bytes(book.key))
		details.BookmakerName = feed.Some(intern.Bytes(book.title))
		for j := book.markets.from; j < book.markets.to; j++ {
			o := offer{event: e, book: book, market: &b.reply.markets[j], details: &details}
			o.plainKey, o.isLay = bytes.CutSuffix(o.key, []byte("_lay"))
			o.meaning = b.meanings.of(o.plainKey)
			if err := b.addOffer(&o); err != nil {
				return err
			}
		}
	}
	for i := first; i < len(b.envelope.Markets); i++ {
		finish(&b.envelope.Markets[i], e)
	}
	return nil
}

// finish suspends what has no price, and sorts the selections: the API's order is its own affair,
// and must not make a revision.
func finish(c *feed.MarketChange, e *event) {
	priced := false
	for i := range c.Selections {
		s := &c.Selections[i]
		priced = priced || len(s.Levels) > 0
		if len(s.Levels) == 0 {
			s.Status = feed.Some(feed.SelectionSuspended)
		}
	}
	if !priced && c.Invalid == "" {
		c.Status = feed.Some(feed.Suspended)
	}
	slices.SortFunc(c.Selections, func(x, y feed.SelectionChange) int {
		return cmp.Or(cmp.Compare(rank(e, x.ID), rank(e, y.ID)), bytes.Compare(x.ID, y.ID))
	})
}

func (b *builder) addOffer(o *offer) error {
	if o.outcomes.from == o.outcomes.to {
		b.reply.report.Omit("market_without_outcomes", fmt.Sprintf("%.60s/%.60s/%.60s", o.event.id, o.book.key, o.key))
	}
	first := len(b.envelope.Markets)
	for i := o.outcomes.from; i < o.outcomes.to; i++ {
		b.addOutcome(o, &b.reply.outcomes[i])
		if err := wire.Markets.Check(b.weight, b.replyBytes); err != nil {
			return err
		}
	}
	if o.bet.hasOwnLine() && !o.bet.alternate {
		markMainLines(b.envelope.Markets[first:])
	}
	return nil
}

// markMainLines takes the markets of one key. Where that lists several lines for a participant,
// the main one is that whose prices are closest.
func markMainLines(markets []feed.MarketChange) {
	if len(markets) == 1 && markets[0].Details.Participant.Set {
		markets[0].Details.Main = feed.Some(true)
		return
	}
	best := map[string]*feed.MarketChange{}
	for i := range markets {
		c := &markets[i]
		participant := c.Details.Participant
		if rival := best[participant.Value]; participant.Set && (rival == nil || isMoreEven(c, rival)) {
			best[participant.Value] = c
		}
	}
	for _, c := range best {
		c.Details.Main = feed.Some(true)
	}
}

func isMoreEven(c, rival *feed.MarketChange) bool {
	return cmp.Or(cmp.Compare(len(rival.Selections), len(c.Selections)), cmp.Compare(skew(c), skew(rival)), bytes.Compare(c.ID, rival.ID)) < 0
}

// skew returns how far the market's prices are from evens, at the most, as a probability.
func skew(c *feed.MarketChange) (most float64) {
	for i := range c.Selections {
		probability := 0.0
		if levels := c.Selections[i].Levels; len(levels) > 0 {
			num, den := levels[0].Price.Ratio()
			probability = float64(den) / float64(num)
		}
		most = max(most, math.Abs(probability-0.5))
	}
	return most
}

func (b *builder) addOutcome(of *offer, o *outcome) {
	lineErr := b.readLine(of.event, of.plainKey, o)
	c := b.market(of, o.player)
	c.UpdatedAt = min(c.UpdatedAt, of.updatedMS)
	b.limitAge(c, of)
	if err := cmp.Or(lineErr, b.addPrice(c, o, of.isLay)); err != nil && c.Invalid == "" {
		c.Invalid = err.Error()
	}
}

// market finds or adds the offer's market for a player and b.line.
func (b *builder) market(of *offer, player []byte) *feed.MarketChange {
	e := of.event
	b.id = append(b.id[:0], e.id...)
	for _, part := range [...][]byte{of.book.key, of.plainKey, player, b.line} {
		if len(part) > 0 {
			b.id = append(append(b.id, '/'), part...)
		}
	}
	if last := len(b.envelope.Markets) - 1; last >= 0 && bytes.Equal(b.envelope.Markets[last].ID, b.id) {
		return &b.envelope.Markets[last] // A market's outcomes mostly come together.
	}
	if i, known := b.index[string(b.id)]; known {
		return &b.envelope.Markets[i]
	}
	b.index[string(b.id)] = len(b.envelope.Markets)
	c := b.envelope.AddMarket()
	c.ID = append(c.ID, b.id...)
	c.InPlay = feed.Some(e.startMS != 0 && e.startMS <= b.nowMS)
	c.PlayByClock = true
	c.UpdatedAt = of.updatedMS
	c.Details = b.takeDetails()
	if !of.describe(c.Details, player, b.line) {
		b.reply.report.Omit("unknown_market_type", fmt.Sprintf("%.200s", b.id))
	}
	b.weight += 1 + (len(b.id)+len(c.Details.Name.Value))/longTextBytes
	return c
}

func (b *builder) takeDetails() *feed.MarketDetails {
	const maxKept = 4096
	if b.detailsUsed == maxKept {
		return new(feed.MarketDetails)
	}
	if b.detailsUsed == len(b.details) {
		b.details = append(b.details, new(feed.MarketDetails))
	}
	b.detailsUsed++
	return b.details[b.detailsUsed-1]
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
// a time in the future counts as now.
func (b *builder) limitAge(c *feed.MarketChange, of *offer) {
	at := b.limits.staleAt(min(of.updatedMS, b.nowMS), of.event.startMS, of.bet.kind == catalog.Outright)
	if at == never {
		return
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
	level.Size = b.readLimit(o)
	if level.Price.IsZero() || level.Size == odds.Millionths(0) {
		return nil // A price of 1, or a limit of 0, is how a bookmaker takes no bets.
	}
	if i := slices.IndexFunc(s.Levels, func(l feed.LevelChange) bool { return l.Ladder == level.Ladder }); i < 0 {
		s.Levels = append(s.Levels, level)
	} else if s.Levels[i].Price != level.Price {
		return fmt.Errorf("the outcome %.40q has two prices", o.name)
	}
	return nil
}

// readLimit returns the most that may be staked on an outcome, which most bookmakers do not state.
func (b *builder) readLimit(o *outcome) odds.Amount {
	if o.limit.Type == wire.Missing {
		return odds.Amount{}
	}
	limit, err := o.limit.Amount()
	if err != nil {
		b.reply.report.Omit("unreadable_limit", fmt.Sprintf("%.100s: %v", b.id, err))
		return odds.Amount{}
	}
	return limit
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
	s.Name = feed.Some(intern.Bytes(name))
	return s
}
