package oddspine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oddspine/oddspine/market"
)

const (
	// maxSpells bounds what is kept of one market. The oldest go first.
	maxSpells = 32
	// maxIDBytes is the most that a gateway takes. A longer ID would spoil its whole subscription.
	maxIDBytes = 1024
	// forgetAfter is how long a market is followed after its last poll.
	forgetAfter = 30 * time.Minute
)

// spell is a time for which a market stayed in one phase. Its observation has no prices,
// since they are past by the time that it is reported.
type spell struct {
	observation
	// ended is the revision that ended it.
	ended uint64
}

// journal keeps the latest spells of the markets that are polled. It is safe for concurrent use.
type journal struct {
	// shortest is the least time that a spell must last to be kept.
	shortest time.Duration

	mu    sync.Mutex
	pages map[string]*page
}

type page struct {
	polled time.Time
	// current has no phase until the stream gives one.
	current observation
	// witnessed says that the stream showed the change with which current began.
	witnessed bool
	spells    []spell
}

// spells returns those of a market that are over, and has the market followed from now on.
func (j *journal) spells(id string) []spell {
	if len(id) > maxIDBytes {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.pages[id] == nil {
		j.pages[id] = new(page)
	}
	j.pages[id].polled = time.Now()
	return slices.Clone(j.pages[id].spells)
}

// markets returns the IDs of those to follow, in order.
func (j *journal) markets() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.DeleteFunc(j.pages, func(_ string, p *page) bool { return time.Since(p.polled) > forgetAfter })
	return slices.Sorted(maps.Keys(j.pages))
}

func (j *journal) note(q *market.Quote) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.pages[q.Market]
	seen := observeStatus(q)
	if p == nil || seen.phase == p.current.phase || seen.revision < p.current.revision {
		return
	}
	// A market that was open from the first may have had expired prices, and so did not reopen.
	began := p.witnessed || p.current.phase == suspended
	if began && seen.at.Sub(p.current.at) >= j.shortest {
		p.spells = append(p.spells, spell{p.current, seen.revision})
		p.spells = p.spells[max(len(p.spells)-maxSpells, 0):]
	}
	p.witnessed = p.current.phase != ""
	p.current = seen
}

// interrupt drops the spells under way, whose ends may go unseen.
func (j *journal) interrupt() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, p := range j.pages {
		p.current = observation{}
		p.witnessed = false
	}
}
