package replay

import (
	"context"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// Frames hands emit the state before a range, and then what each input of it changed. A frame
// is valid only during the call.
func (j Journal) Frames(ctx context.Context, sel Selection, emit func(*record.Frame) error) (Report, error) {
	s, err := j.intervalOf(&sel)
	if err != nil {
		return Report{}, err
	}
	f := &framer{walk: j.walk(s, sel), emit: emit, shown: map[string]bool{}}
	f.beforeStep = f.open
	f.afterStep = f.add
	err = f.runOnSelection(ctx)
	return f.report, err
}

type framer struct {
	*walk
	emit   func(*record.Frame) error
	frame  record.Frame
	opened bool
	// shown holds the canonical markets of the selection, which they leave if they change feed.
	shown map[string]bool
}

func (f *framer) open(in *engine.Input) error {
	if f.opened || in.Position <= f.after {
		return nil
	}
	f.opened = true
	f.frame = record.Frame{Position: in.Position - 1, Time: in.Time, Opening: true, Feeds: f.feeds()}
	for u := range f.served().state() {
		f.pack(u)
		if len(f.frame.Updates) >= pageBytes {
			if err := f.emit(&f.frame); err != nil {
				return err
			}
			f.frame.Updates = f.frame.Updates[:0]
		}
	}
	return f.emit(&f.frame)
}

func (f *framer) add(in *engine.Input, _ *engine.Output) error {
	if !f.opened {
		return nil
	}
	f.frame = record.Frame{Position: in.Position, Time: in.Time, Restart: in.Kind == engine.Start, Updates: f.frame.Updates[:0]}
	if in.Settings != nil {
		f.frame.Feeds = f.feeds()
	}
	for u := range f.served().changes() {
		f.pack(u)
	}
	if len(f.frame.Updates) == 0 && in.Settings == nil {
		return nil
	}
	return f.emit(&f.frame)
}

func (f *framer) feeds() (names []string) {
	for _, status := range f.engine.Status() {
		names = append(names, status.Name)
	}
	return names
}

func (f *framer) pack(u *record.Update) {
	switch q := u.Quote; {
	case u.Kind == record.StreamChanged:
	case u.Kind == record.Marked:
		return
	case f.sel.takes(q):
		if u.Kind == record.QuoteRemoved {
			delete(f.shown, q.Market)
		} else if f.sel.Feed != "" && market.IsCanonical(q.Market) {
			f.shown[q.Market] = true
		}
	case f.shown[q.Market]:
		delete(f.shown, q.Market)
		u = &record.Update{Kind: record.QuoteRemoved, Quote: q}
	default:
		return
	}
	f.frame.Updates = u.Pack(f.frame.Updates)
}
