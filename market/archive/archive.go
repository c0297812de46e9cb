// Package archive looks after a shard's past: it reads the journal, indexes and answers price
// history, takes checkpoints and backups, and trims what retention no longer keeps. All of it
// runs beside the writer, and reads only what is durable.
//
// It is public only so that other folders of the module can import it.
package archive

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
)

// ErrTrimmed means that retention has deleted what was asked for.
var ErrTrimmed = errors.New("retention has trimmed it")

// ErrStateAhead means that an archive's state is that of a later commit than its last.
var ErrStateAhead = errors.New("the stored state is ahead of the archive")

// Archive is a store's durable past, fixed when it was opened. It is safe for concurrent
// use. While it is open, what retention trims stays on disk.
type Archive struct {
	view        *store.View
	floors      store.Floors
	checkpoints []Checkpoint
	span        Span
}

// Span is what an archive can replay. Times are Unix milliseconds. It is zero for a store
// that has never run.
type Span struct {
	// First is the position of the oldest checkpoint, or of an untrimmed store's first input.
	First     uint64 `json:"first"`
	FirstTime int64  `json:"first_time"`
	Last      uint64 `json:"last"`
	LastTime  int64  `json:"last_time"`
}

// Commit is what one synced batch wrote. Its slices are valid only during the visit.
type Commit struct {
	// Position is that of its last input.
	Position uint64
	// Inputs are for engine.UnpackInput, and Updates for a record.Reader.
	Inputs, Updates []byte
	// Trimmed is set if the outbox no longer says which updates it made, if any.
	Trimmed bool
}

// Open reads a stopped service's data folder, the store folder in it, or a backup.
// It writes nothing there.
func Open(dir string) (*Archive, error) {
	view, err := store.OpenView(vfs.Default, dir)
	if err != nil {
		return nil, err
	}
	last, err := view.Position()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("store %s: %w", dir, err), view.Close())
	}
	return newArchive(view, last)
}

func newArchive(view *store.View, durable uint64) (*Archive, error) {
	a := &Archive{view: view}
	if err := a.findSpan(durable); err != nil {
		return nil, errors.Join(fmt.Errorf("read the journal: %w", err), view.Close())
	}
	return a, nil
}

func (a *Archive) findSpan(durable uint64) (err error) {
	if a.floors, err = a.view.Floors(); err != nil || durable == 0 {
		return err
	}
	if a.floors.Journal > durable {
		return ErrTrimmed
	}
	if a.checkpoints, err = listCheckpoints(a.view, durable); err != nil {
		return err
	}
	a.span.Last = durable
	switch {
	case a.floors.Journal == 0:
		err = a.findBeginning()
	case len(a.checkpoints) > 0 && a.checkpoints[0].Position == a.floors.Journal:
		a.span.First = a.checkpoints[0].Position
		a.span.FirstTime = a.checkpoints[0].Time
	default:
		err = fmt.Errorf("the checkpoint at position %d is missing", a.floors.Journal)
	}
	if err != nil {
		return err
	}
	a.span.LastTime = a.span.FirstTime
	_, err = visitCommit(a.view, durable, durable, func(in *engine.Input) { a.span.LastTime = max(a.span.LastTime, in.Time) })
	return err
}

func (a *Archive) findBeginning() error {
	var beginning Checkpoint
	_, err := visitCommit(a.view, 1, a.span.Last, func(in *engine.Input) {
		if a.span.First == 0 && in.Settings != nil {
			a.span.First = in.Position
			a.span.FirstTime = in.Time
			beginning.Time = in.Time
			beginning.Version = in.Settings.Version
		}
	})
	a.checkpoints = slices.Insert(a.checkpoints, 0, beginning)
	return err
}

// visitCommit visits the inputs of the first commit that ends at or above a position, and returns
// where it ends, or 0 if there is none.
func visitCommit(view *store.View, position, durable uint64, visit func(*engine.Input)) (end uint64, err error) {
	err = view.Journal(position-1, durable, func(last uint64, packed []byte) (err error) {
		var in engine.Input
		end = last
		for len(packed) > 0 {
			if in, packed, err = engine.UnpackInput(packed); err != nil {
				return fmt.Errorf("the commit at position %d: %w", last, err)
			}
			visit(&in)
		}
		return store.ErrStop
	})
	return end, err
}

// Close releases the archive.
func (a *Archive) Close() error { return a.view.Close() }

// Span says what can be replayed.
func (a *Archive) Span() Span { return a.span }

// Checkpoints lists them oldest first. Only a store that has never run has none.
func (a *Archive) Checkpoints() []Checkpoint { return slices.Clone(a.checkpoints) }

// Restore visits a checkpoint's rows in the order that Engine.Restore takes them. They are
// valid only during the call.
func (a *Archive) Restore(c Checkpoint, visit func(key, value []byte) error) error {
	i := slices.IndexFunc(a.checkpoints, func(held Checkpoint) bool { return held.Position == c.Position })
	if i < 0 {
		return fmt.Errorf("there is no checkpoint at position %d", c.Position)
	}
	if err := a.view.Restore(c.Position, a.checkpoints[i].Chunks, visit); err != nil {
		return fmt.Errorf("the checkpoint at position %d: %w", c.Position, err)
	}
	return nil
}

// State is like Restore for the state that a writer would start from.
func (a *Archive) State(visit func(key, value []byte) error) error {
	position, err := a.view.Position()
	if err != nil {
		return err
	}
	if position != a.span.Last {
		return ErrStateAhead
	}
	return a.view.State(visit)
}

// Commits visits, in order, the commits that hold any input above after and up to upTo. They
// come whole, so the first and the last may hold others too. An error from visit ends it, and
// is returned wrapped. If after is below the oldest checkpoint, it fails with ErrTrimmed.
func (a *Archive) Commits(after, upTo uint64, visit func(Commit) error) error {
	if after < a.floors.Journal {
		return fmt.Errorf("the journal up to position %d: %w", a.floors.Journal, ErrTrimmed)
	}
	if after >= upTo {
		return nil
	}
	return a.view.Commits(after, a.span.Last, func(position uint64, inputs, updates []byte) error {
		// Positions leap between terms. An entry that cannot be read is for visit to report.
		if position > upTo {
			if first, _, err := engine.UnpackInput(inputs); err == nil && first.Position > upTo {
				return store.ErrStop
			}
		}
		return visit(Commit{position, inputs, updates, position <= a.floors.Outbox})
	})
}

// PositionAt returns the position that was current at a time: the one just below the first input
// that arrived later, or else the last. A time before the span gives 0, or ErrTrimmed if the
// store reached further back once. Where the clock was set back, a time may name several
// positions, and this is one of them.
func (a *Archive) PositionAt(timeMS int64) (uint64, error) {
	if timeMS < a.span.FirstTime && a.floors.Journal > 0 {
		return 0, fmt.Errorf("the journal at that time: %w", ErrTrimmed)
	}
	// The commits up to low came in time, and the first that ends above high did not.
	low := a.floors.Journal
	high := a.span.Last
	inLate := uint64(0)
	for low < high {
		middle := low + (high-low+1)/2
		late := false
		inTime := uint64(0)
		end, err := visitCommit(a.view, middle, a.span.Last, func(in *engine.Input) {
			if late = late || in.Time > timeMS; !late {
				inTime = in.Position
			}
		})
		switch {
		case err != nil:
			return 0, err
		case late || end == 0:
			high = middle - 1
			inLate = inTime
		default:
			low = end
		}
	}
	return max(low, inLate), nil
}
