package admin

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

// maxUnseen bounds MapReceipt.Unseen.
const maxUnseen = 20

// Review is the body of POST /admin/map/accept and /admin/map/reject. It has either
// suggestions' IDs or two sources.
type Review struct {
	IDs    []string `json:"ids,omitempty"`
	Source string   `json:"source,omitempty"`
	Target string   `json:"target,omitempty"`
	// Swapped says whether one's home side is the other's away side. Left out, they are
	// taken the way round that they are suggested or linked, or else as not swapped.
	Swapped *bool  `json:"swapped,omitempty"`
	By      string `json:"by,omitempty"`
}

// Unlink is the body of POST /admin/map/unlink.
type Unlink struct {
	Source string `json:"source"`
	By     string `json:"by,omitempty"`
}

// MapReceipt is the reply to decisions that have taken effect.
type MapReceipt struct {
	// Position is where the journal holds them, or 0 if there were none.
	Position  uint64                `json:"position"`
	Decisions []normalizer.Decision `json:"decisions"`
	// Skipped counts a file's rows that have no ruling.
	Skipped int `json:"skipped"`
	// Unseen has the first of the sources named that no feed lists now. Their decisions wait.
	Unseen []string `json:"unseen,omitempty"`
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
	return func(w http.ResponseWriter, r *http.Request) {
		var order Review
		if !readBody(w, r, &order) {
			return
		}
		known, err := c.survey(r.Context())
		var receipt MapReceipt
		if err == nil {
			receipt.Decisions, err = order.decisions(known, accept)
		}
		if err == nil {
			err = c.decide(r.Context(), known, caller(r, order.By), &receipt)
		}
		reply(w, receipt, err)
	}
}

// decisions spells out suggestions, so that the journal says what the operator was told.
func (o *Review) decisions(known *survey, accept bool) (list []normalizer.Decision, err error) {
	switch byID := len(o.IDs) > 0; {
	case byID == (o.Source != "" || o.Target != ""):
		return nil, Mistake{errors.New("give either ids, or a source and a target")}
	case o.Swapped != nil && (byID || !accept):
		return nil, Mistake{errors.New("swapped is only for accepting a source and a target")}
	case !byID:
		d := normalizer.Decision{Source: o.Source, Target: o.Target, Ruling: known.wayRound(o.Source, o.Target)}
		if o.Swapped != nil {
			d.Ruling = sameOrSwapped(*o.Swapped)
		}
		if err := d.Validate(); err != nil {
			return nil, Mistake{err}
		}
		list = append(list, d)
	}
	for _, id := range o.IDs {
		s, err := known.suggestion(id)
		if err != nil {
			return nil, err
		}
		list = append(list, normalizer.Decision{Source: s.Source.Key, Target: s.Target.Key, Ruling: s.Ruling})
	}
	for i := 0; !accept && i < len(list); i++ {
		list[i].Ruling = normalizer.Different
	}
	return list, nil
}

// decide journals a receipt's decisions as one command, and completes the receipt.
func (c Config) decide(ctx context.Context, known *survey, by string, r *MapReceipt) (err error) {
	for _, d := range r.Decisions {
		for _, key := range []string{d.Source, d.Target} {
			if _, seen := known.sources[key]; !seen && len(r.Unseen) < maxUnseen && !slices.Contains(r.Unseen, key) {
				r.Unseen = append(r.Unseen, key)
			}
		}
	}
	if len(r.Decisions) > 0 {
		r.Position, err = c.Shard.Order(ctx, "", engine.Command{By: by, Map: &engine.Map{Decisions: r.Decisions}})
	}
	return err
}

func (c Config) unlink(w http.ResponseWriter, r *http.Request) {
	var order Unlink
	if !readBody(w, r, &order) {
		return
	}
	if order.Source == "" {
		httpx.Problem(w, http.StatusBadRequest, "name a source, as FEED:EVENT_ID")
		return
	}
	position, err := c.Shard.Order(r.Context(), "", engine.Command{By: caller(r, order.By), Map: &engine.Map{Unlink: order.Source}})
	reply(w, Receipt{position}, err)
}
