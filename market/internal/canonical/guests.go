package canonical

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// A guest is a market that an operator has made a source of another's canonical market. That other is its host.

// AcceptMarket says that two providers' markets are the same bet.
type AcceptMarket struct {
	Source string `json:"source"`
	Target string `json:"target"`
	// Swapped says that one's yes is the other's no.
	Swapped bool `json:"swapped,omitempty"`
}

func (ev *Events) acceptMarket(order *AcceptMarket) error {
	var pair [2]*stream.Market
	for i, id := range []string{order.Source, order.Target} {
		pair[i] = ev.set.feeds.Markets.Get(id)
		if pair[i] == nil {
			return fmt.Errorf("%w: no feed has the market %.80q", normalizer.ErrUnknown, id)
		}
		if ev.placeOf(pair[i]).event == nil {
			return fmt.Errorf("the market %s has no event", id)
		}
	}
	guest, host := pair[0], pair[1]
	switch {
	case guest == host:
		return errors.New("the source and the target are one and the same")
	case ev.isHost(guest) || ev.matcher.MarketRulingOn(host.ID()) != nil:
		return errors.New("a market cannot be both the source of one decision and the target of another: give both the same target")
	}
	ours, theirs := listingOf(guest.Load()), listingOf(host.Load())
	selections, err := shape.PairSelections(ours, theirs, order.Swapped)
	if err != nil {
		return err
	}
	err = ev.matcher.RuleMarket(&normalizer.MarketRuling{
		Source: guest.ID(), Target: host.ID(), Event: ev.placeOf(host).event.key, Selections: selections, Wording: shape.Wording(ours, theirs),
	})
	if err == nil {
		ev.rebinding = append(ev.rebinding, guest, host)
	}
	return err
}

func (ev *Events) dismissGuest(ruling *normalizer.MarketRuling) {
	ev.matcher.UnruleMarket(ruling.Source)
	for _, id := range []string{ruling.Source, ruling.Target} {
		if m := ev.set.feeds.Markets.Get(id); m != nil {
			ev.rebinding = append(ev.rebinding, m)
		}
	}
}

func (ev *Events) isHost(m *stream.Market) bool {
	rulings := ev.matcher.MarketRulingsIn(ev.placeOf(m).event.key)
	return slices.ContainsFunc(rulings, func(r *normalizer.MarketRuling) bool { return r.Target == m.ID() })
}

// rebindGuests is for a market whose IDs may change.
func (ev *Events) rebindGuests(host *stream.Market) {
	event := ev.placeOf(host).event
	if event == nil {
		return
	}
	for _, ruling := range ev.matcher.MarketRulingsIn(event.key) {
		if guest := ev.set.feeds.Markets.Get(ruling.Source); guest != nil && ruling.Target == host.ID() {
			ev.rebinding = append(ev.rebinding, guest)
		}
	}
}

// bindGuest reports whether the market's host is there, and both still say what the operator saw.
func (ev *Events) bindGuest(m *stream.Market) bool {
	ruling := ev.matcher.MarketRulingOn(m.ID())
	host := ev.set.feeds.Markets.Get(ruling.Target)
	if host == nil || ev.CanonicalOf(host) == nil || ev.placeOf(host).event.key != ruling.Event {
		return false
	}
	w, theirs := m.Load(), host.Quote()
	if shape.Wording(listingOf(w), listingOf(host.Load())) != ruling.Wording {
		return false
	}
	found := ev.CanonicalOf(host).shape()
	for i := range w.Quote.Selections {
		found.Keys = append(found.Keys, theirs.Selection(ruling.Selections[w.Quote.Selections[i].ID]).Key)
	}
	if !ev.attachSource(m, &found) {
		return false
	}
	ev.noteAlone(m, found.Market)
	w.Assign(&w.Change, theirs.Event.ID, found.Market, found.Keys)
	return true
}

// hostKey returns the key of a guest's host's event, and for any other market that of its own.
func (ev *Events) hostKey(m *stream.Market) string {
	if ruling := ev.matcher.MarketRulingOn(m.ID()); ruling != nil && ev.matcher.Link(ruling.Event).Event == m.Quote().Event.ID {
		return ruling.Event
	}
	return ev.placeOf(m).event.key
}

// guestsIn returns those of a canonical event that come from another.
func (ev *Events) guestsIn(eventID string) (guests []*stream.Market) {
	if !ev.matcher.HasMarketRulings() {
		return nil
	}
	for _, key := range ev.matcher.Members(eventID) {
		for _, ruling := range ev.matcher.MarketRulingsIn(key) {
			m := ev.set.feeds.Markets.Get(ruling.Source)
			if m != nil && ev.placeOf(m).event != nil && ev.hostKey(m) == key && ev.matcher.Link(ev.placeOf(m).event.key).Event != eventID {
				guests = append(guests, m)
			}
		}
	}
	return guests
}
