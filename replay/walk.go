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
	"github.com/oddspine/oddspine/market/record"
)

const (
	// progressBytes of inputs pass between looks at the context and calls of Progress.
	progressBytes = 128 << 10
	// saveInputs pass between saves, without which the engine holds on to dropped markets.
	saveInputs = 1 << 18
)

// walk is one run of an engine from a checkpoint to the end of an interval, within which it
// compares.
type walk struct {
	Journal
	interval
	sel      Selection
	decoders engine.Decoders
	// onStart is called with the engine at the checkpoint, beforeStep before each input, and
	// afterStep after it. Each may be nil.
	onStart    func()
	beforeStep func(*engine.Input) error
	afterStep  func(*engine.Input, *engine.Output) error
	// digest is set to compare checkpoints and the state too.
	digest hash.Hash

	engine *engine.Engine
	start  archive.Checkpoint
	// ahead are the checkpoints to come.
	ahead []archive.Checkpoint
	// segments counts those passed, and segmentTime is that of the last.
	segments    int
	segmentTime int64
	// position, time and uptime are those of the last input. commitAfter is where its commit began.
	position, commitAfter uint64
	time, uptime          int64
	// updates are those that our engine made of the last input.
	updates []record.Update
	// version is that of the term's writer. inherited is set from another version's first input
	// until a checkpoint of ours, because the writer's state may then differ from our engine's.
	version   int
	inherited bool
	// stored has the quotes meanwhile, and unapplied the rest of the commit's outbox for it.
	stored    *stored
	unapplied []record.Entry
	// unconfirmed is set if our engine had to stand in for a trimmed outbox since the last checkpoint.
	unconfirmed bool

	batch    inputBatch
	outbox   outbox
	report   Report
	affected affected
	// seen is set once the interval has changed a market of the selection.
	seen       bool
	done       int64
	unreported int
}

// walk plans one from the last checkpoint at or below s.after.
func (j Journal) walk(s interval, sel Selection) *walk {
	all := j.Archive.Checkpoints()
	i := len(all) - 1
	for i > 0 && all[i].Position > s.after {
		i--
	}
	w := &walk{Journal: j, interval: s, sel: sel, decoders: providers.NewDecoder, start: all[i], ahead: all[i+1:]}
	w.report.Notes = s.notes
	return w
}

func (w *walk) run(ctx context.Context) error {
	w.position, w.time = w.start.Position, w.start.Time
	w.version = w.start.Version
	err := w.startFrom(ctx, w.start)
	if err != nil {
		return err
	}
	if w.onStart != nil {
		w.onStart()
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
	w.report.Streams = w.affected.list(w.engine)
	return err
}

// startFrom replaces the state with a checkpoint's.
func (w *walk) startFrom(ctx context.Context, c archive.Checkpoint) (err error) {
	w.engine, err = w.restore(ctx, w.checkpointRows(c))
	w.updates = nil
	w.stored = nil
	w.inherited = c.Version != engine.Version
	w.unconfirmed = false
	return err
}

// foreign reports whether the writer may have done otherwise than our engine, and rightly so.
func (w *walk) foreign() bool { return w.version != engine.Version || w.inherited }

// served returns the quotes as the writer had them after the last input.
func (w *walk) served() quotes {
	if w.stored != nil {
		return w.stored
	}
	return rebuilt{w.engine, w.updates}
}

// followOutbox brings the stored quotes to the position of an input that our engine has yet to step.
func (w *walk) followOutbox(c *archive.Commit, position uint64) (err error) {
	if c.Trimmed {
		w.stored = nil
		w.unconfirmed = true
		return nil
	}
	if w.stored == nil {
		if w.stored, err = newStored(w.engine); err != nil {
			return err
		}
	}
	var damage error
	if c.Updates != nil {
		w.unapplied, damage = record.Split(nil, c.Updates)
		c.Updates = nil
	}
	due := sort.Search(len(w.unapplied), func(i int) bool { return w.unapplied[i].Revision > position })
	// Changes need not fit quotes that other rules have made.
	if err := w.stored.apply(w.unapplied[:due]); !w.unconfirmed {
		damage = cmp.Or(damage, err)
	}
	w.unapplied = w.unapplied[due:]
	if damage != nil {
		d := differ("updates", damage.Error(), "readable")
		d.In = "outbox"
		d.Position, d.Time = w.position, w.time
		w.report.add(d, false)
	}
	return nil
}

func (w *walk) commit(ctx context.Context, c archive.Commit) error {
	w.outbox.reset(c.Updates)
	w.unapplied = nil
	w.commitAfter = w.position
	for packed := c.Inputs; len(packed) > 0; {
		var unreadable error
		packed, unreadable = w.batch.read(packed)
		w.batch.prefetch(w.engine)
		for i := range w.batch.entries {
			next := &w.batch.entries[i]
			if next.Position > w.upTo && c.Position > w.upTo {
				w.outbox.finish(w.upTo, w.foundInOutbox)
				return nil
			}
			if err := w.step(&next.Input, next.packed, &c); err != nil {
				return err
			}
			if err := w.spend(ctx, len(next.packed)); err != nil {
				return err
			}
		}
		if unreadable != nil {
			w.position++
			w.found("journal", differ("input", unreadable.Error(), "readable"), nil)
			break
		}
	}
	w.position = c.Position
	w.outbox.finish(math.MaxUint64, w.foundInOutbox)
	return w.passCheckpoint(ctx)
}

// spend counts the work of reading some bytes.
func (w *walk) spend(ctx context.Context, bytes int) error {
	if w.unreported += bytes; w.unreported < progressBytes {
		return nil
	}
	w.unreported = 0
	if w.Progress != nil {
		w.Progress(Progress{w.done, w.share()})
	}
	return ctx.Err()
}

// share takes each segment between checkpoints for equal work, and goes by time only within one.
// Time alone would count the hours for which the service was down.
func (w *walk) share() float64 {
	left := sort.Search(len(w.ahead), func(i int) bool { return w.ahead[i].Position >= w.upTo })
	from := cmp.Or(w.segmentTime, w.start.Time)
	to := w.endTime
	if left > 0 {
		to = w.ahead[0].Time
	}
	within := min(max(float64(w.time-from)/float64(max(to-from, 1)), 0), 1)
	return (float64(w.segments) + within) / float64(w.segments+left+1)
}

func (w *walk) step(in *engine.Input, packed []byte, c *archive.Commit) error {
	if w.beforeStep != nil {
		if err := w.beforeStep(in); err != nil {
			return err
		}
	}
	expected := w.position + 1
	w.position = in.Position
	w.time = in.Time
	w.uptime = in.Uptime
	if in.Kind == engine.Start && in.Settings != nil {
		w.version = in.Settings.Version
		w.inherited = w.foreign()
	}
	if w.foreign() {
		if err := w.followOutbox(c, in.Position); err != nil {
			return err
		}
	}
	within := in.Position > w.after
	if within {
		w.report.cover(in, w.unverifiedReason(c.Trimmed), w.version)
		if w.digest != nil {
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
		w.recheck(in)
	}
	out := w.engine.Step(in)
	w.updates = out.Updates
	if !c.Trimmed {
		w.outbox.match(in.Position, out.Updates, w.foundInOutbox)
	}
	switch {
	case !within:
	case w.stored != nil:
		for u := range w.stored.changes() {
			w.count(u, true)
		}
	default:
		for i := range out.Updates {
			w.count(&out.Updates[i], !c.Trimmed)
		}
	}
	w.done++
	if w.done%saveInputs == 0 {
		if err := w.engine.Save(func(_, _ []byte) error { return nil }); err != nil {
			return err
		}
	}
	if w.afterStep != nil {
		return w.afterStep(in, out)
	}
	return nil
}
