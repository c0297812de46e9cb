package engine

import (
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/hold"
)

// Coverage says what a hold on a market, a selection or an event covers now, or would.
func (e *Engine) Coverage(scope market.Scope) Coverage { return e.holds.Coverage(scope) }

// NewSearch looks for names in which each word of the text starts a word.
func NewSearch(text string) *Search { return hold.NewSearch(text) }

// Search takes a search on by at most so many markets, and reports whether it is complete.
func (e *Engine) Search(s *Search, most int) (complete bool) { return e.holds.Search(s, most) }

// Subjects names what a command is about. The command is that of the last Step, or nil.
func (e *Engine) Subjects(c *Command) (subjects []Subject) {
	var scopes []market.Scope
	switch {
	case c == nil:
	case c.Hold != nil:
		scopes = []market.Scope{c.Hold.Scope}
	case c.Release != nil:
		scopes = e.holds.Changed()
	case c.Map == nil:
	case c.Map.AcceptMarket != nil:
		scopes = []market.Scope{{Market: c.Map.AcceptMarket.Source}, {Market: c.Map.AcceptMarket.Target}}
	case len(c.Map.Decisions) == 1:
		scopes = []market.Scope{{Event: c.Map.Decisions[0].Source}, {Event: c.Map.Decisions[0].Target}}
	case c.Map.Unlink != "" || c.Map.Undo != "":
		scopes = []market.Scope{{Event: c.Map.Unlink + c.Map.Undo}}
	}
	for _, scope := range scopes {
		subjects = append(subjects, e.holds.Subject(scope))
	}
	return subjects
}
