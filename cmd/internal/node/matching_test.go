package node_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/simfeed"
)

// awaitMarkets waits until the providers have so many markets in all.
func awaitMarkets(t testing.TB, n *node.Node, count int) {
	t.Helper()
	_, sub := subscribe(t, n, client.Config{})
	defer sub.Close()
	seen := map[string]bool{}
	until(t, sub, "every market", func(e client.Event) bool {
		if e.Quote != nil {
			seen[e.Market] = true
		}
		return len(seen) == count
	})
}

func writeAliases(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "aliases.csv")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheSimulatedRivalsMatchButForANickname(t *testing.T) {
	const round = 30 // In which every club plays.
	for aliases, waiting := range map[string]int{
		"name,alias,note\nWatford,Watford Town,The Hornets\n":          1,
		"Teams\r\nName;Alias;;Sport\r\nWatford;WFC;the hornets;Soccer": 0,
	} {
		provider := simfeed.ServerConfig{World: simfeed.Config{Markets: round, Plain: true}}
		first, acme := simulate(t, "acme", provider)
		second, err := first.Rival(provider)
		must(t, err)
		cfg := configFor(t, acme, run(t, "zenith", second))
		cfg.Matching.Aliases = writeAliases(t, aliases)
		n := start(t, cfg)
		awaitMarkets(t, n, 2*round)
		ops, err := admin.NewClient(n.OpsURL())
		must(t, err)
		m, err := ops.Mappings(t.Context())
		must(t, err)
		events := map[string]bool{}
		for _, s := range m.Sources {
			events[s.Event] = true
		}
		if len(events) != round+waiting || len(m.Suggestions) != waiting {
			t.Errorf("with %q there are %d events, and these wait: %+v", aliases, len(events), m.Suggestions)
		}
	}
}

func TestAMistakeInTheAliasesNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"team,alias\nLeeds,LUFC":                 "no header row",
		"name,alias\n\n,LUFC":                    `line 3: the alias "LUFC" has no name`,
		"name,alias\nHull,City\nStoke,city":      `line 3: "city" stands for "Stoke" here, but for "Hull" on line 2`,
		"name,alias\nHull,Tigers\nTigers,HCAFC":  `line 3: "Tigers" stands for`,
		"name,alias\nHull,\"Tigers\nHull City\"": "line 2: a cell has several lines",
	} {
		feed, _ := scripted(t, "acme")
		cfg := configFor(t, feed)
		cfg.Matching.Aliases = writeAliases(t, text)
		_, err := node.Start(t.Context(), cfg, slog.New(slog.DiscardHandler))
		if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
