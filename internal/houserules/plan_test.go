package houserules

import (
	"fmt"
	"slices"
	"strings"
)

const module = "github.com/oddspine/oddspine"

// plan lists the places from the top: a package imports only what stands above
// it. A place ending in "/..." is a group, whose members may import each other.
var plan = []string{
	"internal/...",
	"merge",
	"feed/odds",
	"feed/catalog",
	"feed",
	"feed/internal/...",
	"feed/providers",
	"gapdetect",
	"normalizer/internal/...",
	"normalizer/fixture",
	"normalizer/shape",
	"normalizer",
	"market",
	"market/record",
	"market/internal/...",
	"market/engine",
	"market/internal/store/...",
	"market/archive",
	"market/ledger",
	"market/shard",
	"market/internal/shardtest/...",
	"market/review",
	"replay",
	"replay/export",
	"replay/jobs",
	"distribution/internal/...",
	"distribution/auth",
	"distribution/client",
	"distribution/internal/compare/...",
	"distribution/relay",
	"distribution/copier",
	"distribution/gateway",
	"distribution/publisher",
	"distribution/reconcile",
	"distribution/reconciler",
	"distribution/internal/faultsim/...",
	"pages",
	"pages/flow",
	"tracker/migrations",
	"tracker",
	"cmd/internal/...",
	"cmd/oddspine",
	"cmd/linktracker",
}

// foldersWithoutCode may stand at the top beside those of the plan.
var foldersWithoutCode = []string{"deploy", "docs"}

// matches reports whether path is pattern or, if pattern ends in "/...", under it.
func matches(path, pattern string) bool {
	root, tree := strings.CutSuffix(pattern, "/...")
	return path == root || tree && strings.HasPrefix(path, root+"/")
}

func matchesAny(path string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(path, pattern) })
}

// rank returns a package's height in the plan, by the most specific place that
// fits. A package's own internal folder stands just above it, unless the plan
// puts that folder elsewhere.
func rank(path string) (height int, placed bool) {
	longest := 0
	for i, place := range plan {
		if matches(path, place) && len(place) > longest {
			height, longest = 2*i+1, len(place)
		}
	}
	if longest > 0 {
		return height, true
	}
	i := slices.IndexFunc(plan, func(place string) bool { return matches(path, place+"/internal/...") })
	return 2 * i, i >= 0
}

func checkOrder(g graph) (faults []string) {
	for _, p := range g.own() {
		height, placed := rank(p.path)
		if !placed {
			faults = append(faults, fmt.Sprintf("%s has no place in the plan: move it under an internal folder", p.path))
			continue
		}
		for _, imported := range p.imports {
			if other, placed := rank(imported); placed && g[imported].own && other > height {
				faults = append(faults, fmt.Sprintf("%s imports %s, which stands below it", p.path, imported))
			}
		}
	}
	return faults
}

func checkFolders(folders []string) (faults []string) {
	for _, name := range folders {
		planned := slices.ContainsFunc(plan, func(place string) bool { return matches(place, name+"/...") })
		if !planned && !slices.Contains(foldersWithoutCode, name) && !strings.HasPrefix(name, ".") {
			faults = append(faults, fmt.Sprintf("the top-level folder %s is not in the plan", name))
		}
	}
	return faults
}

// checkGoMod refuses replace directives, with which `go install` fails.
func checkGoMod(text string) (faults []string) {
	for i, line := range strings.Split(text, "\n") {
		words := strings.Fields(strings.ReplaceAll(line, "(", " "))
		if len(words) > 0 && words[0] == "replace" {
			faults = append(faults, fmt.Sprintf("go.mod:%d: a replace directive breaks go install", i+1))
		}
	}
	return faults
}
