package fanout

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// hookedPeer is woken on the goroutine that applies a record, and so can act in the middle of one.
type hookedPeer struct{ wake func() }

func (p *hookedPeer) Wake()             { p.wake() }
func (p *hookedPeer) Close(int, string) {}

func TestOtherFeedsAreServedInTheMiddleOfAHugeInput(t *testing.T) {
	one, two := scripted.New(10, "f", "g").Next(), scripted.New(10, "h").Next()
	one.Set(scripted.Quote("g:1", 200))
	two.Set(scripted.Quote("h:1", 200))
	r := newRig(t, one, two)
	r.publish()
	bystander := r.connect(protocol.Options{})
	bystander.subscribe("a", "", "g:1", "h:1")
	bystander.story()

	hook := &hookedPeer{wake: func() {}}
	conn, _ := r.hub.Connect(protocol.Options{}, hook)
	conn.Do(&protocol.Request{Op: protocol.OpSubscribe, ID: "a", Filter: protocol.Filter{Markets: []string{"f:0"}}})
	for conn.Next() != nil {
		continue
	}
	var stories []string
	hook.wake = func() {
		r.nowMS = 2000
		two.Next().Set(scripted.Quote("h:1", 210))
		r.feed(r.hub, 1, two, 11)
		r.hub.Beat()
		stories = append(stories, bystander.story(), fmt.Sprint(r.hub.slots[0].Applying(), r.hub.view.Quote("g:1").ExpiresAt))
		if frame := string(conn.Next()); !strings.Contains(frame, `"f:0"`) {
			t.Errorf("the feed's own client got %q", frame)
		}
	}
	one.Next()
	for i := range 5000 {
		one.Set(scripted.Quote(fmt.Sprint("f:", i), 200))
	}
	r.feed(r.hub, 0, one, 11)
	if got, want := strings.Join(stories, "; "), "delta h:1@12; heartbeat [{g 4000} {h 5000}]; true 4000"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	// The heartbeat does not cover the input, but allows for what was sent of it.
	if place := protocol.ParseCursor(bystander.cursor).Shards[0]; place.From != 11 || place.Reached != 12 {
		t.Errorf("the cursor is %+v", place)
	}
}

// follow connects, checks some frames, and leaves.
func follow(ctx context.Context, t *testing.T, hub *Hub, options protocol.Options, states map[uint64]map[string]*market.Quote) {
	p := &channelPeer{make(chan struct{}, 1)}
	conn, err := hub.Connect(options, p)
	if err != nil {
		t.Error(err)
		return
	}
	defer conn.Close()
	conn.Do(&protocol.Request{Op: protocol.OpSubscribe, ID: "a"})
	held := map[string]*market.Quote{}
	for frames := 0; frames < 30; {
		select {
		case <-p.woken:
		case <-ctx.Done():
			return
		}
		for frame := conn.Next(); frame != nil; frame = conn.Next() {
			frames++
			messages, _ := protocol.ParseFrame(nil, bytes.Clone(frame))
			for i := range messages {
				if err := check(held, &messages[i], states); err != nil {
					t.Errorf("%s: %v", messages[i].Raw, err)
					return
				}
			}
		}
	}
}

// check applies a message, and fails if it is out of order.
func check(held map[string]*market.Quote, m *protocol.Message, states map[uint64]map[string]*market.Quote) (err error) {
	old := held[m.Market]
	switch m.Type {
	case protocol.TypeRemoved:
		delete(held, m.Market)
	case protocol.TypeQuote:
		if old != nil && m.Revision < old.Revision {
			return fmt.Errorf("it follows revision %d", old.Revision)
		}
		held[m.Market], err = market.ParseQuote(m.Raw, odds.Decimal)
	case protocol.TypeDelta:
		if old == nil || old.Revision != m.Prev {
			return fmt.Errorf("it does not apply to %+v", old)
		}
		held[m.Market], err = old.WithDelta(m.Raw, odds.Decimal)
	case protocol.TypeHeartbeat:
		covered := states[protocol.ParseCursor(m.Cursor).Shards[0].From]
		for id, q := range covered {
			if held[id] != nil && held[id].Revision < q.Revision {
				return fmt.Errorf("it overtook %s@%d", id, q.Revision)
			}
		}
	}
	return err
}

type channelPeer struct{ woken chan struct{} }

func (p *channelPeer) Wake()             { p.woken <- struct{}{} }
func (p *channelPeer) Close(int, string) {}

func TestClientsThatReadWhileRecordsAreAppliedGetEverythingInOrder(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), scripted.New(10, "f", "g")
	r := newRig(t)
	hub := r.newHub(view.Config{Shards: []string{"one"}, BatchSize: 1})
	hub.tuning.visits, hub.tuning.slowBytes = 2, 1000
	r.feed(hub, 0, w, 0)
	states := map[uint64]map[string]*market.Quote{}
	var records []*log.Record
	for range 500 {
		logged := w.Position
		for range 4 {
			w.Improvise(random)
		}
		states[w.Position] = w.Served()
		records = append(records, w.Record(logged, r.nowMS))
	}
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(t.Context())
	repeat := func(work func()) {
		running.Go(func() {
			for ctx.Err() == nil {
				work()
				runtime.Gosched()
			}
		})
	}
	repeat(hub.Beat)
	repeat(func() {
		hub.view.List(view.Query{Limit: 10, Keep: func(*record.Traits, market.Status) bool { return true }})
		hub.view.Contents(nil, "f:e1")
	})
	for _, options := range []protocol.Options{{}, {Lossless: true}, {Interval: time.Millisecond}} {
		repeat(func() { follow(ctx, t, hub, options, states) })
	}
	for _, logged := range records {
		if err := hub.slots[0].Record(logged); err != nil {
			t.Error(err)
		}
		runtime.Gosched()
	}
	cancel()
	running.Wait()
}
