package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/distribution/reconciler"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/internal/web"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	// overviewTimeout is below the time in which a stuck writer's quotes expire.
	overviewTimeout = 2 * time.Second
	overviewHolds   = 20

	defaultEventLimit, maxEventLimit = 100, 500
)

// overview is the reply of GET /admin/overview.
type overview struct {
	Shard string `json:"shard"`
	Ready bool   `json:"ready"`
	shard.Overview
	// HoldCount counts all, of which Holds has the widest.
	HoldCount      int             `json:"hold_count"`
	Storage        archive.Storage `json:"storage"`
	Reconciliation *lastComparison `json:"reconciliation,omitempty"`
	Demo           *demoState      `json:"demo,omitempty"`
}

// lastComparison sums up the newest reconciliation.
type lastComparison struct {
	Outcome     reconcile.Outcome `json:"outcome"`
	Time        int64             `json:"time"`
	Differences int               `json:"differences"`
	// Mended is set if every gateway that did not agree did so after a fix.
	Mended bool `json:"mended,omitempty"`
	// Unmended are the gateways that differed when they were last compared, however long ago.
	Unmended []reconciler.Unmended `json:"unmended,omitempty"`
}

// recentEvents is the reply of GET /admin/events.
type recentEvents struct {
	Events []shard.Event `json:"events"`
}

func (c Config) routeConsole(r router) {
	r.mux.Handle("GET /{$}", r.access.page(web.Console))
	r.mux.Handle("GET /assets/{name}", r.access.page(web.Console))
	if c.Shard == nil {
		return
	}
	kept := new(trends)
	go kept.follow(c.Shard)
	r.handle("GET /admin/overview", c.overview)
	r.handle("GET /admin/trends", kept.send, "after")
	r.handle("GET /admin/events", c.events, "limit")
	if c.Demo != nil {
		r.handle("POST /admin/demo", command(c.misbehave))
	}
}

// page asks for nothing but a known host name: a page holds no secret, and people come
// to it by links from other sites.
func (a Access) page(files http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !a.knowsHost(r.Host) {
			httpx.Problem(w, http.StatusForbidden, "the console does not answer under this host name: admin.hosts lists others")
			return
		}
		httpx.StrictQuery(files.ServeHTTP)(w, r)
	})
}

func (c Config) overview(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), overviewTimeout)
	defer cancel()
	seen, err := c.Shard.Monitor.Overview(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		httpx.Problem(w, http.StatusServiceUnavailable, fmt.Sprintf("the writer did not answer within %s", overviewTimeout))
		return
	}
	count := len(seen.Holds)
	slices.SortStableFunc(seen.Holds, func(a, b market.Hold) int { return width(b.Scope) - width(a.Scope) })
	seen.Holds = seen.Holds[:min(count, overviewHolds)]
	reply(w, overview{c.Name, c.Ready(), seen, count, c.Shard.Maintainer.Storage(), summarize(c.Reconciler), c.Demo.state()}, err)
}

func width(s market.Scope) int {
	switch {
	case s.Everything:
		return 2
	case s.Feed != "":
		return 1
	}
	return 0
}

func summarize(r *reconciler.Reconciler) *lastComparison {
	if r == nil || len(r.Recent()) == 0 {
		return nil
	}
	run := &r.Recent()[0]
	unmended := slices.ContainsFunc(run.Gateways, func(g reconcile.Result) bool {
		return cmp.Or(g.AfterFix, &g).Outcome != reconcile.Agreed
	})
	return &lastComparison{run.Outcome, run.Time, run.Differences, run.Outcome == reconcile.Differed && !unmended, r.Unmended()}
}

func (c Config) events(w http.ResponseWriter, r *http.Request) {
	limit, err := strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(defaultEventLimit)))
	if err != nil || limit < 1 || limit > maxEventLimit {
		refuse(w, badinput.Errorf("limit is a number from 1 to %d", maxEventLimit))
		return
	}
	httpx.JSON(w, http.StatusOK, recentEvents{c.Shard.Monitor.Events(limit)})
}
