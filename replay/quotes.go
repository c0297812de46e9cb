package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// Quotes hands emit every revision in a range, in order. Each is valid only during the call.
func (j Journal) Quotes(ctx context.Context, sel Selection, emit func(*market.Quote) error) (Report, error) {
	s, err := j.intervalOf(&sel)
	if err != nil {
		return Report{}, err
	}
	w := j.walk(s, sel)
	if j.Trading != nil {
		w.beforeStep = func(*engine.Input) error {
			w.engine.NoteTrading()
			return nil
		}
	}
	w.afterStep = func(in *engine.Input, _ *engine.Output) error {
		if in.Position <= s.after {
			return nil
		}
		for q := range w.served().Revised() {
			if !sel.takes(q) {
				continue
			}
			if err := emit(q); err != nil {
				return err
			}
		}
		return emitTrading(w.engine, in, func(t Trading) error {
			if !sel.takes(t.Quote) {
				return nil
			}
			return j.Trading(t)
		})
	}
	err = w.runOnSelection(ctx)
	return w.report, err
}

// Unusable says why no bet could be struck on a quote. It is empty if one could, on a selection
// that was active.
type Unusable string

// The causes, of which a quote gets the first that applies.
const (
	// NotRunning means that nothing shows that the writer ran at that time.
	NotRunning Unusable = "not_running"
	NotOpen    Unusable = "not_open"
	Expired    Unusable = "expired"
)

// At hands emit the quotes as they stood at a mark, in order of ID. It ignores sel's range.
// ExpiresAt is what the writer would have given them then.
func (j Journal) At(ctx context.Context, at Mark, sel Selection, emit func(*market.Quote, Unusable) error) (Report, error) {
	position, timeMS, err := j.locate(at)
	if err = cmp.Or(err, sel.Validate()); err != nil {
		return Report{}, err
	}
	w := j.walkUpTo(position, timeMS, sel)
	if err := w.run(ctx); err != nil {
		return w.report, err
	}
	ranUntil, bootMS, err := w.running(timeMS)
	if err != nil {
		return w.report, err
	}
	var quotes []market.Quote
	for q := range w.served().Quotes() {
		if sel.takes(q) {
			quotes = append(quotes, *q.Clone())
		}
	}
	if len(quotes) == 0 {
		return w.report, notFound(fmt.Sprintf("at %s the writer did not have %s", at, sel.name()))
	}
	slices.SortFunc(quotes, func(a, b market.Quote) int { return cmp.Compare(a.Market, b.Market) })
	for i := range quotes {
		q := &quotes[i]
		why := Unusable("")
		q.ExpiresAt = bootMS + min(w.engine.ValidUntil(q.Feed), ranUntil+record.ValidityMS-bootMS)
		switch {
		case ranUntil < timeMS:
			why = NotRunning
		case q.Status != market.Open:
			why = NotOpen
		case q.ExpiresAt <= timeMS:
			why = Expired
		}
		if err := cmp.Or(ctx.Err(), emit(q, why)); err != nil {
			return w.report, err
		}
	}
	return w.report, nil
}

// walkUpTo compares all that it passes, since a quote may date from anywhere on the way.
func (j Journal) walkUpTo(position uint64, timeMS int64, sel Selection) *walk {
	w := j.walk(interval{after: position - 1, upTo: position, endTime: timeMS}, sel)
	w.after = w.start.Position
	return w
}

// running returns the latest moment, up to a time, at which the writer of the last input is
// known to have run, and the moment at which its uptime was 0.
func (w *walk) running(timeMS int64) (untilMS, bootMS int64, err error) {
	next, err := w.next(w.position)
	bootMS = w.time - w.uptime
	switch {
	case next.Kind != 0 && next.Kind != engine.Start:
		return timeMS, next.Time - next.Uptime, err
	case timeMS <= w.time || next.Kind == 0 && timeMS <= w.RunningAt:
		return timeMS, bootMS, err
	}
	note := "The writer's last input came at " + timeText(w.time) + ", and nothing shows that it ran after that"
	if next.Kind != 0 {
		note += " until it started again at " + timeText(next.Time)
	}
	w.report.Notes = append(w.report.Notes, note+".")
	return w.time, bootMS, err
}
