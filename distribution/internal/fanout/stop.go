package fanout

import "github.com/oddspine/oddspine/distribution/internal/protocol"

// Finish refuses new connections and requests, and closes each connection once it
// has been sent the changes that it is owed. Scans are left unfinished.
func (h *Hub) Finish() {
	h.mu.Lock()
	defer h.unlock()
	h.stopped = true
	for c := range h.conns {
		c.scanning = nil
		c.flush()
		if !c.writing {
			c.closeForStop()
		}
	}
}

// Stop closes every connection at once, and refuses new ones.
func (h *Hub) Stop() {
	h.mu.Lock()
	defer h.unlock()
	h.stopped = true
	for c := range h.conns {
		c.closeForStop()
	}
}

func (c *Conn) closeForStop() { c.close(protocol.CloseRestart, "the gateway is stopping") }
