package canonical

import (
	"slices"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// playerOf returns whose total a market is. It is zero for any other market.
func playerOf(m *stream.Market, d *market.Description) shape.Player {
	switch kind := book.TypeOf(d); {
	case d.Participant == "" || d.Participant == catalog.Home || d.Participant == catalog.Away:
	case kind == catalog.PlayerTotal || kind == catalog.Total || kind == catalog.StatTotal:
		return shape.ReadPlayer(d.Feed+"/"+bookmakerOf(d, m.ProviderID()), d.Participant)
	}
	return shape.Player{}
}

// listPlayer brings an event's roster up to date with one of its markets.
func (ev *Events) listPlayer(m *stream.Market, d *market.Description) {
	event, player := ev.placeOf(m).event, playerOf(m, d)
	if event.extras != nil && event.extras.players[m] == player {
		return
	}
	ev.unlistPlayer(m)
	if player != (shape.Player{}) {
		event.ownExtras().players[m] = player
		ev.countPlayer(event, player, +1)
	}
}

func (ev *Events) unlistPlayer(m *stream.Market) {
	event := ev.placeOf(m).event
	if event.extras == nil {
		return
	}
	if player, listed := event.extras.players[m]; listed {
		delete(event.extras.players, m)
		ev.countPlayer(event, player, -1)
	}
}

func (ev *Events) countPlayer(event *providerEvent, player shape.Player, markets int) {
	if !event.extras.roster.Count(player, markets) {
		return
	}
	key := [2]string{event.key, player.Base}
	ev.respelt[key] = ev.respelt[key] || player.Marked()
}

// rosters returns those of all the sources of a provider's event's canonical one.
func (ev *Events) rosters(key string) (rosters []shape.Roster, extras []*eventExtras) {
	for _, member := range ev.matcher.Members(ev.matcher.Link(key).Event) {
		if event := ev.byKey[member]; event != nil && event.extras != nil {
			rosters = append(rosters, event.extras.roster)
			extras = append(extras, event.extras)
		}
	}
	return rosters, extras
}

// playerKey returns what a market's player is called at every bookmaker, or "".
func (ev *Events) playerKey(m *stream.Market) string {
	event := ev.placeOf(m).event
	if event.extras == nil {
		return ""
	}
	player, listed := event.extras.players[m]
	if !listed {
		return ""
	}
	rosters, _ := ev.rosters(event.key)
	return player.Key(shape.Namesakes(player.Base, rosters))
}

// rebindNamesakes finds the markets of the players whose names a new or a lost spelling may have made doubtful, or clear.
func (ev *Events) rebindNamesakes() {
	if len(ev.respelt) == 0 {
		return
	}
	basesByEvent := map[*eventExtras]map[string]bool{}
	for name, marked := range ev.respelt {
		rosters, extras := ev.rosters(name[0])
		if !marked && !slices.ContainsFunc(shape.Namesakes(name[1], rosters), shape.Player.Marked) {
			continue
		}
		for _, event := range extras {
			if basesByEvent[event] == nil {
				basesByEvent[event] = map[string]bool{}
			}
			basesByEvent[event][name[1]] = true
		}
	}
	ev.respelt = map[[2]string]bool{}
	for event, bases := range basesByEvent {
		for m, player := range event.players {
			if bases[player.Base] {
				ev.rebinding = append(ev.rebinding, m)
			}
		}
	}
}
