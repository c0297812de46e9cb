// Package source says how a service is asked for news of some links.
//
// All that a source has reported of a link is recorded in the
// link's cursor, so any instance can take the next poll, and a poll whose result
// is thrown away loses nothing.
package source

import (
	"context"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
)

// Source polls the links of one kind. It is safe for concurrent use.
type Source interface {
	// Poll returns one Result for each Watch, in the same order.
	Poll(ctx context.Context, watches []Watch) []Result
	// Batch is the most watches that one Poll takes.
	Batch() int
}

// Streamer is a Source that also listens to its service between polls.
type Streamer interface {
	// Run listens until ctx ends.
	Run(ctx context.Context)
}

// Resolver is a Source at whose service several addresses can lead to one thing.
type Resolver interface {
	// Resolve returns the address of that thing for each of those given, in the same order.
	Resolve(ctx context.Context, addresses []link.Address) ([]link.Address, error)
}

// Watch is a link with what was last seen of it.
type Watch struct {
	Address link.Address
	// Cursor is that of the last good Result. With none, the poll notes how
	// things stand, and reports what was created after Since.
	Cursor []byte
	// Since is when the link was first followed. It comes only with no Cursor, and if it is
	// zero the first poll reports nothing but a link that leads nowhere.
	Since time.Time
}

// Result is what one poll found of one link.
type Result struct {
	// Events are oldest first. They must be saved together with Cursor.
	Events []link.Event
	// Reminder is set while the link leads nowhere. It is for those who have
	// begun to follow the link since the last poll, and so missed the event.
	Reminder *link.Event
	// Cursor is JSON with a version.
	Cursor []byte
	// Err comes with no events, and means that the old cursor stands.
	Err error
	// Wait is the least time before the link's next poll, with or without Err.
	Wait time.Duration
}
