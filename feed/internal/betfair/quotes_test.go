package betfair_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// play normalizes a recording of one market, and returns what show makes of each revision.
func play(t *testing.T, options map[string][]string, show func(*market.Quote) string, changes ...string) (shown []string) {
	t.Helper()
	var text strings.Builder
	for i, change := range changes {
		fmt.Fprintf(&text, `{"op":"mcm","clk":"c","pt":%d,"mc":[{"id":"1.1",%s}]}`+"\n", 1_800_000_000_000+i, change)
	}
	path := filepath.Join(t.TempDir(), "market.jsonl")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	job := replay.Normalizer{Recording: providers.Recording{Paths: []string{path}, Options: options}, Strict: true}
	if err := job.Run(t.Context(), func(q *market.Quote, _ replay.Origin) error {
		shown = append(shown, show(q))
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return shown
}

func want(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// race defines a market whose runners have the statuses that are listed.
func race(status, marketType string, winners int, statuses string) string {
	var runners []string
	for i, s := range strings.Fields(statuses) {
		runners = append(runners, fmt.Sprintf(`{"id":%d,"status":%q}`, i+1, s))
	}
	return fmt.Sprintf(`"marketDefinition":{"runners":[%s],"status":%q,"eventTypeId":"7","marketType":%q,"numberOfWinners":%d}`,
		strings.Join(runners, ","), status, marketType, winners)
}

func TestDeadHeat(t *testing.T) {
	factors := func(q *market.Quote) string {
		var shown []string
		for _, s := range q.Selections {
			shown = append(shown, s.DeadHeatFactor.String())
		}
		return fmt.Sprint(strings.Join(shown, "/"), " ", q.ResultIncomplete)
	}
	for _, c := range []struct {
		marketType     string
		winners        int
		statuses, want string
	}{
		{"WIN", 1, "WINNER LOSER WINNER", "0.5//0.5 false"},
		{"WIN", 1, "WINNER WINNER WINNER", "0.333333/0.333333/0.333333 false"},
		{"PLACE", 2, "WINNER WINNER LOSER", "// false"},
		{"PLACE", 2, "WINNER WINNER WINNER", "// true"},
		{"EACH_WAY", 2, "WINNER PLACED LOSER", "// false"},
		{"EACH_WAY", 2, "WINNER PLACED PLACED", "// true"},
		{"EACH_WAY", 2, "WINNER WINNER LOSER", "// true"},
		{"TO_SCORE", 0, "WINNER WINNER WINNER", "// false"},
	} {
		result := race("CLOSED", c.marketType, c.winners, c.statuses)
		corrected := race("CLOSED", c.marketType, c.winners, "LOSER WINNER LOSER")
		want(t, play(t, nil, factors, result, corrected), c.want, "// false")
	}
}

func TestVirtualPricesComeFirstOnlyIfAskedFor(t *testing.T) {
	best := func(q *market.Quote) string { return q.Selections[0].Back[0].Price.String() }
	image := `"img":true,` + race("OPEN", "WIN", 1, "ACTIVE") + `,"rc":[{"id":1,"atb":[[1.5,10]],"bdatb":[[0,2,100],[1,1.5,10]]}]`
	changes := []string{image, `"rc":[{"id":1,"bdatb":[[0,0,0],[1,0,0]]}]`, image}
	want(t, play(t, map[string][]string{"virtual_prices": {"true"}}, best, changes...), "2", "1.5", "2")
	want(t, slices.Compact(play(t, nil, best, changes...)), "1.5")
}

func TestTotalMatchedAndProjectedStartingPrice(t *testing.T) {
	figures := func(q *market.Quote) string { return fmt.Sprint(q.TotalMatched, "/", q.Selections[0].ProjectedSP) }
	want(t, play(t, nil, figures, race("OPEN", "WIN", 1, "ACTIVE")+`,"tv":10.5,"rc":[{"id":1,"spn":4.25,"spf":9}]`,
		`"rc":[{"spn":4.5,"id":1}],"tv":1.5E7`, `"rc":[{"spn":"Infinity","id":1}]`), "10.5/4.25", "15000000/4.5", "15000000/")
}
