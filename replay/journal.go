package replay

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
)

// ErrNotFound means that a journal never held what was asked for. What it once held gives
// archive.ErrTrimmed.
var ErrNotFound = errors.New("not in the journal")

// Journal answers questions about a store's past by running an engine and decoders of its
// own over the inputs. On the way it compares what it rebuilds with what was committed,
// and each Report says how far that confirms the answer.
type Journal struct {
	Archive *archive.Archive
	// RunningAt is a time, in Unix milliseconds, at which the archive's last writer is known
	// to have been running, or 0.
	RunningAt int64
	// Progress, if set, is called every few milliseconds of work, and may hold that up.
	Progress func(Progress)
	// Trading, if set, is told by Quotes of all that was matched in its selection.
	Trading func(Trading) error
}

// Progress says how far a replay has come.
type Progress struct {
	Inputs int64 `json:"inputs"`
	// Share runs from 0 to 1, and is an estimate.
	Share float64 `json:"share"`
}

// missing keeps the words of its cause out of a message that says more.
type missing struct {
	text  string
	cause error
}

func (m missing) Error() string { return m.text }
func (m missing) Unwrap() error { return m.cause }

func notFound(text string) error { return missing{text, ErrNotFound} }

var errStop = errors.New("stop")

// floor returns the position up to which the journal has been trimmed.
func (j Journal) floor() (uint64, error) {
	checkpoints := j.Archive.Checkpoints()
	if len(checkpoints) == 0 {
		return 0, notFound("the journal is empty: no service has run on this store")
	}
	return checkpoints[0].Position, nil
}

func (j Journal) describeSpan() string {
	s := j.Archive.Span()
	first := s.First
	if floor, _ := j.floor(); floor > 0 {
		first++
	}
	return fmt.Sprintf("the journal holds positions %d to %d, from %s to %s", first, s.Last, timeText(s.FirstTime), timeText(s.LastTime))
}

func (j Journal) trimmed(at Mark) error {
	return missing{fmt.Sprintf("%s is older than what retention has kept: %s", at, j.describeSpan()), archive.ErrTrimmed}
}

// inputs visits those above after and up to upTo, until visit returns errStop. Each is valid
// only during the call.
func (j Journal) inputs(after, upTo uint64, visit func(*engine.Input) error) error {
	var in engine.Input
	err := j.Archive.Commits(after, upTo, func(c archive.Commit) (err error) {
		for packed := c.Inputs; len(packed) > 0 && err == nil; {
			if in, packed, err = engine.UnpackInput(packed); err != nil {
				return fmt.Errorf("the commit at position %d: %w", c.Position, err)
			}
			if in.Position > after && in.Position <= upTo {
				err = visit(&in)
			}
		}
		return err
	})
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

// next returns the first input above a position, without its payload, or else a zero one.
func (j Journal) next(after uint64) (found engine.Input, err error) {
	err = j.inputs(after, j.Archive.Span().Last, func(in *engine.Input) error {
		found = *in
		found.Payload.Data = nil
		return errStop
	})
	return found, err
}

// locate returns the position that stood at a mark, and the mark's time.
func (j Journal) locate(m Mark) (position uint64, timeMS int64, err error) {
	floor, err := j.floor()
	switch {
	case err != nil:
		return 0, 0, err
	case m.Position == 0:
		if position, err = j.Archive.PositionAt(m.Time); errors.Is(err, archive.ErrTrimmed) {
			err = j.trimmed(m)
		} else if err == nil && position == 0 {
			err = notFound(m.String() + " is before the store's first input: " + j.describeSpan())
		}
		return position, m.Time, err
	case m.Position <= floor:
		return 0, 0, j.trimmed(m)
	}
	in, err := j.next(m.Position - 1)
	if err == nil && in.Position != m.Position {
		err = notFound("no input has had position " + m.String() + ": " + j.describeSpan() + ", with a leap at each start")
	}
	return m.Position, in.Time, err
}

// interval is the positions above after and up to upTo.
type interval struct {
	after, upTo uint64
	// endTime is about that of upTo.
	endTime int64
	notes   []string
}

// intervalOf lets a range start at a time that is no longer held, and notes that it does.
func (j Journal) intervalOf(sel *Selection) (s interval, err error) {
	if err = sel.Validate(); err == nil {
		s.after, err = j.floor()
	}
	span := j.Archive.Span()
	switch from := sel.From; {
	case err != nil:
	case from.Position != 0:
		s.after, _, err = j.locate(from)
		s.after--
	case from.Time > span.FirstTime:
		s.after, _, err = j.locate(Mark{Time: from.Time - 1})
	case s.after > 0:
		s.notes = []string{"Retention has trimmed the journal up to " + timeText(span.FirstTime) + "."}
	}
	s.upTo = span.Last
	s.endTime = span.LastTime
	if err == nil && sel.To != (Mark{}) {
		s.upTo, s.endTime, err = j.locate(sel.To)
		s.endTime = min(s.endTime, span.LastTime)
	}
	if err == nil && s.after >= s.upTo {
		err = notFound("no input falls in that range: " + j.describeSpan())
	}
	return s, err
}
