package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/distribution/reconciler"
)

// cutForger stands in front of a gateway, and changes a price in its next cuts.
type cutForger struct {
	gateway atomic.Pointer[string]
	lies    atomic.Int32
}

func (f *cutForger) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	gateway := f.gateway.Load()
	if gateway == nil {
		panic(http.ErrAbortHandler)
	}
	status, body := exchange(r.Context(), http.MethodGet, *gateway+r.URL.Path, "")
	if strings.Contains(body, `"3/2"`) && f.lies.Add(-1) >= 0 {
		body = strings.Replace(body, `"3/2"`, `"2/1"`, 1)
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

// exchange returns a failure as the body of a 502.
func exchange(ctx context.Context, method, url, body string) (status int, reply string) {
	request, _ := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return http.StatusBadGateway, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func startReconciling(t *testing.T, section string) (c console, await func(path, want string) string) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	dir := t.TempDir()
	recording, file := filepath.Join(dir, "acme.jsonl"), filepath.Join(dir, "oddspine.yaml")
	snapshot := `{"provider":"acme","epoch":1,"type":"snapshot","seq":0,"markets":[{"id":"m1","selections":[{"id":"h\u001b[2J","price":"2.5"}]}]}`
	mustSucceed(t, os.WriteFile(recording, []byte(snapshot+"\n"), 0o600))
	mustSucceed(t, os.WriteFile(file, []byte("reconcile: "+section), 0o600))
	c = console{t, startProcess(ctx, t, "serve", "--data", filepath.Join(dir, "data"), "--config", file, "--feed", "acme=native:"+recording)}
	await = func(url, want string) string {
		t.Helper()
		for {
			if _, body := exchange(ctx, http.MethodGet, url, ""); strings.Contains(body, want) {
				return body
			} else if ctx.Err() != nil {
				t.Fatalf("%s never had %q", url, want)
			}
			<-time.After(5 * time.Millisecond)
		}
	}
	await(c.p.URL+"/v1/markets/acme:m1", `"2.5"`)
	return c, await
}

func TestReconcileCommand(t *testing.T) {
	c, await := startReconciling(t, "{every: off}")
	for _, outcome := range []string{"agreed", "differed", "failed"} {
		await(c.p.Ops+"/metrics", `oddspine_reconcile_runs_total{outcome="`+outcome+`"} 0`)
	}
	c.run(0, "reconcile --by ann", "", `^Cut at position \d+ of shard main\.\nhttp\S+ agrees: 1 market with 1 active selection\.\n$`)
	await(c.p.Ops+"/metrics", `oddspine_reconcile_runs_total{outcome="agreed"} 1`)
	await(c.p.Ops+"/admin/reconciliations", `"by":"ann","outcome":"agreed"`)
	await(c.p.Ops+"/admin/audit", `"ann"`)
	c.run(2, "reconcile --url ftp://x", "", "--url: ")
	c.run(1, "reconcile --url "+c.p.URL+" --url "+c.p.Ops, "", `agrees.*was not compared: it answers 404: is that a gateway's port`)

	forger := new(cutForger)
	forger.gateway.Store(&c.p.URL)
	server := httptest.NewServer(forger)
	defer server.Close()
	forger.lies.Store(2)
	c.run(1, "reconcile --url "+server.URL, "", `has 1 difference\..*acme:m1 +h \[2J +back +2\.5 +3\n.*--fix reloads it`)
	c.run(1, "reconcile --fix --by bob --url "+server.URL, "", `back +2\.5 +3\n.*It was reloaded, and at position \d+ it agrees`)
	await(c.p.Ops+"/metrics", `oddspine_gateway_reloads_total{shard="main"} 1`)
	await(c.p.Ops+"/admin/audit", "reconcile --fix")

	var run reconciler.Reconciliation
	mustSucceed(t, json.Unmarshal([]byte(c.run(0, "reconcile --json --url "+server.URL, "", "")), &run))
	if run.Outcome != reconcile.Agreed || run.Gateways[0].Comparison.Writer.Markets != 1 {
		t.Errorf("%+v", run)
	}
	for _, wrong := range []struct {
		method, url, body string
		status            int
	}{
		{"POST", c.p.Ops + "/admin/reconciliations", `{"urls":["` + server.URL + `"]}`, 400},
		{"POST", c.p.Ops + "/admin/cuts/reload", `{"instances":[]}`, 400},
		{"GET", c.p.Ops + "/admin/cuts/soon", "", 400},
		{"GET", fmt.Sprint(c.p.Ops, "/admin/cuts/", run.Position), "", 404},
		{"GET", c.p.URL + "/v1/cuts/main/-1", "", 400},
		{"POST", c.p.URL + "/v1/cuts/main", "{}", 405},
	} {
		if status, reply := exchange(t.Context(), wrong.method, wrong.url, wrong.body); status != wrong.status {
			t.Errorf("%s %s: %d %s", wrong.method, wrong.url, status, reply)
		}
	}
}

func TestReconcileOnATimer(t *testing.T) {
	forger := new(cutForger)
	server := httptest.NewServer(forger)
	t.Cleanup(server.Close)
	c, await := startReconciling(t, fmt.Sprintf("{every: 100ms, fix: true, urls: [%q]}", server.URL))
	await(c.p.Ops+"/admin/reconciliations", `"by":"timer","outcome":"failed"`)
	await(c.p.Ops+"/metrics", "oddspine_reconcile_last_agreed_timestamp_seconds 0\n")

	forger.lies.Store(1 << 20)
	forger.gateway.Store(&c.p.URL)
	await(c.p.Ops+"/metrics", "oddspine_reconcile_differences 1\n")
	await(c.p.Ops+"/admin/reconciliations", `"after_fix":{"url":"`+server.URL+`","outcome":"differed"`)
	await(c.p.Ops+"/admin/audit", `"timer"`)

	forger.lies.Store(0)
	await(c.p.Ops+"/admin/reconciliations", `{"reconciliations":[{"by":"timer","outcome":"agreed"`)
	if metrics := await(c.p.Ops+"/metrics", "oddspine_reconcile_differences 0\n"); strings.Contains(metrics, "agreed_timestamp_seconds 0\n") {
		t.Error("the time of the last agreement is not set")
	}
}
