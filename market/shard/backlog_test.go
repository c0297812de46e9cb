package shard_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

// paddedDelta is a little over a size.
func paddedDelta(seq, bytes int) string {
	return shardtest.PriceDelta(seq, fmt.Sprint(seq+2)) + strings.Repeat(" ", bytes)
}

func liveHeapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestABacklogWaitsCompressedCountsRawAndIsJournaledWhole(t *testing.T) {
	const messages, size = 63, 1 << 20
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	connected := r.Watermark().Position
	before := liveHeapBytes()
	for seq := 1; seq <= messages; seq++ {
		r.Send("acme", paddedDelta(seq, size))
	}
	if grown := liveHeapBytes() - before; grown > messages*size/3 {
		t.Errorf("%d MiB of waiting payloads take %d MiB", messages, grown>>20)
	}
	r.Drain()
	r.WantReasons("acme:m1", 0)
	seq := 0
	r.Must(r.Archive.Journal(connected, func(in *engine.Input) error {
		seq++
		if string(in.Payload.Data) != paddedDelta(seq, size) {
			return fmt.Errorf("message %d was journaled as %.80q", seq, in.Payload.Data)
		}
		return nil
	}))
	if seq != messages {
		t.Errorf("%d of %d messages were journaled", seq, messages)
	}

	for range messages {
		r.Send("acme", paddedDelta(1, size))
	}
	if err := r.Sink("acme").Deliver(&feed.Payload{Data: []byte(paddedDelta(1, size))}); err == nil {
		t.Error("a queue of 64 MiB took more than that, counted raw")
	}
}

// slowDecoder moves the clock for each payload.
type slowDecoder struct {
	feed.Decoder
	spend func(*feed.Payload)
}

func (d slowDecoder) Decode(p *feed.Payload) ([]feed.Envelope, error) {
	d.spend(p)
	return d.Decoder.Decode(p)
}

func TestAFeedWhoseInputIsSlowToApplyLeavesAnotherOpen(t *testing.T) {
	const size = 40 << 10
	var r *rig
	spend := func(p *feed.Payload) {
		if len(p.Data) > size {
			r.Now = r.Now.Add(100 * time.Millisecond)
		}
	}
	r = newRig(t, vfs.NewMem(), func(c *shard.Config) {
		decoders := c.Decoders
		c.Decoders = func(kind string, recorded bool) (feed.Decoder, error) {
			decoder, err := decoders(kind, recorded)
			return slowDecoder{decoder, spend}, err
		}
	})
	r.Connect("acme")
	r.Connect("other")
	for seq := 1; seq <= 40; seq++ { // Less than a turn's bytes, and four times max_wait.
		r.Send("acme", paddedDelta(seq, size))
	}
	for seq := 1; seq <= 40; seq++ {
		r.Send("other", shardtest.PriceDelta(seq, fmt.Sprint(seq+2)))
		_, err := r.Step()
		r.Must(err)
		r.WantReasons("other:m1", 0)
	}
}
