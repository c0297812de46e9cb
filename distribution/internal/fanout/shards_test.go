package fanout

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
)

func writerOf(term uint64, id string) *scripted.Writer {
	w := scripted.New(term, market.FeedOf(id)).Next()
	w.Set(scripted.Quote(id, 200))
	return w
}

func (r *rig) subscriber(cursor string) *peer {
	p := r.connect(protocol.Options{})
	p.subscribe("a", cursor)
	return p
}

func (r *rig) expectRoute(id, want string) {
	r.Helper()
	if route, err := r.hub.view.Route(id); !strings.Contains(fmt.Sprint(route, err), want) {
		r.Fatalf("%s: got %v, %v; want %s", id, route, err, want)
	}
}

func TestNewShardReachesSubscribersAndLeavesThem(t *testing.T) {
	r, _ := loadedRig(t, "f:1")
	p := r.subscriber("")
	p.story()
	added, _ := r.hub.view.Add("two")
	r.expectRoute("h:1", "shard two is loading")
	r.feed(r.hub, added.Index, writerOf(20, "h:1"), 0)
	p.expect("heartbeat [{f 4000} {g 4000}]; quote h:1@21; heartbeat [{f 4000} {g 4000} {h 4000}]")
	r.expectRoute("h:9", "{two true <nil>}")
	r.expectRoute("x:1", "{one false <nil>}")

	r.hub.view.Drop(added)
	r.hub.Beat()
	p.expect("heartbeat []; removed h:1@22; heartbeat [{f 4000} {g 4000}]")
	for i := 1; i <= view.MaxShards; i++ {
		if _, err := r.hub.view.Add(fmt.Sprint(i)); (err != nil) != (i == view.MaxShards) {
			t.Fatalf("shard %d: %v", i+1, err)
		}
	}
}

func TestCursorAheadInOneShardGetsTheOthers(t *testing.T) {
	one, two := writerOf(10, "f:1"), writerOf(20, "h:1")
	behind, ahead := newRig(t, one, two), newRig(t, one, two)
	behind.publish()
	two.Next().Set(scripted.Quote("h:1", 210))
	ahead.publish()
	first := ahead.subscriber("")
	first.story()

	// The cursor that a client gets meanwhile still keeps the older quote from it.
	p := first
	for range 2 {
		p = behind.subscriber(p.cursor)
		behind.hub.Beat()
		p.expect("")
		behind.hub.Beat()
		p.expect("quote f:1@11; synced a false; heartbeat [{f 4000}]")
	}
	behind.publish()
	p.expect("quote h:1@22; heartbeat [{f 4000} {h 4000}]")
	ahead.subscriber(p.cursor).expect("synced a true; heartbeat [{f 4000} {h 4000}]")

	dead := newRig(t, one, two)
	dead.feed(dead.hub, 0, one, 0)
	dead.hub.view.Excuse(dead.hub.slots[1].Shard)
	dead.subscriber(p.cursor).expect("quote f:1@11; synced a false; heartbeat [{f 4000}]")
}

func TestCursorFromElsewhereDoesNotWithholdAShardForEver(t *testing.T) {
	elsewhere, here := newRig(t, writerOf(10, "f:1"), writerOf(900, "h:1")), newRig(t, writerOf(10, "f:1"), writerOf(20, "h:1"))
	elsewhere.publish()
	here.publish()
	first := elsewhere.subscriber("")
	first.story()
	p := here.subscriber(first.cursor)
	here.hub.Beat()
	here.hub.Beat()
	p.expect("quote f:1@11; synced a false; heartbeat [{f 4000}]")
	here.nowMS += foreignAfterMS + 1
	here.publish()
	p.story()
	here.hub.Beat()
	p.expect("heartbeat [{f 14001}]; quote h:1@21; heartbeat [{f 14001} {h 14001}]")
}

func TestFeedOnTwoShardsIsServedFromNeither(t *testing.T) {
	one := writerOf(50, "f:1")
	r := newRig(t, one)
	r.publish()
	before := r.subscriber("")
	before.story()
	two := writerOf(20, "f:1")
	added, _ := r.hub.view.Add("two")
	r.writers, r.logged = append(r.writers, two), append(r.logged, 0)
	r.publish()
	during := r.subscriber(before.cursor)
	during.expect("synced a false; heartbeat []")
	one.Next().Set(scripted.Quote("f:1", 210))
	two.Next().Set(scripted.Quote("f:2", 210))
	r.publish()
	during.expect("")
	r.expectRoute("f:1", "more than one shard: one, two")
	if before.closeCode != protocol.CloseLostRevisions || r.hub.view.Quote("f:1") != nil || r.hub.view.Contents(nil, "f:e1") != nil {
		t.Fatalf("the feed is still served; the code is %d", before.closeCode)
	}

	// The first shard dies, and its claim with it.
	r.nowMS += view.SilenceMS + 1
	r.feed(r.hub, added.Index, two, two.Position)
	r.hub.Beat()
	if during.closeCode != protocol.CloseLostRevisions {
		t.Fatal("a client was left without the feed")
	}
	r.subscriber(during.cursor).expect("quote f:1@21; quote f:2@22; synced a false; heartbeat [{f 9001}]")
	r.expectRoute("f:1", "{two true <nil>}")
	r.expectRoute("x:1", "shard one is silent")
}

func TestMovedFeedIsServedFromItsNewShardAlone(t *testing.T) {
	for _, leftOver := range []bool{false, true} {
		r := newRig(t, writerOf(50, "f:1"), writerOf(20, "h:1"))
		r.publish()
		p, bystander := r.subscriber(""), r.connect(protocol.Options{})
		bystander.subscribe("a", "", "h:1")
		p.story()

		r.writers[0] = scripted.New(100, "g").Next()
		if leftOver {
			r.writers[0].Set(scripted.Quote("f:1", 200))
			r.writers[0].Set(scripted.Quote("f:2", 200))
		}
		r.publish()
		r.writers[1] = scripted.New(30, "f", "h").Next()
		r.writers[1].Set(scripted.Quote("f:1", 300))
		r.publish()
		if p.closeCode != protocol.CloseLostRevisions || bystander.closeCode != 0 {
			t.Fatalf("the codes are %d and %d", p.closeCode, bystander.closeCode)
		}
		p = r.subscriber(p.cursor)
		p.expect("quote f:1@31; synced a false; heartbeat [{f 4000} {g 4000} {h 4000}]")
		if leftOver {
			r.writers[0].Next().Remove("f:1")
			r.publish()
			p.expect("")
		}
		r.expectRoute("f:2", "{two true <nil>}")
	}
}
