package shard

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	keptEvents, maxDetailRunes = 500, 400
	// mergeWithinMS is how soon after the last of its kind an event takes its place, so that a
	// flood pushes out no other.
	mergeWithinMS = 2000

	eventLinkUp, eventLinkDown = "link_up", "link_down"
)

// Event is something that happened to a feed.
type Event struct {
	// ID rises by one with each event since the shard was opened.
	ID uint64 `json:"id"`
	// Position and Time, in Unix milliseconds, are those of the input that caused it.
	Position uint64 `json:"position"`
	Time     int64  `json:"time"`
	Feed     string `json:"feed"`
	// Kind is an [feed.NoticeKind], link_up or link_down.
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"`
	// Count includes those of its kind that went before it in quick succession, from FirstTime on.
	Count     int   `json:"count"`
	FirstTime int64 `json:"first_time"`
}

// Events returns up to 500 of the latest, newest first. It does not wait for the writer.
func (m *Monitor) Events(most int) []Event {
	r := &m.shard.metrics.events
	events := make([]Event, 0, keptEvents)
	r.mu.Lock()
	for id := r.newest; r.holds(id); id-- {
		events = append(events, r.events[id%keptEvents])
	}
	r.mu.Unlock()
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(b.Position, a.Position) })
	return events[:min(max(most, 0), len(events))]
}

// eventRing holds the latest events of all feeds.
type eventRing struct {
	mu     sync.Mutex
	events [keptEvents]Event
	newest uint64
}

func (r *eventRing) holds(id uint64) bool { return id > 0 && r.newest-id < keptEvents }

// feedEvents decides what of a feed is worth keeping. Only the writer uses it.
type feedEvents struct {
	name string
	ring *eventRing
	last map[string]lastEvent
	// downFor is the cause for which the link is down. Retries that fail alike are no news.
	downFor string
	// faulty is set from any other event until a snapshot. A polled feed sends little else.
	faulty bool
}

type lastEvent struct {
	id     uint64
	uptime int64
}

func (f *feedEvents) noticed(in *engine.Input, notice feed.Notice) {
	switch {
	case notice.Detail != "":
		f.add(in, string(notice.Kind), notice.Detail)
	case notice.Kind == feed.NoticeSnapshot && f.faulty:
		f.add(in, string(notice.Kind), "")
	}
}

func (f *feedEvents) linkChanged(in *engine.Input) {
	kind := eventLinkUp
	detail := ""
	if in.Kind == engine.LinkDown {
		kind = eventLinkDown
		detail = cmp.Or(in.Cause, "the link ended")
		if detail == f.downFor {
			return
		}
	}
	f.downFor = detail
	f.add(in, kind, detail)
}

func (f *feedEvents) add(in *engine.Input, kind, detail string) {
	f.faulty = kind != string(feed.NoticeSnapshot)
	if len(detail) > maxDetailRunes {
		detail = fmt.Sprintf("%.*s", maxDetailRunes, detail)
	}
	r := f.ring
	r.mu.Lock()
	defer r.mu.Unlock()
	last := f.last[kind]
	if !r.holds(last.id) || in.Uptime-last.uptime >= mergeWithinMS {
		r.newest++
		last.id = r.newest
		r.events[last.id%keptEvents] = Event{ID: last.id, Feed: f.name, Kind: kind, FirstTime: in.Time}
	}
	event := &r.events[last.id%keptEvents]
	event.Position = in.Position
	event.Time = in.Time
	event.Detail = detail
	event.Count++
	f.last[kind] = lastEvent{last.id, in.Uptime}
}
