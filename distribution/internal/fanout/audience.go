package fanout

import (
	"slices"
	"sort"
	"unique"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
)

const (
	// slotsPerAudience is what an audience weighs before it has any member.
	slotsPerAudience = 16
	// idleBeats is how many rounds of heartbeats pass between two sweeps.
	idleBeats = 60
)

// audiences remembers who in a crowded bucket wants which kind of market, so that
// a change costs as much as the connections that get it, however many
// subscriptions there are. Subscribing discards nothing: an audience catches up
// when it is next used, by looking only at who has come and gone.
type audiences struct {
	known map[audienceKey]*audience
	// slots is the weight of all that is known.
	slots int
	beats int
	// roll numbers the times that an audience's connections were marked.
	roll uint64
	// tested counts the subscriptions that were looked at to keep audiences right.
	tested uint64
}

// audienceKey is a bucket, and all that a subscription's conditions look at.
type audienceKey struct {
	bucket             *bucket
	league, marketType string
	inPlay, canonical  bool
	// origin is left empty while no subscription in the bucket has a scope.
	origin unique.Handle[view.Origin]
}

// audience has the oldest admitting subscription of each connection. That one can
// speak for the rest, since a connection's scans run oldest first.
type audience struct {
	members []*subscription
	// newest is the last serial considered, and removed the bucket's count then.
	newest, removed uint64
	used            bool
}

func (a *audience) weight() int { return slotsPerAudience + cap(a.members) }

// crowd is a bucket with its place in the index.
type crowd struct {
	*bucket
	shelf *shelf
	key   string
}

func (c crowd) has(s *subscription) bool {
	_, named := slices.BinarySearch(c.shelf.keys(s), c.key)
	return named && s.stage != waiting
}

func (as *audiences) of(c crowd, t *protocol.Traits, maxSlots int) []*subscription {
	key := audienceKey{bucket: c.bucket, league: t.League, marketType: t.MarketType, inPlay: t.InPlay, canonical: market.IsCanonical(t.Market)}
	if c.scoped > 0 {
		key.origin = unique.Make(view.Origin{Feed: t.Feed, Sport: t.Sport})
	} else if c.narrowed == 0 {
		// With no conditions about, one audience does for every kind of market.
		key, t = audienceKey{bucket: c.bucket}, &unclassified
	}
	a := as.known[key]
	if a == nil {
		a = &audience{}
		as.known[key], as.slots = a, as.slots+a.weight()
	}
	a.used = true
	if newest := c.subscriptions[len(c.subscriptions)-1].serial; a.newest < newest || a.removed != c.removed {
		before := a.weight()
		as.replaceEnded(a, c, t)
		as.admitNew(a, c, t)
		a.newest, a.removed, as.slots = newest, c.removed, as.slots+a.weight()-before
		as.shrink(maxSlots)
	}
	return a.members
}

var unclassified protocol.Traits

func (as *audiences) replaceEnded(a *audience, c crowd, t *protocol.Traits) {
	for i, member := range a.members {
		if member.stage != ended {
			continue
		}
		var heir *subscription
		for _, s := range member.conn.subscriptions {
			if as.tested++; (heir == nil || s.serial < heir.serial) && c.has(s) && s.Admits(t) {
				heir = s
			}
		}
		a.members[i] = heir
	}
	a.members = slices.DeleteFunc(a.members, func(s *subscription) bool { return s == nil })
}

func (as *audiences) admitNew(a *audience, c crowd, t *protocol.Traits) {
	as.roll++
	for _, member := range a.members {
		member.conn.roll = as.roll
	}
	first := sort.Search(len(c.subscriptions), func(i int) bool { return c.subscriptions[i].serial > a.newest })
	for _, s := range c.subscriptions[first:] {
		if as.tested++; s.conn.roll != as.roll && s.Admits(t) {
			s.conn.roll, a.members = as.roll, append(a.members, s)
		}
	}
}

// shrink forgets audiences at random, which no order of changes can defeat.
func (as *audiences) shrink(maxSlots int) {
	for key := range as.known {
		if as.slots <= maxSlots {
			return
		}
		as.forget(key)
	}
}

// beat now and then forgets the audiences that no change has used, and with them
// the connections that have long gone.
func (as *audiences) beat() {
	if as.beats++; as.beats%idleBeats != 0 {
		return
	}
	for key, a := range as.known {
		if !a.used {
			as.forget(key)
		}
		a.used = false
	}
}

func (as *audiences) forget(key audienceKey) {
	as.slots -= as.known[key].weight()
	delete(as.known, key)
}
