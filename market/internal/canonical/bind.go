package canonical

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// Bind gives our IDs to the markets that Match has found to need them. Those that had a place
// come first, so that they keep it. Guests come last, since they take their hosts' IDs.
func (ev *Events) Bind() {
	var later, guests []*stream.Market
	for _, m := range ev.set.feeds.Markets.Touched {
		w := m.Load()
		if !w.NeedsIDs {
			continue
		}
		w.NeedsIDs = false
		switch {
		case ev.placeOf(m).event == nil:
			w.Assign(&w.Change, normalizer.EventID(w.Quote.Feed, w.Quote.Event.ProviderID), "", nil)
			w.SetBehindPlay(&w.Change, false)
		case ev.matcher.MarketRulingOn(m.ID()) != nil:
			guests = append(guests, m)
		case w.Quote.Canonical == "" || shape.IsAlone(w.Quote.Canonical):
			later = append(later, m)
		default:
			ev.bind(m)
		}
	}
	for _, m := range later {
		ev.bind(m)
	}
	for _, m := range guests {
		if !ev.bindGuest(m) {
			ev.bind(m)
		}
	}
}

func (ev *Events) bind(m *stream.Market) {
	found, listing := ev.shapeOf(m)
	if rival := ev.rivalFor(m, &found); rival != nil {
		theirs, theirListing := ev.shapeOf(rival)
		if found.Unexplained < theirs.Unexplained {
			rival.Revisit()
			ev.detachSource(rival)
			ev.assign(rival, ev.outclaimed(rival, &theirs, theirListing, m))
		} else {
			found = *ev.outclaimed(m, &found, listing, rival)
		}
	}
	if found.Market == "" && ev.isHost(m) {
		found = shape.OfQuestion(ev.matcher.Link(ev.placeOf(m).event.key).Event, listingOf(m.Load()))
	}
	ev.assign(m, &found)
}

func (ev *Events) shapeOf(m *stream.Market) (shape.Shape, *shape.Listing) {
	w := m.Load()
	if !shape.Known(book.TypeOf(&w.Quote.Description)) {
		return shape.Shape{}, nil
	}
	listing := listingOf(w)
	listing.Player = ev.playerKey(m)
	return ev.matcher.Shape(ev.placeOf(m).event.key, listing), listing
}

func (ev *Events) outclaimed(m *stream.Market, wanted *shape.Shape, listing *shape.Listing, by *stream.Market) *shape.Shape {
	eventID := ev.matcher.Link(ev.placeOf(m).event.key).Event
	return new(wanted.Alone(eventID, listing, "its bookmaker's "+by.ID()+" is the same bet"))
}

// assign makes a market a source of a shape's canonical market, if it has one.
func (ev *Events) assign(m *stream.Market, found *shape.Shape) {
	w, key := m.Load(), ev.placeOf(m).event.key
	if found.Market != "" && !ev.attachSource(m, found) {
		found = &shape.Shape{Doubt: "another market of its event has its place"}
	}
	if found.Doubt != "" && (found.Market != w.Quote.Canonical || w.Change.Listed) {
		now := ev.set.step
		detail := fmt.Sprintf("the market %s stays by itself: %s", m.ID(), found.Doubt)
		now.Notices = append(now.Notices, feed.Notice{Kind: feed.NoticeDoubt, Feed: w.Quote.Feed, Detail: detail})
	}
	ev.noteAlone(m, found.Market)
	w.Assign(&w.Change, ev.matcher.Link(key).Event, found.Market, found.Keys)
}

// attachSource reports whether the market has a place, which another may have taken.
func (ev *Events) attachSource(m *stream.Market, found *shape.Shape) bool {
	c := ev.set.Get(found.Market)
	if c == nil {
		c = ev.set.create(found.Market)
	}
	p := &ev.places[m.Slot]
	p.source = c.attach(m, p.event.key, found)
	return p.source != nil
}

// bookmakerOf names whose market it is within its feed. Where the provider does not say, that may be
// the second part of an ID such as EVENT/BOOKMAKER/MARKET.
func bookmakerOf(d *market.Description, providerID string) string {
	if d.Bookmaker != "" {
		return d.Bookmaker
	}
	_, rest, _ := strings.Cut(providerID, "/")
	if bookmaker, _, found := strings.Cut(rest, "/"); found {
		return bookmaker
	}
	return ""
}

// claims reports whether a market takes up its bookmaker's place. One that was withdrawn leaves it to its successor.
func claims(w *stream.Working) bool { return !w.Withdrawn() || w.HasWinner() }

// rivalFor returns the market by which a bookmaker already is a source of a shape's canonical
// market, or nil. It may be one twice only by its main and its alternate listing of a line.
func (ev *Events) rivalFor(m *stream.Market, found *shape.Shape) *stream.Market {
	c, w := ev.set.Get(found.Market), m.Load()
	if c == nil || found.Partial || !claims(w) && !shape.IsAlone(w.Quote.Canonical) {
		return nil
	}
	bookmaker := bookmakerOf(&w.Quote.Description, m.ProviderID())
	for _, s := range c.sources {
		other := s.lead()
		if other == nil || s.partial || other.Stream.Feed() != m.Stream.Feed() {
			continue
		}
		theirs := other.Load()
		if claims(theirs) && theirs.Quote.Main == w.Quote.Main && bookmakerOf(&theirs.Quote.Description, other.ProviderID()) == bookmaker {
			return other
		}
	}
	return nil
}

// sharesFeed reports whether a market's canonical one has another source from the same feed.
func (ev *Events) sharesFeed(m *stream.Market) bool {
	own := ev.placeOf(m).source
	return own != nil && slices.ContainsFunc(own.canonical.sources, func(s *source) bool {
		return s != own && s.lead() != nil && s.lead().Stream.Feed() == m.Stream.Feed()
	})
}

func (ev *Events) noteAlone(m *stream.Market, canonicalID string) {
	if event := ev.placeOf(m).event; shape.IsAlone(canonicalID) {
		event.ownExtras().alone[m] = struct{}{}
	} else if event.extras != nil {
		delete(event.extras.alone, m)
	}
}

// rebindContenders is for an event one of whose markets may have given up its place.
func (ev *Events) rebindContenders(event *providerEvent) {
	if event.freedAt == ev.set.step.Position {
		return
	}
	event.freedAt = ev.set.step.Position
	feedName, _ := normalizer.SplitMarketID(event.key)
	for _, key := range ev.matcher.Members(ev.matcher.Link(event.key).Event) {
		if mate := ev.byKey[key]; mate != nil && mate.extras != nil && strings.HasPrefix(key, feedName+":") {
			ev.rebinding = slices.AppendSeq(ev.rebinding, maps.Keys(mate.extras.alone))
		}
	}
}
