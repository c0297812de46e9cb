package fanout

import (
	"slices"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
)

func connectMany(r *rig, size int) []*peer {
	peers := make([]*peer, size)
	for i := range peers {
		peers[i] = r.connect(protocol.Options{})
		peers[i].subscribe("a", "", "f:1")
		peers[i].story()
	}
	return peers
}

func TestConnectionsTakeTurnsAtHeartbeats(t *testing.T) {
	r, w := loadedRig(t, "f:1")
	peers := connectMany(r, 2*fewConns+1)
	var woken []int
	r.hub.Sleep = func(time.Duration) {
		woken = append(woken, slices.IndexFunc(peers, func(p *peer) bool { return !p.awake.Load() }))
	}
	r.hub.Beat()
	if want := []int{fewConns, 2 * fewConns}; !slices.Equal(woken, want) {
		t.Errorf("at each pause %v had been woken, want %v", woken, want)
	}
	for _, p := range peers {
		p.expect("heartbeat [{f 4000}]")
	}

	// A later turn says what holds by then, and follows the changes that it covers.
	r.hub.Sleep = func(time.Duration) {
		if r.nowMS == 1000 {
			r.nowMS = 1200
			w.Next().Set(scripted.Quote("f:1", 210))
			r.publish()
		}
	}
	r.hub.Beat()
	peers[0].expect("heartbeat [{f 4000}]; delta f:1@12")
	peers[fewConns].expect("delta f:1@12; heartbeat [{f 4200}]")
}

func TestALapsedFeedIsRenewedForEveryTurnAtOnce(t *testing.T) {
	r, _ := loadedRig(t, "f:1")
	peers := connectMany(r, 2*fewConns+1)
	r.nowMS = 9000
	r.publish()
	for _, p := range peers {
		p.expect("heartbeat [{f 12000}]")
	}
}
