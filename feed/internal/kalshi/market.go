package kalshi

import (
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

// maxMarkets bounds the decoder's memory.
const maxMarkets = 1_000_000

// The statuses that need a name of their own. A market's is one of Kalshi's words.
const (
	active     = "active"
	inactive   = "inactive"
	determined = "determined"
	disputed   = "disputed"
	finalized  = "finalized"
)

var statuses = map[string]feed.Status{
	"initialized": feed.Suspended, active: feed.Open, inactive: feed.Suspended, "closed": feed.Closed,
	determined: feed.Closed, disputed: feed.Closed, "amended": feed.Closed, finalized: feed.Closed,
}

// market is what the decoder remembers of one.
type market struct {
	lifecycleState
	Event string `json:"event,omitempty"`
	// Index is the exchange's shard that trades it.
	Index int `json:"index,omitempty"`
	// Shown is set once the engine has it.
	Shown bool `json:"shown,omitempty"`
	// Start is its game's, or 0. InPlay is set once the engine has been told that this has passed.
	Start  int64 `json:"start,omitempty"`
	InPlay bool  `json:"in_play,omitempty"`
	// Booked is the stream's Losses as of its last snapshot, and Listed the last poll
	// that had it.
	Booked uint64 `json:"booked,omitempty"`
	Listed uint64 `json:"listed,omitempty"`
	// HeardAt is when a lifecycle event last changed its lifecycle state.
	HeardAt int64 `json:"heard_at,omitempty"`
	// AsOf is the time of the newest reply on it. Unconfirmed is set while that is older than the
	// lifecycle events that we have, which for this market reach back to WatchedSince.
	AsOf         int64 `json:"as_of,omitempty"`
	WatchedSince int64 `json:"watched_since,omitempty"`
	Unconfirmed  bool  `json:"unconfirmed,omitempty"`
	// RevisedAt is when its metadata last changed. It is Outdated until a later reply has described it.
	RevisedAt int64 `json:"revised_at,omitempty"`
	Outdated  bool  `json:"outdated,omitempty"`
	// TradedAt is when its last trade was heard.
	TradedAt int64 `json:"traded_at,omitempty"`
}

// lifecycleState is what decides whether a market trades, and how it ended.
type lifecycleState struct {
	Status  string `json:"status"`
	CloseAt int64  `json:"close_at,omitempty"`
	// Absent is set while we do not follow the market.
	Absent bool   `json:"absent,omitempty"`
	Result string `json:"result,omitempty"`
	// Value is what a yes contract pays on a scalar result.
	Value feed.Optional[uint64] `json:"value,omitzero"`
}

func (s *lifecycleState) trades(now int64) bool {
	return s.Status == active && !s.Absent && (s.CloseAt == 0 || now < s.CloseAt)
}

// edit returns a market to change. A new one counts as active, which is all that a
// recording says of most.
func (d *decoder) edit(ticker string) (*market, error) {
	if d.markets.Get(ticker) != nil {
		return d.markets.Edit(ticker), nil
	}
	if !validTicker(ticker) {
		return nil, fmt.Errorf("%.40q is not a market ticker", ticker)
	}
	if d.markets.Len() >= maxMarkets {
		return nil, fmt.Errorf("more than %d markets", maxMarkets)
	}
	m := d.markets.Edit(ticker)
	m.Status = active
	if heard := d.unlisted.Get(ticker); heard != nil {
		*m = *heard
		d.unlisted.Delete(ticker)
	}
	m.WatchedSince = d.stream.PolledAt - restLagMS
	d.awaited.Remove(ticker)
	return m, nil
}

// change adds a change to a market, which introduces one that the engine lacks.
func (d *decoder) change(e *feed.Envelope, ticker string, m *market) *feed.MarketChange {
	c := e.AddMarket()
	c.ID = append(c.ID, ticker...)
	if !m.Shown {
		m.Shown = true
		c.Mirrored = true
		c.Details = &feed.MarketDetails{Name: feed.Some(ticker), SizeUnit: feed.Some("contracts")}
		selection(c, yes).Name = feed.Some("Yes")
		selection(c, no).Name = feed.Some("No")
		d.state(c, m)
	}
	return c
}

// selection returns the change to one side, valid until the next call.
func selection(c *feed.MarketChange, s side) *feed.SelectionChange {
	for len(c.Selections) <= int(s) {
		added := c.AddSelection()
		added.ID = append(added.ID, sideNames[len(c.Selections)-1]...)
	}
	return &c.Selections[s]
}

// move gives a market a new lifecycle state, and returns the change that says so.
func (d *decoder) move(e *feed.Envelope, ticker string, m *market, to lifecycleState) *feed.MarketChange {
	// Reopening cancels the resting orders, and no delta is promised for that.
	reopens := m.Shown && !d.recorded && !m.trades(d.now) && to.trades(d.now)
	from := m.lifecycleState
	m.lifecycleState = to
	c := d.change(e, ticker, m)
	d.state(c, m)
	if reopens {
		c.Lost = true
	}
	if _, known := statuses[to.Status]; !known && to.Status != from.Status {
		c.Invalid = fmt.Sprintf("the status %.40q is not one that we know", to.Status)
	}
	if _, known := to.payout(); !known && to.Result != from.Result && to.Result != "" && to.Result != "void" {
		c.Invalid = fmt.Sprintf("the result %.40q is not one that we know, or lacks its value", to.Result)
	}
	return c
}

// state writes a market's status, scheduled close and result.
func (d *decoder) state(c *feed.MarketChange, m *market) {
	status := statuses[m.Status]
	exchange := d.exchange.Get("")
	if m.Absent {
		status = feed.Closed
	} else if status == feed.Open && (d.stream.Doubt != 0 || m.Unconfirmed || m.Outdated || exchange != nil && exchange.halts(m.Index)) {
		status = feed.Suspended
	}
	c.Status = feed.Some(status)
	c.Deadline = feed.Some(feed.Deadline{At: m.CloseAt, Then: feed.Closes})
	for _, s := range []side{yes, no} {
		outcome, share := m.outcome(s)
		change := selection(c, s)
		change.Status = feed.Some(outcome)
		change.Settlement = &feed.Settlement{DeadHeatFactor: feed.Some(share)}
	}
}

// notePlay tells the engine when a market's scheduled start has passed, which is all that Kalshi shows of play.
func (d *decoder) notePlay(c *feed.MarketChange, m *market) {
	if inPlay := m.Start != 0 && m.Start <= d.now; inPlay != m.InPlay {
		d.markets.Edit(string(c.ID)).InPlay = inPlay
		c.InPlay = feed.Some(inPlay)
		c.PlayByClock = true
	}
}

// payout returns what a yes contract pays, in millionths of a dollar.
func (s *lifecycleState) payout() (_ uint64, known bool) {
	switch s.Result {
	case "yes":
		return dollar, true
	case "no":
		return 0, true
	}
	return s.Value.Value, s.Result == "scalar" && s.Value.Set
}

// outcome shows a contract that pays part of a dollar as a dead heat, which is the
// same sum: that share of the stake wins at full odds.
func (s *lifecycleState) outcome(of side) (_ feed.SelectionStatus, share odds.Amount) {
	pays, known := s.payout()
	if of == no {
		pays = dollar - pays
	}
	switch {
	case s.Result == "void":
		return feed.SelectionVoid, share
	case !known && statuses[s.Status] == feed.Closed:
		return feed.SelectionSuspended, share
	case !known:
		return feed.SelectionActive, share
	case pays == 0:
		return feed.SelectionLost, share
	case pays < dollar:
		share = odds.Millionths(pays)
	}
	return feed.SelectionWon, share
}

// restateAll follows a change to something that every market's status depends on.
func (d *decoder) restateAll() {
	e := d.out.Add(feed.Aside, "")
	for ticker := range d.markets.Keys() {
		if m := d.markets.Get(ticker); m.Shown && m.Status == active {
			d.state(d.change(e, ticker, m), m)
		}
	}
}
