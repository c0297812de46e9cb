package replica

import (
	"iter"

	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Listing is what some of an event's markets say of it. The score and clock are
// left out, so that a running game does not keep changing it.
type Listing struct {
	market.Event
	Feed              string
	Canonical, InPlay bool
}

// Tally is a Listing, and the number of markets that give it.
type Tally struct {
	Listing
	Markets int
	// Players are those whose markets are among them. The list never changes.
	Players []string
}

func listingOf(r record.Record) Listing {
	d := Market{Record: r}.Description()
	d.Event.Score, d.Event.Clock = "", ""
	return Listing{d.Event, d.Feed, market.IsCanonical(r.ID()), r.Head().InPlay}
}

// group is the markets that give one Listing, which is read from any of them. It is never empty.
type group struct {
	rows rows
	// players is nil while there are none.
	players *players
	// providerID is the Listing's.
	providerID string
	// next is another of the same event, or nil.
	next *group
}

// ID implements record.Keyed.
func (g *group) ID() string { return g.providerID }

func (g *group) listing() Listing { return listingOf(g.rows[0].Value()) }

// appendTallies appends those of g and the groups after it.
func (g *group) appendTallies(tallies []Tally) []Tally {
	for ; g != nil; g = g.next {
		tallies = append(tallies, Tally{g.listing(), len(g.rows), g.players.list()})
	}
	return tallies
}

// events has each event's first group. It is touched only when a market comes, goes or is described afresh.
type events struct {
	byID btree.Map[string, *group]
	// byProviderID has every group that has such an ID.
	byProviderID record.Index[*group]
	// regrouped is the last revision at which a market took another event ID of either kind.
	regrouped uint64
}

// listedAlike reports whether two markets give one Listing. Most that do have the very same event.
func listedAlike(a, b record.Record) bool {
	ours, theirs := a.Traits(), b.Traits()
	if ours.Feed != theirs.Feed || ours.InPlay != theirs.InPlay || market.IsCanonical(ours.Market) != market.IsCanonical(theirs.Market) {
		return false
	}
	return a.SameEvent(b) || listingOf(a) == listingOf(b)
}

// move follows a row that had another Record.
func (x *events) move(w *row, from record.Record) {
	was, now := from.Traits(), w.Value().Traits()
	if was.EventID != now.EventID || was.ProviderEventID != now.ProviderEventID {
		x.regrouped = max(x.regrouped, w.Version())
	}
	if !listedAlike(from, w.Value()) || playerOf(from) != playerOf(w.Value()) {
		x.leave(w, from)
		x.join(w)
	}
}

func (x *events) join(w *row) {
	traits := w.Value().Traits()
	if traits.EventID == "" {
		return
	}
	first, _ := x.byID.Get(traits.EventID)
	g := first
	for g != nil && !listedAlike(g.rows[0].Value(), w.Value()) {
		g = g.next
	}
	if g == nil {
		g = &group{next: first, providerID: traits.ProviderEventID}
		x.byID.Set(traits.EventID, g)
		if g.providerID != "" {
			x.byProviderID.Add(g)
		}
	}
	w.eventSlot = g.rows.add(w)
	g.players = g.players.with(playerOf(w.Value()))
}

// leave takes the Record with which the row joined, or one that is listed alike.
func (x *events) leave(w *row, as record.Record) {
	id := as.Traits().EventID
	if id == "" {
		return
	}
	var previous *group
	g, _ := x.byID.Get(id)
	for int(w.eventSlot) >= len(g.rows) || g.rows[w.eventSlot] != w {
		previous = g
		g = g.next
	}
	g.rows.remove(w.eventSlot).eventSlot = w.eventSlot
	g.players.remove(playerOf(as))
	if len(g.rows) > 0 {
		return
	}
	if g.providerID != "" {
		x.byProviderID.Remove(g)
	}
	switch {
	case previous != nil:
		previous.next = g.next
	case g.next != nil:
		x.byID.Set(id, g.next)
	default:
		x.byID.Delete(id)
	}
}

// Events yields, in order, the events whose IDs come after the given one. Each slice is reused for the next.
func (r *Replica) Events(after string) iter.Seq2[string, []Tally] {
	return func(yield func(string, []Tally) bool) {
		var tallies []Tally
		r.served.events.byID.Ascend(after, func(id string, first *group) bool {
			tallies = first.appendTallies(tallies[:0])
			return id == after || yield(id, tallies)
		})
	}
}

// groupsOf yields the groups that have an event ID of either kind. One may come twice.
func (x *events) groupsOf(id string) iter.Seq[*group] {
	return func(yield func(*group) bool) {
		for g, _ := x.byID.Get(id); g != nil; g = g.next {
			if !yield(g) {
				return
			}
		}
		x.byProviderID.Each(id)(yield)
	}
}

// Event returns an event's listings and markets, in no order, or nothing.
func (r *Replica) Event(id string) (tallies []Tally, markets []Market) {
	first, _ := r.served.events.byID.Get(id)
	for g := first; g != nil; g = g.next {
		for _, w := range g.rows {
			markets = append(markets, r.served.market(w))
		}
	}
	return first.appendTallies(nil), markets
}
