package fanout

import (
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
)

// note lists the canonical markets that some changes bear on.
func (c *comparisons) note(changes []replica.Change) {
	if len(c.boards) == 0 {
		return
	}
	for i := range changes {
		switch change := &changes[i]; {
		case market.IsCanonical(change.ID):
			c.changed[change.ID] = struct{}{}
		case change.Redescribed():
			c.noteSource(change.Before)
			c.noteSource(change.After)
		default:
			if id := c.noteSource(change.After); id != "" && len(c.moves) < maxMoves {
				c.moves = append(c.moves, move{id, moveOf(change.Delta(&c.sides))})
			}
		}
	}
	c.signal()
}

// noteSource returns the source's canonical market, or "".
func (c *comparisons) noteSource(m replica.Market) (id string) {
	if !m.IsZero() {
		id = m.Canonical()
	}
	if id != "" {
		c.changed[id] = struct{}{}
	}
	return id
}
