package gateway

import "slices"

// The query parameters of each route. A route that is not here takes none.
var (
	viewParameters = []string{"format", "depth"}
	pageParameters = []string{"after", "limit"}

	marketsParameters = slices.Concat(viewParameters, pageParameters, []string{"status", "in_play", "canonical"},
		withPlurals("feed", "sport", "event", "league", "market_type"))
	historyParameters = slices.Concat(viewParameters, pageParameters, []string{"from", "to", "every", "last"}, withPlurals("selection"))
	eventsParameters  = slices.Concat(pageParameters, []string{"q", "in_play"}, withPlurals("feed", "sport", "league"))
	eventParameters   = slices.Concat(viewParameters, pageParameters)

	// A WebSocket takes its filters and its cursor in requests, so they are unknown in its URL.
	socketParameters = slices.Concat(viewParameters, []string{"interval_ms", "conflate", "access_token"})
	sseParameters    = slices.Concat(socketParameters, []string{"cursor", "in_play", "canonical"},
		withPlurals("market", "event", "sport", "feed", "league", "market_type"))
)

// withPlurals lists the spellings that values gathers.
func withPlurals(names ...string) []string {
	var spellings []string
	for _, name := range names {
		spellings = append(spellings, name, name+"s")
	}
	return spellings
}
