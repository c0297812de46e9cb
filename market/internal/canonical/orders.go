package canonical

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/normalizer"
)

// Handoff moves canonical markets to another source, and lifts what an earlier source had
// shut. It takes those that meet every condition that is set, of which there must be one.
type Handoff struct {
	Market string `json:"market,omitempty"`
	Event  string `json:"event,omitempty"`
	// From is the feed that they follow now.
	From string `json:"from,omitempty"`
	// To is a feed or a source's ID, which they then follow until it has a fault. Empty
	// means the best that is healthy, and gives them back to the policy.
	To string `json:"to,omitempty"`
}

// Map changes which providers' events or markets are one. Exactly one field is set.
type Map struct {
	Decisions []normalizer.Decision `json:"decisions,omitempty"`
	// Unlink is a provider's event, as FEED:PROVIDER_ID.
	Unlink string `json:"unlink,omitempty"`
	// Undo takes back every decision on a provider's event, or the one that made a market a guest.
	Undo string `json:"undo,omitempty"`
	// Forget is a spelling that was remembered.
	Forget       string        `json:"forget,omitempty"`
	AcceptMarket *AcceptMarket `json:"accept_market,omitempty"`
}

// Moves reports whether the order names a provider's event as the one to move.
func (order *Map) Moves(key string) bool {
	return order.Unlink == key || order.Undo == key || slices.ContainsFunc(order.Decisions, func(d normalizer.Decision) bool { return d.Source == key })
}

// Mappings says how providers' events are matched.
type Mappings struct {
	Sources     []normalizer.Source        `json:"sources"`
	Suggestions []normalizer.Suggestion    `json:"suggestions"`
	Decisions   []normalizer.Decision      `json:"decisions"`
	Spellings   []normalizer.Spelling      `json:"spellings"`
	Markets     []*normalizer.MarketRuling `json:"markets"`
}

// Mappings visits every event.
func (ev *Events) Mappings() (Mappings, error) {
	if ev.matcher == nil {
		return Mappings{}, ErrOff
	}
	m := ev.matcher
	return Mappings{m.Sources(), m.Suggestions(), m.Decisions(), m.Spellings(), m.MarketRulings()}, nil
}

// Explain says why a provider's event is or is not joined to another, or to any that was looked at.
func (ev *Events) Explain(source, target string) (normalizer.Explanation, error) {
	if ev.matcher == nil {
		return normalizer.Explanation{}, ErrOff
	}
	return ev.matcher.Explain(source, target)
}

// Decide carries out an operator's rulings.
func (ev *Events) Decide(order *Map) error {
	switch {
	case ev.matcher == nil:
		return ErrOff
	case order.Unlink != "":
		return ev.matcher.Unlink(order.Unlink)
	case order.Undo != "" && ev.matcher.MarketRulingOn(order.Undo) != nil:
		ev.dismissGuest(ev.matcher.MarketRulingOn(order.Undo))
		return nil
	case order.Undo != "":
		return ev.matcher.Undo(order.Undo)
	case order.Forget != "":
		return ev.matcher.ForgetSpelling(order.Forget)
	case order.AcceptMarket != nil:
		return ev.acceptMarket(order.AcceptMarket)
	case len(order.Decisions) == 0:
		return errors.New("the command holds no decision")
	}
	return ev.matcher.Decide(order.Decisions)
}

// Handoff carries out an operator's order.
func (set *Set) Handoff(order *Handoff) error {
	if set.State == nil {
		return ErrOff
	}
	if *order == (Handoff{To: order.To}) {
		return errors.New("name a market, an event or the feed to move from")
	}
	// An order for a whole feed is no judgement on any one game.
	named := order.Market != "" || order.Event != ""
	found, moved := false, false
	for c := range set.Markets.All() {
		if !order.takesIn(c) {
			continue
		}
		found = true
		if to := c.bestSource(order.To); to != nil {
			moved = true
			c.handOver(to, order.To != "", named)
		}
	}
	switch {
	case !found:
		return fmt.Errorf("%w: no canonical market fits", normalizer.ErrUnknown)
	case !moved:
		return fmt.Errorf("no market that fits has the source %.80q", order.To)
	}
	return nil
}

func (order *Handoff) takesIn(c *Market) bool {
	return (order.Market == "" || order.Market == c.ID()) &&
		(order.Event == "" || order.Event == normalizer.EventOf(c.ID())) &&
		(order.From == "" || order.From == c.Stream().Feed().Settings.Name)
}

// handOver moves the market on an operator's word. To overrule is to take the new source's word
// against any other's on the result and on whether play has begun. Without that, a settled market stays.
func (c *Market) handOver(to *source, pinned, overrule bool) {
	if !overrule && c.results.Final() != nil {
		return
	}
	c.follower.Handoff(to.id, pinned)
	c.Review()
	c.touch().handedOff = true
	if overrule {
		c.follower.PlayWaived = true
		c.results.Overrule(to.id)
	}
}

// bestSource returns the best of those that a feed or an ID names, or nil.
func (c *Market) bestSource(name string) *source {
	var (
		named []*source
		views []failover.Source
	)
	for _, s := range c.sources {
		if name == "" || name == s.id || name == s.lead().Stream.Feed().Settings.Name {
			named = append(named, s)
			views = append(views, s.assess())
		}
	}
	if len(named) == 0 {
		return nil
	}
	return named[c.follower.Best(views)]
}
