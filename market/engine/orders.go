package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/normalizer"
)

// Follow moves canonical markets to another source, and lifts what an earlier source had
// shut. It takes those that meet every condition that is set, of which there must be one.
type Follow struct {
	Market string `json:"market,omitempty"`
	Event  string `json:"event,omitempty"`
	// From is the feed that they follow now.
	From string `json:"from,omitempty"`
	// To is a feed or a source's ID, which they then follow until it has a fault. Empty
	// means the best that is healthy, and gives them back to the policy.
	To string `json:"to,omitempty"`
}

// Map changes which providers' events are one. Exactly one field is set.
type Map struct {
	Decisions []normalizer.Decision `json:"decisions,omitempty"`
	// Unlink is a provider's event, as FEED:PROVIDER_ID.
	Unlink string `json:"unlink,omitempty"`
}

// moves reports whether the order names a provider's event as the one to move.
func (order *Map) moves(key string) bool {
	return order.Unlink == key || slices.ContainsFunc(order.Decisions, func(d normalizer.Decision) bool { return d.Source == key })
}

// Mappings says how providers' events are matched.
type Mappings struct {
	Sources     []normalizer.Source     `json:"sources"`
	Suggestions []normalizer.Suggestion `json:"suggestions"`
	Decisions   []normalizer.Decision   `json:"decisions"`
}

var errNoMatching = errors.New("matching is turned off, so there are no canonical markets")

// Mappings visits every event.
func (e *Engine) Mappings() (Mappings, error) {
	if e.canon == nil {
		return Mappings{}, errNoMatching
	}
	c := e.canon.catalog
	return Mappings{c.Sources(), c.Suggestions(), c.Decisions()}, nil
}

func (k *canon) decide(order *Map) error {
	if order.Unlink != "" {
		return k.catalog.Unlink(order.Unlink)
	}
	if len(order.Decisions) == 0 {
		return errors.New("the command holds no decision")
	}
	return k.catalog.Decide(order.Decisions)
}

func (k *canon) handoff(order *Follow) error {
	if *order == (Follow{To: order.To}) {
		return errors.New("name a market, an event or the feed to move from")
	}
	found, moved := false, false
	for _, c := range k.markets {
		q := &c.Quote
		if order.Market != "" && order.Market != q.Market || order.Event != "" && order.Event != q.Event.ID ||
			order.From != "" && order.From != q.Feed {
			continue
		}
		found = true
		// An order for a whole feed is no judgement on any one game.
		named := order.Market != "" || order.Event != ""
		f := k.target(c, order.To)
		if f == nil {
			continue
		}
		moved = true
		if named || c.results.Final() == nil {
			k.handOver(c, f, order.To != "", named)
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

// handOver moves a market on an operator's word. To overrule is to take the new source's word
// against any other's on the result and on whether play has begun.
func (k *canon) handOver(c *canonical, to *feeder, pinned, overrule bool) {
	c.follower.Handoff(to.id, pinned)
	step := k.touch(c)
	step.review = true
	step.handedOff = true
	if overrule {
		c.follower.PlayWaived = true
		c.results.Overrule(to.id)
	}
}

// target returns the best of a market's feeders that a feed or an ID names, or nil.
func (k *canon) target(c *canonical, to string) *feeder {
	var (
		feeders []*feeder
		sources []failover.Source
	)
	for _, f := range c.feeders {
		if to == "" || to == f.id || to == f.lead().Quote.Feed {
			feeders, sources = append(feeders, f), append(sources, k.assess(f))
		}
	}
	if len(feeders) == 0 {
		return nil
	}
	return feeders[c.follower.Best(sources)]
}
