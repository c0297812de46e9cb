package history

import (
	"slices"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Fold works out one market's points from its rows.
type Fold struct {
	// Timeline returns a stream's states, by its key.
	Timeline func(key string) (Timeline, error)
	// Page, unless nil, is given each point.
	Page *Page
	// Takeovers are the terms that carried on from a writer with another store, oldest first.
	Takeovers []uint64

	// through is the position up to which all is folded.
	through uint64
	// resumedAt is the revision of the point in the bookmark that it started from, or 0.
	resumedAt uint64
	// own is the market's state before its stream covers it.
	own       market.State
	synced    uint64
	streamKey string
	stream    record.Stream
	// later are the stream's states that are still to come.
	later Timeline
	// live is false until the market appears, and again once it is removed.
	live  bool
	names []string
	// start is the event's. early is set if the last record is from before it, by the provider's clock.
	start int64
	early bool
	// listing is packed, and empty unless the market is a main line.
	listing string
	// watch, unless nil, is told of each point and each description.
	watch func(revision uint64, time int64)
	// openingUnknown is set if the market may have opened under a writer with another store.
	openingUnknown bool

	// A point with no revision is none. closing counts only while off is set.
	now, opening, closing market.Point
	off                   bool
}

// Through returns the position up to which all is folded.
func (f *Fold) Through() uint64 { return f.through }

// Add folds the market's next row.
func (f *Fold) Add(row []byte) error {
	r := records{Reader: pack.NewReader(row)}
	for r.next() {
		f.Advance(r.revision - 1)
		appears := !f.live && r.kind == record.QuoteReplaced && f.opening.Revision == 0
		moved, err := f.apply(&r)
		if err == nil && appears {
			f.openingUnknown, err = f.predatesTakeover(r.revision, r.time)
		}
		if err != nil {
			return err
		}
		f.through = r.revision
		if len(f.later) > 0 && f.later[0].Revision == r.revision {
			f.stream = f.later[0]
			f.later = f.later[1:]
		}
		f.early = r.eventTime < f.start
		f.show(r.revision, r.time, moved)
		if f.watch != nil && r.kind == record.QuoteReplaced {
			f.watch(r.revision, r.time)
		}
	}
	return r.Err()
}

// Advance follows the market's stream up to a position.
func (f *Fold) Advance(position uint64) {
	for len(f.later) > 0 && f.later[0].Revision <= position {
		f.stream = f.later[0]
		f.later = f.later[1:]
		f.show(f.stream.Revision, f.stream.IngestTime, false)
	}
	f.through = max(f.through, position)
}

// apply reports whether the record changes more than the market's state.
func (f *Fold) apply(r *records) (moved bool, err error) {
	if r.kind == record.QuoteRemoved {
		f.live = false
		if f.own.Status != market.Closed {
			f.own.Status = market.Closed
			f.own.Reasons = market.ReasonAbsent
		}
		return false, nil
	}
	f.own.Status = market.Status(r.Byte())
	f.own.Reasons = market.Reasons(r.Uint())
	f.own.InPlay = r.Bool()
	f.synced = r.Uint()
	if f.own.Status > market.Closed {
		r.Fail(pack.ErrDamaged)
	}
	if r.kind == record.QuoteReplaced {
		return f.replace(r)
	}
	for range r.Count() {
		i := r.Uint()
		if i >= uint64(len(f.now.Selections)) {
			return false, pack.ErrDamaged
		}
		was := &f.now.Selections[i]
		is := readPrices(&r.Reader, was.ID)
		moved = moved || is != *was
		*was = is
	}
	return moved, r.Err()
}

func (f *Fold) replace(r *records) (moved bool, err error) {
	key := Key(Streams, r.Text())
	source := r.Text()
	line := r.Text()
	sport := ""
	if r.hasSport {
		sport = r.Text()
	}
	selections := make([]market.BestPrices, r.Count())
	f.names = f.names[:0]
	for i := range selections {
		id := r.Text()
		f.names = append(f.names, r.Text())
		selections[i] = readPrices(&r.Reader, id)
	}
	if r.hasListing {
		f.start = r.Int()
		f.listing = r.Text()
	}
	if r.Err() != nil {
		return false, r.Err()
	}
	moved = source != f.now.Source || line != f.now.Line || sport != f.now.Sport || !slices.Equal(selections, f.now.Selections)
	f.live = true
	f.now.Source = source
	f.now.Line = line
	f.now.Selections = selections
	f.now.Sport = sport
	f.Page.name(selections, f.names)
	if key == f.streamKey {
		return moved, nil
	}
	return moved, f.join(key, r.revision)
}

func (f *Fold) join(key string, position uint64) error {
	timeline, err := f.Timeline(key)
	f.streamKey = key
	f.stream, f.later = timeline.split(position)
	return err
}

func readPrices(r *pack.Reader, id string) market.BestPrices {
	s := market.BestPrices{
		ID: id, Status: market.SelectionStatus(r.Byte()),
		Back: pack.Value(r, odds.UnpackPrice), Lay: pack.Value(r, odds.UnpackPrice), Last: pack.Value(r, odds.UnpackPrice),
	}
	if s.Status > market.SelectionVoid {
		r.Fail(pack.ErrDamaged)
	}
	return s
}

// show makes a point if anything in it is new.
func (f *Fold) show(revision uint64, time int64, moved bool) {
	p := &f.now
	_, state := f.stream.Cover(market.Stamp{}, f.own, f.synced)
	if !moved && p.Revision != 0 && state.Status == p.Status && state.Reasons == p.Reasons && state.InPlay == p.InPlay {
		return
	}
	wasAbsent := p.Reasons.Has(market.ReasonAbsent)
	// A clock that was set back must not put points out of order.
	p.Revision = revision
	p.Time = max(p.Time, time)
	p.Status = state.Status
	p.Reasons = state.Reasons
	p.InPlay = state.InPlay
	f.note(wasAbsent)
	if f.watch != nil {
		f.watch(revision, time)
	}
}

// note takes the new point into the opening and closing prices, and the page.
func (f *Fold) note(wasAbsent bool) {
	p := &f.now
	if p.Reasons.Has(market.ReasonAbsent) && !wasAbsent && f.early && !f.off && !p.InPlay {
		f.closing.Revision = 0 // It was withdrawn before the start, so its last price is no closing price.
	}
	f.off = f.off || p.InPlay || p.Status == market.Closed
	if p.Status == market.Open && slices.ContainsFunc(p.Selections, isPriced) {
		if f.opening.Revision == 0 {
			copyPoint(&f.opening, p)
		}
		if !p.InPlay {
			copyPoint(&f.closing, p)
			f.off = false
		}
	}
	f.Page.add(p)
}

func isPriced(s market.BestPrices) bool {
	return s.Status == market.SelectionActive && (!s.Back.IsZero() || !s.Lay.IsZero() || !s.Last.IsZero())
}

// copyPoint reuses the memory of dst.
func copyPoint(dst, src *market.Point) {
	room := dst.Selections[:0]
	room = append(room, src.Selections...)
	*dst = *src
	dst.Selections = room
}
