package record

import (
	"encoding/binary"
	"math/bits"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// An entry is its kind in one byte, the length of its body in four, and the
// body. The length lets a reader skip kinds, and fields at the end of a body,
// that a later version adds.
const entryHeaderBytes = 5

// Pack appends the update in the form that Reader reads.
func (u *Update) Pack(dst []byte) []byte {
	start := len(dst)
	dst = beginEntry(dst, u.Kind)
	switch q := u.Quote; u.Kind {
	case StreamChanged:
		dst = u.Stream.pack(dst)
	case Marked:
		dst = u.Marker.pack(dst)
	case QuoteRemoved:
		dst = pack.Text(pack.Uint(pack.Text(dst, q.Market), q.Revision), q.Feed)
	case QuoteReplaced:
		dst = u.packWhole(dst)
	case QuoteChanged:
		dst = pack.Count(packHead(dst, q, u.Synced), len(u.Changed))
		for _, i := range u.Changed {
			dst = packPrices(pack.Count(dst, i), &q.Selections[i])
		}
	}
	return endEntry(dst, start)
}

func beginEntry(dst []byte, kind Kind) []byte { return append(dst, byte(kind), 0, 0, 0, 0) }

func endEntry(dst []byte, start int) []byte {
	binary.LittleEndian.PutUint32(dst[start+1:], uint32(len(dst)-start-entryHeaderBytes))
	return dst
}

func (u *Update) packWhole(dst []byte) []byte {
	q := u.Quote
	dst = pack.Uint(pack.Text(packHead(dst, q, u.Synced), u.StreamID), u.Reclassified)
	for _, text := range descriptionTexts(&q.Description) {
		dst = pack.Text(dst, *text)
	}
	for _, text := range eventTexts(&q.Event) {
		dst = pack.Text(dst, *text)
	}
	dst = pack.Int(dst, q.Event.Start)
	dst = pack.Count(pack.Int(dst, int64(q.Certainty)), len(q.Cancels))
	for _, c := range q.Cancels {
		dst = pack.Int(pack.Int(dst, c.Start), c.End)
	}
	dst = pack.Count(dst, len(q.Selections))
	for i := range q.Selections {
		s := &q.Selections[i]
		dst = packPrices(pack.Text(pack.Text(pack.Text(dst, s.ID), s.Name), s.Key), s)
	}
	return packTags(dst, &q.Description)
}

const descriptionTextCount, eventTextCount = 8, 9

// descriptionTexts and eventTexts list strings in their stored order.
func descriptionTexts(d *market.Description) [descriptionTextCount]*string {
	return [...]*string{&d.Feed, &d.Source, &d.Canonical, &d.Name, &d.MarketType, &d.Line, &d.Period, &d.SizeUnit}
}

func eventTexts(e *market.Event) [eventTextCount]*string {
	return [...]*string{&e.ID, &e.ProviderID, &e.Sport, &e.League, &e.Name, &e.Home, &e.Away, &e.Score, &e.Clock}
}

func packHead(dst []byte, q *market.Quote, synced uint64) []byte {
	dst = pack.Uint(packStamp(pack.Text(dst, q.Market), &q.Stamp), q.Generation)
	dst = pack.Uint(append(dst, byte(q.Status)), uint64(q.Reasons))
	dst = packFlags(dst, q)
	return pack.Uint(pack.Int(dst, q.BetDelayMS), synced)
}

// The bits of a head's flags. Each but the first says that a number follows.
const (
	InPlayFlag = 1 << iota
	updatedAtFlag
	totalMatchedFlag

	allFlags = InPlayFlag | updatedAtFlag | totalMatchedFlag
)

// ProjectedSPFlag is added to a selection's status if that price follows.
const ProjectedSPFlag = 1 << 6

// NumbersAfter returns how many follow a head's flags.
func NumbersAfter(flags byte) int { return bits.OnesCount8(flags &^ InPlayFlag) }

func packFlags(dst []byte, q *market.Quote) []byte {
	at := len(dst)
	dst = pack.Bool(dst, q.InPlay)
	if q.UpdatedAt != 0 {
		dst[at] |= updatedAtFlag
		dst = pack.Int(dst, q.UpdatedAt)
	}
	if q.TotalMatched.Stated() {
		dst[at] |= totalMatchedFlag
		dst = q.TotalMatched.Pack(dst)
	}
	return dst
}

func (s *Stream) pack(dst []byte) []byte {
	dst = pack.Uint(packStamp(pack.Text(dst, s.ID), &s.Stamp), s.Generation)
	dst = pack.Bool(pack.Uint(pack.Uint(pack.Uint(dst, uint64(s.Reasons)), uint64(s.Lost)), s.LostAt), s.Ended)
	return pack.Bool(dst, s.Recorded)
}

func (m *Marker) pack(dst []byte) []byte {
	dst = pack.Count(pack.Uint(pack.Int(pack.Uint(dst, m.Position), m.KeepMS), m.Release), len(m.Reload))
	for _, instance := range m.Reload {
		dst = pack.Text(dst, instance)
	}
	return dst
}

func packStamp(dst []byte, s *market.Stamp) []byte {
	dst = pack.Uint(pack.Uint(pack.Uint(dst, s.Revision), s.Epoch), s.Seq)
	return pack.Int(pack.Int(dst, s.EventTime), s.IngestTime-s.EventTime)
}

// packPrices appends a selection's status, ladders and figures.
func packPrices(dst []byte, s *market.Selection) []byte {
	if s.ProjectedSP.IsZero() {
		dst = append(dst, byte(s.Status))
	} else {
		dst = s.ProjectedSP.Pack(append(dst, byte(s.Status)|ProjectedSPFlag))
	}
	dst = pack.Count(pack.Count(dst, len(s.Back)), len(s.Lay))
	for _, side := range [...][]market.Level{s.Back, s.Lay} {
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
