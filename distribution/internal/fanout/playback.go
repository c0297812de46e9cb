package fanout

import "slices"

// Listeners counts the connections that have a synced subscription.
func (h *Hub) Listeners() (n int) {
	h.mu.Lock()
	defer h.unlock()
	for c := range h.conns {
		if slices.ContainsFunc(c.subscriptions, (*subscription).isSynced) || slices.ContainsFunc(c.watchers, (*watcher).isSynced) {
			n++
		}
	}
	return n
}

// KeepsUp reports whether every connection can take another input's changes without
// skipping a revision. Live traffic cannot wait for that, but a replay can.
func (h *Hub) KeepsUp() bool {
	h.mu.Lock()
	defer h.unlock()
	for c := range h.conns {
		if !c.hasRoom() || c.hasBacklog() || len(c.scanning) > 0 || c.interval == 0 && len(c.dirty) > 0 {
			return false
		}
	}
	return true
}
