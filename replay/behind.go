package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// Role says what an input has to do with a revision.
type Role string

// The roles.
const (
	// MadeRevision is the input at the position that was asked for.
	MadeRevision Role = "revision"
	// Base is the snapshot or image on which a market stands, or the last part of that snapshot.
	Base Role = "base"
	// Part is an earlier part of a snapshot.
	Part Role = "part"
	// Kept is a delta that waited for a hole to be filled, or for a snapshot to end.
	Kept Role = "kept"
	// Change is any other input that concerned the market.
	Change Role = "change"
	// Description gave names or a status that the base left standing.
	Description Role = "description"
)

// Behind hands emit, in order, the input at a position and those that took effect with it:
// the kept deltas that it released, and the earlier parts of its snapshot. Given a market's
// ID, it goes back to that market's base instead. The Report's notes say what is missing.
func (j Journal) Behind(ctx context.Context, position uint64, marketID string, emit func(*Entry) error) (Report, error) {
	sel := Selection{Market: marketID}
	_, timeMS, err := j.locate(Mark{Position: position})
	if err = cmp.Or(err, sel.Validate()); err != nil {
		return Report{}, err
	}
	markets, err := j.sources(ctx, position, timeMS, sel)
	if err != nil {
		return Report{}, err
	}
	t, err := j.traceBack(ctx, position, timeMS, sel, markets)
	if err != nil {
		return Report{}, err
	}
	if marketID != "" && t.served().FeedOf(marketID) == "" {
		return t.report, notFound(fmt.Sprintf("at position %d the writer did not have %s", position, sel.name()))
	}
	roles := t.conclude()
	first := slices.Min(slices.Collect(maps.Keys(roles)))
	return t.report, j.inputs(first-1, position, func(in *engine.Input) error {
		role, wanted := roles[in.Position]
		if !wanted {
			return ctx.Err()
		}
		entry := entryOf(in)
		entry.Role = role
		return emit(entry)
	})
}

// sources returns the market selected, and for a canonical one those that it follows.
func (j Journal) sources(ctx context.Context, position uint64, timeMS int64, sel Selection) (ids []string, err error) {
	if sel.Market != "" {
		ids = []string{sel.Market}
	}
	if !market.IsCanonical(sel.Market) {
		return ids, nil
	}
	w := j.walkUpTo(position, timeMS, sel)
	if err := w.run(ctx); err != nil {
		return nil, err
	}
	followed := w.served().FeedOf(sel.Market)
	for q := range w.served().Quotes() {
		if q.Canonical == sel.Market && q.Feed == followed {
			ids = append(ids, q.Market)
		}
	}
	return ids, nil
}

// traceBack starts twice as many checkpoints back each time, until the trace is whole.
func (j Journal) traceBack(ctx context.Context, position uint64, timeMS int64, sel Selection, markets []string) (*tracer, error) {
	all := j.Archive.Checkpoints()
	for back := 0; ; back = 2*back + 1 {
		w := j.walkUpTo(position, timeMS, sel)
		i := max(len(all)-len(w.ahead)-1-back, 0)
		w.start = all[i]
		w.ahead = all[i+1:]
		if sel.Market == "" {
			w.after = position - 1
		} else {
			w.after = w.start.Position
		}
		t := newTracer(w, markets)
		if err := w.run(ctx); err != nil || i == 0 || t.whole() {
			return t, err
		}
	}
}

func (t *tracer) whole() bool {
	if t.blind {
		return false
	}
	if len(t.chains) == 0 {
		return !t.partial
	}
	return !slices.ContainsFunc(t.chains, func(c *chain) bool { return !c.whole && !market.IsCanonical(c.market) && c.omitted == 0 })
}

// conclude returns the inputs by position, and notes what they leave out.
func (t *tracer) conclude() map[uint64]Role {
	roles := map[uint64]Role{}
	note := func(text string) { t.report.Notes = append(t.report.Notes, text) }
	causes := t.released
	earliest := t.upTo
	omitted := 0
	if len(t.chains) > 0 {
		causes = nil
	}
	// A canonical market comes first among the chains, and counts from its sources' bases.
	for _, c := range slices.Backward(t.chains) {
		for _, link := range slices.Concat(c.base, c.since) {
			if !market.IsCanonical(c.market) {
				earliest = min(earliest, link.position)
			}
			if link.position >= earliest {
				causes = append(causes, link)
			}
		}
		omitted += c.omitted
	}
	for _, link := range causes {
		if cmp.Or(roles[link.position], Change) == Change {
			roles[link.position] = link.role
		}
	}
	if len(t.chains) == 0 || t.revisedAt == t.upTo || len(roles) == 0 {
		roles[t.upTo] = MadeRevision
	}
	if len(t.chains) > 0 && t.revisedAt != t.upTo {
		note(fmt.Sprintf("Position %d made no revision of this market. These inputs are behind the quote that stood then.", t.upTo))
	}
	if omitted > 0 {
		note(fmt.Sprintf("The oldest %d changes are left out: ask for an earlier revision to see them.", omitted))
	}
	if !t.whole() {
		note(fmt.Sprintf("It may also rest on inputs that retention has trimmed, up to %s. The checkpoint at position %d stands in for them.",
			timeText(t.start.Time), t.start.Position))
	}
	return roles
}
