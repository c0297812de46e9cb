package relay_test

import (
	"errors"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

func TestARelayBehindTheTrimmedOutboxBreaksTheChain(t *testing.T) {
	conn := connect(t)
	w := &writer{t: t, now: time.UnixMilli(1_800_000_000_000)}
	clock := func() time.Time { return w.now }
	var err error
	w.Shard, err = log.Open(conn, "main")
	must(t, err)
	w.shard, err = shard.Open(shard.Config{
		Dir: "store", FS: vfs.NewMem(), Now: clock, Decoders: providers.NewDecoder,
		Feeds:     []engine.FeedSettings{{Name: "acme", Kind: "native", Recorded: true}},
		Retention: archive.Retention{Outbox: archive.Limit{Age: time.Second}},
	})
	must(t, err)
	defer w.shard.Close()
	w.relay, err = relay.Start(t.Context(), relay.Config{Shard: w.shard, Log: w, Now: clock})
	must(t, err)
	w.commit("snapshot", `{"id":"m1","selections":[{"id":"h","price":"2"}]}`)
	w.publish()

	for deadline := time.Now().Add(time.Minute); !errors.Is(err, archive.ErrTrimmed); {
		if w.changePrice(); time.Now().After(deadline) {
			t.Fatal("the outbox was never trimmed")
		}
		w.now = w.now.Add(10 * time.Second)
		_, err = w.shard.Maintainer.Step(t.Context())
		must(t, err)
		_, _, err = w.shard.AppendOutbox(nil, w.shard.Watermark().Term+1, w.shard.Watermark(), 1)
	}
	w.publish()
	all, head := records(t, conn), w.shard.Watermark().Position
	if last := all[len(all)-1]; len(all) != 2 || last.Prev != head || last.Position != head || len(last.Updates) > 0 {
		t.Errorf("%d records, the last from %d to %d, want a beat at %d", len(all), last.Prev, last.Position, head)
	}
}
