package fanout

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func TestOnlySuspensionsAndRemovalsSkipTheInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := loadedRig(t, "f:1", "f:2", "f:3", "f:4")
		p := r.connect(protocol.Options{Interval: 200 * time.Millisecond})
		p.subscribe("a", "")
		p.story()
		w.Next().Set(scripted.Quote("f:1", 210))
		w.Set(scripted.Quote("f:2", 210))
		w.Next().Set(scripted.Quote("f:1", 220))
		r.publish()
		p.expect("")

		suspended, withdrawn := w.Own("f:2"), w.Own("f:3")
		suspended.Status, withdrawn.Selections[1].Status = market.Suspended, market.SelectionSuspended
		w.Next().Set(suspended)
		w.Set(withdrawn)
		w.Remove("f:4")
		r.publish()
		p.expect("quote f:2@14; delta f:3@14; removed f:4@14")

		time.Sleep(200 * time.Millisecond)
		synctest.Wait()
		p.expect("quote f:1@13")

		w.Next().Set(scripted.Quote("f:1", 230))
		r.publish()
		r.hub.Beat()
		p.expect("quote f:1@15; heartbeat [{f 4000} {g 4000}]")
	})
}

func TestLapsedFeedIsRenewedAtOnce(t *testing.T) {
	r, _ := loadedRig(t, "f:1")
	p := r.connect(protocol.Options{})
	p.subscribe("a", "", "f:1")
	p.expect("quote f:1@11; synced a false; heartbeat [{f 4000}]")
	r.nowMS = 1500
	r.publish()
	p.expect("")
	r.nowMS = 9000
	r.publish()
	p.expect("heartbeat [{f 12000}]")
}

func TestSubscriptionWaitsForTheLoad(t *testing.T) {
	w := scripted.New(10, "f")
	w.Next().Set(scripted.Quote("f:1", 200))
	r := newRig(t, w)
	p := r.connect(protocol.Options{})
	p.subscribe("a", "")
	for range behindBeats + 1 {
		r.hub.Beat()
	}
	p.expect("")
	r.publish()
	p.expect("quote f:1@11; synced a false; heartbeat [{f 4000}]")
}

func TestCursorResumesOnlyWhatItCovers(t *testing.T) {
	r, w := loadedRig(t, "f:1", "f:2", "f:3")
	first := r.connect(protocol.Options{})
	first.subscribe("a", "", "f:1", "f:2", "f:3")
	first.story()
	w.Next().Set(scripted.Quote("f:2", 210))
	w.Remove("f:3")
	r.publish()
	resume := func(options protocol.Options, cursor, want string, markets ...string) {
		t.Helper()
		p := r.connect(options)
		p.subscribe("b", cursor, markets...)
		p.expect(want + "; heartbeat [{f 4000}]")
	}
	const everything = "quote f:1@11; quote f:2@12; synced b false"
	all := []string{"f:3", "f:2", "f:1"}
	resume(protocol.Options{}, first.cursor, "quote f:2@12; removed f:3@12; synced b true", all...)
	resume(protocol.Options{}, first.cursor, everything, all[1:]...)
	resume(protocol.Options{View: market.View{Depth: 1}}, first.cursor, everything, all...)
	resume(protocol.Options{}, "garbage", everything, all...)

	w.Forget()
	r = newRig(t, w)
	r.publish()
	resume(protocol.Options{}, first.cursor, everything, all...)

	w.Restart()
	r.publish()
	first = r.connect(protocol.Options{})
	first.subscribe("a", "", all...)
	first.story()
	w.Restart()
	r.publish()
	resume(protocol.Options{}, first.cursor, everything, all...)
}

func TestGatewayBehindTheCursorSendsNoOlderQuotes(t *testing.T) {
	behind, w := loadedRig(t, "f:1", "g:1")
	w.Next().Set(scripted.Quote("f:1", 210))
	ahead := newRig(t, w)
	ahead.publish()
	first := ahead.connect(protocol.Options{})
	first.subscribe("a", "", "f:1")
	first.story()

	p := behind.connect(protocol.Options{})
	p.subscribe("both", "", "f:9", "g:9")
	p.expect("synced both false; heartbeat [{f 4000} {g 4000}]")
	p.subscribe("a", first.cursor, "f:1")
	behind.hub.Beat()
	p.expect("heartbeat [{g 4000}]")
	behind.hub.Beat()
	p.expect("heartbeat [{g 4000}]; error a behind")

	p.subscribe("a", first.cursor, "f:1")
	p.expect("")
	behind.publish()
	p.expect("synced a true; heartbeat [{f 4000} {g 4000}]")
}

func TestClientThatNeverReadsHoldsBoundedMemory(t *testing.T) {
	r, w := loadedRig(t, "f:1")
	slow, lossless := r.connect(protocol.Options{}), r.connect(protocol.Options{Lossless: true})
	for _, p := range []*peer{slow, lossless} {
		p.subscribe("a", "")
		p.story()
	}
	for i := range uint64(6000) {
		w.Next().Set(scripted.Quote("f:1", 200+i))
		r.publish()
		r.hub.Beat()
	}
	if c := slow.conn; c.pendingBytes() > defaultTuning.slowBytes+1000 || len(c.queue) > 1+maxQueuedBeats {
		t.Errorf("%d bytes are pending and %d items queued", c.pendingBytes(), len(c.queue))
	}
	if stats := r.hub.Stats(); lossless.closeCode != protocol.CloseLostRevisions || stats.FellBehind != 1 || stats.Dropped != 1 {
		t.Errorf("the lossless client has code %d; %+v", lossless.closeCode, stats)
	}
	if story := slow.story(); !strings.Contains(story, fmt.Sprint("quote f:1@", w.Position)) {
		t.Error("the slow client did not get the newest quote")
	}
	for range maxReplyBytes / 50 {
		slow.conn.Handle([]byte("?"))
	}
	if slow.closeCode != protocol.CloseUnread || r.hub.Stats().Connections != 0 || len(r.hub.index.all.buckets)+len(r.hub.encoders) > 0 {
		t.Errorf("unread replies gave code %d, or left something behind", slow.closeCode)
	}
}

func TestReloadClosesTheLosslessClientsThatMissedRevisions(t *testing.T) {
	r, w := loadedRig(t, "f:1", "f:2")
	conflated := r.connect(protocol.Options{})
	missed, quiet := r.connect(protocol.Options{Lossless: true}), r.connect(protocol.Options{Lossless: true})
	for p, id := range map[*peer]string{conflated: "f:1", missed: "f:1", quiet: "f:2"} {
		p.subscribe("a", "", id)
		p.story()
	}
	w.Next().Set(scripted.Quote("f:1", 210))
	r.logged[0] = w.Position
	r.publish()
	conflated.expect("quote f:1@12")
	if missed.closeCode != protocol.CloseLostRevisions || quiet.closeCode != 0 {
		t.Errorf("the codes are %d and %d", missed.closeCode, quiet.closeCode)
	}
}

func TestWalksGoOnPastOneTurnOfTheLock(t *testing.T) {
	var ids []string
	for i := range 2*defaultTuning.visits + 1 {
		ids = append(ids, fmt.Sprint("f:", i))
	}
	r, _ := loadedRig(t, append(ids, "g:1")...)
	p := r.connect(protocol.Options{})
	p.request(protocol.OpSubscribe, "a", protocol.Filter{Feeds: []string{"g"}}, "")
	p.expect("quote g:1@11; synced a false; heartbeat [{g 4000}]")
	found := r.hub.view.List(view.Query{Limit: 5, Keep: func(t *record.Traits, _ market.Status) bool { return t.Feed == "g" }})
	if len(found) != 1 || found[0].Market != "g:1" {
		t.Errorf("listed %v", found)
	}
}

func TestFinishSendsWhatIsOwedBeforeItCloses(t *testing.T) {
	r, w := loadedRig(t, "f:1")
	prompt, patient, idle := r.connect(protocol.Options{}), r.connect(protocol.Options{Interval: time.Hour}), r.connect(protocol.Options{})
	for _, p := range []*peer{prompt, patient} {
		p.subscribe("a", "")
		p.story()
	}
	w.Next().Set(scripted.Quote("f:1", 210))
	r.publish()
	r.hub.Finish()
	if prompt.closeCode != 0 || patient.closeCode != 0 {
		t.Fatal("a connection was closed with a change unsent")
	}
	prompt.subscribe("late", "")
	prompt.expect("delta f:1@12")
	patient.expect("quote f:1@12")
	for i, p := range []*peer{prompt, patient, idle} {
		if p.closeCode != protocol.CloseRestart {
			t.Errorf("connection %d has code %d", i, p.closeCode)
		}
	}
}

func TestFailoverMovesACanonicalMarketBetweenFeeds(t *testing.T) {
	const id = "c:one:1"
	r, w := loadedRig(t)
	follow := func(feed string) {
		q := scripted.Quote(id, 200)
		q.Feed, q.Source = feed, feed+":1"
		w.Next().Set(q)
		r.publish()
	}
	open := func(filter protocol.Filter, cursor string) *peer {
		p := r.connect(protocol.Options{Interval: time.Hour})
		p.request(protocol.OpSubscribe, "a", filter, cursor)
		return p
	}
	follow("f")
	onF, onG := protocol.Filter{Feeds: []string{"f"}}, protocol.Filter{Feeds: []string{"g"}}
	f, g, named := open(onF, ""), open(onG, ""), open(protocol.Filter{Markets: []string{id}}, "")
	f.expect("quote c:one:1@12; synced a false; heartbeat [{f 4000}]")
	g.expect("synced a false; heartbeat [{g 4000}]")
	named.expect("quote c:one:1@12; synced a false; heartbeat [{f 4000} {g 4000}]")

	// The old source's prices can no longer be bet on, so this does not wait.
	follow("g")
	f.expect("removed c:one:1@13")
	g.expect("quote c:one:1@13")
	named.expect("quote c:one:1@13")
	open(onF, f.cursor).expect("removed c:one:1@13; synced a true; heartbeat [{f 4000}]")
	open(onG, g.cursor).expect("quote c:one:1@13; synced a true; heartbeat [{g 4000}]")

	w.Next().SetStream("f", func(s *record.Stream) { s.Reasons = market.ReasonGap })
	w.Next().SetStream("g", func(s *record.Stream) { s.Reasons = market.ReasonGap })
	r.publish()
	named.expect("delta c:one:1@15")
}

// fanOutRound sets up 1,000 connections, each on 20 of 200 markets. A round is a record that
// changes every market, with every connection's frame taken.
func fanOutRound(b testing.TB) (hub *Hub, round func()) {
	var ids []string
	for i := range 200 {
		ids = append(ids, fmt.Sprint("f:", i))
	}
	r, w := loadedRig(b, ids...)
	peers := make([]*peer, 1000)
	for i := range peers {
		peers[i] = r.connect(protocol.Options{})
		peers[i].subscribe("a", "", ids[i%10*20:][:20]...)
		peers[i].story()
	}
	updates := make([]record.Update, 2*len(ids))
	for i := range updates {
		q := scripted.Quote(ids[i%len(ids)], uint64(201+i/len(ids)))
		updates[i] = record.Update{Kind: record.QuoteChanged, Quote: q, Changed: []int{0}}
	}
	record, rounds := w.Record(w.Position, r.nowMS), -1
	return r.hub, func() {
		rounds++
		record.Prev, record.Updates = record.Position, record.Updates[:0]
		for _, u := range updates[rounds%2*len(ids):][:len(ids)] {
			record.Position++
			u.Quote.Stamp = market.Stamp{Revision: record.Position, Seq: record.Position, EventTime: int64(record.Position)}
			record.Updates = u.Pack(record.Updates)
		}
		if err := r.hub.slots[0].Record(record); err != nil {
			b.Fatal(err)
		}
		for _, p := range peers {
			for frame := p.frame(); frame != nil; {
				frame = p.frame()
			}
		}
	}
}

func BenchmarkFanOut(b *testing.B) {
	hub, round := fanOutRound(b)
	before := hub.Stats().Messages
	for b.Loop() {
		round()
	}
	b.ReportMetric(float64(hub.Stats().Messages-before)/b.Elapsed().Seconds(), "deliveries/s")
}

// A change takes an allocation to unpack its prices, and one to keep them.
func TestFanOutAllocatesForAChangeAndNotForADelivery(t *testing.T) {
	testenv.SkipUnderRace(t)
	const changes = 200
	hub, round := fanOutRound(t)
	if got := testing.AllocsPerRun(20, round); got > 4*changes {
		t.Errorf("%d changes made %.0f allocations", changes, got)
	}
	if got := hub.Stats().Messages; got < 20*100*changes {
		t.Errorf("only %d messages were delivered", got)
	}
}
