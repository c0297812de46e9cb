package book

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/intern"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// Apply changes the working state, given the Publisher's depth. It reports whether the set of active
// selections may have changed, and why the market became faulty if it did.
func (m *Market) Apply(c *feed.MarketChange, env *feed.Envelope, depth int) (keysChanged bool, problem string) {
	a := applier{Market: m, env: env, depth: depth}
	a.keysChanged = c.Roster || c.Status.Set && (c.Status.Value == feed.Closed) != (m.status == feed.Closed)
	a.applyFlags(c)
	c.Status.CopyTo(&m.status)
	if c.InPlay.Set {
		m.inPlay = c.InPlay.Value
		m.playByClock = c.PlayByClock
	}
	if c.UpdatedAt != 0 {
		m.updatedAt = max(m.updatedAt, c.UpdatedAt)
		m.activity.UpdatedAt = c.UpdatedAt
	}
	c.TotalMatched.CopyTo(&m.activity.TotalMatched)
	c.BetDelayMS.CopyTo(&m.betDelayMS)
	if c.Details != nil {
		a.describe(c.Details)
	}
	if cap(m.selections) == 0 && !env.KnownOnly {
		// Grown one at a time, three selections would take the room of four.
		m.selections = make([]selection, 0, min(len(c.Selections), maxSelections))
	}
	for i := range c.Selections {
		a.changeSelection(&c.Selections[i])
	}
	if c.Roster {
		m.arrange(c.Selections)
	}
	if env.KeepVolumes && m.status != feed.Open {
		m.keepVolumes()
	}
	return a.keysChanged, a.problem
}

// applier is one run of Apply.
type applier struct {
	*Market
	env         *feed.Envelope
	depth       int
	keysChanged bool
	problem     string
}

func (a *applier) applyFlags(c *feed.MarketChange) {
	if c.Books {
		a.faults = 0
		for i := range a.selections {
			a.selections[i].clearLadders()
		}
	}
	if c.Invalid != "" {
		a.refuse(c.Invalid)
	}
	if c.Lost {
		a.faults |= market.ReasonGap
	}
	if c.Deadline.Set && c.Deadline.Value != a.deadline && !a.absent {
		a.deadline, a.lapsed = c.Deadline.Value, false
	}
	if c.PreferDisplay && !a.preferDisplay {
		a.preferDisplay = true
		a.reshaped = true
	}
	if c.Mirrored && !a.mirrored {
		a.mirrored = true
		a.startMirror()
	}
}

func (a *applier) refuse(problem string) { a.fault(market.ReasonInvalid, problem) }

func (a *applier) fault(reason market.Reasons, problem string) {
	if a.faults |= reason; a.problem == "" {
		a.problem = problem
	}
}

func (a *applier) setText(dst *string, text feed.Optional[string]) {
	if len(text.Value) > maxTextBytes {
		a.refuse(fmt.Sprintf("the text %.40q… is longer than %d bytes", text.Value, maxTextBytes))
	} else if text.Set && text.Value != *dst {
		*dst = intern.String(normalizer.Text(text.Value))
	}
}

func (a *applier) changeSelection(c *feed.SelectionChange) {
	i := a.find(c.ID)
	if i < 0 && !a.env.KnownOnly {
		i = a.add(c.ID)
	}
	if i < 0 {
		return
	}
	s := &a.selections[i]
	if c.Name.Set && c.Name.Value != s.name {
		a.setText(&s.name, c.Name)
		a.reshaped = true
	}
	if c.Status.Set && c.Status.Value != s.status {
		s.status, a.keysChanged = c.Status.Value, true
		s.dirty |= statusPart
	}
	switch s.change(c, a.depth) {
	case tooDeep:
		a.refuse(fmt.Sprintf("selection %q has more than %d levels in a ladder", s.id, maxLevels))
	case overdrawn:
		a.fault(market.ReasonMismatch, fmt.Sprintf("a level of selection %q went below 0", s.id))
	}
	if a.mirrored && len(a.selections) == 2 {
		a.selections[1-i].reflect(c)
	}
}

func (a *applier) add(id []byte) int {
	n := len(a.selections)
	if n == maxSelections {
		a.refuse(fmt.Sprintf("more than %d selections", maxSelections))
		return -1
	}
	if err := normalizer.CheckID(id); err != nil {
		a.refuse("selection: " + err.Error())
		return -1
	}
	a.selections = slices.Grow(a.selections, 1)[:n+1]
	s := &a.selections[n]
	if s.reset(id, a.env.OpenByDefault); a.index != nil {
		a.index[s.id] = n
	}
	if a.keepsNames {
		if shown := a.Quote.Selection(s.id); shown != nil {
			s.name = shown.Name
		}
	}
	if a.mirrored && n == 1 {
		a.startMirror()
	}
	a.keysChanged, a.reshaped = true, true
	return n
}
