// Package view holds a gateway's replicas. It knows which shard serves which feed, answers queries,
// and tells a Listener of every change.
//
// Each shard is applied by a goroutine of its own. A query waits only for the replica that it reads,
// and only for one batch of changes.
package view

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market/record"
)

// MaxShards is how many shards a View can serve at once.
const MaxShards = 64

// Listener is told what happens to a View. Its lock is held for each call, and for every change to
// the list of shards, to a shard's Status and to the routing, so under that lock those stand still.
type Listener interface {
	sync.Locker
	Added(*Shard)
	// Changed hands out some of a record's changes, while the shard is Applying.
	Changed(*Shard, []replica.Change)
	// Settled says that all changes up to the shard's Status have been handed out.
	Settled(*Shard)
	// Rewound names markets whose clients hold a revision that the writer never made.
	Rewound(replica.Rewound)
	// Reassigned says that a feed is now served from another shard, or from none.
	Reassigned(feed string)
	// Dropping comes before the removals of a dropped shard's markets, and Dropped after them.
	Dropping()
	Dropped(*Shard)
	// Reviewed says that the View may have become ready.
	Reviewed()
}

// Config says what a View serves. Now must be set.
type Config struct {
	// Shards names the first shards, at most MaxShards.
	Shards []string
	// Discover keeps the View from being ready before Listed is called.
	Discover bool
	Now      func() time.Time
	// BatchSize is how many changes are handed out, or markets are read, at a time. 0 means 1,024.
	BatchSize int
}

// View is safe for concurrent use, except where a method needs the Listener's lock.
type View struct {
	cfg      Config
	listener Listener
	// shards and routing are replaced, never changed.
	shards  atomic.Pointer[[]*Shard]
	routing atomic.Pointer[routing]
	ready   atomic.Bool
	// several is set once there has been more than one shard.
	several atomic.Bool

	// The Listener's lock guards the rest. listings counts the calls of Listed.
	listings uint64
	// clockSeen is when FollowClock last looked.
	clockSeen time.Time
}

// New returns a View whose replicas have yet to load. Listen must be called before any other method.
func New(cfg Config) *View {
	cfg.BatchSize = cmp.Or(cfg.BatchSize, 1024)
	v := &View{cfg: cfg}
	v.shards.Store(new([]*Shard))
	v.routing.Store(&routing{owners: map[string]*Shard{}})
	return v
}

// Listen sets the Listener, and tells it of the first shards.
func (v *View) Listen(l Listener) {
	v.listener = l
	for _, name := range v.cfg.Shards {
		_, _ = v.Add(name) // The caller keeps to MaxShards.
	}
}

// Now returns the time on the clock by which quotes expire.
func (v *View) Now() time.Time { return v.cfg.Now() }

// Shards returns the shards that are served. The slice never changes.
func (v *View) Shards() []*Shard { return *v.shards.Load() }

// Named returns a shard, or nil.
func (v *View) Named(name string) *Shard {
	for _, s := range v.Shards() {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// Add starts a replica of one more shard.
func (v *View) Add(name string) (*Shard, error) {
	v.listener.Lock()
	defer v.listener.Unlock()
	shards := v.Shards()
	if len(shards) == MaxShards {
		return nil, fmt.Errorf("a gateway serves at most %d shards", MaxShards)
	}
	s := newShard(v, name)
	for slices.ContainsFunc(shards, func(other *Shard) bool { return other.Index == s.Index }) {
		s.Index++
	}
	if len(shards) > 0 {
		v.several.Store(true)
	}
	v.shards.Store(new(append(slices.Clip(shards), s)))
	v.listener.Added(s)
	return s, nil
}

// Listed says that every shard that there is has been added.
func (v *View) Listed() {
	v.listener.Lock()
	defer v.listener.Unlock()
	v.listings++
	v.review()
}

// Listings counts the calls of Listed. It needs the Listener's lock.
func (v *View) Listings() uint64 { return v.listings }

// Excuse lets the View become ready without a shard, and reports whether that has yet to load.
func (v *View) Excuse(s *Shard) (missing bool) {
	v.listener.Lock()
	defer v.listener.Unlock()
	s.excused = true
	v.review()
	return !s.Status().Loaded()
}

// Ready reports whether every shard has loaded or been excused. It stays true from then on.
func (v *View) Ready() bool { return v.ready.Load() }

func (v *View) review() {
	awaited := func(s *Shard) bool { return !s.Status().Loaded() && !s.excused }
	if !v.Ready() && (v.listings > 0 || !v.cfg.Discover) && !slices.ContainsFunc(v.Shards(), awaited) {
		v.ready.Store(true)
	}
	v.listener.Reviewed()
}

// Drop removes a shard's markets and frees its index. It must get no further record or page.
func (v *View) Drop(s *Shard) {
	s.turn.Lock()
	defer s.turn.Unlock()
	v.listener.Lock()
	s.dropped = true
	s.applying = true
	// The removals are in no log. A client that resumed from before them on another gateway would never
	// get those markets back, and it may hold quotes of a shard that its cursor does not name.
	for _, other := range v.Shards() {
		other.voidCursors()
	}
	v.listener.Dropping()
	v.listener.Unlock()

	// An empty term tells clients of each removal, at a revision above any that they hold.
	// Its errors only say that the replica loads afresh.
	end := s.Status().Read + 1
	_ = s.replica.Record(&log.Record{Term: end, Prev: end, Position: end}, v.Now().UnixMilli())
	request, _ := s.Want()
	_ = s.replica.Page(request, &record.Page{Term: end, Position: end})

	v.listener.Lock()
	defer v.listener.Unlock()
	s.publish(*s.Status())
	v.shards.Store(new(slices.DeleteFunc(slices.Clone(v.Shards()), func(other *Shard) bool { return other == s })))
	v.listener.Dropped(s)
	v.AssignFeeds()
	v.review()
}
