package market

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/intern"
	"github.com/oddspine/oddspine/internal/pack"
)

// maxIndex keeps a damaged selection index from sizing an allocation.
const maxIndex = 1 << 16

// UpdateReader reads a run of packed updates. The zero value is ready for Reset.
type UpdateReader struct {
	entries pack.Reader
	update  Update
	quote   Quote
	stream  Stream
}

// Reset starts reading data.
func (r *UpdateReader) Reset(data []byte) { r.entries = pack.NewReader(data) }

// Next returns the next update, or nil at the end or on an error.
//
// The Update, its Quote and Stream, and the slices Changed and Selections are
// reused by the next call. Strings, levels, cancels and markers are the caller's to keep.
// In a QuoteChanged, only the selections at the indexes in Changed mean anything.
func (r *UpdateReader) Next() *Update {
	for len(r.entries.Rest()) > 0 {
		header := r.entries.Take(entryHeaderBytes)
		if header == nil {
			break
		}
		body := unpacker{pack.NewReader(r.entries.Take(int(binary.LittleEndian.Uint32(header[1:]))))}
		known := r.read(UpdateKind(header[0]), &body)
		if body.Err() != nil {
			r.entries.Fail(body.Err())
		} else if known {
			return &r.update
		}
	}
	return nil
}

// Err returns what stopped Next early, if anything did.
func (r *UpdateReader) Err() error {
	if err := r.entries.Err(); err != nil {
		return fmt.Errorf("unreadable update: %w", err)
	}
	return nil
}

func (r *UpdateReader) read(kind UpdateKind, in *unpacker) (known bool) {
	u, q := &r.update, &r.quote
	*q = Quote{Selections: q.Selections[:0]}
	*u = Update{Kind: kind, Quote: q, Changed: u.Changed[:0]}
	switch kind {
	case StreamChanged:
		r.stream = Stream{
			ID: in.Text(), Stamp: in.stamp(), Generation: in.Uint(),
			Reasons: Reasons(in.Uint()), Lost: Reasons(in.Uint()), LostAt: in.Uint(), Ended: in.Bool(),
		}
		u.Stream, u.Quote = &r.stream, nil
	case Marked:
		u.Marker, u.Quote = in.marker(), nil
	case QuoteRemoved:
		q.Market, q.Revision, q.Feed = in.Text(), in.Uint(), in.Text()
	case QuoteReplaced:
		in.head(u)
		u.StreamID, u.Reclassified = in.word(), in.Uint()
		in.description(&q.Description)
		for range in.Count() {
			q.Selections = append(q.Selections, in.selection(in.word(), in.word(), in.word()))
		}
		q.BehindPlay = len(in.Rest()) > 0 && in.Bool()
	case QuoteChanged:
		in.head(u)
		in.changedSelections(u)
	default:
		return false
	}
	return true
}

type unpacker struct{ pack.Reader }

// word reads a text that other markets are likely to have too.
func (in *unpacker) word() string { return intern.Bytes(in.Bytes()) }

func (in *unpacker) head(u *Update) {
	q := u.Quote
	q.Market, q.Stamp = in.Text(), in.stamp()
	q.State = State{
		Generation: in.Uint(), Status: Status(in.upTo(byte(Closed))), Reasons: Reasons(in.Uint()),
		InPlay: in.Bool(), BetDelayMS: in.Int(),
	}
	u.Synced = in.Uint()
}

func (in *unpacker) marker() *Marker {
	m := &Marker{Position: in.Uint(), KeepMS: in.Int(), Release: in.Uint()}
	for range in.Count() {
		m.Reload = append(m.Reload, in.Text())
	}
	return m
}

func (in *unpacker) stamp() Stamp {
	s := Stamp{Revision: in.Uint(), Epoch: in.Uint(), Seq: in.Uint(), EventTime: in.Int()}
	s.IngestTime = s.EventTime + in.Int()
	return s
}

func (in *unpacker) description(d *Description) {
	for _, text := range d.texts() {
		*text = in.word()
	}
	d.Event.Start, d.Certainty = in.Int(), int(in.Int())
	for range in.Count() {
		d.Cancels = append(d.Cancels, feed.Cancel{Start: in.Int(), End: in.Int()})
	}
}

func (in *unpacker) changedSelections(u *Update) {
	q := u.Quote
	for range in.Count() {
		i := in.Uint()
		if i < uint64(len(q.Selections)) || i >= maxIndex {
			in.Fail(pack.ErrDamaged)
			return
		}
		q.Selections = slices.Grow(q.Selections, int(i)+1-len(q.Selections))[:i+1]
		q.Selections[i] = in.selection("", "", "")
		u.Changed = append(u.Changed, int(i))
	}
}

func (in *unpacker) selection(id, name, key string) Selection {
	s := Selection{ID: id, Name: name, Key: key, Status: SelectionStatus(in.upTo(byte(SelectionVoid)))}
	backs, lays := in.Count(), in.Count()
	levels := make([]Level, backs+lays)
	for i := range levels {
		levels[i] = Level{Price: in.price(), Size: in.amount()}
	}
	if backs > 0 {
		s.Back = levels[:backs:backs]
	}
	if lays > 0 {
		s.Lay = levels[backs:]
	}
	s.Figures = Figures{
		Last: in.price(), SP: in.price(), Volume: in.amount(),
		VoidFactor: in.amount(), DeadHeatFactor: in.amount(), AdjustmentFactor: in.amount(),
	}
	return s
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
