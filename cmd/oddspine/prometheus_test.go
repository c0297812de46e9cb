package main

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/internal/testenv/promtest"
	"github.com/oddspine/oddspine/market"
)

func TestEveryQueryHasDataFromAPrometheusThatScrapesTheDemo(t *testing.T) {
	testenv.SkipUnderRace(t)
	testenv.Program(t, "prometheus")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	demo := startProcess(ctx, t, "demo")
	server := startPrometheus(t, strings.TrimPrefix(demo.Ops, "http://"))
	sub := demo.subscribe(ctx, t, client.Filter{})
	go func() {
		for range sub.Events() {
		}
	}()
	c, err := client.New(client.Config{URLs: []string{demo.URL}})
	mustSucceed(t, err)

	waiting, refusals := wantedQueries(t), map[string]error{}
	t.Logf("%d queries", len(waiting))
	pace, waitTimeout := time.NewTicker(250*time.Millisecond), time.Now().Add(time.Minute)
	defer pace.Stop()
	for ; len(waiting) > 0 && time.Now().Before(waitTimeout); <-pace.C {
		_, _ = c.Check(ctx, market.Check{Market: "acme:m1", Selection: "h", Policy: market.Any}) // Any outcome counts.
		waiting = slices.DeleteFunc(waiting, func(query string) bool {
			refusals[query] = server.HasData(ctx, query)
			return refusals[query] == nil
		})
	}
	for _, query := range waiting {
		t.Errorf("%s: %v", query, refusals[query])
	}
	for _, rule := range alertRules(t) {
		if err := server.HasData(ctx, rule.Expr); err != nil && !errors.Is(err, promtest.ErrNoData) {
			t.Errorf("%s: %v", rule.Alert, err)
		}
	}
}

// wantedQueries returns the dashboard's, and one for each series that a query or an alert
// selects: in a sum or a choice of labels, one that is misspelt would go unseen.
func wantedQueries(t *testing.T) (queries []string) {
	t.Helper()
	variables := strings.NewReplacer("$instance", ".+", "$feed", ".+", "$__rate_interval", "1m")
	for _, query := range dashboardQueries(t) {
		queries = append(queries, variables.Replace(query))
	}
	all := strings.Join(queries, "\n")
	for _, rule := range alertRules(t) {
		all += "\n" + rule.Expr
	}
	choice := regexp.MustCompile(`[=!]~"(\w+(?:\|\w+)+)"`)
	for _, selector := range regexp.MustCompile(`\b(oddspine_\w+|up)(\{[^}]*\})?`).FindAllString(all, -1) {
		queries = append(queries, selector)
		if match := choice.FindStringSubmatch(selector); match != nil {
			for value := range strings.SplitSeq(match[1], "|") {
				queries = append(queries, strings.Replace(selector, match[0], `="`+value+`"`, 1))
			}
		}
	}
	slices.Sort(queries)
	return slices.Compact(queries)
}

// startPrometheus runs the sample configuration at a quicker pace.
func startPrometheus(t *testing.T, target string) promtest.Server {
	t.Helper()
	rules, err := filepath.Abs(monitoringDir + "alerts.yml")
	mustSucceed(t, err)
	sample := fileText(t, monitoringDir+"prometheus.yml")
	if !strings.Contains(sample, "127.0.0.1:7411") {
		t.Fatal("prometheus.yml does not scrape the default port")
	}
	return promtest.Start(t, strings.NewReplacer("127.0.0.1:7411", target, ": 5s", ": 1s", "alerts.yml", rules).Replace(sample))
}
