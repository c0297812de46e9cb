// Package canonical holds the canonical markets. It gives providers' markets our IDs, keeps what
// is known of each game, and publishes each canonical market from the one source that it follows.
// Which source that is is decided in package failover, and what result it shows in package result.
package canonical

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/step"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/normalizer"
)

// Settings make one canonical market of those that several feeds have.
type Settings struct {
	// Shard is a part of every canonical ID.
	Shard string `json:"shard"`
	// Priority lists feeds, best first. An entry FEED/NAME stands for that feed's markets
	// of one bookmaker. Feeds that it leaves out follow in the order of their own settings.
	Priority []string `json:"priority,omitempty"`
	// BySport has lists that come before Priority, under the catalog's IDs of sports.
	BySport map[string][]string `json:"by_sport,omitempty"`
	// Manual leaves failover to an operator.
	Manual bool `json:"manual,omitempty"`
	// DelayMS is how long a source's fault must last for a failover, and QuietMS how long
	// it must then have none to be moved back to.
	DelayMS int64              `json:"delay_ms"`
	QuietMS int64              `json:"quiet_ms"`
	Aliases []normalizer.Alias `json:"aliases,omitempty"`
}

// Check says what is wrong with the settings, given the feeds.
func (s *Settings) Check(feeds map[string]*stream.Feed) error {
	for _, list := range append(slices.Collect(maps.Values(s.BySport)), s.Priority) {
		for _, entry := range list {
			if name, _, _ := strings.Cut(entry, "/"); feeds[name] == nil {
				return fmt.Errorf("the failover priority names %w: %.80q", stream.ErrUnknownFeed, name)
			}
		}
	}
	return nil
}

// rank is lower for a source that is preferred.
func (s *Settings) rank(m *stream.Market, sport string) int {
	names := func(entry string) bool {
		feedName, bookmaker, narrow := strings.Cut(entry, "/")
		return feedName == m.Stream.Feed().Settings.Name && (!narrow || m.Quote().Bookmaker == bookmaker || strings.Contains(m.ProviderID(), "/"+bookmaker+"/"))
	}
	first := s.BySport[sport]
	if i := slices.IndexFunc(first, names); i >= 0 {
		return i
	}
	return len(first) + slices.IndexFunc(s.Priority, names)
}

// State is what the engine's own row saves of a Set.
type State struct {
	// Settings has every feed in its Priority.
	Settings Settings `json:"settings"`
	// Now is the latest uptime of any feed's input, and ReviewAt when to look again at
	// the markets that are waiting.
	Now      int64 `json:"now"`
	ReviewAt int64 `json:"review_at"`
	// Rules is the normalizer.RulesVersion by which the markets have their IDs.
	Rules int `json:"rules,omitempty"`
	// OrphansAt is when to drop what was inherited and never listed, in Unix milliseconds, or 0.
	OrphansAt int64 `json:"orphans_at,omitempty"`
	// ForgetAt is likewise for the games whose markets have all been dropped.
	ForgetAt int64 `json:"forget_at,omitempty"`
}

// ErrOff refuses an order that needs canonical markets.
var ErrOff = errors.New("matching is turned off, so there are no canonical markets")

// Set is one shard's canonical markets. It has none while matching is off.
type Set struct {
	// State is nil while matching is off.
	State *State
	// StateUnsaved is set when more than its clock has changed.
	StateUnsaved bool
	Markets      book.Slots[Market]
	Events       Events

	step  *step.Step
	feeds *stream.Feeds
	// held says what operators hold of a quote.
	held      func(*market.Quote) *book.Held
	policy    failover.Policy
	index     record.Index[*Market]
	games     games
	mainLines mainLines
	control   controlRows
	// waiting are the markets to review at ReviewAt, and watchers those to review when a stream changes.
	waiting    map[*Market]struct{}
	watchers   map[*stream.Stream]map[*Market]struct{}
	workingSet book.WorkingSet[Market]
	unsaved    []*Market
	scratch    []byte

	// Of the current step:
	touched []*Market
	indexes []int
	moves   map[[2]string]int
}

// NewSet returns one with matching off.
func NewSet(current *step.Step, feeds *stream.Feeds, held func(*market.Quote) *book.Held) *Set {
	set := &Set{
		step: current, feeds: feeds, held: held,
		waiting: map[*Market]struct{}{}, watchers: map[*stream.Stream]map[*Market]struct{}{},
	}
	set.Events.set = set
	set.games.set = set
	set.control = controlRows{set: set, dormant: map[string][]byte{}}
	feeds.Markets.OnRemove = set.Events.release
	return set
}

// Begin starts a step, with at most so many markets left unpacked.
func (set *Set) Begin(unpacked int) {
	clear(set.touched)
	set.touched = set.touched[:0]
	set.indexes = set.indexes[:0]
	set.Events.relinked = nil
	set.workingSet.Trim(unpacked, (*Market).rest)
	if set.State != nil {
		set.State.Now = max(set.State.Now, set.step.Uptime)
	}
}

// Get returns the market with an ID, or nil.
func (set *Set) Get(id string) *Market { return set.index.Get(id) }

// Due returns the uptime from which any input would do something.
func (set *Set) Due() int64 {
	if set.State == nil {
		return failover.Never
	}
	return set.State.ReviewAt
}

// TurnOn takes a State that is new or restored.
func (set *Set) TurnOn(state *State) {
	set.State = state
	set.takePolicy()
	set.Events.matcher = normalizer.NewMatcher(state.Settings.Shard, state.Settings.Aliases)
	set.Events.byKey = map[string]*providerEvent{}
	set.Events.races = map[string][]string{}
	set.Events.respelt = map[[2]string]bool{}
	set.mainLines = mainLines{}
	set.games.byEvent = map[string]*game{}
	set.control.latches = map[string][]byte{}
}

func (set *Set) takePolicy() {
	s := &set.State.Settings
	set.policy = failover.Policy{Manual: s.Manual, DelayMS: s.DelayMS, QuietMS: s.QuietMS}
}

// Configure takes a term's or a reload's settings, once the feeds have. Nil turns matching off.
func (set *Set) Configure(settings *Settings, feeds []stream.Settings, newTerm bool) error {
	if set.State != nil && (settings == nil || settings.Shard != set.State.Settings.Shard) {
		set.TurnOff()
	}
	if settings == nil {
		return nil
	}
	own := *settings
	own.Priority = slices.Clone(own.Priority)
	for _, f := range feeds {
		own.Priority = append(own.Priority, f.Name)
	}
	if set.State == nil {
		set.TurnOn(&State{Settings: own, Rules: normalizer.RulesVersion})
		set.Events.rebindAll(anyMarket)
	}
	state := set.State
	if state.Rules != normalizer.RulesVersion {
		state.Rules = normalizer.RulesVersion
		set.Events.rebindAll(func(m *stream.Market) bool { return set.Events.CanonicalOf(m) != nil })
	}
	if len(own.Aliases)+len(state.Settings.Aliases) > 0 && !reflect.DeepEqual(own.Aliases, state.Settings.Aliases) {
		set.Events.matcher.SetAliases(own.Aliases)
	}
	state.Settings = own
	state.ReviewAt = failover.Never
	state.Now = max(state.Now, set.step.Uptime)
	if newTerm {
		state.Now = set.step.Uptime
	}
	set.takePolicy()
	for c := range set.Markets.All() {
		if newTerm {
			c.restart()
		}
		if len(c.sources) > 1 {
			c.touch().rebuild = true
		}
	}
	return set.control.wake()
}

// TurnOff removes the markets. What operators have decided lies dormant until matching returns.
func (set *Set) TurnOff() {
	if set.State == nil {
		return
	}
	for _, c := range slices.SortedFunc(set.Markets.All(), compareIDs) {
		set.remove(c)
	}
	set.touched = set.touched[:0]
	set.control.sleep()
	set.State = nil
	set.Events = Events{set: set}
	set.games = games{set: set}
	set.Events.rebindAll(anyMarket)
}

// create starts a market that has no source yet.
func (set *Set) create(id string) *Market {
	latch := set.control.latchOf(id)
	latch.Born = set.State.Now
	c := &Market{set: set, follower: latch.Follower, results: latch.Results, providerStatus: market.Open, working: &working{}}
	c.working.Quote.Market = id
	c.Use(&c.working.Published)
	set.workingSet.AddNew(c)
	set.insert(c)
	return c
}

func (set *Set) insert(c *Market) {
	c.slot = set.Markets.Add(c)
	set.index.Add(c)
}

func (set *Set) remove(c *Market) {
	c.watch(nil)
	set.index.Remove(c)
	delete(set.waiting, c)
	set.Markets.Remove(c.slot)
	c.removed = true
	c.markUnsaved()
	if q := &c.Peek().Quote; q.Revision != 0 {
		set.step.AnnounceRemoval(q.Market, q.Feed)
	}
}
