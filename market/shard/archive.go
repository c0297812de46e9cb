package shard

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

// Archive is a store's durable past, fixed when it was opened. It is safe for concurrent
// use. While it is open, what retention trims stays on disk.
type Archive struct {
	view        *store.View
	floors      store.Floors
	checkpoints []store.Checkpoint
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

// Checkpoint is a state from which a replay can start: that after the input at Position,
// which ends a commit. Position 0 is the empty state before a store's first input.
type Checkpoint struct {
	Position uint64 `json:"position"`
	Time     int64  `json:"time"`
	// Version is that of the engine that wrote it.
	Version int `json:"version"`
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

// Archive returns the past up to the watermark. It must be closed before the shard is.
func (s *Shard) Archive() (*Archive, error) {
	for {
		durable := s.Watermark().Position
		a, err := newArchive(s.store.View(), durable)
		// Retention can pass the watermark that was read, but only once that has risen.
		if !errors.Is(err, ErrTrimmed) || durable == s.Watermark().Position {
			return a, err
		}
	}
}

// OpenArchive reads a stopped service's data folder, the store folder in it, or a backup.
// It writes nothing there.
func OpenArchive(dir string) (*Archive, error) {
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
	if err := a.survey(durable); err != nil {
		return nil, errors.Join(fmt.Errorf("read the journal: %w", err), view.Close())
	}
	return a, nil
}

func (a *Archive) survey(durable uint64) (err error) {
	if a.floors, err = a.view.Floors(); err != nil || durable == 0 {
		return err
	}
	if a.floors.Journal > durable {
		return ErrTrimmed
	}
	if a.checkpoints, err = a.view.Checkpoints(durable); err != nil {
		return err
	}
	a.span.Last = durable
	switch {
	case a.floors.Journal == 0:
		err = a.surveyBeginning()
	case len(a.checkpoints) > 0 && a.checkpoints[0].Position == a.floors.Journal:
		a.span.First, a.span.FirstTime = a.checkpoints[0].Position, a.checkpoints[0].Time
	default:
		err = fmt.Errorf("the checkpoint at position %d is missing", a.floors.Journal)
	}
	if err != nil {
		return err
	}
	a.span.LastTime = a.span.FirstTime
	_, err = a.commitOf(durable, func(in *engine.Input) { a.span.LastTime = max(a.span.LastTime, in.Time) })
	return err
}

func (a *Archive) surveyBeginning() error {
	var beginning store.Checkpoint
	_, err := a.commitOf(1, func(in *engine.Input) {
		if a.span.First == 0 && in.Settings != nil {
			a.span.First, a.span.FirstTime = in.Position, in.Time
			beginning.Time, beginning.Version = in.Time, in.Settings.Version
		}
	})
	a.checkpoints = slices.Insert(a.checkpoints, 0, beginning)
	return err
}

// commitOf visits the inputs of the first commit that ends at or above a position, and returns
// where it ends, or 0 if there is none.
func (a *Archive) commitOf(position uint64, visit func(*engine.Input)) (end uint64, err error) {
	err = a.view.Journal(position-1, a.span.Last, func(last uint64, packed []byte) (err error) {
		var in engine.Input
		for end = last; len(packed) > 0; visit(&in) {
			if in, packed, err = engine.UnpackInput(packed); err != nil {
				return fmt.Errorf("the commit at position %d: %w", last, err)
			}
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
func (a *Archive) Checkpoints() []Checkpoint {
	list := make([]Checkpoint, len(a.checkpoints))
	for i, c := range a.checkpoints {
		list[i] = Checkpoint{c.Position, c.Time, c.Version}
	}
	return list
}

// Restore visits a checkpoint's rows in the order that Engine.Restore takes them. They are
// valid only during the call.
func (a *Archive) Restore(c Checkpoint, visit func(key, value []byte) error) error {
	i := slices.IndexFunc(a.checkpoints, func(held store.Checkpoint) bool { return held.Position == c.Position })
	if i < 0 {
		return fmt.Errorf("there is no checkpoint at position %d", c.Position)
	}
	if err := a.view.Restore(a.checkpoints[i], visit); err != nil {
		return fmt.Errorf("the checkpoint at position %d: %w", c.Position, err)
	}
	return nil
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

// PositionAt returns the position that stood at a time: the one just below the first input
// that arrived later, or else the last. A time before the span gives 0, or ErrTrimmed if the
// store reached further back once. Where the clock was set back, a time may name several
// positions, and this is one of them.
func (a *Archive) PositionAt(timeMS int64) (uint64, error) {
	if timeMS < a.span.FirstTime && a.floors.Journal > 0 {
		return 0, fmt.Errorf("the journal at that time: %w", ErrTrimmed)
	}
	// The commits up to stood came in time, and the first that ends above high did not.
	stood, high, inLate := a.floors.Journal, a.span.Last, uint64(0)
	for stood < high {
		middle, late, inTime := stood+(high-stood+1)/2, false, uint64(0)
		end, err := a.commitOf(middle, func(in *engine.Input) {
			if late = late || in.Time > timeMS; !late {
				inTime = in.Position
			}
		})
		switch {
		case err != nil:
			return 0, err
		case late || end == 0:
			high, inLate = middle-1, inTime
		default:
			stood = end
		}
	}
	return max(stood, inLate), nil
}
