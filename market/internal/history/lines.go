package history

import (
	"cmp"
	"errors"
	"slices"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// LineFold works out the main lines of one provider's event from the rows of its markets.
type LineFold struct {
	ProviderEvent string
	// Timeline returns a stream's states, by its key.
	Timeline func(key string) (Timeline, error)
	// Takeovers are as in a Fold.
	Takeovers []uint64
	// NewPage, unless nil, returns the page for a main line's points, or nil if that line is not wanted.
	NewPage func(bet market.Bet, sport string) *Page

	// through is the position up to which all is folded.
	through uint64
	event   string
	// listed are the markets that were main lines at that position.
	listed []string
	series []*series
	byKey  map[seriesKey]*series
}

// Through returns the position up to which all is folded.
func (f *LineFold) Through() uint64 { return f.through }

// Event returns our ID for the event, as the latest listing had it.
func (f *LineFold) Event() string { return f.event }

// Listed returns the markets that were main lines where the fold ends.
func (f *LineFold) Listed() []string { return f.listed }

// Merge folds the markets' changes up to a position, in order of revision. Those that the fold is past
// already only say how a market stands.
func (f *LineFold) Merge(markets []Stored, end uint64) (err error) {
	var cursors, queue []*cursor
	// The queue has the next change last.
	enqueue := func(c *cursor) {
		if c.advance() {
			i, _ := slices.BinarySearchFunc(queue, c, func(a, b *cursor) int {
				return cmp.Or(cmp.Compare(b.next.point.Revision, a.next.point.Revision), cmp.Compare(b.id, a.id))
			})
			queue = slices.Insert(queue, i, c)
		}
	}
	for _, m := range markets {
		c := newCursor(m, f.Timeline, f.Takeovers, end)
		defer c.stop()
		cursors = append(cursors, c)
		enqueue(c)
	}
	var changed []*series
	for len(queue) > 0 {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		f.take(c)
		changed = append(changed, c.memberOf...)
		enqueue(c)
		if at := &c.now.point; len(queue) == 0 || queue[len(queue)-1].next.point.Revision > at.Revision {
			f.follow(changed, at)
			changed = changed[:0]
		}
	}
	f.through = end
	f.listed = nil
	for _, c := range cursors {
		err = errors.Join(err, c.err)
		if c.fold.live && f.needs(c) {
			f.listed = append(f.listed, c.id)
		}
	}
	return err
}

func (f *LineFold) needs(c *cursor) bool {
	return c.series != nil || slices.ContainsFunc(f.series, func(s *series) bool { return s.fold.now.Source == c.id })
}

func (f *LineFold) follow(changed []*series, at *market.Point) {
	for _, s := range changed {
		if at.Revision > f.through {
			s.follow(at.Revision, at.Time)
		}
	}
}

// take makes a market's next change its current one.
func (f *LineFold) take(c *cursor) {
	c.now, c.next = c.next, c.now
	if c.next.point.Revision == 0 {
		f.resume(c)
	} else if c.now.listing == c.next.listing {
		return
	}
	c.series = nil
	l := readListing(c.now.listing)
	if l.providerEvent != f.ProviderEvent {
		return
	}
	if c.now.point.Revision > f.through {
		f.event = l.event
	}
	c.series = f.seriesOf(&l, c.id)
	c.series.fold.listing = c.now.listing
	if c.series.fold.opening.Revision == 0 && c.fold.openingUnknown {
		c.series.fold.openingUnknown = true
	}
	c.series.admit(c)
}

// resume gives a market back to the series that followed it at the base.
func (f *LineFold) resume(c *cursor) {
	for _, s := range f.series {
		if s.fold.now.Source == c.id {
			s.admit(c)
			s.fold.Page.name(c.now.point.Selections, c.now.names)
		}
	}
}

func (f *LineFold) seriesOf(l *listing, id string) *series {
	key := keyOf(l, id)
	if s := f.byKey[key]; s != nil {
		return s
	}
	if f.byKey == nil {
		f.byKey = map[seriesKey]*series{}
	}
	s := &series{}
	if f.NewPage != nil {
		s.fold.Page = f.NewPage(l.bet, l.sport)
	}
	f.byKey[key] = s
	f.series = append(f.series, s)
	return s
}

// Lines ends the fold, and returns the main lines that have a page.
func (f *LineFold) Lines() (lines []market.MainLine) {
	for _, s := range f.series {
		if s.fold.Page == nil {
			continue
		}
		// It fails only for a series that has no point.
		if h, err := s.fold.History(); err == nil {
			h.Market = s.fold.now.Source
			lines = append(lines, market.MainLine{Bet: readListing(s.fold.listing).bet, History: *h})
		}
	}
	return lines
}

// Base packs the fold, to stand in for the rows behind it. It is nil once all the markets are gone.
func (f *LineFold) Base() []byte {
	if len(f.listed) == 0 {
		return nil
	}
	dst := pack.Text(pack.Text(pack.Uint(nil, f.through), f.event), PackList(f.listed))
	for _, s := range f.series {
		if s.fold.now.Revision == 0 {
			continue
		}
		dst = pack.Bool(pack.Bool(pack.Text(dst, s.fold.listing), s.fold.off), s.fold.openingUnknown)
		for _, p := range s.fold.keptPoints() {
			dst = pack.Text(packPoint(dst, p), p.Sport)
		}
	}
	return dst
}

// Restore starts the fold from a base, unless that is nil, and adds its markets to a list.
func (f *LineFold) Restore(base []byte, markets List) error {
	if base == nil {
		return nil
	}
	r := pack.NewReader(base)
	f.through = r.Uint()
	f.event = r.Text()
	err := markets.Add(r.Bytes())
	for len(r.Rest()) > 0 && r.Err() == nil {
		kept := Fold{listing: r.Text(), off: r.Bool(), openingUnknown: r.Bool()}
		for _, p := range kept.keptPoints() {
			*p = readPoint(&r)
			p.Sport = r.Text()
		}
		l := readListing(kept.listing)
		s := f.seriesOf(&l, kept.now.Source)
		kept.Page = s.fold.Page
		s.fold = kept
		s.fold.Page.add(&s.fold.now)
	}
	return errors.Join(err, r.Err())
}
