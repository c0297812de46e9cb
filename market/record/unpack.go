package record

import (
	"slices"
	"unsafe"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/intern"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// maxIndex keeps a damaged selection index from sizing an allocation.
const maxIndex = 1 << 16

// Reader decodes a run of packed updates. The zero value is ready for Reset.
type Reader struct {
	entries pack.Reader
	update  Update
	quote   market.Quote
	stream  Stream
}

// Reset starts reading data.
func (r *Reader) Reset(data []byte) { r.entries = pack.NewReader(data) }

// Next returns the next update, or nil at the end or on an error.
//
// The Update, its Quote and Stream, and the slices Changed and Selections are
// reused by the next call. Strings, levels, cancels and markers are the caller's to keep.
// In a QuoteChanged, only the selections at the indexes in Changed mean anything.
func (r *Reader) Next() *Update {
	for entry := NextEntry(&r.entries); entry != nil; entry = NextEntry(&r.entries) {
		body := unpacker{Reader: pack.NewReader(entry[entryHeaderBytes:])}
		known := r.read(Kind(entry[0]), &body)
		if body.Err() != nil {
			r.entries.Fail(body.Err())
		} else if known {
			return &r.update
		}
	}
	return nil
}

// Err returns what stopped Next early, if anything did.
func (r *Reader) Err() error { return unreadable(r.entries.Err()) }

func (r *Reader) read(kind Kind, in *unpacker) (known bool) {
	u, q := &r.update, &r.quote
	*q = market.Quote{Selections: q.Selections[:0]}
	*u = Update{Kind: kind, Changed: u.Changed[:0]}
	switch kind {
	case StreamChanged:
		r.stream = in.stream()
		u.Stream = &r.stream
	case Marked:
		u.Marker = in.marker()
	case QuoteRemoved:
		u.Quote = q
		q.Market = in.Text()
		q.Revision = in.Uint()
		q.Feed = in.Text()
	case QuoteReplaced:
		u.Quote = q
		in.wholeQuote(u)
	case QuoteChanged:
		u.Quote = q
		in.setHead(u)
		in.changedSelections(u)
	default:
		return false
	}
	return true
}

type unpacker struct {
	pack.Reader
	// immutable is set if the data is a Record's, whose memory strings can share.
	immutable bool
	// checked is set if the data is known to be sound.
	checked bool
	// levels is room for ladders. If it is nil, each selection's are allocated.
	levels *[]market.Level
}

// unpackerOf reads a part of a Record.
func unpackerOf(part string) (in unpacker) {
	in.read(part)
	return in
}

func (in *unpacker) read(part string) {
	in.Reset(bytesOf(part))
	in.immutable = true
	in.checked = true
}

// word reads a text that other markets are likely to have too.
func (in *unpacker) word() string {
	text := in.Bytes()
	if in.immutable && len(text) > 0 {
		return unsafe.String(&text[0], len(text))
	}
	return intern.Bytes(text)
}

// words is word for several in a row.
func (in *unpacker) words(texts []*string) {
	if !in.immutable {
		for _, text := range texts {
			*text = in.word()
		}
		return
	}
	part, at := unsafe.String(unsafe.SliceData(in.Rest()), len(in.Rest())), 0
	for _, text := range texts {
		*text, at = textAt(part, at)
	}
	in.Take(at)
}

func (in *unpacker) wholeQuote(u *Update) {
	q := u.Quote
	in.setHead(u)
	in.description(u)
	in.event(&q.Event)
	in.result(&q.Description)
	for range in.Count() {
		q.Selections = append(q.Selections, market.Selection{ID: in.word(), Name: in.word(), Key: in.word()})
		in.prices(&q.Selections[len(q.Selections)-1])
	}
	in.tags(&q.Description)
}

func (in *unpacker) setHead(u *Update) {
	q := u.Quote
	if in.immutable {
		q.Market = in.word()
	} else {
		q.Market = in.Text()
	}
	u.Synced = in.headInto(&q.Stamp, &q.State, &q.Activity)
}

func (in *unpacker) head() (h Head) {
	h.Synced = in.headInto(&h.Stamp, &h.State, &h.Activity)
	return h
}

func (in *unpacker) headInto(stamp *market.Stamp, state *market.State, activity *market.Activity) (synced uint64) {
	in.stampInto(stamp)
	state.Generation = in.Uint()
	state.Status = market.Status(in.upTo(byte(market.Closed)))
	state.Reasons = market.Reasons(in.Uint())
	flags := in.upTo(allFlags)
	state.InPlay = flags&InPlayFlag != 0
	*activity = market.Activity{}
	if flags&updatedAtFlag != 0 {
		activity.UpdatedAt = in.Int()
	}
	if flags&totalMatchedFlag != 0 {
		activity.TotalMatched = in.amount()
	}
	state.BetDelayMS = in.Int()
	return in.Uint()
}

func (in *unpacker) stream() Stream {
	return Stream{
		ID: in.Text(), Stamp: in.stamp(), Generation: in.Uint(),
		Reasons: market.Reasons(in.Uint()), Lost: market.Reasons(in.Uint()), LostAt: in.Uint(), Ended: in.Bool(),
		Recorded: len(in.Rest()) > 0 && in.Bool(),
	}
}

func (in *unpacker) marker() *Marker {
	m := &Marker{Position: in.Uint(), KeepMS: in.Int(), Release: in.Uint()}
	for range in.Count() {
		m.Reload = append(m.Reload, in.Text())
	}
	return m
}

func (in *unpacker) stamp() (s market.Stamp) {
	in.stampInto(&s)
	return s
}

func (in *unpacker) stampInto(s *market.Stamp) {
	s.Revision = in.Uint()
	s.Epoch = in.Uint()
	s.Seq = in.Uint()
	s.EventTime = in.Int()
	s.IngestTime = s.EventTime + in.Int()
}

func (in *unpacker) description(u *Update) {
	u.StreamID = in.word()
	u.Reclassified = in.Uint()
	texts := descriptionTexts(&u.Quote.Description)
	in.words(texts[:])
}

func (in *unpacker) event(e *market.Event) {
	texts := eventTexts(e)
	in.words(texts[:])
	e.Start = in.Int()
}

func (in *unpacker) result(d *market.Description) {
	d.Certainty = int(in.Int())
	for range in.Count() {
		d.Cancels = append(d.Cancels, feed.Cancel{Start: in.Int(), End: in.Int()})
	}
}

func (in *unpacker) changedSelections(u *Update) {
	q := u.Quote
	for range in.Count() {
		i := in.index(len(q.Selections))
		q.Selections = slices.Grow(q.Selections, i+1-len(q.Selections))[:i+1]
		q.Selections[i] = market.Selection{}
		in.prices(&q.Selections[i])
		u.Changed = append(u.Changed, i)
	}
}

// index reads that of a changed selection, which is no lower than least.
func (in *unpacker) index(least int) int {
	i := in.Uint()
	if i < uint64(least) || i >= maxIndex {
		in.Fail(pack.ErrDamaged)
		return least
	}
	return int(i)
}

func (in *unpacker) prices(s *market.Selection) {
	var projectedSP odds.Price
	s.Status, projectedSP = in.selectionStatus()
	backs, lays := in.Count(), in.Count()
	levels := in.roomFor(backs + lays)
	for i := range levels {
		levels[i] = market.Level{Price: in.price(), Size: in.amount()}
	}
	s.Back = nil
	s.Lay = nil
	if backs > 0 {
		s.Back = levels[:backs:backs]
	}
	if lays > 0 {
		s.Lay = levels[backs:]
	}
	s.Figures = market.Figures{}
	s.ProjectedSP = projectedSP
	if in.skipNoFigures() {
		return
	}
	s.Last = in.price()
	s.SP = in.price()
	s.Volume = in.amount()
	s.VoidFactor = in.amount()
	s.DeadHeatFactor = in.amount()
	s.AdjustmentFactor = in.amount()
}

func (in *unpacker) selectionStatus() (status market.SelectionStatus, projectedSP odds.Price) {
	flagged := in.Byte()
	status = market.SelectionStatus(flagged &^ ProjectedSPFlag)
	if status > market.SelectionVoid {
		in.Fail(pack.ErrDamaged)
		return 0, projectedSP
	}
	if flagged&ProjectedSPFlag != 0 {
		projectedSP = in.price()
	}
	return status, projectedSP
}

func (in *unpacker) roomFor(levels int) []market.Level {
	if in.levels == nil {
		return make([]market.Level, levels)
	}
	from := len(*in.levels)
	*in.levels = slices.Grow(*in.levels, levels)[:from+levels]
	return slices.Clip((*in.levels)[from:])
}

func (in *unpacker) upTo(highest byte) byte {
	b := in.Byte()
	if b > highest {
		in.Fail(pack.ErrDamaged)
		return 0
	}
	return b
}

func (in *unpacker) price() odds.Price { return pack.Value(&in.Reader, odds.UnpackPrice) }

func (in *unpacker) amount() odds.Amount { return pack.Value(&in.Reader, odds.UnpackAmount) }
