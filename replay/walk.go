package replay

import (
	"cmp"
	"context"
	"fmt"
	"hash"
	"math"
	"sort"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	// breathBytes of inputs pass between looks at the context and calls of Progress.
	breathBytes = 128 << 10
	// saveInputs pass between saves, without which the engine holds on to dropped markets.
	saveInputs = 1 << 18
)

// walk is one run of an engine from a checkpoint to the end of a stretch, within which it
// compares.
type walk struct {
	Journal
	stretch
	sel      Selection
	decoders engine.Decoders
	// began is called with the engine at the checkpoint, coming before each input, and
	// stepped after it. Each may be nil.
	began   func()
	coming  func(*engine.Input) error
	stepped func(*engine.Input, *engine.Output) error
	// digest is set to compare checkpoints and the state too.
	digest hash.Hash

	engine *engine.Engine
	start  archive.Checkpoint
	// ahead are the checkpoints to come.
	ahead []archive.Checkpoint
	// legs counts those passed, and legTime is that of the last.
	legs    int
	legTime int64
	// position, time and uptime are those of the last input. commitAfter is where its commit began.
	position, commitAfter uint64
	time, uptime          int64
	// version is that of the term's writer. astray is set once its engine has done otherwise
	// than ours, until a checkpoint takes the place of our state.
	version int
	astray  bool

	outbox   outbox
	report   Report
	suspects suspects
	// seen is set once the stretch has changed a market of the selection.
	seen     bool
	done     int64
	unrested int
}

// walk plans one from the last checkpoint at or below s.after.
func (j Journal) walk(s stretch, sel Selection) *walk {
	all := j.Archive.Checkpoints()
	i := len(all) - 1
	for i > 0 && all[i].Position > s.after {
		i--
	}
	w := &walk{Journal: j, stretch: s, sel: sel, decoders: providers.NewDecoder, start: all[i], ahead: all[i+1:]}
	w.report.Notes = s.notes
	return w
}

func (w *walk) run(ctx context.Context) error {
	var err error
	w.position, w.time, w.version = w.start.Position, w.start.Time, w.start.Version
	if w.engine, err = w.restore(ctx, w.checkpointRows(w.start)); err != nil {
		if w.version == engine.Version || ctx.Err() != nil {
			return err
		}
		w.engine, w.astray = engine.New(w.decoders), true
	}
	if w.began != nil {
		w.began()
	}
	if err := w.Archive.Commits(w.position, w.upTo, func(c archive.Commit) error { return w.commit(ctx, c) }); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if w.position < w.upTo {
		w.found("journal", differ("last position", fmt.Sprint(w.position), fmt.Sprint(w.upTo)), nil)
	}
	if loss, found := w.Archive.Loss(); found && w.upTo == loss.Kept {
		w.foundLoss(loss)
	}
	if w.digest != nil && w.upTo == w.Archive.Span().Last && !w.foreign() {
		w.report.State, err = w.compareState(ctx, "state", w.Archive.State)
	}
	w.report.Streams = w.suspects.list(w.engine)
	return err
}

func (w *walk) foreign() bool { return w.version != engine.Version || w.astray }

func (w *walk) commit(ctx context.Context, c archive.Commit) error {
	w.outbox.reset(c.Updates)
	w.commitAfter = w.position
	var in engine.Input
	for packed := c.Inputs; len(packed) > 0; {
		var (
			rest []byte
			err  error
		)
		if in, rest, err = engine.UnpackInput(packed); err != nil {
			w.position++
			w.found("journal", differ("input", err.Error(), "readable"), nil)
			break
		}
		if in.Position > w.upTo && c.Position > w.upTo {
			w.outbox.finish(w.upTo, w.foundInOutbox)
			return nil
		}
		entry := packed[:len(packed)-len(rest)]
		if err := w.step(&in, entry, c.Trimmed); err != nil {
			return err
		}
		if err := w.spend(ctx, len(entry)); err != nil {
			return err
		}
		packed = rest
	}
	w.position = c.Position
	w.outbox.finish(math.MaxUint64, w.foundInOutbox)
	return w.passCheckpoint(ctx)
}

// spend counts the work of reading some bytes.
func (w *walk) spend(ctx context.Context, bytes int) error {
	if w.unrested += bytes; w.unrested < breathBytes {
		return nil
	}
	if w.unrested = 0; w.Progress != nil {
		w.Progress(Progress{w.done, w.share()})
	}
	return ctx.Err()
}

// share takes each leg between checkpoints for equal work, and goes by time only within one.
// Time alone would count the hours for which the service was down.
func (w *walk) share() float64 {
	left := sort.Search(len(w.ahead), func(i int) bool { return w.ahead[i].Position >= w.upTo })
	from, to := cmp.Or(w.legTime, w.start.Time), w.endTime
	if left > 0 {
		to = w.ahead[0].Time
	}
	within := min(max(float64(w.time-from)/float64(max(to-from, 1)), 0), 1)
	return (float64(w.legs) + within) / float64(w.legs+left+1)
}

func (w *walk) step(in *engine.Input, packed []byte, trimmed bool) error {
	if w.coming != nil {
		if err := w.coming(in); err != nil {
			return err
		}
	}
	expected := w.position + 1
	w.position, w.time, w.uptime = in.Position, in.Time, in.Uptime
	if in.Kind == engine.Start && in.Settings != nil {
		w.version = in.Settings.Version
	}
	within := in.Position > w.after
	if within {
		if w.report.cover(in, w.doubt(trimmed), w.version); w.digest != nil {
			w.digest.Write(packed)
		}
	}
	if in.Position < expected || in.Position > expected && in.Kind != engine.Start {
		w.found("journal", differ("position", fmt.Sprint(in.Position), fmt.Sprint(expected)), nil)
	}
	if loss, found := archive.LossIn(in); found && within {
		w.foundLoss(loss)
	}
	if in.Kind == engine.Checked && in.Record != nil && within {
		w.judgeAgain(in)
	}
	out := w.engine.Step(in)
	if !trimmed {
		w.outbox.match(in.Position, out.Updates, w.foundInOutbox)
	}
	if within {
		w.count(out.Updates, !trimmed)
	}
	if w.done++; w.done%saveInputs == 0 {
		if err := w.engine.Save(func(_, _ []byte) error { return nil }); err != nil {
			return err
		}
	}
	if w.stepped != nil {
		return w.stepped(in, out)
	}
	return nil
}
