package gateway

import (
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// The query parameters of each route. A route that is not here takes none.
var (
	viewParameters = []string{"format", "depth"}
	pageParameters = []string{"after", "limit"}

	whereParameters = append(withPlurals("league", "market_type", "bookmaker", "stat", "period"), "in_play", "canonical", "main")

	marketsParameters = slices.Concat(viewParameters, pageParameters, []string{"status"}, withPlurals("feed", "sport", "event"), whereParameters)
	historyParameters = slices.Concat(viewParameters, pageParameters, []string{"from", "to", "every", "last"}, withPlurals("selection"))
	eventsParameters  = slices.Concat(pageParameters, []string{"q", "in_play"}, withPlurals("feed", "sport", "league"))
	eventParameters   = slices.Concat(viewParameters, pageParameters, protocol.CompareKeys, []string{"bookmaker"})

	compareParameters       = slices.Concat(marketsParameters, withPlurals("market"), protocol.CompareKeys)
	opportunitiesParameters = slices.Concat(compareParameters, protocol.OpportunityKeys)

	// A WebSocket takes its filters and its cursor in requests, so they are unknown in its URL.
	socketParameters = slices.Concat(viewParameters, []string{"interval_ms", "conflate", "access_token"})
	sseParameters    = slices.Concat(socketParameters, []string{"cursor", "view"}, withPlurals("market", "event", "sport", "feed"), whereParameters,
		protocol.CompareKeys, protocol.OpportunityKeys)
)

// withPlurals lists the spellings that values gathers.
func withPlurals(names ...string) []string {
	var spellings []string
	for _, name := range names {
		spellings = append(spellings, name, name+"s")
	}
	return spellings
}
