package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/duration"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/internal/timestamp"
	"github.com/oddspine/oddspine/market"
)

const (
	historyTimeout = 5 * time.Second
	// maxHistoryURLBytes keeps a request within one NATS message.
	maxHistoryURLBytes = 64 << 10
)

// idBefore returns the ID in a path that ends in a suffix such as /history. An ID may hold slashes, so
// one that itself ends in the suffix needs that slash encoded.
func idBefore(r *http.Request, suffix string) (id string, ok bool) {
	id, ok = strings.CutSuffix(r.PathValue("id"), suffix)
	return id, ok && strings.HasSuffix(cmp.Or(r.URL.RawPath, r.URL.Path), suffix)
}

// admitHistory refuses a request that no writer could answer.
func (g *Gateway) admitHistory(w http.ResponseWriter, r *http.Request, id string) bool {
	if g.replaying() {
		httpx.Problem(w, http.StatusNotFound, "a replay serves no history: ask the service that it was made from")
		return false
	}
	if len(id)+len(r.URL.RawQuery) > maxHistoryURLBytes {
		httpx.Problem(w, http.StatusRequestURITooLong, fmt.Sprintf("a request for history may have %d bytes", maxHistoryURLBytes))
		return false
	}
	return true
}

func (g *Gateway) serveHistory(w http.ResponseWriter, r *http.Request, id string) {
	if !g.admitHistory(w, r, id) {
		return
	}
	values, valuesErr := httpx.ParseQuery(r, historyParameters...)
	view, viewErr := protocol.ParseView(values, g.cfg.Depth)
	query, queryErr := parseHistoryQuery(id, values)
	if err := cmp.Or(valuesErr, viewErr, queryErr); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	body, err := g.historyWithin(r.Context(), scopeOf(r), query, view.Format)
	g.replyWithHistory(w, body, err)
}

func (g *Gateway) replyWithHistory(w http.ResponseWriter, body []byte, err error) {
	switch {
	case errors.Is(err, market.ErrNoHistory):
		httpx.Problem(w, http.StatusNotFound, err.Error())
	case err != nil:
		unavailable(w, err.Error())
	default:
		g.reply(w, body)
	}
}

// historyWithin gives the history of a market that is in a scope now. Of one that is gone
// only the ID is known, which names the feed of a provider's market and nothing else.
func (g *Gateway) historyWithin(ctx context.Context, scope *protocol.Scope, query market.HistoryQuery, format odds.Format) ([]byte, error) {
	if scope == nil {
		return g.askForHistory(ctx, query, format)
	}
	canonical := market.IsCanonical(query.Market)
	_, seen := g.view.Sight(query.Market, scope)
	if !seen && (canonical || len(scope.Sports) > 0 || !scope.HasFeed(market.FeedOf(query.Market))) {
		return nil, cmp.Or(g.doubt(ctx, scope, query.Market), fmt.Errorf("%w of market %.200q", market.ErrNoHistory, query.Market))
	}
	if !canonical && len(scope.Sports) == 0 {
		return g.askForHistory(ctx, query, format)
	}
	body, err := g.askForHistory(ctx, query, odds.Fractional) // The one format that is exact.
	if err != nil {
		return nil, err
	}
	history, err := market.ParseHistory(body, odds.Fractional)
	if err != nil {
		return nil, err
	}
	hideOutOfScope(history, scope)
	if len(scope.Sports) > 0 {
		hideOtherSelections(history, g.view.Quote(query.Market), scope)
	}
	return history.AppendJSON(nil, format), nil
}

// hideOutOfScope leaves one empty point for each stretch in which a market had a feed or a
// sport outside the scope. With none, the price before it would seem to have held.
func hideOutOfScope(h *market.History, scope *protocol.Scope) {
	hidden := func(p *market.Point) bool {
		return p != nil && !scope.Has(market.FeedOf(cmp.Or(p.Source, h.Market)), p.Sport)
	}
	shown := h.Points[:0]
	showing := h.Previous != nil && !hidden(h.Previous)
	for _, p := range h.Points {
		if !hidden(&p) {
			shown = append(shown, p)
			showing = true
		} else if showing {
			shown = append(shown, market.Point{Time: p.Time, Revision: p.Revision, Status: market.Suspended, Reasons: market.ReasonAbsent})
			showing = false
		}
	}
	h.Points = shown
	for _, p := range [...]**market.Point{&h.Opening, &h.Closing, &h.Previous} {
		if hidden(*p) {
			*p = nil
		}
	}
}

// hideOtherSelections keeps the names of the selections that the token sees, in the history's
// points or in the current quote. Any other may be from when the market had another sport.
func hideOtherSelections(h *market.History, current *market.Quote, scope *protocol.Scope) {
	seen := map[string]bool{}
	points := []*market.Point{h.Opening, h.Closing, h.Previous}
	for i := range h.Points {
		points = append(points, &h.Points[i])
	}
	for _, p := range points {
		for i := 0; p != nil && i < len(p.Selections); i++ {
			seen[p.Selections[i].ID] = true
		}
	}
	if current != nil && scope.Has(current.Feed, current.Event.Sport) {
		for i := range current.Selections {
			seen[current.Selections[i].ID] = true
		}
	}
	h.Selections = slices.DeleteFunc(h.Selections, func(s market.SelectionName) bool { return !seen[s.ID] })
}

// askForHistory asks the other writers too about a market that is gone, since its feed may have moved.
func (g *Gateway) askForHistory(ctx context.Context, query market.HistoryQuery, format odds.Format) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	owner, err := g.writerOf(ctx, query.Market)
	if err != nil {
		return nil, err
	}
	body, err := owner.History(ctx, query, format)
	if !errors.Is(err, market.ErrNoHistory) || g.view.Quote(query.Market) != nil {
		return body, err
	}
	for _, f := range g.followers() {
		if f.log == owner {
			continue
		}
		body, otherErr := f.log.History(ctx, query, format)
		if otherErr == nil {
			return body, nil
		}
		if !errors.Is(otherErr, market.ErrNoHistory) {
			err = otherErr
		}
	}
	return nil, err
}

func parseHistoryQuery(id string, query url.Values) (q market.HistoryQuery, err error) {
	q.Market = id
	q.Selections = values(query, "selection")
	q.Newest = query.Get("last") != ""
	var fromErr, toErr, everyErr, limitErr, afterErr error
	q.From, fromErr = parseTime(query, "from")
	q.To, toErr = parseTime(query, "to")
	q.EveryMS, everyErr = parseInterval(query.Get("every"))
	count := "limit"
	if q.Newest {
		count = "last"
	}
	q.Limit, limitErr = protocol.ParseNumber(query, count, 0, 1, market.MaxHistoryPoints)
	if text := query.Get("after"); text != "" {
		if q.After, err = strconv.ParseUint(text, 10, 64); err != nil {
			afterErr = fmt.Errorf("after is %.40q: use a revision, such as the last page's next", text)
		}
	}
	err = cmp.Or(fromErr, toErr, everyErr, limitErr, afterErr)
	switch {
	case err != nil:
	case q.Newest && query.Get("limit") != "":
		err = errors.New("limit asks for the first points and last for the newest: give only one")
	case q.To != 0 && q.To < q.From:
		err = errors.New("to is before from")
	}
	return q, err
}

func parseTime(query url.Values, name string) (int64, error) {
	text := query.Get(name)
	if text == "" {
		return 0, nil
	}
	// The plus of an offset arrives as a space unless it was encoded.
	ms, ok := timestamp.Parse(strings.ReplaceAll(text, " ", "+"))
	if !ok {
		return 0, fmt.Errorf("%s is %.40q: use Unix milliseconds, or a time such as 2027-01-31T18:00:00Z", name, text)
	}
	return max(ms, 1), nil // 0 would mean no bound.
}

func parseInterval(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	ms, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		var interval time.Duration
		interval, err = duration.Parse(text)
		ms = interval.Milliseconds()
	}
	if err != nil || ms < 1 {
		return 0, fmt.Errorf("every is %.40q: use milliseconds, or an interval such as 10s", text)
	}
	return ms, nil
}
