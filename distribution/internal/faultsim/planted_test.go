package faultsim

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/testenv"
)

// plantedSeeds is how many seeds a checker has in which to catch its bug.
const plantedSeeds = 400

// A planted bug replaces some text in a copy of a source file. One build has them all, and in the
// new text PLANTED is true for the one that the environment names.
var plantedBugs = []struct {
	name          string
	caughtBy      Checker
	file, old, by string
}{
	{
		"no suspension on a gap", Safe, "market/internal/stream/publish.go",
		"if !s.Detector.InSync() {", "if !s.Detector.InSync() && !PLANTED {",
	},
	{
		"publish before sync", DurableFirst, "market/internal/store/commit.go",
		"err = s.batch.Commit(pebble.Sync)", "err = s.batch.Commit(&pebble.WriteOptions{Sync: !PLANTED})",
	},
	{
		// The record follows in a write of its own, so it is missing only after a crash.
		"state without its outbox record", Replayable, "market/internal/store/commit.go",
		"err := errors.Join(\n\t\ts.PutInputs(", `if PLANTED && len(updates) > 0 {
			defer s.db.Set(positionedKey(outboxPrefix, position), updates, pebble.NoSync)
			updates = nil
		}
		err := errors.Join(s.PutInputs(`,
	},
	{
		// The writer publishes under whatever lease it finds, and never asks whose that is.
		"no fence", Fenced, "distribution/relay/publish.go",
		"sequence, err := r.cfg.Log.Append(", `if PLANTED {
			if tail, err := r.cfg.Log.Tail(ctx); err == nil {
				r.fence, r.sequence = tail.Fence, tail.Sequence
			}
		}
		sequence, err := r.cfg.Log.Append(`,
	},
	{
		"a heartbeat that overtakes a change", Ordered, "distribution/internal/fanout/heartbeat.go",
		"case len(c.queue) == 0 &&", `case PLANTED:
			if message := c.heartbeat(b); message != nil {
				c.send(message)
			}
			c.flush()
		case len(c.queue) == 0 &&`,
	},
	{
		"no snapshot asked for after a gap", Live, "market/internal/stream/recovery.go",
		"if !s.Detector.InSync() {", "if !s.Detector.InSync() && !PLANTED {",
	},
	{
		"a stalled writer renews its lease", Live, "distribution/relay/relay.go",
		"if age <= leaseFor {", "if age <= leaseFor || PLANTED {",
	},
	{
		"a wild sequence number is never given up", Live, "gapdetect/dispute.go",
		"return d.Confirmed &&", "return !PLANTED && d.Confirmed &&",
	},
	{
		"late messages count as on time", Safe, "market/internal/health/pulse.go",
		"p.Late = age > ttl", "p.Late = age > ttl && !PLANTED",
	},
	{
		"epochs are not inherited", Fenced, "market/internal/stream/control.go",
		"&& c.Fence.EpochKnown {", "&& c.Fence.EpochKnown && !PLANTED {",
	},
	{
		"holds are not inherited", HoldsKept, "market/engine/start.go",
		"err = e.holds.Inherit(name, value)", "if !PLANTED { err = e.holds.Inherit(name, value) }",
	},
	{
		"pre-match prices are followed in play", ForwardOnly, "market/internal/failover/forward.go",
		"return s.BehindPlay && !waived", "return s.BehindPlay && !PLANTED && !waived",
	},
	{
		"only the source followed can settle a market", ForwardOnly, "market/internal/canonical/results.go",
		"; trusted {", "; trusted && (!PLANTED || s.id == c.follower.Source) {",
	},
	{
		"what is known of a game is not inherited", ForwardOnly, "market/engine/start.go",
		"err = e.canonical.RestoreControl(kind, name, value)", "if !PLANTED || kind == rows.Matcher { err = e.canonical.RestoreControl(kind, name, value) }",
	},
	{
		"a heartbeat overtakes the comparisons", Safe, "distribution/internal/fanout/heartbeat.go",
		"made: h.view.FollowClock()}", "made: h.view.FollowClock(), compared: PLANTED}",
	},
	{
		"a verdict is sent without a second look at the lease", OneWriter, "distribution/relay/answer.go",
		"if a.Leads() {", "if a.Leads() || PLANTED {",
	},
	{
		"a result that repeats the last is appended", ResultsKept, "market/ledger/results.go",
		"case digest(result) == digest(before):", "case digest(result) == digest(before) && !PLANTED:",
	},
	{
		"a wiped stream of results is not refilled", ResultsKept, "distribution/copier/copier.go",
		"entries, err := c.ledger.After(tail.Number)", `if PLANTED {
			return context.Canceled
		}
		entries, err := c.ledger.After(tail.Number)`,
	},
	{
		"a check is answered before JetStream has it", ResultsKept, "market/ledger/checks.go",
		"if !c.isCopied ||", "if PLANTED || !c.isCopied ||",
	},
}

func TestTheCheckersCatchPlantedBugs(t *testing.T) {
	if testenv.UnderRace() {
		t.Skip("it runs a build of its own, which has no race detector")
	}
	dir := t.TempDir()
	program := filepath.Join(dir, "planted.test")
	build := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", writeOverlay(t, dir), "-o", program, ".")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	failure := regexp.MustCompile(`seed (\d+) breaks the promise "([^"]+)".*`)
	for _, bug := range plantedBugs {
		t.Run(bug.name, func(t *testing.T) {
			t.Parallel()
			run := exec.CommandContext(t.Context(), program, "-test.run", "TestSeeds", "-test.cpu", "1", "-seeds", strconv.Itoa(plantedSeeds))
			run.Env = append(os.Environ(), "PLANTED="+bug.name)
			output, err := run.CombinedOutput()
			found := failure.FindStringSubmatch(string(output))
			if err == nil || found == nil || found[2] != string(bug.caughtBy) || !strings.Contains(string(output), "-first "+found[1]+" ") {
				t.Fatalf("it was not caught by %q:\n%s", bug.caughtBy, output)
			}
			t.Log(found[0])
		})
	}
}

// writeOverlay returns the path of a file for go's -overlay.
func writeOverlay(t *testing.T, dir string) string {
	copies := map[string]string{}
	for i, bug := range plantedBugs {
		path, err := filepath.Abs(filepath.Join("..", "..", "..", bug.file))
		must(t, err)
		from := path
		if copies[path] != "" {
			from = copies[path]
		}
		source, err := os.ReadFile(from)
		must(t, err)
		text := string(source)
		if n := strings.Count(text, bug.old); n != 1 {
			t.Fatalf("the bug %q no longer applies: %s has %q %d times", bug.name, bug.file, bug.old, n)
		}
		text = strings.Replace(text, bug.old, strings.ReplaceAll(bug.by, "PLANTED", fmt.Sprint("planted", i)), 1)
		text = strings.Replace(text, "\nimport ", fmt.Sprintf("\nimport os%d \"os\"\nimport ", i), 1)
		text += fmt.Sprintf("\nvar planted%[1]d = os%[1]d.Getenv(\"PLANTED\") == %[2]q\n", i, bug.name)
		copies[path] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		must(t, os.WriteFile(copies[path], []byte(text), 0o600))
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": copies})
	must(t, err)
	path := filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(path, overlay, 0o600))
	return path
}
