package uof

import "bytes"

// handoverMS is how long either part of a handover waits for the other.
const handoverMS = 10 * minuteMS

// successor is a pre-match producer's last word on a market that the live one has yet to hand back.
type successor struct {
	stamp
	// HeardAt is our time of it, and Round the producer's.
	HeardAt     int64         `json:"heard_at"`
	Round       int           `json:"round,omitempty"`
	Status      []byte        `json:"status"`
	NextBetstop []byte        `json:"next_betstop"`
	Favourite   bool          `json:"favourite,omitempty"`
	Outcomes    []heldOutcome `json:"outcomes"`
}

type heldOutcome struct {
	ID     []byte `json:"id"`
	Odds   []byte `json:"odds"`
	Active []byte `json:"active"`
}

// takesOver decides whether a market moves to the sender. The two producers' parts of a
// handover come in either order, and the old one's last prices may come after both.
func (d *decoder) takesOver(e *event, k *market, m *message, said phase) bool {
	switch {
	case said != active && said != suspended:
		return k.Phase == handedOver && said == deactivated
	case d.sender.Prematch:
		// A recovered price may be from before the handover, and no clock can tell.
		return k.Phase >= handedOver && e.Stage == notStarted && !m.recovered()
	}
	return true
}

// noteSuccessor keeps the prices of a producer that has no say in a market yet. Its next word replaces them.
func (d *decoder) noteSuccessor(e *event, k *market, m *message, w *wireMarket, said phase) {
	if !d.sender.Prematch {
		return
	}
	d.dropSuccessor(k)
	outcomes := m.outcomesOf(w)
	if said > active || e.Stage != notStarted || m.recovered() || len(outcomes) == 0 || len(outcomes) > maxOutcomes {
		return
	}
	s := &successor{
		stamp: stampOf(m), HeardAt: d.now, Round: d.sender.Round,
		Favourite: w.favourite, Status: bytes.Clone(w.status), NextBetstop: bytes.Clone(w.nextBetstop),
	}
	for _, o := range outcomes {
		s.Outcomes = append(s.Outcomes, heldOutcome{bytes.Clone(o.id), bytes.Clone(o.odds), bytes.Clone(o.active)})
	}
	d.records.Edit(k.id).Successor = s
}

func (d *decoder) dropSuccessor(k *market) {
	if d.records.Get(k.id).Successor != nil {
		d.records.Edit(k.id).Successor = nil
	}
}

// handBack gives the markets that a message has let go of to their successors, unless one of
// those may have said more that we missed.
func (d *decoder) handBack(e *event) {
	markets := d.handedBack
	d.handedBack = nil
	for _, k := range markets {
		s := d.records.Get(k.id).Successor
		if s == nil {
			continue // The message listed the market twice.
		}
		d.dropSuccessor(k)
		p := d.producers.Get(streamOf(s.By))
		if p == nil || p.Round != s.Round || !d.recorded && !p.Up || d.now-s.HeardAt > handoverMS {
			continue
		}
		if d.sender != p {
			d.speakFor(p)
		}
		m := s.message(k.id)
		d.changeMarket(e, m, &m.markets[0], "", nil)
	}
}

// speakFor starts an envelope on another producer's stream. It has no date, as that producer has sent nothing.
func (d *decoder) speakFor(p *producer) {
	if !d.recorded {
		d.watch(p)
	}
	d.sender = p
	d.deltaAt = 0
	d.delta().Time = 0
}

func (s *successor) message(marketID string) *message {
	urn, number, specifiers := splitID(marketID)
	m := &message{event: []byte(urn), product: s.By, timestamp: s.At}
	m.markets = []wireMarket{{
		id: []byte(number), specifiers: []byte(specifiers), status: s.Status, nextBetstop: s.NextBetstop, favourite: s.Favourite, end: len(s.Outcomes),
	}}
	for _, o := range s.Outcomes {
		m.outcomes = append(m.outcomes, wireOutcome{id: o.ID, odds: o.Odds, active: o.Active})
	}
	return m
}
