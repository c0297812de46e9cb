package fanout

import (
	"slices"
	"sort"
	"unique"

	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// slotsPerAudience is what an audience weighs before it has any member.
	slotsPerAudience = 16
	// idleBeats is how many rounds of heartbeats pass between two sweeps.
	idleBeats = 60
)

// audiences remembers who in a large bucket wants which kind of market, so that
// a change costs as much as the connections that get it, however many
// subscriptions there are. Subscribing discards nothing: an audience catches up
// when it is next used, by looking only at who has come and gone.
type audiences struct {
	known map[audienceKey]*audience
	// slots is the weight of all that is known.
	slots int
	beats int
	// mark numbers the times that an audience's connections were marked.
	mark uint64
	// tested counts the subscriptions that were looked at to keep audiences right.
	tested uint64
}

// audienceKey is a bucket, and all that a subscription's conditions look at.
type audienceKey struct {
	bucket             *bucket
	league, marketType string
	inPlay, canonical  bool
	// origin and details are left empty while no subscription in the bucket looks at them.
	origin  unique.Handle[view.Origin]
	details unique.Handle[record.Details]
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

// keyedBucket is a bucket with its place in the index.
type keyedBucket struct {
	*bucket
	owner *keyIndex
	key   string
}

func (c keyedBucket) has(s *subscription) bool {
	_, named := slices.BinarySearch(c.owner.keys(s), c.key)
	return named && s.stage != waiting
}

func (as *audiences) of(c keyedBucket, t *record.Traits, maxSlots int) []*subscription {
	key := audienceKey{bucket: c.bucket, league: t.League, marketType: t.MarketType, inPlay: t.InPlay, canonical: market.IsCanonical(t.Market)}
	if c.detailed > 0 {
		key.details = unique.Make(t.Details)
	}
	if c.scoped+c.detailed > 0 {
		key.origin = unique.Make(view.Origin{Feed: t.Feed, Sport: t.Sport})
	} else if c.narrowed == 0 {
		// With no conditions about, one audience does for every kind of market.
		key = audienceKey{bucket: c.bucket}
		t = &unclassified
	}
	a := as.known[key]
	if a == nil {
		a = &audience{}
		as.known[key] = a
		as.slots += a.weight()
	}
	a.used = true
	if newest := c.subscriptions[len(c.subscriptions)-1].serial; a.newest < newest || a.removed != c.removed {
		before := a.weight()
		as.replaceEnded(a, c, t)
		as.admitNew(a, c, t)
		a.newest = newest
		a.removed = c.removed
		as.slots += a.weight() - before
		as.shrink(maxSlots)
	}
	return a.members
}

var unclassified record.Traits

func (as *audiences) replaceEnded(a *audience, c keyedBucket, t *record.Traits) {
	for i, member := range a.members {
		if member.stage != ended {
			continue
		}
		var successor *subscription
		for _, s := range member.conn.subscriptions {
			as.tested++
			if (successor == nil || s.serial < successor.serial) && c.has(s) && s.Admits(t) {
				successor = s
			}
		}
		a.members[i] = successor
	}
	a.members = slices.DeleteFunc(a.members, func(s *subscription) bool { return s == nil })
}

func (as *audiences) admitNew(a *audience, c keyedBucket, t *record.Traits) {
	as.mark++
	for _, member := range a.members {
		member.conn.mark = as.mark
	}
	first := sort.Search(len(c.subscriptions), func(i int) bool { return c.subscriptions[i].serial > a.newest })
	for _, s := range c.subscriptions[first:] {
		as.tested++
		if s.conn.mark != as.mark && s.Admits(t) {
			s.conn.mark = as.mark
			a.members = append(a.members, s)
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
	as.beats++
	if as.beats%idleBeats != 0 {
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
