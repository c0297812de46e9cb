package admin

import (
	"net/http"
	"slices"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/review"
	"github.com/oddspine/oddspine/normalizer"
)

// Forget is the body of POST /admin/map/forget.
type Forget struct {
	Spelling string `json:"spelling"`
	By       string `json:"by,omitempty"`
}

// AcceptMarket is the body of POST /admin/map/accept-market.
type AcceptMarket struct {
	engine.AcceptMarket
	By string `json:"by,omitempty"`
}

// Unlink is the body of POST /admin/map/unlink and /admin/map/undo.
type Unlink struct {
	Source string `json:"source"`
	By     string `json:"by,omitempty"`
}

func (c Config) mappings(w http.ResponseWriter, r *http.Request) {
	m, err := c.Shard.Mappings(r.Context())
	reply(w, m, err)
}

func (c Config) suggestions(w http.ResponseWriter, r *http.Request) {
	m, err := c.Shard.Mappings(r.Context())
	reply(w, Queue{m.Suggestions}, err)
}

// reviewState is the reply of GET /admin/map/review. Its sources are those that the decisions name.
type reviewState engine.Mappings

func (c Config) reviewState(w http.ResponseWriter, r *http.Request) {
	m, err := c.Shard.Mappings(r.Context())
	decided := map[string]bool{}
	for _, d := range m.Decisions {
		decided[d.Source] = true
		decided[d.Target] = true
	}
	m.Sources = slices.DeleteFunc(m.Sources, func(s normalizer.Source) bool { return !decided[s.Key] })
	reply(w, reviewState(m), err)
}

// Queue is the reply of GET /admin/map/suggestions.
type Queue struct {
	Suggestions []normalizer.Suggestion `json:"suggestions"`
}

// review returns the route that accepts or rejects.
func (c Config) review(accept bool) http.HandlerFunc {
	return command(func(r *http.Request, order *review.Request) (review.Receipt, error) {
		order.By = caller(r, order.By)
		return review.Decide(r.Context(), c.Shard, order, accept)
	})
}

func (c Config) unlink(r *http.Request, order *Unlink) (Receipt, error) {
	if order.Source == "" {
		return Receipt{}, badinput.Errorf("name a source, as FEED:EVENT_ID")
	}
	return c.orderMap(r, order.By, &engine.Map{Unlink: order.Source})
}

func (c Config) undo(r *http.Request, order *Unlink) (Receipt, error) {
	if order.Source == "" {
		return Receipt{}, badinput.Errorf("name a source, as FEED:EVENT_ID or FEED:MARKET_ID")
	}
	return c.orderMap(r, order.By, &engine.Map{Undo: order.Source})
}

func (c Config) forget(r *http.Request, order *Forget) (Receipt, error) {
	if order.Spelling == "" {
		return Receipt{}, badinput.Errorf("name a spelling")
	}
	return c.orderMap(r, order.By, &engine.Map{Forget: order.Spelling})
}

func (c Config) acceptMarket(r *http.Request, order *AcceptMarket) (Receipt, error) {
	if order.Source == "" || order.Target == "" {
		return Receipt{}, badinput.Errorf("name a source and a target, each as FEED:MARKET_ID")
	}
	return c.orderMap(r, order.By, &engine.Map{AcceptMarket: &order.AcceptMarket})
}

func (c Config) orderMap(r *http.Request, by string, order *engine.Map) (Receipt, error) {
	position, err := c.Shard.Order(r.Context(), "", engine.Command{By: caller(r, by), Map: order})
	return Receipt{position}, err
}

func (c Config) explain(w http.ResponseWriter, r *http.Request) {
	explanation, err := c.Shard.Explain(r.Context(), r.URL.Query().Get("source"), r.URL.Query().Get("target"))
	reply(w, explanation, err)
}

func (c Config) exportRulings(w http.ResponseWriter, r *http.Request) {
	m, err := c.Shard.Mappings(r.Context())
	if err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	_ = review.WriteCSV(w, &m) // It fails only if the caller has gone.
}

func (c Config) importRulings(w http.ResponseWriter, r *http.Request) {
	receipt, err := review.Import(r.Context(), c.Shard, r.Body, caller(r, r.URL.Query().Get("by")))
	reply(w, receipt, err)
}
