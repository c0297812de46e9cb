package gateway

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/internal/compare"
	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// walkBatch is how many canonical markets a list looks at in one turn at a replica's lock.
const walkBatch = 1024

type comparisonList struct {
	Markets []*compare.Market `json:"markets"`
	Next    *string           `json:"next"`
}

type opportunityList struct {
	Opportunities []client.Opportunity `json:"opportunities"`
	Next          *string              `json:"next"`
}

func newStreamComparer(settings protocol.Settings, v market.View) fanout.Comparer {
	return compare.New(settings, v).Report
}

// compareForStreams returns when ctx is done.
func (g *Gateway) compareForStreams(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.comparing:
			g.hub.Compare()
		}
	}
}

// comparisonQuery is a request for a list of comparisons or of opportunities.
type comparisonQuery struct {
	*compare.Comparer
	filter *listFilter
	// markets, unless empty, are the only ones wanted, in order.
	markets []string
	after   string
	limit   int
}

func (g *Gateway) parseComparer(query url.Values, viewName string) (*compare.Comparer, error) {
	format, viewErr := protocol.ParseView(query, g.cfg.Depth)
	settings, settingsErr := protocol.ParseSettings(query, viewName)
	return compare.New(settings, format), cmp.Or(viewErr, settingsErr)
}

func (g *Gateway) parseComparisonQuery(r *http.Request, viewName string, known []string) (*comparisonQuery, error) {
	query, queryErr := httpx.ParseQuery(r, known...)
	comparer, comparerErr := g.parseComparer(query, viewName)
	limit, limitErr := protocol.ParseNumber(query, "limit", defaultLimit, 1, maxLimit)
	filter, filterErr := parseListFilter(query)
	if err := cmp.Or(queryErr, comparerErr, limitErr, filterErr); err != nil {
		return nil, err
	}
	filter.feeds.Scope = scopeOf(r)
	filter.feeds.Where.Bookmakers = nil // They select sources.
	markets := slices.Compact(slices.Sorted(slices.Values(values(query, "market"))))
	return &comparisonQuery{comparer, filter, markets, query.Get("after"), limit}, nil
}

// analyses yields those of the markets after an ID that a query picks, in order. Each is valid until the next.
func (g *Gateway) analyses(ctx context.Context, q *comparisonQuery, after string) iter.Seq[*compare.Analysis] {
	return func(yield func(*compare.Analysis) bool) {
		var rivals view.Rivals
		for more := true; more && ctx.Err() == nil; more = after != "" {
			var ids []string
			ids, after = g.nextCanonicals(q, after)
			for _, id := range ids {
				if !rivals.Read(g.view, id, q.filter.feeds.Scope) || !q.filter.keep(new(record.TraitsOf(rivals.Canonical)), rivals.Canonical.Status) {
					continue
				}
				if !yield(q.Analyze(rivals.Canonical, rivals.Sources, g.cfg.Now())) {
					return
				}
			}
		}
	}
}

func (g *Gateway) nextCanonicals(q *comparisonQuery, after string) (ids []string, next string) {
	if len(q.markets) > 0 {
		return slices.DeleteFunc(slices.Clone(q.markets), func(id string) bool { return id <= after }), ""
	}
	return g.view.Canonicals(view.Query{After: after, Limit: math.MaxInt, Among: q.filter.narrowest(), Keep: q.filter.keep}, walkBatch)
}

func (g *Gateway) serveComparisons(w http.ResponseWriter, r *http.Request) {
	q, err := g.parseComparisonQuery(r, protocol.ViewCompare, compareParameters)
	if err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	list := comparisonList{Markets: []*compare.Market{}}
	for a := range g.analyses(r.Context(), q, q.after) {
		if len(list.Markets) == q.limit {
			list.Next = &list.Markets[q.limit-1].ID
			break
		}
		list.Markets = append(list.Markets, a.Market())
	}
	replyWith(g, w, list)
}

func (g *Gateway) serveOpportunities(w http.ResponseWriter, r *http.Request) {
	q, err := g.parseComparisonQuery(r, protocol.ViewOpportunities, opportunitiesParameters)
	if err == nil && q.after != "" && !strings.Contains(q.after, "~") {
		err = errors.New("after is not the next of an earlier page")
	}
	if err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	// Each looks at every market that it picks, so they take turns and leave the other cores to the streams.
	if g.searching.Acquire(r.Context(), 1) != nil {
		return
	}
	list := opportunityList{Opportunities: g.bestOpportunities(r.Context(), q)}
	g.searching.Release(1)
	if len(list.Opportunities) > q.limit {
		list.Opportunities = list.Opportunities[:q.limit]
		last := &list.Opportunities[q.limit-1]
		list.Next = new(last.Edge + "~" + last.ID)
	}
	replyWith(g, w, list)
}

// bestOpportunities returns the page, and one more if there is one.
func (g *Gateway) bestOpportunities(ctx context.Context, q *comparisonQuery) []client.Opportunity {
	var last client.Opportunity
	last.Edge, last.ID, _ = strings.Cut(q.after, "~")
	best := []client.Opportunity{}
	trim := func() {
		slices.SortFunc(best, client.BestFirst)
		best = best[:min(len(best), q.limit+1)]
	}
	for a := range g.analyses(ctx, q, "") {
		for _, o := range a.Opportunities() {
			if q.after == "" || client.BestFirst(last, o) < 0 {
				best = append(best, o)
			}
		}
		if len(best) > 2*maxLimit {
			trim()
		}
	}
	trim()
	return best
}
