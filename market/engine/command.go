package engine

import (
	"errors"

	"github.com/oddspine/oddspine/market/internal/stream"
)

// Command is an operator's order. Exactly one action is set. A Handoff or a Resync concerns
// Input.Feed, which is empty for the others.
type Command struct {
	// By says who gave it.
	By      string   `json:"by,omitempty"`
	Handoff *Handoff `json:"handoff,omitempty"`
	Resync  *Resync  `json:"resync,omitempty"`
	Follow  *Follow  `json:"follow,omitempty"`
	Map     *Map     `json:"map,omitempty"`
	Hold    *Hold    `json:"hold,omitempty"`
	Release *Release `json:"release,omitempty"`
	Note    *Note    `json:"note,omitempty"`
}

// Handoff makes a feed forget its sequence and provider and follow an epoch,
// which may be a lower one.
type Handoff struct {
	// Epoch is nil for the highest that the feed has seen.
	Epoch *uint64 `json:"epoch,omitempty"`
}

// Resync suspends a live feed's markets until a fresh snapshot, and asks for one.
type Resync struct {
	// Stream is the name of one stream, or empty for all.
	Stream string `json:"stream,omitempty"`
}

// Note changes nothing. It puts on record what an operator did elsewhere, such as a backup.
type Note struct {
	Action string `json:"action"`
	Detail string `json:"detail,omitempty"`
}

var errNoAction = errors.New("the command names no action")

// obey carries out a command that concerns no one feed.
func (e *Engine) obey(command *Command) error {
	switch {
	case command == nil:
	case command.Note != nil:
		return nil
	case command.Hold != nil:
		return e.holds.Place(command.By, command.Hold)
	case command.Release != nil:
		return e.holds.Release(command.Release)
	case command.Follow != nil:
		return e.canonical.Handoff(command.Follow)
	case command.Map != nil:
		return e.canonical.Events.Decide(command.Map)
	}
	return errNoAction
}

func obeyForFeed(f *stream.Feed, command *Command) error {
	switch {
	case command != nil && command.Handoff != nil:
		return f.Handoff(command.Handoff.Epoch)
	case command != nil && command.Resync != nil:
		return f.Resync(command.Resync.Stream)
	}
	return errNoAction
}
