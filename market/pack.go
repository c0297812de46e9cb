package market

import (
	"encoding/binary"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
)

// An entry is its kind in one byte, the length of its body in four, and the
// body. The length lets a reader skip kinds, and fields at the end of a body,
// that a later version adds.
const entryHeaderBytes = 5

// Pack appends the update in the form that UpdateReader reads.
func (u *Update) Pack(dst []byte) []byte {
	dst = append(dst, byte(u.Kind), 0, 0, 0, 0)
	start := len(dst)
	switch q := u.Quote; u.Kind {
	case StreamChanged:
		dst = u.Stream.pack(dst)
	case Marked:
		dst = u.Marker.pack(dst)
	case QuoteRemoved:
		dst = pack.Text(pack.Uint(pack.Text(dst, q.Market), q.Revision), q.Feed)
	case QuoteReplaced:
		dst = pack.Uint(pack.Text(u.packHead(dst), u.StreamID), u.Reclassified)
		dst = pack.Count(q.Description.pack(dst), len(q.Selections))
		for i := range q.Selections {
			s := &q.Selections[i]
			dst = s.pack(pack.Text(pack.Text(pack.Text(dst, s.ID), s.Name), s.Key))
		}
		dst = pack.Bool(dst, q.BehindPlay)
	case QuoteChanged:
		dst = pack.Count(u.packHead(dst), len(u.Changed))
		for _, i := range u.Changed {
			dst = q.Selections[i].pack(pack.Count(dst, i))
		}
	}
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func (u *Update) packHead(dst []byte) []byte {
	q := u.Quote
	dst = pack.Uint(q.Stamp.pack(pack.Text(dst, q.Market)), q.Generation)
	dst = pack.Uint(append(dst, byte(q.Status)), uint64(q.Reasons))
	dst = pack.Int(pack.Bool(dst, q.InPlay), q.BetDelayMS)
	return pack.Uint(dst, u.Synced)
}

func (s *Stream) pack(dst []byte) []byte {
	dst = pack.Uint(s.Stamp.pack(pack.Text(dst, s.ID)), s.Generation)
	return pack.Bool(pack.Uint(pack.Uint(pack.Uint(dst, uint64(s.Reasons)), uint64(s.Lost)), s.LostAt), s.Ended)
}

func (m *Marker) pack(dst []byte) []byte {
	dst = pack.Count(pack.Uint(pack.Int(pack.Uint(dst, m.Position), m.KeepMS), m.Release), len(m.Reload))
	for _, instance := range m.Reload {
		dst = pack.Text(dst, instance)
	}
	return dst
}

func (s *Stamp) pack(dst []byte) []byte {
	dst = pack.Uint(pack.Uint(pack.Uint(dst, s.Revision), s.Epoch), s.Seq)
	return pack.Int(pack.Int(dst, s.EventTime), s.IngestTime-s.EventTime)
}

// texts lists the description's strings in their stored order.
func (d *Description) texts() [17]*string {
	e := &d.Event
	return [...]*string{
		&d.Feed, &d.Source, &d.Canonical, &d.Name, &d.MarketType, &d.Line, &d.Period, &d.SizeUnit,
		&e.ID, &e.ProviderID, &e.Sport, &e.League, &e.Name, &e.Home, &e.Away, &e.Score, &e.Clock,
	}
}

func (d *Description) pack(dst []byte) []byte {
	for _, text := range d.texts() {
		dst = pack.Text(dst, *text)
	}
	dst = pack.Count(pack.Int(pack.Int(dst, d.Event.Start), int64(d.Certainty)), len(d.Cancels))
	for _, c := range d.Cancels {
		dst = pack.Int(pack.Int(dst, c.Start), c.End)
	}
	return dst
}

func (s *Selection) pack(dst []byte) []byte {
	dst = pack.Count(pack.Count(append(dst, byte(s.Status)), len(s.Back)), len(s.Lay))
	for _, side := range [...][]Level{s.Back, s.Lay} {
		for _, level := range side {
			dst = level.Size.Pack(level.Price.Pack(dst))
		}
	}
	dst = s.SP.Pack(s.Last.Pack(dst))
	for _, amount := range [...]odds.Amount{s.Volume, s.VoidFactor, s.DeadHeatFactor, s.AdjustmentFactor} {
		dst = amount.Pack(dst)
	}
	return dst
}
