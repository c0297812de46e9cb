package source

import (
	"fmt"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
)

// Life is the part of a cursor that knows whether a link still leads anywhere,
// and numbers the events for which the service has no ID.
type Life struct {
	// Began is the time of the first poll, in Unix nanoseconds. It keeps the IDs
	// apart when a link is dropped and added again.
	Began  int64 `json:"began"`
	Serial int   `json:"serial,omitempty"`
	Gone   bool  `json:"gone,omitempty"`
	// Followed is the Unix time at which the link was first followed, or 0. It is kept
	// for a link whose first poll finds nothing there.
	Followed int64 `json:"followed,omitempty"`
}

// Follow notes when a watch began, if it says.
func (l *Life) Follow(w Watch) {
	if !w.Since.IsZero() {
		l.Followed = w.Since.Unix()
	}
}

// Seen notes that the link leads somewhere.
func (l *Life) Seen() {
	l.begin()
	l.Gone = false
}

// Lost notes that it does not, and returns an event if that is news.
func (l *Life) Lost(address link.Address, title string) []link.Event {
	if l.Gone {
		return nil
	}
	l.Gone = true
	l.NextID()
	return []link.Event{*l.Reminder(address, title)}
}

// Reminder says that the link leads nowhere. It has the ID that Lost gave, so a
// chat that joins during that poll and is sent both sees only one.
func (l *Life) Reminder(address link.Address, title string) *link.Event {
	return new(address.Stamp(link.Event{ID: l.lastID(), Type: link.TypeGone, Title: title, URL: address.URL, CreatedAt: time.Now()}))
}

// NextID returns an ID that the link has not had before.
func (l *Life) NextID() string {
	l.begin()
	l.Serial++
	return l.lastID()
}

func (l *Life) lastID() string { return fmt.Sprintf("%x.%d", l.Began, l.Serial) }

func (l *Life) begin() {
	if l.Began == 0 {
		l.Began = time.Now().UnixNano()
	}
}
