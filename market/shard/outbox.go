package shard

import (
	"slices"
	"sync"

	"github.com/oddspine/oddspine/market/internal/store"
)

const maxOutboxCacheBytes = 8 << 20

// outboxCache is a copy of the newest rows of the outbox. A relay that keeps up reads only this, which
// spares each commit a seek through every level of the store.
type outboxCache struct {
	mu sync.Mutex
	// It holds every row above this position.
	above   uint64
	rows    []outboxRow
	updates []byte
}

type outboxRow struct {
	position uint64
	bytes    int
}

// add takes a row once it is durable. If there is no room, it starts again from the next.
func (u *outboxCache) add(position uint64, updates []byte) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.updates)+len(updates) > maxOutboxCacheBytes {
		u.above = position
		u.rows = nil
		u.updates = nil
	} else if len(updates) > 0 {
		u.rows = append(u.rows, outboxRow{position, len(updates)})
		u.updates = append(u.updates, updates...)
	}
}

// read is the store's Outbox, if it reports that it has those rows. It forgets the earlier ones.
func (u *outboxCache) read(after, durable uint64, visit store.Commits) (held bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if after < u.above {
		return false
	}
	sent, bytes := 0, 0
	for ; sent < len(u.rows) && u.rows[sent].position <= after; sent++ {
		u.above = u.rows[sent].position
		bytes += u.rows[sent].bytes
	}
	u.rows = slices.Delete(u.rows, 0, sent)
	u.updates = append(u.updates[:0], u.updates[bytes:]...)
	rest := u.updates
	for _, row := range u.rows {
		if row.position > durable || visit(row.position, rest[:row.bytes]) != nil {
			break
		}
		rest = rest[row.bytes:]
	}
	return true
}
