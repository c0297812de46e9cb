package fanout

import (
	"fmt"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
)

// eventRig has so many markets, of which each ten share an event.
func eventRig(t testing.TB, markets int) (*rig, *scripted.Writer) {
	w := scripted.New(10, "f").Next()
	for i := range markets {
		q := scripted.Quote(fmt.Sprint("f:", i), 200)
		q.Event.ID = fmt.Sprint("f:e", i/10)
		q.Event.ProviderID = fmt.Sprint("e", i/10)
		w.Set(q)
	}
	r := newRig(t, w)
	r.publish()
	return r, w
}

func (p *peer) countQuotes() (quotes int) {
	for messages := p.next(); messages != nil; messages = p.next() {
		for _, m := range messages {
			if m.Type == protocol.TypeQuote {
				quotes++
			}
		}
	}
	return quotes
}

func TestASubscriptionByEventLooksAtNoOtherMarket(t *testing.T) {
	r, _ := eventRig(t, 5000)
	p := r.connect(protocol.Options{})
	p.request(protocol.OpSubscribe, "a", protocol.Filter{Events: []string{"f:e499", "e499", "e7"}, Markets: []string{"f:70", "f:1"}}, "")
	looked := 0
	for range p.conn.subscriptions[0].candidates(r.hub.slots[0]) {
		looked++
	}
	if sent := p.countQuotes(); looked != 21 || sent != 21 {
		t.Errorf("it looked at %d markets and sent %d, want 21", looked, sent)
	}
}

func TestAResumeByEventIsToldOfAMarketThatHasLeftIt(t *testing.T) {
	r, w := eventRig(t, 2)
	byEvent := protocol.Filter{Events: []string{"f:e0"}}
	p := r.connect(protocol.Options{})
	p.request(protocol.OpSubscribe, "a", byEvent, "")
	p.story()
	moved := scripted.Quote("f:1", 200)
	moved.Event.ID = "f:other"
	w.Next().Set(moved)
	r.publish()
	again := r.connect(protocol.Options{})
	again.request(protocol.OpSubscribe, "a", byEvent, p.cursor)
	if first := again.next()[0]; first.Type != protocol.TypeRemoved || first.Market != "f:1" {
		t.Errorf("the first message is %s", first.Raw)
	}
}

// BenchmarkSubscribeByEvent takes one event's ten markets out of 30,000, by the event and by their IDs.
func BenchmarkSubscribeByEvent(b *testing.B) {
	r, _ := eventRig(b, 30_000)
	filters := []protocol.Filter{{}, {Events: []string{"f:e1234"}}}
	for i := range 10 {
		filters[0].Markets = append(filters[0].Markets, fmt.Sprint("f:1234", i))
	}
	var took [2]time.Duration
	for b.Loop() {
		for i, filter := range filters {
			p := r.connect(protocol.Options{})
			began := time.Now()
			p.request(protocol.OpSubscribe, "a", filter, "")
			for p.frame() != nil {
			}
			took[i] += time.Since(began)
			p.conn.Close()
		}
	}
	b.ReportMetric(float64(took[1].Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "x-by-id")
}
