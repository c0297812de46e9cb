package admin

import (
	"net/http"

	"github.com/oddspine/oddspine/internal/badinput"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/review"
	"github.com/oddspine/oddspine/normalizer"
)

// Unlink is the body of POST /admin/map/unlink.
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
	position, err := c.Shard.Order(r.Context(), "", engine.Command{By: caller(r, order.By), Map: &engine.Map{Unlink: order.Source}})
	return Receipt{position}, err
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
