package fanout

import (
	"fmt"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
)

// snapshotMarkets whole quotes take about twice the rig's limit for one backlog.
const snapshotMarkets = 4000

// snapshot publishes one input that rebuilds every market.
func (r *rig) snapshot(w *scripted.Writer) {
	w.Next()
	for i := range snapshotMarkets {
		q := scripted.Quote(fmt.Sprintf("f:%04d", i), 200)
		q.Generation += w.Position
		w.Set(q)
	}
	r.publish()
}

func (r *rig) connectLossless(depth int) *peer {
	p := r.connect(protocol.Options{Lossless: true, View: market.View{Depth: depth}})
	p.subscribe("a", "")
	p.story()
	return p
}

// expectSnapshot reads one snapshot in order, and calls afterFrame between its frames.
func (p *peer) expectSnapshot(afterFrame func()) {
	p.Helper()
	quotes := 0
	for messages := p.next(); messages != nil; messages = p.next() {
		for _, m := range messages {
			if m.Type == protocol.TypeHeartbeat && quotes == snapshotMarkets {
				continue
			}
			if m.Market != fmt.Sprintf("f:%04d", quotes) {
				p.Fatalf("after %d quotes came %.200s", quotes, m.Raw)
			}
			quotes++
		}
		if quotes < snapshotMarkets {
			afterFrame()
		}
	}
	if quotes != snapshotMarkets || p.closeCode != 0 {
		p.Fatalf("got %d of %d quotes, and close code %d", quotes, snapshotMarkets, p.closeCode)
	}
}

func TestASnapshotAboveTheBacklogLimitReachesAClientThatReads(t *testing.T) {
	r, w := loadedRig(t)
	r.hub.limits.BacklogBytes = 100 << 10
	reader, stalled := r.connectLossless(0), r.connectLossless(0)
	r.snapshot(w)
	reader.expectSnapshot(r.hub.Beat)
	if stalled.closeCode != protocol.CloseLostRevisions {
		t.Errorf("the client that never read has close code %d", stalled.closeCode)
	}
}

func TestClientsShareTheMemoryOfASnapshot(t *testing.T) {
	r, w := loadedRig(t)
	r.hub.limits.TotalBacklogBytes = 4 << 20
	var readers []*peer
	for range 10 {
		readers = append(readers, r.connectLossless(0))
	}
	r.snapshot(w)
	for _, p := range readers {
		p.expectSnapshot(func() {})
	}
	if left := r.hub.backlogs; left.bytes != 0 || len(left.conns) != 0 {
		t.Errorf("%d bytes of %d connections are still counted", left.bytes, len(left.conns))
	}
}

func TestTheSlowestClientsGoFirstWhenBacklogsReachTheTotal(t *testing.T) {
	r, w := loadedRig(t)
	const total = 12 << 20
	r.hub.limits.TotalBacklogBytes = total
	// Clients with different depths share nothing.
	reader, first, second := r.connectLossless(3), r.connectLossless(4), r.connectLossless(5)
	r.snapshot(w)
	second.expectSnapshot(func() {})
	reader.expectSnapshot(func() {})
	for round := 0; first.closeCode == 0; round++ {
		r.snapshot(w)
		if held := r.hub.backlogs.bytes; held > total || round > 10 {
			t.Fatalf("the backlogs hold %d bytes after %d snapshots", held, round)
		}
		reader.expectSnapshot(func() {})
	}
	if first.closeCode != protocol.CloseLostRevisions || second.closeCode != 0 {
		t.Errorf("the slowest has close code %d, and the next %d", first.closeCode, second.closeCode)
	}
}
