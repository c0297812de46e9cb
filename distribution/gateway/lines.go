package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

var linesParameters = slices.Concat(pageParameters, []string{"format", "from", "to", "every", "last"}, withPlurals("bookmaker", "market_type"))

func (g *Gateway) serveLines(w http.ResponseWriter, r *http.Request, id string) {
	if !g.admitHistory(w, r, id) {
		return
	}
	parameters, parametersErr := httpx.ParseQuery(r, linesParameters...)
	view, viewErr := protocol.ParseView(parameters, g.cfg.Depth)
	query, queryErr := parseLinesQuery(id, parameters)
	if err := cmp.Or(parametersErr, viewErr, queryErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	body, err := g.askForLines(r.Context(), scopeOf(r), query, view.Format)
	if errors.Is(err, market.ErrNoHistory) && g.view.Contents(scopeOf(r), id) != nil {
		body = (&market.Lines{Event: id}).AppendJSON(nil, view.Format)
		err = nil
	}
	g.replyWithHistory(w, body, err)
}

func parseLinesQuery(id string, parameters url.Values) (q market.LinesQuery, err error) {
	q = market.LinesQuery{Event: id, Bookmakers: values(parameters, "bookmaker"), MarketTypes: values(parameters, "market_type")}
	for _, name := range q.MarketTypes {
		if name != catalog.Moneyline && name != catalog.Spread && name != catalog.Total {
			return q, fmt.Errorf("market_type is %.40q: use moneyline, spread or total", name)
		}
	}
	q.Points, err = parseHistoryQuery("", parameters)
	return q, err
}

// askForLines leaves the scope to the writer, which alone knows the feeds and sports of markets that are gone.
func (g *Gateway) askForLines(ctx context.Context, scope *protocol.Scope, query market.LinesQuery, format odds.Format) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	request := log.LinesRequest{Query: query}
	if scope != nil {
		request.Feeds = scope.Feeds
		request.Sports = scope.Sports
	}
	owner, err := g.writerOf(ctx, query.Event)
	if err != nil && scope != nil {
		return nil, errors.New("the gateway cannot tell now whether there is such an event") // The cause may name other feeds.
	}
	if err != nil {
		return nil, err
	}
	return owner.Lines(ctx, request, format)
}
