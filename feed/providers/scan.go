package providers

import (
	"context"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed/internal/recording"
)

// scan sorts the files of an input into recordings, damaged files and the rest.
type scan struct {
	walker          *recording.Walker
	want            *kind // nil takes any kind
	maxMessageBytes int

	found func(*recording.File, *messages) error
	// damaged is told of a file that failed before its kind could be seen.
	damaged func(file string, err error)
	skipped func(file, why string)
}

// errNothingReadable is run's error where damage may be why it found nothing.
var errNothingReadable = errors.New("no recording could be read")

// run fails unless it finds a recording.
func (s scan) run(ctx context.Context, in *recording.Input) error {
	var found, damaged bool
	var firstSkipped *notRecording
	err := s.walker.Walk(ctx, in, func(f *recording.File) error {
		m, err := detect(f, s.want, s.maxMessageBytes)
		if err == nil {
			found = true
			return s.found(f, m)
		}
		refusal, sound := errors.AsType[*notRecording](err)
		switch {
		case ctx.Err() != nil:
		case !sound:
			damaged = true
			s.damaged(f.Name, err)
		case f.Direct:
			return err
		default:
			if firstSkipped == nil {
				firstSkipped = refusal
			}
			if s.skipped != nil {
				s.skipped(f.Name, refusal.why)
			}
		}
		return nil
	})
	switch {
	case err != nil || found:
		return err
	case damaged:
		return errNothingReadable
	case firstSkipped != nil:
		return fmt.Errorf("%s holds no %s (%s: %s)", in.Name, recordingOf(s.want), firstSkipped.file, firstSkipped.why)
	}
	return fmt.Errorf("%s holds no %s: it has no files, or only hidden ones", in.Name, recordingOf(s.want))
}

// failures sums up the files that could not be read to their end.
type failures struct {
	first []error
	count int
}

const maxNamedFailures = 10

func (f *failures) add(_ string, err error) {
	f.count++
	if f.count <= maxNamedFailures {
		f.first = append(f.first, err)
	}
}

func (f *failures) err() error {
	err := errors.Join(f.first...)
	if more := f.count - len(f.first); more > 0 {
		return fmt.Errorf("%w\nand %d more files could not be read", err, more)
	}
	return err
}
