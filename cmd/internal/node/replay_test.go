package node_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/jobs"
)

func replayClient(t *testing.T, n *node.Node) *admin.Client {
	ops, err := admin.NewClient(n.OpsURL())
	must(t, err)
	return ops
}

func verifyAt(t *testing.T, n *node.Node, resync bool) jobs.Status {
	t.Helper()
	job, err := replayClient(t, n).Replay(bounded(t), jobs.Request{Kind: jobs.Verify, Resync: resync}, nil, func(replay.Progress) {})
	must(t, err)
	return job
}

func verifyStopped(t *testing.T, data string) replay.Report {
	t.Helper()
	archive, err := archive.Open(data)
	must(t, err)
	defer archive.Close()
	report, err := replay.Journal{Archive: archive}.Verify(t.Context(), replay.Selection{})
	must(t, err)
	return report
}

// tamperedCopy copies a stopped service's store, and edits the last row under a prefix that holds old.
func tamperedCopy(t *testing.T, data string, prefix byte, old, with string) string {
	t.Helper()
	copied := t.TempDir()
	must(t, os.CopyFS(filepath.Join(copied, "store"), os.DirFS(filepath.Join(data, "store"))))
	db, err := pebble.Open(filepath.Join(copied, "store"), &pebble.Options{Logger: quietPebble{pebble.DefaultLogger}})
	must(t, err)
	defer db.Close()
	rows, err := db.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	must(t, err)
	defer rows.Close()
	for rows.Last(); rows.Valid(); rows.Prev() {
		if bytes.Contains(rows.Value(), []byte(old)) {
			must(t, db.Set(rows.Key(), bytes.ReplaceAll(rows.Value(), []byte(old), []byte(with)), pebble.Sync))
			return copied
		}
	}
	t.Fatalf("no row under %c holds %s", prefix, old)
	return ""
}

// eventfulTerm takes a service through gaps, a timeout, a handoff, a hold, a check and a reload.
func eventfulTerm(t *testing.T, cfg node.Config, provider *simfeed.Server, extra node.Feed, term int) *node.Node {
	file := cfg
	file.Feeds = append(slices.Clone(cfg.Feeds), extra)
	cfg.Reread = func() (node.Config, error) { return file, nil }
	n := start(t, cfg)
	ctx, ops := bounded(t), replayClient(t, n)
	c, sub := subscribe(t, n, client.Config{})
	await := func(id string, reason market.Reasons) {
		t.Helper()
		met := func(client.Event) bool {
			q := sub.Quote(id)
			return q != nil && (q.Reasons.Has(reason) || q.Reasons == 0 && reason == 0)
		}
		if !met(client.Event{}) {
			until(t, sub, fmt.Sprint(id, " with reason ", reason), met)
		}
	}
	await("acme:m1", 0)
	provider.NewEpoch()
	await("acme:m1", market.ReasonStale)
	_, err := ops.Handoff(ctx, admin.Handoff{Feed: "acme"})
	must(t, err)
	await("acme:m1", 0)

	scope := market.Scope{Market: "acme:m2"}
	_, err = ops.Hold(ctx, admin.Hold{Hold: engine.Hold{Scope: scope, Reason: "a doubt"}})
	must(t, err)
	if term > 0 {
		_, err = ops.Release(ctx, admin.Release{Release: engine.Release{Scope: scope, All: true}})
		must(t, err)
	}
	for answered := false; !answered; must(t, ctx.Err()) {
		_, err := c.Check(ctx, market.Check{Market: "acme:m1", Selection: "h", Policy: market.Any, Revision: sub.Quote("acme:m1").Revision, Ref: "bet"})
		answered = err == nil
	}
	_, err = n.Reload(ctx, "ann")
	must(t, err)
	await("extra:m1", 0)
	return n
}

func TestVerifyPassesAfterAnEventfulRunAndNamesTampering(t *testing.T) {
	t.Parallel()
	world := simfeed.ServerConfig{
		World: simfeed.Config{Seed: 3, Markets: 12, PartSize: 5}, Rate: 1500, Heartbeat: 20 * time.Millisecond,
		Faults: simfeed.Faults{Drop: 0.002, Repeat: 0.01, Reorder: 0.01},
	}
	provider, acme := simulate(t, "acme", world)
	acme.TTL, acme.NewEpoch = config.Duration(time.Second), "handoff"
	world.Rate = 100
	_, extra := simulate(t, "extra", world)
	cfg := configFor(t, acme)
	cfg.Retention.Journal = node.Kept{Age: node.Age(time.Hour), Size: 1 << 20}

	// The first terms keep everything, so that all their events are verified.
	whole := cfg
	whole.Retention.Journal.Size = 0
	for term := range 2 {
		n := eventfulTerm(t, whole, provider, extra, term)
		if r := verifyAt(t, n, false).Report; r.Differences != 0 || !r.State || len(r.Unverified) > 0 || r.Checks <= int64(term) {
			t.Fatalf("term %d: %+v", term, r)
		}
		must(t, n.Close())
	}
	untrimmed := verifyStopped(t, cfg.Data)

	cfg.Retention.Journal.Age = node.Age(2 * time.Second)
	n := eventfulTerm(t, cfg, provider, extra, 2)
	for r, ctx := untrimmed, bounded(t); r.From <= untrimmed.To || r.Checkpoints == 0; must(t, ctx.Err()) {
		if r = *verifyAt(t, n, false).Report; r.Differences != 0 || !r.State {
			t.Fatalf("under retention: %+v", r)
		}
	}
	must(t, n.Close())

	// One more term leaves known rows to tamper with.
	mine, accept := scripted(t, "mine")
	mine.TTL, mine.MaxWait = 1<<50, 1<<50
	cfg.Feeds, cfg.Retention.Journal = []node.Feed{mine}, node.Kept{}
	n = start(t, cfg)
	_, sub := subscribe(t, n, client.Config{})
	conn := accept()
	fmt.Fprintln(conn, `{"type":"snapshot","seq":0,"markets":[{"id":"m1","name":"Unaltered","selections":[{"id":"h","price":"2.125"}]}]}`)
	revision := awaitReasons(t, sub, "mine:m1", 0).Revision
	must(t, n.Close())
	if r := verifyStopped(t, cfg.Data); r.Differences != 0 || !r.State || r.From <= untrimmed.To {
		t.Fatalf("stopped: %+v", r)
	}
	for _, c := range []struct {
		prefix          byte
		old, with, want string
	}{
		{'j', "2.125", "2.625", `outbox mine mine:m1 selections[h].back [["2.125",null]] [["2.625",null]]`},
		{'o', "Unaltered", "Falsified", `outbox mine mine:m1 name "Falsified" "Unaltered"`},
		{'s', "Unaltered", "Falsified", `state mine mine:m1 name "Falsified" "Unaltered"`},
	} {
		r := verifyStopped(t, tamperedCopy(t, cfg.Data, c.prefix, c.old, c.with))
		if r.Differences == 0 {
			t.Fatalf("no difference under %c", c.prefix)
		}
		d := r.Named[0]
		if got := strings.Join([]string{d.In, d.Feed, d.Market, d.Field, d.Stored, d.Rebuilt}, " "); got != c.want || c.prefix != 's' && d.Position != revision {
			t.Errorf("under %c: %s at %d, want %s at %d", c.prefix, got, d.Position, c.want, revision)
		}
	}

	cfg.Data = tamperedCopy(t, cfg.Data, 'j', "2.125", "2.625")
	n = start(t, cfg)
	_, sub = subscribe(t, n, client.Config{})
	fmt.Fprintf(accept(), oneMarket, 1)
	awaitReasons(t, sub, "mine:m1", 0)
	if job := verifyAt(t, n, true); len(job.Resyncs) != 1 || job.Resyncs[0].Stream != "mine/" || job.Resyncs[0].Error != "" {
		t.Fatalf("with resync: %+v", job)
	}
	awaitReasons(t, sub, "mine:m1", market.ReasonMismatch)
}

func TestReplayJobsAreBoundedCancelledAndAudited(t *testing.T) {
	t.Parallel()
	_, feed := simulate(t, "acme", simfeed.ServerConfig{World: simfeed.Config{Markets: 2, Plain: true}})
	n := start(t, configFor(t, feed))
	_, sub := subscribe(t, n, client.Config{})
	until(t, sub, "a quote", func(client.Event) bool { return sub.Quote("acme:m1") != nil })
	ctx, ops, quotes := bounded(t), replayClient(t, n), jobs.Request{Kind: jobs.Quotes, By: "ann"}

	// A job runs until its results are read.
	first, err := ops.StartReplay(ctx, quotes)
	must(t, err)
	second, err := ops.StartReplay(ctx, quotes)
	must(t, err)
	if _, err := ops.StartReplay(ctx, quotes); err == nil || !strings.Contains(err.Error(), first.ID+" or "+second.ID) {
		t.Fatalf("a third job gives %v", err)
	}
	if job, err := ops.CancelReplay(ctx, first.ID, "bob"); err != nil || job.State != jobs.Cancelled || job.Error != "bob cancelled it" {
		t.Fatalf("cancelled: %+v, %v", job, err)
	}
	audit, err := ops.Audit(ctx, 0, 100)
	must(t, err)
	if text := fmt.Sprintf("%+v", audit); !strings.Contains(text, "job "+second.ID+": quotes") || !strings.Contains(text, "job "+first.ID+": bob cancelled it") {
		t.Errorf("the audit list is %s", text)
	}

	var results bytes.Buffer
	run := func(ctx context.Context, order jobs.Request) (jobs.Status, error) {
		return ops.Replay(ctx, order, func(r io.Reader) error { _, err := results.ReadFrom(r); return err }, func(replay.Progress) {})
	}
	if job, err := run(ctx, quotes); err != nil || job.Results < 2 || int(job.Results) != strings.Count(results.String(), "\n") {
		t.Errorf("%+v, %v, with %s", job, err, &results)
	}
	if _, err := run(ctx, jobs.Request{Kind: jobs.Raw, Revision: 7}); err == nil || !strings.HasPrefix(err.Error(), "no input has had position 7") {
		t.Errorf("a position that never was gives %v", err)
	}
	if _, err := run(ctx, jobs.Request{Kind: jobs.Check, Ref: "r", Resync: true}); !badinput.Is(err) {
		t.Errorf("a field that does not apply gives %v", err)
	}
	list, err := ops.Replays(ctx)
	must(t, err)
	var states []string
	for _, job := range list.Jobs {
		states = append(states, job.State)
	}
	if fmt.Sprint(states) != "[failed done running cancelled]" {
		t.Errorf("the jobs are %v", states)
	}
}
