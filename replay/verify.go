package replay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// Verify rebuilds a range and compares it with the outbox, the checks on record, each
// checkpoint on the way and, if the range reaches the end, the stored state. A difference
// is no error: it is in the Report.
func (j Journal) Verify(ctx context.Context, sel Selection) (Report, error) {
	s, err := j.intervalOf(&sel)
	if err != nil {
		return Report{}, err
	}
	w := j.walk(s, sel)
	w.digest = sha256.New()
	err = w.runOnSelection(ctx)
	w.report.Digest = hex.EncodeToString(w.digest.Sum(nil))
	return w.report, err
}

// runOnSelection fails if what was selected never existed, lest a misspelt ID pass for one
// that had nothing to show.
func (w *walk) runOnSelection(ctx context.Context) error {
	if err := w.run(ctx); err != nil || w.seen || w.report.Differences > 0 || w.sel.Feed+w.sel.Market == "" {
		return err
	}
	for q := range w.served().Quotes() {
		if w.sel.takes(q) {
			return nil
		}
	}
	return notFound("that part of the journal never had " + w.sel.name())
}

func (w *walk) unverifiedReason(trimmed bool) Reason {
	switch {
	case trimmed || w.unconfirmed:
		return OutboxTrimmed
	case w.version != engine.Version:
		return OtherVersion
	case w.inherited:
		return InheritedState
	}
	return ""
}

func (w *walk) count(u *record.Update, compared bool) {
	if q := u.Quote; q != nil && w.sel.takes(q) || q == nil && w.sel.Feed+w.sel.Market == "" {
		w.seen = true
		if compared {
			w.report.Updates++
		}
	}
}

// recheck is called before the input is stepped, as the writer's check was.
func (w *walk) recheck(in *engine.Input) {
	check := &in.Record.Check
	d := differ("check", "unfit to be judged", "valid")
	w.report.Checks++
	// A journal may hold a multiple that repeats a market, and the engine can judge it.
	if err := check.Validate(); err == nil || errors.Is(err, market.ErrRepeatedMarket) {
		// A verdict is made of strings and numbers, which always encode.
		stored, _ := json.Marshal(in.Record.Verdict)
		rebuilt, _ := json.Marshal(w.engine.Check(check, in.Uptime))
		if slices.Equal(stored, rebuilt) {
			return
		}
		d = compareBytes("verdict", stored, rebuilt)
	}
	d.Market, d.Feed = check.Market, w.engine.FeedOf(check.Market)
	w.found("check", d, nil)
}

// foundLoss fails a verification. Any other answer is still right as far as it goes, and gets the note alone.
func (w *walk) foundLoss(loss archive.Loss) {
	note := fmt.Sprintf("The store has lost commits that it had acknowledged: those after position %d, up to at least %d.", loss.Kept, loss.Committed)
	w.report.Notes = append(w.report.Notes, note)
	if w.digest != nil {
		w.found("journal", differ("last position", fmt.Sprint(loss.Kept), fmt.Sprint(loss.Committed)), nil)
	}
}

func (w *walk) foundInOutbox(d Difference, u *record.Update) {
	// An update that no input has made is noticed only at a later one.
	if u != nil && u.Revision() > w.commitAfter && u.Revision() < w.position {
		d.Position = u.Revision()
	}
	w.found("outbox", d, u)
}

func (w *walk) found(in string, d Difference, u *record.Update) {
	d.In = in
	d.Position = cmp.Or(d.Position, w.position)
	d.Time = w.time
	// No version's rules excuse a hole in the journal.
	apart := w.foreign() && in != "journal"
	if d.Position <= w.after || !w.sel.concerns(&d) {
		return
	}
	w.report.add(d, apart)
	if !apart && in != "check" {
		w.affected.add(&d, u)
	}
}
