package view

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
)

// Market IDs and renewals name a feed and no shard, so a feed is served from one shard at
// most: the one whose beats name it. A dead shard's claim yields to a live one's, and a feed
// that two live shards claim is served from neither.

// routing never changes once it is published.
type routing struct {
	// owners has nil for the feeds in contested. digest sums it up, for cursors.
	owners    map[string]*Shard
	contested map[string][]string
	digest    uint32
}

// Contested maps the feeds that several shards claim to those shards. The map never changes.
func (v *View) Contested() map[string][]string { return v.routing.Load().contested }

// Assignment returns a digest of which shard each feed is served from.
func (v *View) Assignment() uint32 { return v.routing.Load().digest }

// Hides reports whether the shard's markets of a feed are kept from clients.
func (s *Shard) Hides(feed string) bool {
	if !s.view.several.Load() {
		return false
	}
	owner, assigned := s.view.routing.Load().owners[feed]
	return assigned && owner != s
}

// Recorded lists, in order, the feeds of a scope that play recordings.
func (v *View) Recorded(scope *protocol.Scope) (feeds []string) {
	for _, s := range v.Shards() {
		for _, feed := range s.Status().recorded {
			if s.claimsFeed(feed) && !s.Hides(feed) && scope.HasFeed(feed) {
				feeds = append(feeds, feed)
			}
		}
	}
	slices.Sort(feeds)
	return feeds
}

func (s *Shard) claimsFeed(feed string) bool {
	_, named := s.Status().Expires[feed]
	return named
}

func (s *Shard) holdsFeed(feed string) bool {
	s.replica.RLock()
	defer s.replica.RUnlock()
	for m := range s.replica.Markets(feed + ":") {
		return market.FeedOf(m.ID()) == feed
	}
	return false
}

// claimsChanged is cheap enough for every record.
func (s *Shard) claimsChanged(nowMS int64) bool {
	status := s.Status()
	return s.silent != status.SilentAt(nowMS) || !maps.EqualFunc(s.claims, status.Expires, func(_, _ int64) bool { return true })
}

// AssignFeeds gives each claimed feed its owner. One that nobody claims keeps the last. It is to be
// called every second, since silence changes the owners too, and needs the Listener's lock.
func (v *View) AssignFeeds() {
	nowMS := v.Now().UnixMilli()
	claimants := map[string][]*Shard{}
	for _, s := range v.Shards() {
		s.claims = s.Status().Expires
		s.silent = s.Status().SilentAt(nowMS)
		for feed := range s.claims {
			claimants[feed] = append(claimants[feed], s)
		}
	}
	was := v.routing.Load()
	next := &routing{owners: maps.Clone(was.owners), contested: map[string][]string{}}
	for feed, rivals := range claimants {
		if live := slices.DeleteFunc(slices.Clone(rivals), (*Shard).Silent); len(live) > 0 {
			rivals = live
		} else if slices.Contains(rivals, was.owners[feed]) {
			rivals = []*Shard{was.owners[feed]}
		}
		if len(rivals) == 1 {
			next.owners[feed] = rivals[0]
			next.digest += crc32.ChecksumIEEE([]byte(feed + ":" + rivals[0].Name))
		} else {
			next.owners[feed] = nil
			for _, s := range rivals {
				next.contested[feed] = append(next.contested[feed], s.Name)
			}
			slices.Sort(next.contested[feed])
		}
		v.handOver(feed, was, next.owners[feed])
	}
	v.routing.Store(next)
}

// handOver voids the cursors of a feed that changes hands, and tells the Listener.
func (v *View) handOver(feed string, from *routing, owner *Shard) {
	was, assigned := from.owners[feed]
	leftOver := func(s *Shard) bool { return s != owner && s.holdsFeed(feed) }
	if assigned && was == owner || !assigned && !slices.ContainsFunc(v.Shards(), leftOver) {
		return
	}
	for _, s := range v.Shards() {
		if s == owner || s == was || leftOver(s) {
			s.voidCursors()
		}
	}
	v.listener.Reassigned(feed)
}

// Route says whom to ask about a market.
type Route struct {
	// Shard is empty if there is none.
	Shard string
	// Claimed is set if the market can be on no other shard. Otherwise none of the View's
	// shards has its feed, and Shard can only confirm that.
	Claimed bool
	// Doubt says why the View may lack the market although it exists.
	Doubt error
}

// Route finds the shard that a canonical market's ID names, or else the owner of the
// market's feed. It fails if that is contested, or may be a shard that is not followed.
func (v *View) Route(id string) (Route, error) {
	nowMS := v.Now().UnixMilli()
	routing := v.routing.Load()
	feed := market.FeedOf(id)
	owner := routing.owners[feed]
	claimed := owner != nil && owner.claimsFeed(feed)
	if named := v.Named(market.ShardOf(id)); named != nil {
		owner = named
		claimed = true
		owner.read(func(r *replica.Replica, _ *Status) {
			if m := r.Market(id); !m.IsZero() {
				feed = m.Description().Feed
			}
		})
	}
	switch {
	case routing.contested[feed] != nil:
		return Route{}, fmt.Errorf("feed %s is set up on more than one shard: %s", feed, strings.Join(routing.contested[feed], ", "))
	case claimed && owner.Hides(feed):
		return Route{}, fmt.Errorf("feed %s has left shard %s", feed, owner.Name)
	case claimed:
		return Route{Shard: owner.Name, Claimed: true, Doubt: owner.doubt(nowMS)}, nil
	}
	var route Route
	for _, s := range v.Shards() {
		if err := s.doubt(nowMS); err != nil {
			return Route{}, fmt.Errorf("no shard is known to own the market, and %w", err)
		}
		s.read(func(*replica.Replica, *Status) {
			if route.Shard == "" || !s.served(id).IsZero() {
				route.Shard = s.Name
			}
		})
	}
	return route, nil
}

func (s *Shard) doubt(nowMS int64) error {
	switch status := s.Status(); {
	case status.Read > 0 && status.SilentAt(nowMS):
		return fmt.Errorf("shard %s is silent", s.Name)
	case status.Loading:
		return fmt.Errorf("shard %s is loading", s.Name)
	}
	return nil
}
