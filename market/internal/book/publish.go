package book

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Change says how Compare altered a quote.
type Change struct {
	// Visible is set if a client can see any difference.
	Visible bool
	// Whole is set if the description or the list of selections changed.
	Whole bool
	// Material is set if a bet agreed before the change is no longer the same bet.
	Material bool
	// Reclassified is set if other subscriptions may now match.
	Reclassified bool
	// Restated is set if its state changed, and Regenerated if that opened a generation
	// of its own.
	Restated, Regenerated bool
	// Repriced is set if a best price changed, and Rescored if the score of a known market did.
	Repriced, Rescored bool
	// Restarted is set if all that the provider had said was replaced, as by a snapshot.
	Restarted bool
	// Recounted is set if the prices have changed what LacksDraw reports.
	Recounted bool
	// Listed is set if the market is new, or is back after it was closed or absent.
	Listed bool
	// Selections holds the indexes of those that changed.
	Selections []int
}

// Publisher brings quotes up to date with their markets' working state.
type Publisher struct {
	// Depth is how many levels a side shows. 0 means all.
	Depth int

	indexes []int
	scratch [feed.MaxRanks]market.Level
}

// Reset ends the life of the Changes returned so far.
func (p *Publisher) Reset() { p.indexes = p.indexes[:0] }

// Compare updates all of m.Quote but its stamp and generation, and says in c what that altered.
func (p *Publisher) Compare(m *Market, c *Change) {
	*c = Change{}
	c.Restarted = m.cleared
	wasGone := m.Quote.Revision == 0 || m.Withdrawn()
	if m.draft != nil {
		m.publishDescription(c)
	}
	var always parts
	if m.reshaped {
		m.publishRoster(c)
		always = allParts
	}
	first := len(p.indexes)
	var anyDirty parts
	for i := range m.selections {
		dirty := m.selections[i].dirty | always
		if dirty == 0 {
			continue
		}
		anyDirty |= dirty
		if p.publishSelection(m, i, dirty, c) {
			p.indexes = append(p.indexes, i)
		}
	}
	m.draft = nil
	m.reshaped = false
	m.keepsNames = false
	m.cleared = false
	c.Selections = p.indexes[first:]
	if c.Whole || c.Repriced || m.inPlay != m.Quote.InPlay || anyDirty&statusPart != 0 {
		lackedDraw := m.lacksDraw
		m.noteImpossible()
		c.Recounted = m.lacksDraw != lackedDraw && m.Quote.Canonical != ""
	}
	m.publishState(c)
	c.Listed = wasGone && !m.Withdrawn()
	c.Visible = c.Visible || c.Whole || len(c.Selections) > 0 || m.activity != m.Quote.Activity
	m.Quote.Activity = m.activity
}

// Assign gives a published market our IDs for its event and its canonical market,
// and its selections their keys, which may be nil. It adds what that alters to c.
func (m *Market) Assign(c *Change, eventID, canonical string, keys []string) {
	q := &m.Quote
	changed := q.Event.ID != eventID || q.Canonical != canonical
	c.Reclassified = c.Reclassified || q.Event.ID != eventID
	q.Event.ID, q.Canonical = eventID, canonical
	for i := range q.Selections {
		key := ""
		if keys != nil {
			key = keys[i]
		}
		changed = changed || q.Selections[i].Key != key
		q.Selections[i].Key = key
	}
	if changed {
		c.Visible, c.Whole, c.Material = true, true, true
	}
}

// Review makes the next Compare look at every selection, as a new depth needs.
func (m *Market) Review() { m.reshaped = true }

func (m *Market) publishDescription(c *Change) {
	now, was := m.draft, &m.Quote.Description
	// What Assign gave stands until it is called again.
	now.Canonical = was.Canonical
	now.BehindPlay = was.BehindPlay
	if now.Event.ProviderID == was.Event.ProviderID {
		now.Event.ID = was.Event.ID
	}
	if now.Equal(was) {
		return
	}
	c.Whole = true
	c.Reclassified = reclassifies(now, was)
	c.Rescored = m.Quote.Revision != 0 && now.Event.Score != was.Event.Score && now.Event.Score != ""
	c.Material = isAnotherBet(now, was)
	*was = *now
}

// displacedKeys returns, by ID, the keys of the selections that have left their places. Until
// the next Assign, a key says what its selection was held as.
func (m *Market) displacedKeys() (keys map[string]string) {
	for i := range m.Quote.Selections {
		if s := &m.Quote.Selections[i]; s.Key != "" && (i >= len(m.selections) || m.selections[i].id != s.ID) {
			if keys == nil {
				keys = map[string]string{}
			}
			keys[s.ID] = s.Key
		}
	}
	return keys
}

func (m *Market) publishRoster(c *Change) {
	shown, keys := m.Quote.Selections, m.displacedKeys()
	if len(shown) != len(m.selections) {
		c.Whole, c.Material = true, true
		shown = make([]market.Selection, len(m.selections))
		copy(shown, m.Quote.Selections)
		m.Quote.Selections = shown
	}
	for i := range shown {
		if s := &m.selections[i]; shown[i].ID != s.id || shown[i].Name != s.name {
			c.Whole, c.Material = true, c.Material || shown[i].ID != s.id
			if shown[i].ID != s.id {
				shown[i].Key = keys[s.id]
			}
			shown[i].ID, shown[i].Name = s.id, s.name
		}
	}
}

func (p *Publisher) publishSelection(m *Market, i int, dirty parts, c *Change) (changed bool) {
	s, shown := &m.selections[i], &m.Quote.Selections[i]
	s.dirty = 0
	wasBack, wasLay := bestPrice(shown.Back), bestPrice(shown.Lay)
	if m.notOdds {
		changed = len(shown.Back)+len(shown.Lay) > 0
		shown.Back, shown.Lay = nil, nil
		dirty &^= backPart | layPart
	}
	if dirty&backPart != 0 && show(&shown.Back, s.served(feed.Back, m.preferDisplay, p.Depth, &p.scratch)) {
		changed = true
	}
	if dirty&layPart != 0 && show(&shown.Lay, s.served(feed.Lay, m.preferDisplay, p.Depth, &p.scratch)) {
		changed = true
	}
	if dirty&figuresPart != 0 && m.showFigures(s, shown) {
		changed = true
	}
	if status := m.Held.Status(s.id, s.status); shown.Status != status {
		shown.Status, c.Material, changed = status, true, true
	}
	m.noteCrossed(s, shown)
	c.Repriced = c.Repriced || changed && (bestPrice(shown.Back) != wasBack || bestPrice(shown.Lay) != wasLay)
	return changed
}

func bestPrice(levels []market.Level) odds.Price {
	if len(levels) == 0 {
		return odds.Price{}
	}
	return levels[0].Price
}

func (m *Market) showFigures(s *selection, shown *market.Selection) (changed bool) {
	figures := s.heldFigures()
	figures.Volume = s.volume()
	if m.notOdds {
		figures.Last = odds.Price{}
	}
	changed, shown.Figures = shown.Figures != figures, figures
	return changed
}

func show(shown *[]market.Level, levels []market.Level) (changed bool) {
	if slices.Equal(*shown, levels) {
		return false
	}
	*shown = append((*shown)[:0], levels...)
	return true
}

// noteCrossed ignores a selection that has been withdrawn or settled, whose
// ladders nobody maintains.
func (m *Market) noteCrossed(s *selection, shown *market.Selection) {
	crossed := len(shown.Back) > 0 && len(shown.Lay) > 0 && shown.Back[0].Price.Compare(shown.Lay[0].Price) >= 0 &&
		(s.status == feed.SelectionActive || s.status == feed.SelectionSuspended)
	if crossed && !s.crossed {
		m.crossed++
	} else if s.crossed && !crossed {
		m.crossed--
	}
	s.crossed = crossed
}

func (m *Market) publishState(c *Change) {
	was := &m.Quote.State
	now := market.State{Generation: was.Generation, InPlay: m.inPlay, BetDelayMS: m.betDelayMS}
	if now.Status, now.Reasons = m.ownStatus(); now == *was {
		return
	}
	if now.InPlay != was.InPlay {
		c.Whole, c.Reclassified, c.Material = true, true, true
	}
	c.Visible, c.Restated, c.Material = true, true, c.Material || now.Status != was.Status
	*was = now
}

// ownStatus returns the market's status before its stream's suspensions are applied.
func (m *Market) ownStatus() (market.Status, market.Reasons) {
	reasons := m.faults | m.Held.Reasons()
	switch {
	case m.status == feed.Closed || m.Closed() && !m.absent:
		return market.Closed, market.ReasonProvider
	case m.Closed():
		return market.Closed, market.ReasonAbsent
	case m.absent:
		return market.Suspended, market.ReasonAbsent | m.Held.Reasons()
	case m.status == feed.Suspended || m.lapsed && m.deadline.Then == feed.Suspends:
		reasons |= market.ReasonProvider
	}
	if m.lapsed && m.deadline.Then == feed.GoesStale {
		reasons |= market.ReasonStale
	}
	if m.notOdds {
		reasons |= market.ReasonInvalid
	}
	if m.crossed > 0 || m.impossible {
		reasons |= market.ReasonMismatch
	}
	if reasons != 0 {
		return market.Suspended, reasons
	}
	return market.Open, 0
}

// Shed drops all that the published quote does not show. It is for a market
// that will be cleared before it changes again.
func (m *Market) Shed() {
	for i := range m.selections {
		m.selections[i].keepOnly(&m.Quote.Selections[i])
	}
	m.index = nil
}

func (s *selection) keepOnly(shown *market.Selection) {
	s.sides[feed.Back] = append(s.sides[feed.Back][:0], shown.Back...)
	s.sides[feed.Lay] = append(s.sides[feed.Lay][:0], shown.Lay...)
	s.exchange = nil
	s.setFigures(shown.Figures)
}
