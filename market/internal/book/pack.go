package book

import (
	"errors"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Update returns the log entry that carries the whole published quote.
func (m *Published) Update(streamID string) record.Update {
	return record.Update{
		Kind: record.QuoteReplaced, Quote: &m.Quote,
		StreamID: streamID, Synced: m.Synced, Reclassified: m.Reclassified,
	}
}

// A published market is saved in two parts, since most changes leave the larger alone:
// its last whole Update, and its state.

// PackState appends the working state, then the quote's stamp and state. What the
// quote's selections show follows from those.
func (m *Market) PackState(dst []byte) []byte {
	dst = pack.Uint(dst, m.Floor)
	dst = pack.Uint(pack.Bool(append(dst, byte(m.status)), m.absent), uint64(m.faults))
	dst = pack.Bool(append(pack.Int(dst, m.deadline.At), byte(m.deadline.Then)), m.lapsed)
	dst = m.packFlags(pack.Bool(dst, m.notOdds))
	for i := range m.selections {
		dst = m.selections[i].pack(dst)
	}
	head := record.Update{Kind: record.QuoteChanged, Quote: &m.Quote, Synced: m.Synced}
	return head.Pack(dst)
}

// The bits of a market's flags.
const (
	mirroredFlag = 1 << iota
	twoWayFlag
	playByClockFlag
	// confirmedFlag says that the time of the last confirmation follows.
	confirmedFlag
)

func (m *Market) packFlags(dst []byte) []byte {
	flags := flag(m.mirrored, mirroredFlag) | flag(m.twoWay, twoWayFlag) | flag(m.playByClock, playByClockFlag)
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
	m.playByClock = flags&playByClockFlag != 0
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
	if dst = pack.Bool(dst, x != nil); x == nil {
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

// Unpack reads a market's last whole Update. RestoreState must follow.
func (p *Publisher) Unpack(data []byte) (m *Market, streamID string, err error) {
	m = &Market{}
	if streamID, err = p.RestoreQuote(&m.Published, data); err != nil {
		return nil, "", err
	}
	m.selections = make([]selection, len(m.Quote.Selections))
	return m, streamID, nil
}

// RestoreQuote reads a packed Update into what it was made from.
func (p *Publisher) RestoreQuote(m *Published, data []byte) (streamID string, err error) {
	u, err := p.read(data, record.QuoteReplaced)
	if err != nil {
		return "", err
	}
	m.Quote, m.Synced, m.Reclassified = *u.Quote, u.Synced, u.Reclassified
	m.Quote.Selections = append([]market.Selection(nil), u.Quote.Selections...)
	return u.StreamID, nil
}

func (p *Publisher) read(data []byte, kind record.Kind) (*record.Update, error) {
	p.reader.Reset(data)
	if u := p.reader.Next(); u != nil && u.Kind == kind {
		return u, nil
	}
	return nil, errors.Join(pack.ErrDamaged, p.reader.Err())
}

// RestoreState reads what PackState wrote, at the depth that it was published with.
func (p *Publisher) RestoreState(m *Market, data []byte) error {
	r := pack.NewReader(data)
	m.Floor, m.status, m.absent, m.faults = r.Uint(), feed.Status(r.Byte()), r.Bool(), market.Reasons(r.Uint())
	m.deadline, m.lapsed = feed.Deadline{At: r.Int(), Then: feed.Lapse(r.Byte())}, r.Bool()
	m.notOdds = r.Bool()
	m.unpackFlags(&r)
	for i := range m.selections {
		s, shown := &m.selections[i], &m.Quote.Selections[i]
		s.id, s.name = shown.ID, shown.Name
		s.unpack(&r)
		p.publishSelection(m, i, allParts, &Change{})
	}
	m.noteImpossible()
	head, err := p.read(r.Rest(), record.QuoteChanged)
	if err != nil {
		return err
	}
	m.Quote.Stamp, m.Quote.State, m.Synced = head.Quote.Stamp, head.Quote.State, head.Synced
	m.inPlay, m.betDelayMS = m.Quote.InPlay, m.Quote.BetDelayMS
	return nil
}

func (s *selection) unpack(r *pack.Reader) {
	amount := func() odds.Amount { return pack.Value(r, odds.UnpackAmount) }
	s.status = feed.SelectionStatus(r.Byte())
	s.setFigures(market.Figures{
		Last: pack.Value(r, odds.UnpackPrice), SP: pack.Value(r, odds.UnpackPrice), Volume: amount(),
		VoidFactor: amount(), DeadHeatFactor: amount(), AdjustmentFactor: amount(),
	})
	s.sides = [2]ladder{unpackLevels(r), unpackLevels(r)}
	if !r.Bool() {
		return
	}
	x := &exchangeLadders{}
	for i := range x.ranked {
		copy(x.ranked[i][:], unpackLevels(r))
	}
	x.traded, x.volume = unpackLevels(r), amount()
	s.exchange = x
}

func unpackLevels(r *pack.Reader) ladder {
	levels := make(ladder, r.Count())
	for i := range levels {
		levels[i] = market.Level{Price: pack.Value(r, odds.UnpackPrice), Size: pack.Value(r, odds.UnpackAmount)}
	}
	return levels
}
