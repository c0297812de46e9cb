package replay_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/replay"
)

func TestALostEndOfTheWriteAheadLogFailsVerificationAndHoldsEverything(t *testing.T) {
	w := newWriter(t, archive.Retention{})
	w.send(snapshotOf(1, "m1"))
	logs, err := filepath.Glob(filepath.Join(w.cfg.Dir, "*.log"))
	check(t, err)
	kept, err := os.Stat(slices.Max(logs))
	check(t, err)
	w.send(deltaOf(2, "m1", "3"))
	w.stop()
	check(t, os.Truncate(slices.Max(logs), kept.Size()))
	wantLoss := func(when string, report replay.Report) {
		t.Helper()
		if report.Differences != 1 || !strings.Contains(strings.Join(report.Notes, " "), "lost commits") {
			t.Errorf("%s, the report is %+v", when, report)
		}
	}

	archive, err := archive.Open(w.cfg.Dir)
	check(t, err)
	report, err := replay.Journal{Archive: archive}.Verify(t.Context(), replay.Selection{})
	check(t, err)
	check(t, archive.Close())
	wantLoss("before the next start", report)

	w.restart(time.Second)
	w.restart(time.Second)
	rows, _, err := w.Control.Rows(t.Context())
	check(t, err)
	if n := strings.Count(string(rows), `"everything":true`); n != 1 {
		t.Errorf("there are %d holds on everything in %q", n, rows)
	}
	w.stop()
	wantLoss("after two starts", w.verify())
}
