package houserules

import (
	"fmt"
	"slices"
	"strings"
)

const (
	pebble = "github.com/cockroachdb/pebble/..."
	nats   = "github.com/nats-io/..."
)

// linkBans says what must not end up in a package's binary, by any route.
var linkBans = []struct {
	from      string
	withTests bool
	banned    []string
}{
	{"market/engine", false, []string{"feed/providers", "feed/internal/..."}},
	{"market/shard", false, []string{nats}},
	{"distribution/client/...", true, []string{pebble, nats}},
	{"distribution/gateway", false, []string{pebble, "market/engine"}},
	{"pages", false, []string{pebble, nats}},
	{"pages/flow", false, []string{"feed/...", "gapdetect", "normalizer", "market/...", "replay", "distribution/..."}},
	{"cmd/linktracker", false, []string{pebble, nats, "feed/providers", "gapdetect", "normalizer", "market/engine", "replay", "distribution/gateway"}},
	{"cmd/oddspine", false, []string{
		"github.com/jackc/...", "github.com/uptrace/...", "github.com/pressly/...", "github.com/redis/...", "github.com/twmb/...",
		"github.com/go-telegram/...", "github.com/oapi-codegen/...",
	}},
}

func checkLinks(g graph) (faults []string) {
	for _, p := range g.own() {
		for _, ban := range linkBans {
			if !matches(p.path, ban.from) {
				continue
			}
			first := p.imports
			if ban.withTests {
				first = slices.Concat(first, p.testImports)
			}
			if route := g.route(first, ban.banned, map[string]bool{}); route != nil {
				faults = append(faults, fmt.Sprintf("%s must not link %s", p.path, strings.Join(route, " -> ")))
			}
		}
	}
	return faults
}

// route returns a chain of imports from one of first to a banned package, or nil.
func (g graph) route(first, banned []string, visited map[string]bool) []string {
	for _, path := range first {
		if matchesAny(path, banned) {
			return []string{path}
		}
		if visited[path] {
			continue
		}
		visited[path] = true
		if rest := g.route(g[path].imports, banned, visited); rest != nil {
			return append([]string{path}, rest...)
		}
	}
	return nil
}

func checkImports(g graph) (faults []string) {
	for _, p := range g.own() {
		if p.path == "distribution/internal/fanout" && slices.Contains(p.imports, "net/http") {
			faults = append(faults, p.path+" imports net/http: transports belong to the gateway")
		}
		for _, imported := range slices.Concat(p.imports, p.testImports) {
			if matches(imported, "tracker/...") && !matchesAny(p.path, []string{"tracker/...", "cmd/linktracker/..."}) {
				faults = append(faults, fmt.Sprintf("%s imports %s: only cmd/linktracker may", p.path, imported))
			}
		}
	}
	return faults
}
