package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv(peerVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestAShortRunWorks(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the benchmark needs Linux")
	}
	t.Setenv("ODDSPINE_RECORDINGS", "") // The scenarios on real files read them whole, even when short.
	var table, progress strings.Builder
	chart := filepath.Join(t.TempDir(), "chart.svg")
	if err := run(t.Context(), []string{"-short", "-chart", chart}, &table, &progress); err != nil {
		t.Fatalf("%v\n%s", err, &progress)
	}
	for _, row := range []string{"ratio to nats-server", "difference", syncEach, "A gap", "Idle", "until all are synced", "to open prices"} {
		if !strings.Contains(table.String(), row) {
			t.Errorf("the table has no %q:\n%s", row, &table)
		}
	}
	if drawn, err := os.ReadFile(chart); err != nil || !strings.Contains(string(drawn), centrifugeTuned) {
		t.Errorf("the chart is %q: %v", drawn, err)
	}
}

func TestALedgerCountsOnlyWhatIsDue(t *testing.T) {
	const b book = 10
	first := string(b.appendPayload(nil, 1, 100))
	payload := func(update int) string { return string(b.appendPayload(nil, update, 100)) }
	for name, c := range map[string]struct {
		text string
		want []int
	}{
		"in order":        {first + payload(11), []int{1, 11}},
		"half a message":  {first + payload(11)[:30], []int{1}},
		"a repeat":        {first + first, nil},
		"a hole":          {first + payload(21), nil},
		"another's":       {payload(2), nil},
		"the wrong price": {strings.Replace(first, "2.001", "2.002", 1), nil},
	} {
		got, _, err := newLedger(b, 0, []int{b.market(1)}).scan(nil, []byte(c.text))
		if (err != nil) != (c.want == nil) || err == nil && !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v and %v, want %v", name, got, err, c.want)
		}
	}
}

func Example_report() {
	var r report
	for _, rate := range []float64{1_234_567, 900_000, 2_000_000} {
		r.add("Rate", "ours", rate)
		r.judge("Delay", "ours", 1e7/rate, atMost(5))
		r.judge("Rate", "ratio", rate/500_000, atLeast(2))
	}
	var table strings.Builder
	r.print(&table)
	fmt.Print(&table)
	// Output:
	// | Work | Of | Median | Spread | Target |
	// |---|---|---|---|---|
	// | Rate | ours | 1,230,000 | 900,000 to 2,000,000 |  |
	// |  | ratio | 2.47 | 1.8 to 4 | ≥ 2: met |
	// | Delay | ours | 8.1 | 5 to 11.1 | ≤ 5: missed |
}
