package view

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market/record"
)

// SilenceMS is how old a shard's last beat is when its writer counts as dead. By then its
// quotes have run out, and a standby has had its turn.
const SilenceMS = 5000

// Status is how a shard stood after its last whole record or page. It never changes, so heartbeats
// can go on telling of it while the next is applied.
type Status struct {
	Term, Position uint64
	// Read is the highest position that the log has brought, and BeatMS the date of its last beat.
	Read   uint64
	BeatMS int64
	// Expires maps the shard's feeds to when their quotes run out.
	Expires map[string]int64
	Loading bool
	Reloads uint64
	Markets int
	// recorded is what the replica's Recorded returned.
	recorded []string
	// horizon and departuresHorizon are the positions since which all removals and all departures are kept.
	horizon, departuresHorizon uint64
}

// Loaded reports whether the shard has a state to serve.
func (s *Status) Loaded() bool { return s.Term > 0 }

// SilentAt reports whether the writer's beats have stopped.
func (s *Status) SilentAt(nowMS int64) bool { return s.BeatMS == 0 || nowMS-s.BeatMS > SilenceMS }

// Reached reports whether the shard serves a position of a term, or a later one.
// One that has not loaded owes its clients nothing.
func (s *Status) Reached(term, position uint64) bool {
	return !s.Loaded() || s.Term > term || s.Term == term && s.Position >= position
}

// Shard is one replica of a View.
type Shard struct {
	Name string
	// Index is below MaxShards, and no other shard of the View has it.
	Index int

	view   *View
	status atomic.Pointer[Status]
	// turn is held from the start of a record or page until its last change has been handed out.
	turn       sync.RWMutex
	replica    *replica.Replica
	departures departures

	// The Listener's lock guards the rest.
	applying bool
	dropped  bool
	// excused is set if the View need not wait for the shard to be ready.
	excused bool
	// claims has the feeds that the shard's beats named, and silent whether those had
	// stopped, when feeds were last assigned.
	claims map[string]int64
	silent bool
	// voided is the lowest position from which a client cannot hold quotes of a shard that
	// has since been dropped, or has lost the feed.
	voided uint64
	// setBackMS is how far the clock was set back since the replica was last told.
	setBackMS int64
}

func newShard(v *View, name string) *Shard {
	s := &Shard{Name: name, view: v, silent: true}
	s.status.Store(&Status{Loading: true})
	s.replica = replica.New(func(changes []replica.Change) {
		s.departures.note(changes)
		v.listener.Lock()
		defer v.listener.Unlock()
		v.listener.Changed(s, changes)
	})
	s.replica.BatchSize = v.cfg.BatchSize
	return s
}

// Status returns the latest.
func (s *Shard) Status() *Status { return s.status.Load() }

// Record applies a record of the shard's log. An error says why the replica is loading afresh.
func (s *Shard) Record(record *log.Record) error {
	return s.apply(func(next *Status, nowMS int64) error {
		if record.Position >= next.Read && record.Beat.Time != 0 {
			next.BeatMS = min(record.Beat.Time, nowMS)
		}
		next.Read = max(next.Read, record.Position)
		return s.replica.Record(record, nowMS)
	})
}

// Want returns the page that the replica waits for, if there is one.
func (s *Shard) Want() (replica.Request, bool) {
	s.replica.RLock()
	defer s.replica.RUnlock()
	return s.replica.Want()
}

// Page hands the replica the reply to what it wanted.
func (s *Shard) Page(request replica.Request, page *record.Page) error {
	return s.apply(func(*Status, int64) error { return s.replica.Page(request, page) })
}

// apply runs work without the Listener's lock, so that connections are served meanwhile.
func (s *Shard) apply(work func(next *Status, nowMS int64) error) error {
	v := s.view
	s.turn.Lock()
	defer s.turn.Unlock()
	v.listener.Lock()
	nowMS := v.FollowClock().UnixMilli()
	s.catchUpWithClock()
	s.applying = true
	v.listener.Unlock()

	next := *s.Status()
	err := work(&next, nowMS)
	if err != nil && !errors.Is(err, replica.ErrStalePage) {
		next.Reloads++
	}
	s.departures.keepUp(s.replica)

	v.listener.Lock()
	defer v.listener.Unlock()
	s.publish(next)
	if rewound := s.replica.TakeRewound(); len(rewound.Markets) > 0 {
		v.listener.Rewound(rewound)
	}
	if s.claimsChanged(nowMS) {
		v.AssignFeeds()
	}
	v.listener.Settled(s)
	v.review()
	return err
}

// publish completes a Status from the replica, and ends the application of a record or page.
func (s *Shard) publish(next Status) {
	s.catchUpWithClock()
	r := s.replica
	next.Term, next.Position = r.Term(), r.Position()
	next.Expires = r.Expires()
	next.recorded = r.Recorded()
	next.Loading = r.Loading()
	next.Markets = r.Len()
	next.horizon = r.Horizon()
	next.departuresHorizon = s.departures.horizon
	s.status.Store(&next)
	s.applying = false
}

func (s *Shard) voidCursors() { s.voided = s.Status().Position + 1 }

// Pause waits for the end of the record that is being applied, and holds back the next until Resume.
// It must be called without the Listener's lock.
func (s *Shard) Pause() { s.turn.RLock() }

// Resume undoes Pause.
func (s *Shard) Resume() { s.turn.RUnlock() }

// The remaining methods need the Listener's lock.

// Applying reports whether the replica may be ahead of the changes that the Listener has had.
func (s *Shard) Applying() bool { return s.applying }

// Replica returns the replica for reading. The shard must not be Applying.
func (s *Shard) Replica() *replica.Replica { return s.replica }

// Dropped reports whether Drop has begun.
func (s *Shard) Dropped() bool { return s.dropped }

// Silent reports whether the writer's beats had stopped when feeds were last assigned.
func (s *Shard) Silent() bool { return s.silent }

// CanResume reports whether a client can be told all that has changed since a position of a term.
func (s *Shard) CanResume(term, position uint64, scoped bool) bool {
	status := s.Status()
	return term == status.Term && position >= max(status.horizon, s.voided) && (!scoped || position >= status.departuresHorizon)
}
