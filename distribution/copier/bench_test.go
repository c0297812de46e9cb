package copier_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/distribution/internal/ledgerstream"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/market/ledger"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/replay/jobs"
)

var kept = flag.Int("kept", 100_000, "how many entries the larger run of each benchmark keeps")

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// refOf spreads the keys as callers' own IDs would be.
func refOf(n int) string { return fmt.Sprintf("%016x", uint64(n)*0x9e3779b97f4a7c15) }

// fill hands add a ledger's entries, numbered from 1, a batch at a time.
func fill(count int, data string, add func([]record.LedgerEntry)) {
	for first := 1; first <= count; first += ledger.MaxBatch {
		var entries []record.LedgerEntry
		for n := first; n < first+ledger.MaxBatch && n <= count; n++ {
			entries = append(entries, record.LedgerEntry{
				Number: uint64(n), Prev: uint64(n - 1), Key: refOf(n), Revision: uint64(n), Data: []byte(strings.ReplaceAll(data, "KEY", refOf(n))),
			})
		}
		add(entries)
	}
}

// compareSizes prepares a small ledger and a large one, and then does each kind of work on both in turn.
func compareSizes(b *testing.B, prepare func(count int) map[string]func()) {
	small, large := prepare(10_000), prepare(*kept)
	for _, name := range slices.Sorted(maps.Keys(small)) {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, work := range []func(){small[name], large[name]} {
					began := time.Now()
					work()
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "ms-small")
			b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms-large")
			b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "x-small")
		})
	}
}

const sampleResult = `{"id":"acme:KEY@1798171200009120","time":1798171200004,"market":"acme:KEY","revision":1798171200009120,"supersedes":null,` +
	`"status":"closed","feed":"acme","name":"Winner","market_type":"moneyline","size_unit":"GBP","event":{"id":"acme:KEY","provider_id":"KEY",` +
	`"sport":"soccer","league":"EFL","name":"Leeds v Hull"},"selections":[{"id":"h","name":"Leeds","status":"won"},{"id":"a","name":"Hull","status":"lost"}]}`

// It reads pages of 100 through a gateway: from anywhere in the log, and near its end as a job that keeps up does.
func BenchmarkResultsPage(b *testing.B) {
	compareSizes(b, func(count int) map[string]func() {
		server := must(broker.Start(broker.Config{Dir: b.TempDir()}))
		b.Cleanup(server.Close)
		conn := must(server.Connect("bench"))
		b.Cleanup(conn.Close)
		stream := must(ledgerstream.Open(conn, ledgerstream.Results, 0)).Shard("main")
		fill(count, sampleResult, func(entries []record.LedgerEntry) {
			check(stream.Append(b.Context(), entries, must(stream.Last(b.Context())).Sequence))
		})
		first := must(stream.From(b.Context(), 1)).Sequence
		routes := must(gateway.New(gateway.Config{NATS: conn, Shards: []string{"main"}})).Unguarded()
		readAmong := func(newest int) func() {
			return func() {
				n := uint64(count - 100 - rand.IntN(newest-100))
				cursor := ledgerstream.Cursor{Since: 1, Shards: map[string]ledgerstream.Place{"main": {Number: n, Sequence: first + n - 1}}}
				reply := httptest.NewRecorder()
				routes.ServeHTTP(reply, httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/v1/results?after="+cursor.String(), nil))
				if got := strings.Count(reply.Body.String(), `"supersedes"`); got != 100 {
					b.Fatalf("%d results in %.200s", got, reply.Body)
				}
			}
		}
		return map[string]func(){"anywhere": readAmong(count), "newest": readAmong(5000)}
	})
}

const sampleCheck = `{"check":{"market":"acme:m1","selection":"h","price":"2.5","revision":1798171200009120,"ref":"KEY","meta":{"stake":25}},` +
	`"verdict":{"accepted":true,"reason":"ok","revision":1798171200009120,"price":"2.5","bet_delay_ms":0},"quotes":[` + sampleResult + `]}`

// The job is all that a running service does for `replay --check`.
func BenchmarkCheckByRef(b *testing.B) {
	compareSizes(b, func(count int) map[string]func() {
		cfg := shard.Config{Dir: filepath.Join(b.TempDir(), "store"), Decoders: providers.NewDecoder}
		s := must(shard.Open(cfg))
		must(s.Begin(0))
		fill(count, sampleCheck, func(entries []record.LedgerEntry) { check(s.Checks.Copy(entries)) })
		check(s.Close()) // Opening it again moves even the smaller ledger from memory to disk.
		s = must(shard.Open(cfg))
		must(s.Begin(0))
		var running sync.WaitGroup
		running.Go(func() { check(s.Run(b.Context())) })
		runner := jobs.NewRunner(s, nil, slog.New(slog.DiscardHandler))
		b.Cleanup(func() {
			runner.Close()
			running.Wait()
			check(s.Close())
		})
		return map[string]func(){"job": func() {
			ref := refOf(1 + rand.IntN(count))
			job := runner.Find(must(runner.Start(b.Context(), &jobs.Request{Kind: jobs.Check, Ref: ref})).ID)
			if found := must(io.ReadAll(job.Results())); !bytes.Contains(found, []byte(ref)) {
				b.Fatalf("the job found %s", found)
			}
		}}
	})
}
