// Package shardtest runs a shard step by step, for the tests of the shard and of its archive.
package shardtest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

// Rig is a shard that the test steps, on a clock that the test moves.
type Rig struct {
	*shard.Shard
	T   *testing.T
	Cfg shard.Config
	Now time.Time
	// Requests names the feed of each request for a snapshot.
	Requests []string
}

// New begins a shard with the native feeds acme and other.
func New(t *testing.T, files vfs.FS, adjust ...func(*shard.Config)) *Rig {
	t.Helper()
	r := &Rig{T: t, Now: time.UnixMilli(1_800_000_000_000)}
	r.Cfg = shard.Config{
		Dir: "data/store", FS: files, Depth: 3, Decoders: providers.NewDecoder, Now: func() time.Time { return r.Now },
		Ask: func(name string, _ feed.Request) { r.Requests = append(r.Requests, name) },
	}
	for _, name := range []string{"acme", "other"} {
		r.Cfg.Feeds = append(r.Cfg.Feeds, engine.FeedSettings{
			Name: name, Kind: "native", TTLMS: 10_000, MaxWaitMS: 1000, DropAfterMS: 1000, ProviderEpochs: true,
		})
	}
	for _, f := range adjust {
		f(&r.Cfg)
	}
	r.Open()
	t.Cleanup(func() { r.Must(r.Close()) })
	return r
}

// Must fails the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Open opens the shard and begins a term.
func (r *Rig) Open() {
	r.T.Helper()
	var err error
	r.Shard, err = shard.Open(r.Cfg)
	r.Must(err)
	_, err = r.Begin(0)
	r.Must(err)
}

// Reopen starts again on files, which may be what a power cut left.
func (r *Rig) Reopen(files vfs.FS) {
	r.T.Helper()
	r.Must(r.Close())
	r.Cfg.FS = files
	r.Open()
}

// Sink returns where a feed delivers to.
func (r *Rig) Sink(name string) feed.Sink {
	r.T.Helper()
	sink, err := r.Shard.Sink(name)
	r.Must(err)
	return sink
}

// Send queues a message.
func (r *Rig) Send(name, message string) {
	r.T.Helper()
	r.Must(r.Sink(name).Deliver(&feed.Payload{Data: []byte(message)}))
}

// Connect links a feed, and commits a snapshot of the market m1.
func (r *Rig) Connect(name string) {
	r.T.Helper()
	r.Sink(name).Up("")
	r.Send(name, `{"type":"snapshot","epoch":1,"seq":0,"markets":[{"id":"m1","selections":[{"id":"h","price":"2"}]}]}`)
	r.Drain()
}

// PriceDelta returns a message that changes the price of m1.
func PriceDelta(seq int, price string) string {
	return fmt.Sprintf(`{"type":"delta","epoch":1,"seq":%d,"markets":[{"id":"m1","selections":[{"id":"h","price":%q}]}]}`, seq, price)
}

// Drain commits all that is queued.
func (r *Rig) Drain() {
	r.T.Helper()
	for worked := true; worked; {
		var err error
		worked, err = r.Step()
		r.Must(err)
	}
}

// Ask queues a check at the current revision. The verdict is filled in later.
func (r *Rig) Ask(price string) *market.Verdict {
	r.T.Helper()
	const id = "acme:m1"
	verdict := new(market.Verdict)
	check := market.Check{Market: id, Selection: "h", Price: price, Revision: r.Quotes()[id].Revision}
	r.Check(check, func(v market.Verdict, err error) {
		r.Must(err)
		*verdict = v
	})
	return verdict
}

// Quotes folds the durable outbox into each market's last head, as served.
func (r *Rig) Quotes() map[string]market.Quote {
	r.T.Helper()
	packed, _, err := r.AppendOutbox(nil, 0, r.Watermark(), 1<<30)
	r.Must(err)
	streams := map[string]record.Stream{}
	own := map[string]market.Quote{}
	streamOf := map[string]string{}
	r.EachUpdate(packed, func(u *record.Update) {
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
		q.Recorded = stream.Recorded
		own[id] = q
	}
	return own
}

// EachUpdate visits packed updates.
func (r *Rig) EachUpdate(packed []byte, visit func(*record.Update)) {
	r.T.Helper()
	var updates record.Reader
	updates.Reset(packed)
	for u := updates.Next(); u != nil; u = updates.Next() {
		visit(u)
	}
	r.Must(updates.Err())
}

// WantReasons fails the test unless a market is suspended for just those reasons.
func (r *Rig) WantReasons(id string, want market.Reasons) {
	r.T.Helper()
	q, ok := r.Quotes()[id]
	if !ok || q.Reasons != want || (q.Status == market.Open) != (want == 0) {
		r.T.Fatalf("%s is %s (%s), want reasons %q", id, q.Status, q.Reasons, want)
	}
}

// Play moves the clock, and queues what a simulated provider sends next as the feed acme.
func (r *Rig) Play(provider *simfeed.Feed, rng *rand.Rand) {
	r.Now = r.Now.Add(time.Duration(rng.IntN(400)) * time.Millisecond)
	var lines []byte
	if len(r.Requests) > 0 {
		lines = provider.AppendSnapshot(lines, r.Now)
		r.Requests = nil
	}
	for range 1 + rng.IntN(8) {
		lines = provider.AppendDelta(lines, r.Now)
	}
	for line := range bytes.Lines(provider.AppendHeartbeat(lines, r.Now)) {
		r.Send("acme", string(line))
	}
}
