package shard_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

// rig is a shard that the test steps, on a clock that the test moves.
type rig struct {
	*shard.Shard
	t        *testing.T
	cfg      shard.Config
	now      time.Time
	requests []string
}

func newRig(t *testing.T, files vfs.FS, adjust ...func(*shard.Config)) *rig {
	t.Helper()
	r := &rig{t: t, now: time.UnixMilli(1_800_000_000_000)}
	r.cfg = shard.Config{
		Dir: "data/store", FS: files, Depth: 3, Decoders: providers.NewDecoder, Now: func() time.Time { return r.now },
		Ask: func(name string, _ feed.Request) { r.requests = append(r.requests, name) },
	}
	for _, name := range []string{"acme", "other"} {
		r.cfg.Feeds = append(r.cfg.Feeds, engine.FeedSettings{
			Name: name, Kind: "native", TTLMS: 10_000, MaxWaitMS: 1000, DropAfterMS: 1000, ProviderEpochs: true,
		})
	}
	for _, f := range adjust {
		f(&r.cfg)
	}
	r.open()
	t.Cleanup(func() { r.must(r.Close()) })
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) open() {
	r.t.Helper()
	var err error
	r.Shard, err = shard.Open(r.cfg)
	r.must(err)
	_, err = r.Begin(0)
	r.must(err)
}

// reopen starts again on files, which may be what a power cut left.
func (r *rig) reopen(files vfs.FS) {
	r.t.Helper()
	r.must(r.Close())
	r.cfg.FS = files
	r.open()
}

func (r *rig) sink(name string) feed.Sink {
	r.t.Helper()
	sink, err := r.Sink(name)
	r.must(err)
	return sink
}

func (r *rig) send(name, message string) {
	r.t.Helper()
	r.must(r.sink(name).Deliver(&feed.Payload{Data: []byte(message)}))
}

func (r *rig) connect(name string) {
	r.t.Helper()
	r.sink(name).Up("")
	r.send(name, `{"type":"snapshot","epoch":1,"seq":0,"markets":[{"id":"m1","selections":[{"id":"h","price":"2"}]}]}`)
	r.drain()
}

func priceDelta(seq int, price string) string {
	return fmt.Sprintf(`{"type":"delta","epoch":1,"seq":%d,"markets":[{"id":"m1","selections":[{"id":"h","price":%q}]}]}`, seq, price)
}

func (r *rig) drain() {
	r.t.Helper()
	for worked := true; worked; {
		var err error
		worked, err = r.Step()
		r.must(err)
	}
}

// ask queues a check at the current revision. The verdict is filled in later.
func (r *rig) ask(price string) *market.Verdict {
	r.t.Helper()
	const id = "acme:m1"
	verdict := new(market.Verdict)
	check := market.Check{Market: id, Selection: "h", Price: price, Revision: r.quotes()[id].Revision}
	r.Check(check, func(v market.Verdict, err error) { r.must(err); *verdict = v })
	return verdict
}

// quotes folds the durable outbox into each market's last head, as served.
func (r *rig) quotes() map[string]market.Quote {
	r.t.Helper()
	packed, _, err := r.AppendOutbox(nil, 0, r.Watermark(), 1<<30)
	r.must(err)
	streams, own, streamOf := map[string]record.Stream{}, map[string]market.Quote{}, map[string]string{}
	r.eachUpdate(packed, func(u *record.Update) {
		switch u.Kind {
		case record.StreamChanged:
			streams[u.Stream.ID] = *u.Stream
		case record.QuoteRemoved:
			delete(own, u.Quote.Market)
		case record.QuoteReplaced:
			streamOf[u.Quote.Market] = u.StreamID
			fallthrough
		default:
			own[u.Quote.Market] = market.Quote{Stamp: u.Quote.Stamp, State: u.Quote.State}
		}
	})
	for id, q := range own {
		stream := streams[streamOf[id]]
		q.Stamp, q.State = stream.Cover(q.Stamp, q.State, 0)
		own[id] = q
	}
	return own
}

func (r *rig) eachUpdate(packed []byte, visit func(*record.Update)) {
	r.t.Helper()
	var updates record.Reader
	updates.Reset(packed)
	for u := updates.Next(); u != nil; u = updates.Next() {
		visit(u)
	}
	r.must(updates.Err())
}

func (r *rig) wantReasons(id string, want market.Reasons) {
	r.t.Helper()
	q, ok := r.quotes()[id]
	if !ok || q.Reasons != want || (q.Status == market.Open) != (want == 0) {
		r.t.Fatalf("%s is %s (%s), want reasons %q", id, q.Status, q.Reasons, want)
	}
}
