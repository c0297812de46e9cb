package fanout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/distribution/internal/view"
)

// rig is a hub fed by hand, on a clock that the test moves.
type rig struct {
	testing.TB
	hub     *Hub
	writers []*scripted.Writer
	logged  []uint64
	nowMS   int64
	// now is the clock of every view.
	now func() time.Time
}

func newRig(t testing.TB, writers ...*scripted.Writer) *rig {
	r := &rig{TB: t, writers: writers, logged: make([]uint64, len(writers)), nowMS: 1000}
	r.now = func() time.Time { return time.UnixMilli(r.nowMS) }
	r.hub = r.newHub(view.Config{Shards: []string{"one", "two"}[:len(writers)]})
	return r
}

func (r *rig) newHub(cfg view.Config) *Hub {
	cfg.Now = func() time.Time { return r.now() }
	hub := New(view.New(cfg), protocol.Limits{Connections: 1000, Subscriptions: 4, ListEntries: 100, IDBytes: 8, BacklogBytes: 1 << 20, Comparisons: 1})
	r.Cleanup(hub.Stop)
	return hub
}

// loadedRig has one shard of the feeds f and g, with the given markets at revision 11.
func loadedRig(t testing.TB, ids ...string) (*rig, *scripted.Writer) {
	w := scripted.New(10, "f", "g").Next()
	for _, id := range ids {
		w.Set(scripted.Quote(id, 200))
	}
	r := newRig(t, w)
	r.publish()
	return r, w
}

// publish brings every replica up to its writer.
func (r *rig) publish() {
	for i, w := range r.writers {
		r.feed(r.hub, i, w, r.logged[i])
		r.logged[i] = w.Position
	}
}

func (r *rig) feed(hub *Hub, index int, w *scripted.Writer, logged uint64) {
	shard := hub.slots[index]
	_ = shard.Record(w.Record(logged, r.nowMS))
	for request, wanted := shard.Want(); wanted; request, wanted = shard.Want() {
		if err := shard.Page(request, w.Page(request.Token)); err != nil {
			r.Fatal(err)
		}
	}
}

// peer reads only when the test says so, and only if it was woken.
type peer struct {
	testing.TB
	conn      *Conn
	awake     atomic.Bool
	closeCode int
	cursor    string
}

func (r *rig) connect(options protocol.Options) *peer { return r.connectTo(r.hub, options) }

func (r *rig) connectTo(hub *Hub, options protocol.Options) *peer {
	p := &peer{TB: r.TB}
	var err error
	if p.conn, err = hub.Connect(options, p); err != nil {
		r.Fatal(err)
	}
	return p
}

func (p *peer) Wake() {
	if p.awake.Swap(true) {
		p.Error("woken twice")
	}
}

func (p *peer) Close(code int, _ string) { p.closeCode = code }

func (p *peer) request(op, id string, filter protocol.Filter, cursor string) {
	frame, _ := json.Marshal(protocol.Request{Op: op, ID: id, Filter: filter, Cursor: cursor})
	p.conn.Handle(frame)
}

func (p *peer) subscribe(id, cursor string, markets ...string) {
	p.request(protocol.OpSubscribe, id, protocol.Filter{Markets: markets}, cursor)
}

func (p *peer) frame() []byte {
	if !p.awake.Load() {
		return nil
	}
	frame := p.conn.Next()
	p.awake.Store(frame != nil)
	return frame
}

func (p *peer) next() []protocol.Message {
	frame := p.frame()
	if frame == nil {
		return nil
	}
	messages, err := protocol.ParseFrame(nil, bytes.Clone(frame))
	if err != nil || len(messages) == 0 || len(frame) > defaultTuning.slowBytes+3*defaultTuning.shareBytes {
		p.Fatalf("a frame of %d bytes: %v: %.200s", len(frame), err, frame)
	}
	return messages
}

// story reads all there is, and tells it in brief.
func (p *peer) story() string {
	var lines []string
	for messages := p.next(); messages != nil; messages = p.next() {
		for _, m := range messages {
			detail := fmt.Sprint(m.Market, "@", m.Revision)
			switch m.Type {
			case protocol.TypeSynced:
				detail = fmt.Sprint(m.ID, " ", m.Resumed)
			case protocol.TypeHeartbeat:
				detail, p.cursor = fmt.Sprint(m.Expires), m.Cursor
			case protocol.TypeError:
				detail = m.ID + " " + m.Code
			}
			lines = append(lines, m.Type+" "+detail)
		}
	}
	return strings.Join(lines, "; ")
}

func (p *peer) expect(want string) {
	p.Helper()
	if got := p.story(); got != want {
		p.Fatalf("\n got %.2000s\nwant %s", got, want)
	}
}
