package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// How many markets a page of the list has.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

func (g *Gateway) serveMarket(w http.ResponseWriter, r *http.Request) {
	if id, ok := idBefore(r, "/history"); ok {
		g.serveHistory(w, r, id)
		return
	}
	query, queryErr := httpx.ParseQuery(r, viewParameters...)
	format, viewErr := protocol.ParseView(query, g.cfg.Depth)
	if err := cmp.Or(queryErr, viewErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	id := r.PathValue("id")
	q := g.view.Quote(id)
	if q == nil || !scopeOf(r).Has(q.Feed, q.Event.Sport) {
		if err := g.doubt(r.Context(), scopeOf(r), id); err != nil {
			unavailable(w, err.Error())
			return
		}
		httpx.Problem(w, http.StatusNotFound, fmt.Sprintf("there is no market %.200q", id))
		return
	}
	g.reply(w, q.AppendJSON(nil, format))
}

func (g *Gateway) serveMarkets(w http.ResponseWriter, r *http.Request) {
	query, queryErr := httpx.ParseQuery(r, marketsParameters...)
	format, viewErr := protocol.ParseView(query, g.cfg.Depth)
	limit, limitErr := protocol.ParseNumber(query, "limit", defaultLimit, 1, maxLimit)
	filter, filterErr := parseListFilter(query)
	if err := cmp.Or(queryErr, viewErr, limitErr, filterErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	filter.feeds.Scope = scopeOf(r)
	// One more than asked for shows whether there is a next page.
	quotes := g.view.List(view.Query{After: query.Get("after"), Limit: limit + 1, Among: filter.narrowest(), Keep: filter.keep})
	body := jx.Writer{Buf: []byte(`{"markets":[`)}
	for i, q := range quotes[:min(len(quotes), limit)] {
		if i > 0 {
			body.Comma()
		}
		body.Buf = q.AppendJSON(body.Buf, format)
	}
	body.RawStr(`],"next":`)
	if len(quotes) > limit {
		body.Str(quotes[limit-1].Market)
	} else {
		body.Null()
	}
	g.reply(w, append(body.Buf, '}'))
}

// reply keeps a client that does not read from holding on to the body.
func (g *Gateway) reply(w http.ResponseWriter, body []byte) {
	// It fails only on a ResponseWriter that has no connection to time out.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(g.cfg.Limits.WriteTimeout))
	httpx.EncodedJSON(w, http.StatusOK, body)
}

// listFilter differs from a subscription's in that every parameter narrows it.
type listFilter struct {
	feeds, events, sports protocol.Matcher
	statuses              []market.Status
}

func parseWhere(query url.Values) (protocol.Where, error) {
	inPlay, inPlayErr := protocol.ParseFlag(query, "in_play")
	canonical, canonicalErr := protocol.ParseFlag(query, "canonical")
	mainLine, mainErr := protocol.ParseFlag(query, "main")
	return protocol.Where{
		MarketTypes: protocol.SplitAtCommas(values(query, "market_type")), Leagues: values(query, "league"),
		Bookmakers: protocol.SplitAtCommas(values(query, "bookmaker")), Stats: protocol.SplitAtCommas(values(query, "stat")),
		Periods: protocol.SplitAtCommas(values(query, "period")), InPlay: inPlay, Canonical: canonical, Main: mainLine,
	}, cmp.Or(inPlayErr, canonicalErr, mainErr)
}

func parseListFilter(query url.Values) (*listFilter, error) {
	where, whereErr := parseWhere(query)
	f := &listFilter{
		feeds:  protocol.Filter{Feeds: protocol.SplitAtCommas(values(query, "feed")), Where: where}.Matcher(),
		events: protocol.Filter{Events: values(query, "event")}.Matcher(),
		sports: protocol.Filter{Sports: protocol.SplitAtCommas(values(query, "sport"))}.Matcher(),
	}
	for _, name := range protocol.SplitAtCommas(values(query, "status")) {
		var status market.Status
		if err := status.UnmarshalText([]byte(name)); err != nil {
			return nil, fmt.Errorf("status: %w", err)
		}
		if !slices.Contains(f.statuses, status) {
			f.statuses = append(f.statuses, status)
		}
	}
	return f, whereErr
}

func (f *listFilter) keep(t *record.Traits, status market.Status) bool {
	return f.feeds.Matches(t) && f.events.Matches(t) && f.sports.Matches(t) &&
		(len(f.statuses) == 0 || slices.Contains(f.statuses, status))
}

// narrowest returns the part of the filter that is likely to pick the fewest markets.
func (f *listFilter) narrowest() *protocol.Matcher {
	if len(f.events.Events) > 0 {
		return &f.events
	}
	return &f.feeds
}

// values gathers a parameter under its name and its plural, which is how a
// subscription spells it.
func values(query url.Values, name string) []string {
	return slices.DeleteFunc(slices.Concat(query[name], query[name+"s"]), func(v string) bool { return v == "" })
}
