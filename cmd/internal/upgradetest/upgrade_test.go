//go:build unix

package upgradetest

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	// With this, go test runs the tests again when the service changes.
	_ "github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/replay"
)

// job is what `replay --verify --json` prints.
type job struct{ Report replay.Report }

// object is any JSON object.
type object = map[string]any

// fixture is a copy of the release's data, and today's program.
type fixture struct {
	answers
	t       *testing.T
	program program
	folder  string
}

func unpack(t *testing.T, p program) *fixture {
	t.Parallel()
	f := &fixture{t: t, program: p, folder: t.TempDir()}
	files, err := zip.OpenReader(fixturePath)
	must(t, err)
	defer files.Close()
	must(t, os.CopyFS(f.folder, files))
	text, err := os.ReadFile(f.path("answers.json"))
	must(t, err)
	must(t, json.Unmarshal(text, &f.answers))
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.folder, name) }

func TestDataOfTheLastReleaseOpensWhole(t *testing.T) {
	testenv.SkipUnderRace(t)
	today := program(testenv.Build(t, ".", "../../oddspine"))

	for _, name := range []string{"data", "backup"} {
		t.Run("stopped "+name, func(t *testing.T) {
			f := unpack(t, today)
			f.checkPast("--data", f.path(name))
		})
	}
	t.Run("back-test", func(t *testing.T) { unpack(t, today).checkBackTest() })
	t.Run("served", func(t *testing.T) {
		f := unpack(t, today)
		f.checkService(today.serve(t, f.path("data"), "all", keepAll))
	})
	t.Run("restored", func(t *testing.T) {
		f := unpack(t, today)
		must(t, os.RemoveAll(f.path("data")))
		today.run(t, "", "restore", f.path("backup"), "--data", f.path("data"))
		s := today.serve(t, f.path("data"), "all", keepAll)
		s.awaitQuote("acme:m1", `"operator"`)
		s.command("release", "--all")
		await(t, "the restore's hold to lift", func() bool { return !strings.Contains(s.get("/v1/markets/acme:m1"), `"operator"`) })
		f.checkService(s)
	})
	t.Run("log without its store", func(t *testing.T) {
		f := unpack(t, today)
		must(t, os.RemoveAll(f.path("data/store")))
		s := today.serve(t, f.path("data"), "3", keepAll)
		f.checkControlState(s)
	})
	t.Run("pages", func(t *testing.T) {
		f := unpack(t, today)
		got, _ := today.run(t, laterSightings, "pages", "--data", f.path("pages"))
		f.same("the records", f.Pages, got)
	})
}

func (f *fixture) same(what string, want, got any, ignored ...string) {
	f.t.Helper()
	ignore := cmpopts.IgnoreMapEntries(func(key string, _ any) bool { return slices.Contains(ignored, key) })
	if diff := cmp.Diff(want, got, ignore); diff != "" {
		f.t.Errorf("%s (-release +today):\n%s", what, diff)
	}
}

// sameColumns compares two tables by the release's columns, which must still come first.
func (f *fixture) sameColumns(what, want, got string) {
	f.t.Helper()
	wantRows, err := csv.NewReader(strings.NewReader(want)).ReadAll()
	must(f.t, err)
	gotRows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
	must(f.t, err)
	for i := range gotRows {
		gotRows[i] = gotRows[i][:len(wantRows[0])]
	}
	f.same(what, wantRows, gotRows)
}

// checkService takes a service that has yet to hear from its providers, and stops it.
func (f *fixture) checkService(s *service) {
	f.t.Helper()
	for route, text := range f.Restarted {
		want := decode[object](f.t, text)
		got := decode[object](f.t, s.get(route))
		switch route {
		case "/v1/markets":
			// Each start has its own position and time. Which links are up by now is a race.
			f.same(route, want, got, "revision", "ingest_time", "event_time", "expires_at", "reasons")
		case "/admin/audit":
			// A restore adds its own entries, and the newest come first.
			old := want["actions"].([]any)
			all := got["actions"].([]any)
			f.same(route, old, all[max(len(all)-len(old), 0):], "sentence")
		case "/admin/holds", "/admin/map":
			f.same(route, want, got, "markets", "spellings")
		default:
			// The release's history had no sport.
			f.same(route, want, got, "sport")
		}
	}
	await(f.t, "the release's result in the results log", func() bool { return strings.Contains(s.get("/v1/results"), `"market":"acme:m4"`) })
	f.checkControlState(s)
	f.checkPast("--ops", s.ops)
	await(f.t, "a checkpoint", func() bool { return !strings.Contains(s.get("/metrics"), "\noddspine_store_checkpoints_total 0") })
	s.stop()
	f.checkPast("--data", f.path("data"))
	text, _ := f.program.run(f.t, "", "replay", "--verify", "--json", "--data", f.path("data"))
	if report := decode[job](f.t, text).Report; !report.State {
		f.t.Errorf("the state after the upgrade was not compared with the journal: %+v", report)
	}
}

// checkControlState has the providers list their markets again, which must meet the old holds and ruling.
func (f *fixture) checkControlState(s *service) {
	f.t.Helper()
	f.same("the holds", decode[object](f.t, f.Restarted["/admin/holds"]), decode[object](f.t, s.get("/admin/holds")))
	s.list(200)
	s.awaitQuote(leeds, `"reasons":["operator"]`)
	s.awaitQuote(watford, `"status":"open"`, `"name":"Derby","status":"suspended"`)
	s.awaitQuote("zenith:z3", watford)
	s.reprice("m1", "1.61")
	if revision := s.awaitQuote(york, `"status":"open"`, `"1.61"`); revision <= f.Marks["last"] {
		f.t.Errorf("the revision went back from %s to %s", f.Marks["last"], revision)
	}
}

// checkPast asks a store or a service what the release was asked.
func (f *fixture) checkPast(where ...string) {
	f.t.Helper()
	ask := func(command string) (stdout, stderr string) {
		f.t.Helper()
		return f.program.run(f.t, "", append(strings.Fields(command), where...)...)
	}
	for command, want := range f.Records {
		got, _ := ask(command)
		f.same(command, want, got)
	}
	for command, want := range f.Quotes {
		got, notes := ask(command)
		if strings.Contains(command, "--output csv") {
			f.sameColumns(command, want, got)
		} else {
			f.same(command, strings.Split(want, "\n"), strings.Split(got, "\n"))
		}
		trimmed := strings.Contains(command, f.Marks["trimmed"]) || strings.Contains(command, f.Marks["after trimmed"])
		if strings.Contains(notes, "unconfirmed") != trimmed {
			f.t.Errorf("%s rests on a trimmed outbox: %t, but it says:\n%s", command, trimmed, notes)
		}
	}
	got, _ := ask("replay --verify --json --to " + f.Marks["last"])
	report := decode[job](f.t, got).Report
	f.same("the digest", f.Digest, report.Digest)
	if !slices.ContainsFunc(report.Unverified, func(u replay.Unverified) bool { return u.Why == replay.OtherVersion && u.Differences > 0 }) {
		f.t.Errorf("today's rules agree with all of the fixture, so it proves little: %+v", report)
	}
	ask("replay --verify")
}

// checkBackTest plays ranges, each of which must end with what the release served then.
func (f *fixture) checkBackTest() {
	for _, marks := range [][2]string{{"first", "behind the play"}, {"behind the play", "after checkpoint"}, {"impossible", "last"}} {
		listen := "127.0.0.1:" + testenv.Port(f.t)
		player := exec.CommandContext(f.t.Context(), string(f.program), "replay", "--data", f.path("data"), "--serve", "--listen", listen,
			"--speed", "max", "--subscribers", "0", "--from", f.Marks[marks[0]], "--to", f.Marks[marks[1]])
		must(f.t, player.Start())
		f.t.Cleanup(func() { _ = player.Wait() }) // The test's end kills it.
		await(f.t, "the replay to end", func() bool {
			state, _ := fetch("http://" + listen + "/v1/replay")
			return strings.Contains(state, `"ended"`)
		})
		got, err := fetch("http://" + listen + "/v1/markets")
		must(f.t, err)
		f.same("the markets at "+marks[1], decode[object](f.t, f.Served[marks[1]]), decode[object](f.t, got), "expires_at")
	}
}
