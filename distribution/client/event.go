package client

import (
	"container/list"

	"github.com/oddspine/oddspine/market"
)

// Kind says what an Event reports. Later versions may add kinds.
type Kind string

// The kinds of event.
const (
	// Changed carries the Quote of a Market that is new or has changed.
	Changed Kind = "changed"
	// Removed names a Market that is gone or no longer matches the filter.
	Removed Kind = "removed"
	// Synced follows the events that bring the view up to date with a Gateway,
	// and says whether that plays a Replay of past prices.
	Synced Kind = "synced"
	// Disconnected gives the Err for which a Gateway was lost or not reached.
	Disconnected Kind = "disconnected"
	// Expired names a Feed whose prices have run out.
	Expired Kind = "expired"
	// Renewed names a Feed whose prices are in date, at first or again.
	Renewed Kind = "renewed"
)

// Event is one thing that happened to a Subscription. Only the fields that its
// Kind names are set.
type Event struct {
	Kind   Kind
	Market string
	Quote  *market.Quote
	// Revision is the market's, for Changed and Removed. A market that a sync
	// left out is removed at the last revision that was held.
	Revision uint64
	Feed     string
	Gateway  string
	Replay   bool
	Err      error
}

// maxRevisions bounds the events that wait for a reader of every revision.
const maxRevisions = 1 << 16

// queue holds the events that have yet to be read. Unless told to keep them all
// it holds one for each subject, so it stays bounded even if nobody reads it.
type queue struct {
	events list.List
	// replaceable finds the event about a subject that a newer one may replace.
	replaceable map[subject]*list.Element
	// kept counts the others.
	kept int
}

// subject is a market, or else a kind of event with its feed.
type subject struct {
	kind Kind
	name string
}

type queued struct {
	Event
	// unheard is set if the reader does not know of the market.
	unheard bool
	kept    bool
}

func (e *Event) subject() subject {
	if e.Market != "" {
		return subject{name: e.Market}
	}
	return subject{e.Kind, e.Feed}
}

func (q *queue) push(e queued) {
	about := e.subject()
	older := q.replaceable[about]
	switch {
	case e.kept:
		delete(q.replaceable, about)
		q.kept++
		q.events.PushBack(&e)
	case older == nil:
		if q.replaceable == nil {
			q.replaceable = map[subject]*list.Element{}
		}
		q.replaceable[about] = q.events.PushBack(&e)
	case e.Kind == Removed && older.Value.(*queued).unheard:
		delete(q.replaceable, about)
		q.events.Remove(older)
	default:
		// A market keeps its place, so that a busy one is not put off for ever. A
		// change of state goes last, so that the last one read is the true one.
		older.Value.(*queued).Event = e.Event
		if e.Market == "" {
			q.events.MoveToBack(older)
		}
	}
}

func (q *queue) pop() (Event, bool) {
	first := q.events.Front()
	if first == nil {
		return Event{}, false
	}
	e := q.events.Remove(first).(*queued)
	if e.kept {
		q.kept--
	} else if about := e.subject(); q.replaceable[about] == first {
		delete(q.replaceable, about)
	}
	return e.Event, true
}
