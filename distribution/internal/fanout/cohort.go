package fanout

import "time"

// A round of heartbeats takes a write for each connection. Made all at once, those would hold up
// the prices for as long, so the connections take turns. Each keeps its turn, and so its rhythm.
const (
	cohortCount = 64
	// fewConns are not worth dividing.
	fewConns = 16
	// cohortPause lets a round end well within its second.
	cohortPause = 10 * time.Millisecond
)

// A cohort is the connections that get their heartbeats together.
type cohort struct {
	conns map[*Conn]struct{}
	// announced is what its last heartbeats said.
	announced *beat
}

// joinCohort puts a connection in the first cohort that has few, or else in the smallest.
func (h *Hub) joinCohort(c *Conn) {
	c.cohort = h.cohorts[0]
	for _, other := range h.cohorts {
		if len(c.cohort.conns) >= fewConns && len(other.conns) < len(c.cohort.conns) {
			c.cohort = other
		}
	}
	if len(c.cohort.conns) >= fewConns && len(h.cohorts) < cohortCount {
		c.cohort = h.addCohort()
	}
	c.cohort.conns[c] = struct{}{}
}

func (h *Hub) addCohort() *cohort {
	added := &cohort{conns: map[*Conn]struct{}{}, announced: h.newBeat()}
	h.cohorts = append(h.cohorts, added)
	return added
}

func (g *cohort) announce(b *beat) {
	g.announced = b
	for c := range g.conns {
		c.announce(b)
	}
}
