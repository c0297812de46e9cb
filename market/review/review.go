// Package review turns what operators decide about pairs of events, one at a time or in a
// spreadsheet, into commands to the writer. It also reads their file of aliases.
//
// It is public only so that other folders of this module can import it, and may change.
package review

import (
	"context"
	"slices"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/normalizer"
)

// maxUnseen bounds Receipt.Unseen.
const maxUnseen = 20

// Request is the body of POST /admin/map/accept and /admin/map/reject. It has either
// suggestions' IDs or two sources.
type Request struct {
	IDs    []string `json:"ids,omitempty"`
	Source string   `json:"source,omitempty"`
	Target string   `json:"target,omitempty"`
	// Swapped says whether one's home side is the other's away side. Left out, they are
	// taken the way round that they are suggested or linked, or else as not swapped.
	Swapped *bool `json:"swapped,omitempty"`
	// Remember takes the pairs' spellings for the same sides from now on.
	Remember bool   `json:"remember,omitempty"`
	By       string `json:"by,omitempty"`
}

// Receipt is the reply to decisions that have taken effect.
type Receipt struct {
	// Position is where the journal holds them, or 0 if there were none.
	Position  uint64                `json:"position"`
	Decisions []normalizer.Decision `json:"decisions"`
	// Skipped counts a file's rows that have no ruling.
	Skipped int `json:"skipped"`
	// Unseen has the first of the sources named that no feed lists now. Their decisions wait.
	Unseen []string `json:"unseen,omitempty"`
}

// Decide accepts or rejects the pairs of a request, all or none.
func Decide(ctx context.Context, s *shard.Shard, request *Request, accept bool) (receipt Receipt, err error) {
	known, err := loadIndex(ctx, s)
	if err == nil {
		receipt.Decisions, err = request.decisions(known, accept)
	}
	if err == nil {
		err = journal(ctx, s, known, request.By, &receipt)
	}
	return receipt, err
}

// decisions spells out suggestions, so that the journal says what the operator was told.
func (o *Request) decisions(known *index, accept bool) (list []normalizer.Decision, err error) {
	switch byID := len(o.IDs) > 0; {
	case byID == (o.Source != "" || o.Target != ""):
		return nil, badinput.Errorf("give either ids, or a source and a target")
	case o.Swapped != nil && (byID || !accept):
		return nil, badinput.Errorf("swapped is only for accepting a source and a target")
	case o.Remember && !accept:
		return nil, badinput.Errorf("remember is only for accepting")
	case !byID:
		d := normalizer.Decision{Source: o.Source, Target: o.Target, Ruling: known.orientation(o.Source, o.Target)}
		if o.Swapped != nil {
			d.Ruling = sameOrSwapped(*o.Swapped)
		}
		if err := d.Validate(); err != nil {
			return nil, badinput.Mark(err)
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
	for i := range list {
		list[i].Remember = o.Remember
		if !accept {
			list[i].Ruling = normalizer.Different
		}
	}
	return list, nil
}

// journal stores a receipt's decisions as one command, and completes the receipt.
func journal(ctx context.Context, s *shard.Shard, known *index, by string, r *Receipt) (err error) {
	for _, d := range r.Decisions {
		for _, key := range []string{d.Source, d.Target} {
			if _, seen := known.sources[key]; !seen && len(r.Unseen) < maxUnseen && !slices.Contains(r.Unseen, key) {
				r.Unseen = append(r.Unseen, key)
			}
		}
	}
	if len(r.Decisions) > 0 {
		r.Position, err = s.Order(ctx, "", engine.Command{By: by, Map: &engine.Map{Decisions: r.Decisions}})
	}
	return err
}
