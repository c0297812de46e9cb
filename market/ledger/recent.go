package ledger

import (
	"hash/maphash"
	"sync"
)

// recentCount is how many settled markets are remembered, at least.
const recentCount = 50_000

// recentMarkets remembers which markets were settled lately, so that a market which opens costs
// the writer no read of the store. It is safe for concurrent use.
type recentMarkets struct {
	mu           sync.Mutex
	newer, older map[uint64]struct{}
}

var recentSeed = maphash.MakeSeed()

func (r *recentMarkets) add(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newer == nil || len(r.newer) >= recentCount {
		r.older = r.newer
		r.newer = map[uint64]struct{}{}
	}
	r.newer[maphash.String(recentSeed, id)] = struct{}{}
}

// take forgets a market, and reports whether it was remembered.
func (r *recentMarkets) take(id string) bool {
	key := maphash.String(recentSeed, id)
	r.mu.Lock()
	defer r.mu.Unlock()
	before := len(r.newer) + len(r.older)
	delete(r.newer, key)
	delete(r.older, key)
	return len(r.newer)+len(r.older) < before
}
