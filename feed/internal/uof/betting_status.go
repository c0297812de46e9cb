package uof

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
)

// bettingStatus is a producer's betting_status on an event: its markets are active again, but
// what stopped them may not be over. It lies over their phases, so that they reopen when
// it goes even if they are not sent again, and a bet stop in between still counts.
type bettingStatus struct {
	stamp
	Lifted bool `json:"lifted,omitempty"`
}

func (e *event) bettingStatusOf(producer int64) int {
	return slices.IndexFunc(e.BettingStatuses, func(c bettingStatus) bool { return c.By == producer })
}

func (e *event) hasBettingStatus(producer int64) bool {
	i := e.bettingStatusOf(producer)
	return i >= 0 && !e.BettingStatuses[i].Lifted
}

// status is what the engine is told of a market.
func (d *decoder) status(k *market) feed.Optional[feed.Status] {
	if k.Phase == active && d.events.Get(eventOf(k.id)).hasBettingStatus(k.Owner) {
		return suspended.status()
	}
	return k.Phase.status()
}

// bettingStatus shuts or reopens the sender's active markets of an event.
func (d *decoder) bettingStatus(e *event, m *message) {
	i := e.bettingStatusOf(m.product)
	was := e.hasBettingStatus(m.product)
	if !m.hasOdds || !was && !m.hasBettingStatus || i >= 0 && e.BettingStatuses[i].overtakes(m) {
		return
	}
	d.events.Edit(e.urn)
	if c := (bettingStatus{stampOf(m), !m.hasBettingStatus}); i >= 0 {
		e.BettingStatuses[i] = c
	} else {
		e.BettingStatuses = append(e.BettingStatuses, c)
	}
	if was == m.hasBettingStatus {
		return
	}
	for _, id := range d.members.sorted(e.urn) {
		if k := d.markets.Get(id); k.Owner == m.product && k.Phase == active {
			d.change(k).Status = d.status(k)
		}
	}
}
