package faultsim

import (
	"encoding/json"

	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	gatewayview "github.com/oddspine/oddspine/distribution/internal/view"
)

// hub is all that the simulation uses of the fan-out, which has one shard.
type hub struct {
	of *fanout.Hub
	*gatewayview.Shard
	work <-chan struct{}
}

func newHub(c *clock) hub {
	v := gatewayview.New(gatewayview.Config{Shards: []string{"main"}, Now: c.now})
	of := fanout.New(v, protocol.Limits{Connections: 16, Subscriptions: 1, ListEntries: 16, Comparisons: 1, IDBytes: 16, BacklogBytes: 12 << 10})
	return hub{of, v.Shards()[0], of.CompareWith(doubledComparer)}
}

func (h hub) beat() { h.of.Beat() }
func (h hub) stop() { h.of.Stop() }

// socket is the gateway's end of a client's connection. The hub calls its peers in no fixed
// order, so they only take notes.
type socket struct {
	conn      *fanout.Conn
	awake     bool
	closeCode int
}

func (h hub) open(options protocol.Options, request protocol.Request) (s *socket, err error) {
	s = &socket{}
	if s.conn, err = h.of.Connect(options, s); err != nil {
		return nil, err
	}
	request.Op = protocol.OpSubscribe
	request.ID = "all"
	frame, err := json.Marshal(request)
	s.conn.Handle(frame)
	return s, err
}

// Wake implements fanout.Peer.
func (s *socket) Wake() { s.awake = true }

// Close implements fanout.Peer.
func (s *socket) Close(code int, _ string) { s.closeCode = code }

// next returns a frame that is valid until the next call, or nil.
func (s *socket) next() []byte {
	frame := s.conn.Next()
	s.awake = frame != nil
	return frame
}

func (s *socket) hangUp() { s.conn.Close() }
