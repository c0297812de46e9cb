package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/hold"
	"github.com/oddspine/oddspine/normalizer"
)

const maxReasonBytes = 500

// ErrNoHold refuses a Release that fits no hold.
var ErrNoHold = hold.ErrNone

// HoldOutcome is what a Hold or a Release did.
type HoldOutcome struct {
	// Holds were placed or lifted.
	Holds []market.Hold `json:"holds"`
	// Markets counts those that they cover, or covered, by name. It is 0 after a typing mistake.
	Markets int `json:"markets"`
	// Remaining are the holds that still bear on those markets after a release.
	Remaining []market.Hold `json:"remaining,omitempty"`
}

// Validate says what is wrong with a hold, whatever the engine holds.
func (h *Hold) Validate() error {
	id := h.Market + h.Event
	switch err := h.Scope.Validate(); {
	case err != nil:
		return err
	case id != "" && !strings.Contains(id, ":"):
		return fmt.Errorf("%.80q is no whole ID: write it as the quote does, such as acme:%.80s", id, id)
	case strings.TrimSpace(h.Reason) == "":
		return errors.New("give a reason, for whoever finds the hold later")
	case len(h.Reason) > maxReasonBytes:
		return fmt.Errorf("a reason may have %d bytes", maxReasonBytes)
	case !utf8.ValidString(id + h.Selection + h.Reason):
		return errors.New("a hold must be written in UTF-8")
	}
	return nil
}

// Validate is like Hold's.
func (r *Release) Validate() error {
	if r.ID == "" {
		return r.Scope.Validate()
	}
	if r.Scope != (market.Scope{}) {
		return errors.New("name a hold's ID or its scope, not both")
	}
	return nil
}

// Holds returns those in force, oldest first.
func (e *Engine) Holds() []market.Hold { return e.holds.All() }

// HoldsOver returns those that bear on a market.
func (e *Engine) HoldsOver(marketID string) []market.Hold {
	if m, _ := e.lookUp(marketID); m != nil {
		return e.holds.Over(&m.Quote)
	}
	return e.holds.Placed(market.Scope{Market: marketID})
}

// HoldOutcome describes the last Step, if that was a Hold or a Release.
func (e *Engine) HoldOutcome() HoldOutcome {
	outcome, remaining := HoldOutcome{Holds: slices.Clone(e.reheld)}, map[string]market.Hold{}
	if len(e.reheld) == 0 {
		return outcome
	}
	if placed := e.holds.Get(e.reheld[0].ID); placed != nil {
		outcome.Holds[0] = placed.Hold
	}
	scope := e.reheld[0].Scope
	e.named(scope, func(m *book.Published) {
		if len(e.reheld) == 1 && scope.Selection != "" && m.Quote.Selection(scope.Selection) == nil {
			return
		}
		if outcome.Markets++; e.holds.Len() > 0 && e.holds.Get(e.reheld[0].ID) == nil {
			for _, h := range e.holds.Over(&m.Quote) {
				remaining[h.ID] = h
			}
		}
	})
	for _, id := range slices.Sorted(maps.Keys(remaining)) {
		outcome.Remaining = append(outcome.Remaining, remaining[id])
	}
	return outcome
}

// named visits the markets that a scope names.
func (e *Engine) named(scope market.Scope, visit func(*book.Published)) {
	if scope.Market != "" {
		if m, _ := e.lookUp(scope.Market); m != nil {
			visit(m)
		}
		return
	}
	for m := range e.slots.all() {
		if scope.Everything || scope.Feed == m.Quote.Feed || inEvent(&m.Quote, scope.Event) {
			visit(&m.Published)
		}
		if c := m.leads(); c != nil && (scope.Everything || inEvent(&c.Quote, scope.Event)) {
			visit(&c.Published)
		}
	}
}

func inEvent(q *market.Quote, id string) bool {
	feedName, providerID := normalizer.SplitMarketID(id)
	return id != "" && (q.Event.ID == id || q.Feed == feedName && providerID != "" && q.Event.ProviderID == providerID)
}

func (e *Engine) placeHold(by string, order *Hold) error {
	if err := order.Validate(); err != nil {
		return err
	}
	name, _, _ := strings.Cut(order.Market+order.Event, ":")
	if name = cmp.Or(order.Feed, name); !order.Everything && e.feeds[name] == nil && !hold.Ours(order.Scope) {
		return fmt.Errorf("%w: %.80q", ErrUnknownFeed, name)
	}
	h := market.Hold{ID: hold.ID(e.in.Position), Scope: e.meant(order.Scope), By: by, Reason: order.Reason, Time: e.in.Time}
	if err := e.holds.Add(h); err != nil {
		return err
	}
	e.rehold(e.holds.Get(h.ID))
	return nil
}

// meant takes a market for a provider's event if it is the source that a canonical quote
// names for several markets that it follows together.
func (e *Engine) meant(scope market.Scope) market.Scope {
	if e.canon == nil || scope.Selection != "" || e.findMarket(scope.Market) != nil {
		return scope
	}
	if event := e.canon.events[scope.Market]; event != nil &&
		slices.ContainsFunc(event.markets, func(m *entry) bool { return m.feeder != nil && m.feeder.partial }) {
		return market.Scope{Event: scope.Market}
	}
	return scope
}

func (e *Engine) releaseHolds(order *Release) error {
	if err := order.Validate(); err != nil {
		return err
	}
	holds := e.holds.Placed(order.Scope)
	if len(holds) == 0 {
		holds = e.holds.Placed(e.meant(order.Scope))
	}
	if h := e.holds.Get(order.ID); h != nil {
		holds = []market.Hold{h.Hold}
	}
	switch {
	case len(holds) == 0 && order.ID != "":
		return fmt.Errorf("%w: %.80q", ErrNoHold, order.ID)
	case len(holds) == 0 && len(e.HoldsOver(order.Market)) > 0:
		return fmt.Errorf("%w is on %s itself; these bear on it: %s", ErrNoHold, order.Scope, describeHolds(e.HoldsOver(order.Market)))
	case len(holds) == 0:
		return fmt.Errorf("%w is on %s", ErrNoHold, order.Scope)
	case len(holds) > 1 && !order.All:
		return fmt.Errorf("%d holds match: release one by its ID, or all with --all: %s", len(holds), describeHolds(holds))
	}
	for _, h := range holds {
		e.rehold(e.holds.Get(h.ID))
		e.holds.Remove(h.ID)
	}
	return nil
}

func describeHolds(holds []market.Hold) string {
	const most = 10
	var texts []string
	for _, h := range holds[:min(len(holds), most)] {
		texts = append(texts, fmt.Sprintf("%s (%s, by %s: %.80s)", h.ID, h.Scope, h.By, h.Reason))
	}
	if len(holds) > most {
		texts = append(texts, "and more")
	}
	return strings.Join(texts, ", ")
}

func (u *unsaved) saveHolds(put Rows, holds *hold.Set) (err error) {
	for _, id := range u.holds {
		if h := holds.Get(id); h != nil {
			err = errors.Join(err, putJSON(put, string(holdRow)+id, h))
		} else {
			err = errors.Join(err, put([]byte(string(holdRow)+id), nil))
		}
	}
	u.holds = nil
	return err
}

func (e *Engine) restoreHold(value []byte) error {
	h := &hold.Record{}
	err := json.Unmarshal(value, h)
	e.holds.Restore(h)
	return err
}
