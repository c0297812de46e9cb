package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/internal/compare"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

type eventList struct {
	Events []client.EventSummary `json:"events"`
	Next   *string               `json:"next"`
}

type eventComparison struct {
	Event   client.EventSummary `json:"event"`
	Markets []*compare.Market   `json:"markets"`
	Others  []string            `json:"other_markets"`
	Next    *string             `json:"next"`
}

func (g *Gateway) serveEvents(w http.ResponseWriter, r *http.Request) {
	query, queryErr := httpx.ParseQuery(r, eventsParameters...)
	limit, limitErr := protocol.ParseNumber(query, "limit", defaultLimit, 1, maxLimit)
	filter, filterErr := parseEventFilter(query)
	if err := cmp.Or(queryErr, limitErr, filterErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	list := eventList{Events: []client.EventSummary{}}
	events := g.view.Events(scopeOf(r), query.Get("after"), limit+1, filter.keep)
	if len(events) > limit {
		events = events[:limit]
		list.Next = &events[limit-1].ID
	}
	for _, e := range events {
		list.Events = append(list.Events, summarize(e))
	}
	replyWith(g, w, list)
}

func (g *Gateway) serveEvent(w http.ResponseWriter, r *http.Request) {
	if id, ok := idBefore(r, "/lines"); ok {
		g.serveLines(w, r, id)
		return
	}
	query, queryErr := httpx.ParseQuery(r, eventParameters...)
	comparer, comparerErr := g.parseComparer(query, protocol.ViewCompare)
	limit, limitErr := protocol.ParseNumber(query, "limit", maxLimit, 1, maxLimit)
	if err := cmp.Or(queryErr, comparerErr, limitErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	contents := g.view.Contents(scopeOf(r), r.PathValue("id"))
	if contents == nil {
		httpx.Problem(w, http.StatusNotFound, fmt.Sprintf("there is no event %.200q", r.PathValue("id")))
		return
	}
	reply := eventComparison{Event: summarize(contents.Event), Markets: []*compare.Market{}, Others: []string{}}
	ids := marketsAfter(contents, query.Get("after"))
	if len(ids) > limit {
		ids = ids[:limit]
		reply.Next = &ids[limit-1]
	}
	for _, id := range ids {
		if !market.IsCanonical(id) {
			reply.Others = append(reply.Others, id)
		} else if canonical, sources := contents.Rivals(id); canonical != nil {
			compared := comparer.Analyze(canonical, sources, g.cfg.Now()).Market()
			compared.Event = nil
			reply.Markets = append(reply.Markets, compared)
		}
	}
	replyWith(g, w, reply)
}

// marketsAfter lists an event's canonical markets, and then those that belong to none.
func marketsAfter(c *view.Contents, after string) []string {
	order := func(a, b string) int {
		return cmp.Or(trueFirst(market.IsCanonical(a), market.IsCanonical(b)), strings.Compare(a, b))
	}
	ids := slices.AppendSeq(slices.Clone(c.Others), maps.Keys(c.Sources))
	ids = slices.DeleteFunc(ids, func(id string) bool { return after != "" && order(id, after) <= 0 })
	slices.SortFunc(ids, order)
	return ids
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// summarize goes by the canonical markets, which have our own names and
// orientation, and fills what they lack from the sources.
func summarize(e view.Event) client.EventSummary {
	slices.SortFunc(e.Tallies, func(a, b replica.Tally) int {
		return cmp.Or(trueFirst(a.Canonical, b.Canonical), strings.Compare(a.Feed, b.Feed), cmp.Compare(b.Markets, a.Markets),
			strings.Compare(a.Name, b.Name), cmp.Compare(a.Start, b.Start))
	})
	s := client.EventSummary{ID: e.ID}
	for _, l := range e.Tallies {
		s.Name = cmp.Or(s.Name, l.Name)
		s.Sport = cmp.Or(s.Sport, l.Sport)
		s.League = cmp.Or(s.League, l.League)
		if s.Home == "" && s.Away == "" {
			s.Home, s.Away = l.Home, l.Away
		}
		s.Start = cmp.Or(s.Start, l.Start)
		s.InPlay = s.InPlay || l.InPlay
		s.Feeds = append(s.Feeds, l.Feed)
		s.MarketCount += l.Markets
		if l.Canonical {
			s.CanonicalCount += l.Markets
		}
	}
	slices.Sort(s.Feeds)
	s.Feeds = slices.Compact(s.Feeds)
	return s
}

func replyWith[T any](g *Gateway, w http.ResponseWriter, value T) {
	body, err := json.Marshal(value)
	if err != nil {
		httpx.Problem(w, http.StatusInternalServerError, err.Error())
		return
	}
	g.reply(w, body)
}
