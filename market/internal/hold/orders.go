package hold

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/rows"
	"github.com/oddspine/oddspine/market/internal/stream"
)

const maxReasonBytes = 500

var errLongReason = fmt.Errorf("a reason may have %d bytes", maxReasonBytes)

// SelfOperator is the name under which the service places holds of its own.
const SelfOperator = "oddspine"

// Order places a market.Hold.
type Order struct {
	market.Scope
	Reason string `json:"reason"`
}

// Release lifts the hold with an ID, or else the one on a scope. A market's scope takes in
// the holds on its selections.
type Release struct {
	ID string `json:"id,omitempty"`
	market.Scope
	// All lifts every hold on the scope. Without it, several are a refusal.
	All bool `json:"all,omitempty"`
	// Reason is for the audit list.
	Reason string `json:"reason,omitempty"`
}

// Outcome is what an Order or a Release did.
type Outcome struct {
	// Holds were placed or lifted.
	Holds []market.Hold `json:"holds"`
	// Markets counts those that they cover, or covered, by name. It is 0 after a typing mistake.
	Markets int `json:"markets"`
	// Remaining are the holds that still bear on those markets after a release.
	Remaining []market.Hold `json:"remaining,omitempty"`
	// Elsewhere is set after a hold that leaves the same bets open at another provider.
	Elsewhere
}

// Validate says what is wrong with a hold, whatever the engine holds.
func (h *Order) Validate() error {
	id := h.Market + h.Event
	switch err := h.Scope.Validate(); {
	case err != nil:
		return err
	case id != "" && !strings.Contains(id, ":"):
		return fmt.Errorf("%.80q is no whole ID: write it as the quote does, such as acme:%.80s", id, id)
	case strings.TrimSpace(h.Reason) == "":
		return errors.New("give a reason, for whoever finds the hold later")
	case len(h.Reason) > maxReasonBytes:
		return errLongReason
	case !utf8.ValidString(id + h.Selection + h.Reason):
		return errors.New("a hold must be written in UTF-8")
	}
	return nil
}

// Validate is like Order's.
func (r *Release) Validate() error {
	if len(r.Reason) > maxReasonBytes {
		return errLongReason
	}
	if r.ID == "" {
		return r.Scope.Validate()
	}
	if r.Scope != (market.Scope{}) {
		return errors.New("name a hold's ID or its scope, not both")
	}
	return nil
}

// Place puts a hold in force. Its ID is made from the step's position, which never repeats. An
// operator who repeats a stop, as after a shard did not confirm it, gets the hold that they have.
func (k *Keeper) Place(by string, order *Order) error {
	if err := order.Validate(); err != nil {
		return err
	}
	prefix, _, _ := strings.Cut(order.Market+order.Event, ":")
	feedName := cmp.Or(order.Feed, prefix)
	if !order.Everything && k.Feeds.Get(feedName) == nil && !ours(order.Scope) {
		return fmt.Errorf("%w: %.80q", stream.ErrUnknownFeed, feedName)
	}
	for _, h := range k.placed[market.Scope{Everything: true}] {
		// The service has several causes, and lifts each by itself.
		if order.Everything && h.By == by && (by != SelfOperator || h.Reason == order.Reason) {
			k.changed = append(k.changed, h.Hold)
			return nil
		}
	}
	id := "h-" + strconv.FormatUint(k.Step.Position, 36)
	if err := k.add(market.Hold{ID: id, Scope: k.resolveScope(order.Scope), By: by, Reason: order.Reason, Time: k.Step.Time}); err != nil {
		return err
	}
	k.republish(k.byID[id])
	return nil
}

// resolveScope takes a market for a provider's event if it is the source that a canonical quote
// names for several markets that it follows together.
func (k *Keeper) resolveScope(scope market.Scope) market.Scope {
	if scope.Selection == "" && k.Feeds.Markets.Get(scope.Market) == nil && k.Canonical.Events.IsPartialSource(scope.Market) {
		return market.Scope{Event: scope.Market}
	}
	return scope
}

// Release lifts the holds that an order names.
func (k *Keeper) Release(order *Release) error {
	if err := order.Validate(); err != nil {
		return err
	}
	holds := k.placedOn(order.Scope)
	if len(holds) == 0 {
		holds = k.placedOn(k.resolveScope(order.Scope))
	}
	if h := k.byID[order.ID]; h != nil {
		holds = []market.Hold{h.Hold}
	}
	switch {
	case len(holds) == 0 && order.ID != "":
		return fmt.Errorf("%w: %.80q", ErrNone, order.ID)
	case len(holds) == 0 && len(k.Over(order.Market)) > 0:
		return fmt.Errorf("%w is on %s itself; these bear on it: %s", ErrNone, order.Scope, describeHolds(k.Over(order.Market)))
	case len(holds) == 0:
		return fmt.Errorf("%w is on %s", ErrNone, order.Scope)
	case len(holds) > 1 && !order.All:
		return fmt.Errorf("%d holds match: release one by its ID, or all with --all: %s", len(holds), describeHolds(holds))
	}
	for _, h := range holds {
		k.republish(k.byID[h.ID])
		k.remove(h.ID)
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

// Over returns the holds that bear on a market.
func (k *Keeper) Over(marketID string) []market.Hold {
	if m := k.Feeds.Markets.Get(marketID); m != nil {
		return k.over(&m.Peek().Quote)
	}
	if c := k.Canonical.Get(marketID); c != nil {
		return k.over(&c.Peek().Quote)
	}
	return k.placedOn(market.Scope{Market: marketID})
}

// Outcome describes the last step, if that was an Order or a Release.
func (k *Keeper) Outcome() Outcome {
	outcome := Outcome{Holds: slices.Clone(k.changed)}
	if len(k.changed) == 0 {
		return outcome
	}
	placed := k.byID[k.changed[0].ID]
	if placed != nil {
		outcome.Holds = []market.Hold{placed.Hold}
		outcome.Elsewhere = k.elsewhere(placed.Scope)
	}
	scope := k.changed[0].Scope
	oneSelection := len(outcome.Holds) == 1 && scope.Selection != ""
	remaining := map[string]market.Hold{}
	k.visitNamed(scope, func(cell *book.Cell, s *stream.Stream) {
		quote := func() *market.Quote { return k.Feeds.Markets.Packer.Served(cell, &s.Shared) }
		if oneSelection && quote().Selection(scope.Selection) == nil {
			return
		}
		outcome.Markets++
		if placed == nil && k.Len() > 0 {
			for _, h := range k.over(quote()) {
				remaining[h.ID] = h
			}
		}
	})
	for _, id := range slices.Sorted(maps.Keys(remaining)) {
		outcome.Remaining = append(outcome.Remaining, remaining[id])
	}
	return outcome
}

// visitNamed visits the markets that a scope names, each with its stream.
func (k *Keeper) visitNamed(scope market.Scope, visit func(*book.Cell, *stream.Stream)) {
	if c := k.Canonical.Get(scope.Market); c != nil {
		visit(&c.Cell, c.Stream())
		return
	}
	markets := k.marketsIn(scope)
	for _, s := range k.Feeds.Streams() {
		if scope.Everything || scope.Feed == s.Feed().Settings.Name {
			markets = append(markets, s.Members()...)
		}
	}
	for _, m := range markets {
		visit(&m.Cell, m.Stream)
		if c := k.Canonical.Events.LedBy(m); c != nil && (scope.Everything || ours(scope)) {
			visit(&c.Cell, m.Stream)
		}
	}
}

// Save writes the rows that have changed.
func (k *Keeper) Save(w *rows.Writer) {
	slices.Sort(k.unsaved)
	for _, id := range slices.Compact(k.unsaved) {
		rows.JSON(w, rows.Hold, id, k.byID[id])
	}
	k.unsaved = nil
}

// Checkpoint writes every row.
func (k *Keeper) Checkpoint(w *rows.Writer) {
	for id, h := range k.byID {
		rows.JSON(w, rows.Hold, id, h)
	}
}

// Restore takes back a row.
func (k *Keeper) Restore(value []byte) error {
	h := &Record{}
	err := json.Unmarshal(value, h)
	k.restore(h)
	return err
}

// Inherit is Restore for another writer's row.
func (k *Keeper) Inherit(id string, value []byte) error {
	k.unsaved = append(k.unsaved, id)
	return k.Restore(value)
}

// ResetForTakeover drops every hold.
func (k *Keeper) ResetForTakeover() {
	k.unsaved = slices.AppendSeq(k.unsaved, maps.Keys(k.byID))
	k.Set = Set{}
}
