package fanout

import (
	"fmt"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market/record"
)

// crowdedRig has 20 connections, each with 1,000 subscriptions to the feed f that
// are made by where.
func crowdedRig(t testing.TB, where func(i int) protocol.Where) (*rig, *scripted.Writer, []*peer) {
	r, w := loadedRig(t, "f:1")
	r.hub.limits.Subscriptions, r.hub.limits.ListEntries = 1000, 10_000
	peers := make([]*peer, 20)
	for i := range peers {
		peers[i] = r.connect(protocol.Options{})
		for j := range 1000 {
			peers[i].request(protocol.OpSubscribe, fmt.Sprint(j), protocol.Filter{Feeds: []string{"f"}, Where: where(j)}, "")
		}
	}
	return r, w, peers
}

func otherLeague(i int) protocol.Where { return protocol.Where{Leagues: []string{fmt.Sprint("L", i)}} }

// offered counts the subscriptions that a change to f:1 is held against.
func offered(r *rig) (n int) {
	for _, list := range r.hub.index.lookUp(new(record.TraitsOf(r.writers[0].Own("f:1"))), &r.hub.tuning) {
		n += len(list)
	}
	return n
}

func TestChangeCostsOnlyTheConnectionsThatGetIt(t *testing.T) {
	r, _, _ := crowdedRig(t, func(int) protocol.Where { return protocol.Where{} })
	if n := offered(r); n != 20 {
		t.Errorf("20 connections that match 1,000 times over take %d tests", n)
	}

	r, w, peers := crowdedRig(t, otherLeague)
	p := r.connect(protocol.Options{})
	p.request(protocol.OpSubscribe, "a", protocol.Filter{Feeds: []string{"f"}}, "")
	p.story()
	if n := offered(r); n != 1 {
		t.Errorf("a change for one connection takes %d tests", n)
	}
	before := r.hub.index.audiences.tested
	for i := range uint64(100) {
		peers[0].request(protocol.OpSubscribe, "0", protocol.Filter{Feeds: []string{"f"}, Where: otherLeague(0)}, "")
		w.Next().Set(scripted.Quote("f:1", 201+i))
		r.publish()
		p.expect(fmt.Sprint("delta f:1@", w.Position))
	}
	if n := r.hub.index.audiences.tested - before; n != 100 {
		t.Errorf("100 changes, each after a new subscription, took %d tests", n)
	}
}

func TestAudiencesAreBoundedAndForgotten(t *testing.T) {
	r, w := loadedRig(t)
	r.hub.tuning.fewSubscriptions, r.hub.tuning.audienceSlots = 0, 10*slotsPerAudience
	p := r.connect(protocol.Options{Interval: time.Hour})
	p.request(protocol.OpSubscribe, "a", protocol.Filter{Where: otherLeague(99)}, "")
	p.story()
	for i := range 100 {
		q := scripted.Quote(fmt.Sprint("f:", i), 200)
		q.Event.League = fmt.Sprint("L", i)
		w.Next().Set(q)
	}
	r.publish()
	as := &r.hub.index.audiences
	if n := len(as.known); n == 0 || n > 10 {
		t.Errorf("%d audiences are known", n)
	}
	r.hub.Beat()
	p.expect("quote f:99@111; heartbeat [{f 4000} {g 4000}]")
	for range 2 * idleBeats {
		r.hub.Beat()
	}
	if len(as.known) > 0 || as.slots != 0 {
		t.Errorf("%d idle audiences weigh %d", len(as.known), as.slots)
	}
}

// BenchmarkChangeAmongIdleSubscriptions is one change that none of 20,000
// subscriptions to its feed wants.
func BenchmarkChangeAmongIdleSubscriptions(b *testing.B) {
	r, w, _ := crowdedRig(b, otherLeague)
	for i := uint64(0); b.Loop(); i++ {
		w.Next().Set(scripted.Quote("f:1", 201+i%2))
		r.publish()
	}
}
