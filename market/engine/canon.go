package engine

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
	"github.com/oddspine/oddspine/normalizer"
)

// Matching makes one canonical market of those that several feeds have.
type Matching struct {
	// Shard is a part of every canonical ID.
	Shard string `json:"shard"`
	// Priority lists feeds, best first. An entry FEED/NAME stands for that feed's markets
	// of one bookmaker. Feeds that it leaves out follow in the order of Settings.Feeds.
	Priority []string `json:"priority,omitempty"`
	// BySport has lists that come before Priority, under normalizer.Sport's names.
	BySport map[string][]string `json:"by_sport,omitempty"`
	// Manual leaves failover to an operator.
	Manual bool `json:"manual,omitempty"`
	// DelayMS is how long a source's fault must last for a failover, and QuietMS how long
	// it must then have none to be moved back to.
	DelayMS int64              `json:"delay_ms"`
	QuietMS int64              `json:"quiet_ms"`
	Aliases []normalizer.Alias `json:"aliases,omitempty"`
}

// canon holds the canonical markets. The exported fields are saved.
type canon struct {
	// Settings has every feed in its Priority.
	Settings Matching `json:"settings"`
	// Now is the latest uptime of any feed's input, and ReviewAt when to look again at
	// the markets that are waiting.
	Now      int64 `json:"now"`
	ReviewAt int64 `json:"review_at"`
	// OrphansAt is when to drop what was inherited and never listed, in Unix milliseconds, or 0.
	OrphansAt int64 `json:"orphans_at,omitempty"`
	// ForgetAt is likewise for the games whose markets have all been dropped.
	ForgetAt int64 `json:"forget_at,omitempty"`

	policy  failover.Policy
	catalog *normalizer.Catalog
	events  map[string]*sourceEvent
	markets map[string]*canonical
	slots   slots[canonical]
	waiting map[*canonical]struct{}
	// latches are the latch rows, by market.
	latches map[string][]byte
	// games are keyed like events.
	games map[string]*game

	// Of the current step:
	touched []*canonical
	moves   map[[2]string]int
}

// sourceEvent is one provider's event, with its markets in no order.
type sourceEvent struct {
	key     string
	markets []*entry
}

// canonical is a market that follows one of its feeders.
type canonical struct {
	book.Published
	follower failover.Follower
	results  result.Ledger
	// feeders are in order of rank. current is nil only within a step.
	feeders []*feeder
	current *feeder
	// word is the status that current's provider last gave.
	word market.Status
	// watched are the streams that know it as one to review when they change.
	watched []*stream
	// streamID names the stream under which it was last published.
	streamID string
	slot     int

	unsaved, removed bool
	step             canonicalStep
}

// canonicalStep is what the current input has done to a canonical market.
type canonicalStep struct {
	touched bool
	// review means that its feeders' states may have changed, and rebuild that their
	// number or shape may have.
	review, rebuild bool
	// handedOff is set by an operator's order.
	handedOff bool
	// resettled is set if what its sources say of the result has changed.
	resettled bool
	// A review sets outdated if the game has moved on from the prices followed, and offeredElsewhere
	// if their provider has withdrawn a market that another still lists.
	outdated, offeredElsewhere bool
	change                     book.Change
}

// feeder is one source of a canonical market: a market, or several that each give one
// selection.
type feeder struct {
	id        string
	canonical *canonical
	partial   bool
	// picks has an item for each of the canonical market's selections.
	picks  []pick
	rank   int
	health failover.Health
	// departed is the market that it last lost, within a step.
	departed *entry
}

// pick is a selection of a source market. It is zero for one that is missing.
type pick struct {
	market *entry
	index  int
}

// lead returns the market that gives the feeder its stream and description, or nil.
func (f *feeder) lead() *entry {
	for _, p := range f.picks {
		if p.market != nil {
			return p.market
		}
	}
	return nil
}

// parts returns a pick for each of the feeder's markets, missing ones too.
func (f *feeder) parts() []pick {
	if f.partial {
		return f.picks
	}
	return f.picks[:1]
}

func (c *canonical) stream() *stream { return c.current.lead().stream }

func (k *canon) equip() {
	k.policy = failover.Policy{Manual: k.Settings.Manual, DelayMS: k.Settings.DelayMS, QuietMS: k.Settings.QuietMS}
	if k.catalog == nil {
		k.catalog = normalizer.NewCatalog(k.Settings.Shard, k.Settings.Aliases)
		k.events, k.markets, k.waiting = map[string]*sourceEvent{}, map[string]*canonical{}, map[*canonical]struct{}{}
		k.latches = map[string][]byte{}
		k.games = map[string]*game{}
	}
}

func (k *canon) touch(c *canonical) *canonicalStep {
	if !c.step.touched {
		c.step.touched, k.touched = true, append(k.touched, c)
	}
	return &c.step
}

// rank is lower for a source that is preferred.
func (k *canon) rank(m *entry, sport string) int {
	names := func(entry string) bool {
		feedName, bookmaker, narrow := strings.Cut(entry, "/")
		return feedName == m.Quote.Feed && (!narrow || strings.Contains(m.ProviderID(), "/"+bookmaker+"/"))
	}
	first := k.Settings.BySport[sport]
	if i := slices.IndexFunc(first, names); i >= 0 {
		return i
	}
	return len(first) + slices.IndexFunc(k.Settings.Priority, names)
}

// check says what is wrong with the settings.
func (m *Matching) check(feeds map[string]*source) error {
	for _, list := range append(slices.Collect(maps.Values(m.BySport)), m.Priority) {
		for _, entry := range list {
			if name, _, _ := strings.Cut(entry, "/"); feeds[name] == nil {
				return fmt.Errorf("the failover priority names %w: %.80q", ErrUnknownFeed, name)
			}
		}
	}
	return nil
}

// restartCanon takes a term's settings, once the feeds have.
func (e *Engine) restartCanon(settings *Settings) {
	if e.canon != nil && (settings.Matching == nil || settings.Matching.Shard != e.canon.Settings.Shard) {
		e.dropCanon()
	}
	if settings.Matching == nil {
		return
	}
	matching := *settings.Matching
	matching.Priority = slices.Clone(matching.Priority)
	for _, f := range settings.Feeds {
		matching.Priority = append(matching.Priority, f.Name)
	}
	k := e.canon
	if k == nil {
		k = &canon{Settings: matching}
		e.canon = k
		e.refileAll()
	}
	newAliases := len(matching.Aliases)+len(k.Settings.Aliases) > 0 && !reflect.DeepEqual(matching.Aliases, k.Settings.Aliases)
	newClock := e.in.Kind == Start
	if k.Settings, k.Now, k.ReviewAt = matching, max(k.Now, e.in.Uptime), Never; newClock {
		k.Now = e.in.Uptime
	}
	if k.equip(); newAliases {
		k.catalog.SetAliases(matching.Aliases)
	}
	for _, c := range k.markets {
		if newClock {
			c.restart(k.Now)
			e.unsaved.addCanonical(c)
		}
		if len(c.feeders) > 1 {
			k.touch(c).rebuild = true
		}
	}
}

func (c *canonical) restart(now int64) {
	c.follower.Restart()
	for _, f := range c.feeders {
		f.health = failover.Starting(now)
	}
}

func (e *Engine) refileAll() {
	for _, m := range byID(slices.Collect(e.slots.all())) {
		m.refile = true
		e.touch(m)
	}
}

func (e *Engine) dropCanon() {
	k := e.canon
	for _, id := range slices.Sorted(maps.Keys(k.markets)) {
		e.removeCanonical(k.markets[id])
	}
	e.shelveCanon()
	for m := range e.slots.all() {
		m.event = nil
		m.feeder = nil
	}
	e.canon = nil
	e.refileAll()
}

func (e *Engine) removeCanonical(c *canonical) {
	k := e.canon
	c.watch(nil)
	delete(k.markets, c.Quote.Market)
	delete(k.waiting, c)
	k.slots.remove(c.slot)
	e.unsaved.addCanonical(c)
	c.removed = true
	if c.Quote.Revision != 0 {
		e.announceRemoval(&c.Quote)
	}
}

// watch files the market with the streams whose changes call for a review of it.
func (c *canonical) watch(streams []*stream) {
	for _, s := range c.watched {
		delete(s.watchers, c)
	}
	for _, s := range streams {
		if s.watchers == nil {
			s.watchers = map[*canonical]struct{}{}
		}
		s.watchers[c] = struct{}{}
	}
	c.watched = streams
}
