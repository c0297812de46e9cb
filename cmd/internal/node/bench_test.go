package node_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
)

const (
	benchMarkets = 10_000
	// A round is sent in chunks, of which at most benchWindow are on their way. That
	// keeps the writer busy without a backlog that would suspend the markets.
	benchChunk, benchWindow, benchChunks = 1000, 16, 200
	baselineUpdates                      = 2000
)

// BenchmarkDurableIngest counts price changes that go from a TCP provider through
// the engine, a synced commit, JetStream and the gateway to a WebSocket client that
// asks for every revision of the provider's own markets. With matching, the service
// also keeps a canonical market for each. In the same rounds, the baseline only writes
// the same messages to Pebble, with one sync for each.
func BenchmarkDurableIngest(b *testing.B) {
	b.Run("matching=on", func(b *testing.B) { benchmarkIngest(b, config.On) })
	b.Run("matching=off", func(b *testing.B) { benchmarkIngest(b, config.Off) })
}

func benchmarkIngest(b *testing.B, matching config.Switch) {
	world, err := simfeed.NewWorld(simfeed.Config{Markets: benchMarkets, Plain: true}, time.Now())
	must(b, err)
	provider, subscriber := connectBench(b, world, matching)
	db, err := pebble.Open(b.TempDir(), &pebble.Options{MemTableSize: 64 << 20, Logger: quietPebble{pebble.DefaultLogger}})
	must(b, err)
	defer db.Close()

	var ours, baseline time.Duration
	for b.Loop() {
		chunks := make([][]byte, benchChunks)
		for i := range chunks {
			for range benchChunk {
				chunks[i] = world.AppendDelta(chunks[i], time.Now())
			}
		}
		began := time.Now()
		deliver(b, provider, subscriber, chunks)
		ours += time.Since(began)

		began = time.Now()
		syncEach(b, db, bytes.Join(chunks[:baselineUpdates/benchChunk], nil))
		baseline += time.Since(began)
	}
	rate, baselineRate := float64(b.N*benchChunks*benchChunk)/ours.Seconds(), float64(b.N*baselineUpdates)/baseline.Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "updates/s")
	b.ReportMetric(baselineRate, "baseline-updates/s")
	b.ReportMetric(rate/baselineRate, "x-baseline")
}

func connectBench(b *testing.B, world *simfeed.World, matching config.Switch) (net.Conn, *websocket.Conn) {
	listener := listen(b)
	cfg := configFor(b, node.Feed{Name: "acme", Kind: "native", Target: "tcp://" + listener.Addr().String()})
	cfg.Matching.Enabled = matching
	// A machine that is busy with other things must not turn a round into a fault.
	must(b, cfg.Feeds[0].TTL.Set("1h"))
	must(b, cfg.Feeds[0].MaxWait.Set("1h"))
	n := start(b, cfg)
	provider, err := listener.Accept()
	must(b, err)
	b.Cleanup(func() { provider.Close() })
	subscriber, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(n.URL(), "http")+"/v1/stream?conflate=false", nil)
	must(b, err)
	response.Body.Close()
	b.Cleanup(func() { subscriber.Close() })

	must(b, subscriber.WriteMessage(websocket.TextMessage, []byte(`{"op":"subscribe","id":"sources","where":{"canonical":false}}`)))
	var frame bytes.Buffer
	for synced := 0; synced == 0; {
		synced = receive(b, subscriber, &frame, "synced")
	}
	_, err = provider.Write(world.AppendSnapshot(nil, time.Now()))
	must(b, err)
	for quotes := 0; quotes < benchMarkets; {
		quotes += receive(b, subscriber, &frame, "quote")
	}
	return provider, subscriber
}

func deliver(b *testing.B, provider net.Conn, subscriber *websocket.Conn, chunks [][]byte) {
	var frame bytes.Buffer
	for sent, received := 0, 0; received < len(chunks)*benchChunk; {
		for ; sent < len(chunks) && sent-received/benchChunk < benchWindow; sent++ {
			_, err := provider.Write(chunks[sent])
			must(b, err)
		}
		if received += receive(b, subscriber, &frame, "delta"); bytes.Contains(frame.Bytes(), []byte(`"status":`)) {
			b.Fatalf("a market changed status: %.300s", frame.Bytes())
		}
	}
}

// receive reads a frame, and counts its messages of one type.
func receive(b *testing.B, subscriber *websocket.Conn, frame *bytes.Buffer, kind string) int {
	must(b, subscriber.SetReadDeadline(time.Now().Add(waitTimeout)))
	_, reader, err := subscriber.NextReader()
	must(b, err)
	frame.Reset()
	_, err = frame.ReadFrom(reader)
	must(b, err)
	return bytes.Count(frame.Bytes(), []byte(`"type":`+strconv.Quote(kind)))
}

func syncEach(b *testing.B, db *pebble.DB, messages []byte) {
	lines := bufio.NewScanner(bytes.NewReader(messages))
	for i := uint64(0); lines.Scan(); i++ {
		must(b, db.Set(binary.BigEndian.AppendUint64(nil, i*7919%benchMarkets), lines.Bytes(), pebble.Sync))
	}
}

type quietPebble struct{ pebble.Logger }

func (quietPebble) Infof(string, ...any) {}
