package book

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// A market's note holds what its quote does not show. For a bookmaker's market that is a few
// bytes, since its selections are just as they are published.

// AppendNote appends the note that UnpackNote reads.
func (m *Market) AppendNote(dst []byte) []byte {
	dst = pack.Uint(pack.Bool(append(m.Published.AppendNote(dst), byte(m.status)), m.absent), uint64(m.faults))
	dst = pack.Bool(append(pack.Int(dst, m.deadline.At), byte(m.deadline.Then)), m.lapsed)
	dst = m.packFlags(pack.Bool(dst, m.notOdds))
	for i := range m.selections {
		if s := &m.selections[i]; !s.isShownWhole(&m.Quote.Selections[i]) {
			dst = s.pack(pack.Count(dst, i+1))
		}
	}
	return pack.Count(dst, 0)
}

func (s *selection) isShownWhole(shown *market.Selection) bool {
	return s.exchange == nil && s.status == shown.Status && s.heldFigures() == shown.Figures &&
		slices.Equal(s.sides[feed.Back], shown.Back) && slices.Equal(s.sides[feed.Lay], shown.Lay)
}

// Recycle empties the market, but keeps the memory of its selections for Unpack and UnpackNote.
func (m *Market) Recycle() {
	shown := m.Quote.Selections[:0]
	clear(shown[:cap(shown)]) // A canonical market may still share their ladders.
	*m = Market{selections: m.selections[:0]}
	m.Quote.Selections = shown
}

// UnpackNote completes a market whose Published part has been unpacked.
func (m *Market) UnpackNote(r *pack.Reader) {
	m.unpackState(r)
	m.inPlay = m.Quote.InPlay
	m.betDelayMS = m.Quote.BetDelayMS
	m.activity = m.Quote.Activity
	m.selections = slices.Grow(m.selections[:0], len(m.Quote.Selections))[:len(m.Quote.Selections)]
	fuller := r.Uint()
	for i := range m.selections {
		s, shown := &m.selections[i], &m.Quote.Selections[i]
		*s = selection{id: shown.ID, name: shown.Name, sides: s.sides}
		if fuller == uint64(i+1) {
			s.unpack(r, shown)
			fuller = r.Uint()
		} else {
			s.status = shown.Status
			s.keepOnly(shown)
		}
		m.noteCrossed(s, shown)
	}
	m.noteImpossible()
}

func (m *Market) unpackState(r *pack.Reader) {
	m.status = feed.Status(r.Byte())
	m.absent = r.Bool()
	m.faults = market.Reasons(r.Uint())
	m.deadline = feed.Deadline{At: r.Int(), Then: feed.Lapse(r.Byte())}
	m.lapsed = r.Bool()
	m.notOdds = r.Bool()
	m.unpackFlags(r)
}

// HasHiddenLevels reports whether the market has levels that its quote does not show.
func (m *Market) HasHiddenLevels() bool {
	for i := range m.selections {
		s, shown := &m.selections[i], &m.Quote.Selections[i]
		if s.exchange != nil || len(s.sides[feed.Back])+len(s.sides[feed.Lay]) > len(shown.Back)+len(shown.Lay) {
			return true
		}
	}
	return false
}

// The bits of a market's flags.
const (
	mirroredFlag = 1 << iota
	twoWayFlag
	playByClockFlag
	// confirmedFlag says that the time of the last confirmation follows.
	confirmedFlag
	preferDisplayFlag
	lacksDrawFlag
)

func (m *Market) packFlags(dst []byte) []byte {
	flags := flag(m.mirrored, mirroredFlag) | flag(m.twoWay, twoWayFlag) | flag(m.playByClock, playByClockFlag) | flag(m.preferDisplay, preferDisplayFlag)
	flags |= flag(m.lacksDraw, lacksDrawFlag)
	if m.ConfirmedAt == 0 {
		return append(dst, flags)
	}
	return pack.Int(append(dst, flags|confirmedFlag), m.ConfirmedAt)
}

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

func (m *Market) unpackFlags(r *pack.Reader) {
	flags := r.Byte()
	m.mirrored = flags&mirroredFlag != 0
	m.twoWay = flags&twoWayFlag != 0
	m.lacksDraw = flags&lacksDrawFlag != 0
	m.playByClock = flags&playByClockFlag != 0
	m.preferDisplay = flags&preferDisplayFlag != 0
	if flags&confirmedFlag != 0 {
		m.ConfirmedAt = r.Int()
	}
}

func (s *selection) pack(dst []byte) []byte {
	f := s.heldFigures()
	dst = f.Volume.Pack(f.SP.Pack(f.Last.Pack(append(dst, byte(s.status)))))
	dst = f.AdjustmentFactor.Pack(f.DeadHeatFactor.Pack(f.VoidFactor.Pack(dst)))
	dst = packLevels(packLevels(dst, s.sides[feed.Back]), s.sides[feed.Lay])
	x := s.exchange
	dst = pack.Bool(dst, x != nil)
	if x == nil {
		return dst
	}
	for i := range x.ranked {
		dst = packLevels(dst, x.ranked[i][:])
	}
	return x.volume.Pack(packLevels(dst, x.traded))
}

func packLevels(dst []byte, levels []market.Level) []byte {
	dst = pack.Count(dst, len(levels))
	for _, level := range levels {
		dst = level.Size.Pack(level.Price.Pack(dst))
	}
	return dst
}

func (s *selection) unpack(r *pack.Reader, shown *market.Selection) {
	amount := func() odds.Amount { return pack.Value(r, odds.UnpackAmount) }
	s.status = feed.SelectionStatus(r.Byte())
	s.setFigures(market.Figures{
		Last: pack.Value(r, odds.UnpackPrice), SP: pack.Value(r, odds.UnpackPrice), Volume: amount(),
		VoidFactor: amount(), DeadHeatFactor: amount(), AdjustmentFactor: amount(), ProjectedSP: shown.ProjectedSP,
	})
	s.sides = [2]ladder{unpackLevels(r), unpackLevels(r)}
	if !r.Bool() {
		return
	}
	x := &exchangeLadders{}
	for i := range x.ranked {
		copy(x.ranked[i][:], unpackLevels(r))
	}
	x.traded = unpackLevels(r)
	x.volume = amount()
	s.exchange = x
}

func unpackLevels(r *pack.Reader) ladder {
	levels := make(ladder, r.Count())
	for i := range levels {
		levels[i] = market.Level{Price: pack.Value(r, odds.UnpackPrice), Size: pack.Value(r, odds.UnpackAmount)}
	}
	return levels
}
