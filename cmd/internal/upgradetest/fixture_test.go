//go:build unix

package upgradetest

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
)

var remake = flag.Bool("remake", false, "makes the fixture again, with the last release built from git")

const (
	fixturePath = "testdata/release.zip"

	keepAll = "journal: {age: forever}"
	// smallJournal makes a checkpoint due after checkpointBytes.
	smallJournal    = "journal: {age: forever, size: 2MiB}"
	checkpointBytes = 256 << 10

	// The canonical markets. Both feeds have the first two, and a ruling joins the third.
	york    = "c:main:basketball.york.bath.21000101T0000:moneyline2"
	leeds   = "c:main:basketball.leeds.hull.21000101T0000:moneyline2"
	watford = "c:main:basketball.watford.derby.21000101T0000:moneyline2"

	// exchange has five levels a side, of which three are served.
	exchange = `{"id":"x","name":"Outright","size_unit":"GBP","selections":[{"id":"1","name":"Stoke",` +
		`"back":[["3","10"],["2.9","20"],["2.8","30"],["2.7","40"],["2.6","50.5"]],` +
		`"lay":[["3.1","11"],["3.2","21"],["3.3","31"],["3.4","41"],["3.5","51"]]}]}`

	sightings = `{"url":"https://example.com/a","published_at":20,"seen_at":200,"body":"second"}
{"url":"https://example.com/a","published_at":10,"seen_at":100,"body":"first"}
{"url":"https://example.com/b","published_at":30,"seen_at":300,"body":"other"}
`
	// laterSightings give the right records only if the store has kept all of the earlier ones.
	laterSightings = sightings + `{"url":"https://example.com/a","published_at":40,"seen_at":400,"body":"third"}
{"url":"https://example.com/b","published_at":5,"seen_at":50,"body":"older"}
`
)

// answers is what the release said about the fixture.
type answers struct {
	// Marks name positions in the journal.
	Marks map[string]string
	// Records and Quotes have what commands printed, by their arguments. Quotes depend on the engine's rules.
	Records, Quotes map[string]string
	// Served has the markets as the gateway served them at some marks.
	Served map[string]string
	// Restarted has replies, by route, of a service that was started on the data and heard from no provider.
	Restarted map[string]string
	// Digest is that of the journal up to the mark "last".
	Digest string
	// Pages is the output for laterSightings.
	Pages string
}

func winner(id, home, away string) string {
	return fmt.Sprintf(`{"id":%q,"name":"Winner","market_type":"moneyline",`+
		`"event":{"id":"e-%[1]s","sport":"basketball","home":%[2]q,"away":%[3]q,"start":4102444800000},`+
		`"selections":[{"id":"h","name":%[2]q,"price":"1.5"},{"id":"a","name":%[3]q,"price":"2.6"}]}`, id, home, away)
}

// list has both providers send their snapshots.
func (s *service) list(seq int) {
	s.t.Helper()
	s.acme.snapshot(seq, winner("m1", "York", "Bath"), winner("m2", "Leeds", "Hull"), winner("m3", "Watford", "Derby"),
		winner("m4", "Luton", "Wigan"), exchange)
	s.awaitQuote("acme:m1", `"status":"open"`)
	s.zenith.snapshot(seq, winner("z1", "York", "Bath"), winner("z2", "Leeds", "Hull"), winner("z3", "The Hornets", "Derby"))
	s.awaitQuote("zenith:z1", `"status":"open"`)
}

// reprice changes acme's home price, and returns the revision.
func (s *service) reprice(id, price string) string {
	s.t.Helper()
	s.acme.delta(fmt.Sprintf(`{"id":%q,"selections":[{"id":"h","price":%q}]}`, id, price))
	return s.awaitQuote("acme:"+id, `[["`+price+`",`)
}

// checkpoint journals enough white space for one to be due, and waits for it.
func (s *service) checkpoint() {
	s.t.Helper()
	made := func() string {
		_, rest, _ := strings.Cut(s.get("/metrics"), "\noddspine_store_checkpoints_total")
		line, _, _ := strings.Cut(rest, "\n")
		return line
	}
	before := made()
	s.acme.send("heartbeat", strings.Repeat(" ", checkpointBytes))
	await(s.t, "a checkpoint", func() bool { return made() != before })
}

func TestMakeFixture(t *testing.T) {
	if !*remake {
		t.Skip("give -remake to make the fixture again")
	}
	release := program(testenv.Build(t, testenv.ReleaseSource(t), "./cmd/oddspine"))
	folder := t.TempDir()
	a := &answers{
		Marks: map[string]string{}, Records: map[string]string{}, Quotes: map[string]string{},
		Served: map[string]string{}, Restarted: map[string]string{},
	}
	a.runWithShortOutbox(release.serve(t, filepath.Join(folder, "data"), "3", smallJournal+", outbox: {age: 1s}"))
	a.runMatchDay(release.serve(t, filepath.Join(folder, "data"), "3", smallJournal), filepath.Join(folder, "backup"))
	release.run(t, sightings, "pages", "--data", filepath.Join(folder, "pages"))

	// Asking changes a store, so a copy is asked.
	scratch := t.TempDir()
	must(t, os.CopyFS(scratch, os.DirFS(folder)))
	a.askStore(t, release, filepath.Join(scratch, "data"))
	a.askRestarted(release.serve(t, filepath.Join(scratch, "data"), "all", keepAll))
	a.Pages, _ = release.run(t, laterSightings, "pages", "--data", filepath.Join(scratch, "pages"))

	text, err := json.MarshalIndent(a, "", " ")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, "answers.json"), text, 0o600))
	var zipped bytes.Buffer
	files := zip.NewWriter(&zipped)
	must(t, files.AddFS(os.DirFS(folder)))
	must(t, files.Close())
	must(t, os.WriteFile(fixturePath, zipped.Bytes(), 0o600))
}

// runWithShortOutbox leaves a range whose outbox is trimmed, on both sides of a checkpoint.
func (a *answers) runWithShortOutbox(s *service) {
	s.list(0)
	s.reprice("m1", "1.51")
	s.checkpoint()
	a.Marks["trimmed"] = s.reprice("m1", "1.52")
	last := s.reprice("m2", "1.53")
	await(s.t, "the outbox to be trimmed", func() bool {
		time.Sleep(5 * time.Second) // Each look goes on the audit list.
		return strings.Contains(s.command("replay", "--verify", "--from", last, "--to", last, "--json"), "outbox_trimmed")
	})
	s.stop()
}

func (a *answers) runMatchDay(s *service, backup string) {
	mark := func(name, revision string) {
		a.Marks[name] = revision
		a.Served[name] = s.get("/v1/markets")
	}
	s.list(100)
	mark("after trimmed", s.reprice("m1", "1.54"))
	s.checkpoint()
	mark("first", s.reprice("m1", "1.55"))

	s.command("map", "accept", "zenith:e-z3", "acme:e-m3", "--by", "ann")
	mark("ruling", s.awaitQuote("zenith:z3", watford))
	s.program.run(s.t, "", "check", "acme:m1", "h", "1.55", "--ref", "bet-1", "--url", s.url)
	s.acme.delta(`{"id":"x","selections":[{"id":"1","back":[["3","0"]]}]}`)
	mark("ladder", s.awaitQuote("acme:x", `["2.7","40"]`))

	// Today's rules would suspend both of these.
	s.reprice("m1", "150")
	mark("impossible", s.awaitQuote(york, `"status":"open"`, `"150"`))
	s.program.run(s.t, "", "check", york, "home", "150", "--ref", "bet-2", "--url", s.url)
	s.zenith.delta(`{"id":"z2","in_play":true}`)
	s.awaitQuote("zenith:z2", `"in_play":true`)
	s.reprice("m2", "1.56")
	mark("behind the play", s.awaitQuote(leeds, `"status":"open"`, `"in_play":false`, `"source":"acme:m2"`, `"1.56"`))
	s.checkpoint()
	mark("after checkpoint", s.reprice("m1", "160"))

	// A gap suspends the stream, until the missing delta comes.
	s.acme.seq++
	s.acme.delta(`{"id":"m3","selections":[{"id":"h","price":"1.58"}]}`)
	mark("gap", s.awaitQuote("acme:m3", `"gap"`))
	s.acme.seq -= 2
	s.acme.delta(`{"id":"m1","selections":[{"id":"h","price":"1.57"}]},{"id":"m2","in_play":true}`)
	s.acme.seq++
	mark("mended", s.awaitQuote("acme:m3", `"status":"open"`, `"1.58"`))
	s.zenith.write(`{"seq":`)
	s.awaitQuote("zenith:z1", `"gap"`)
	s.zenith.delta(`{"id":"z1","selections":[{"id":"h","price":"1.49"}]}`)
	s.awaitQuote("zenith:z1", `"status":"open"`, `"1.49"`)

	s.acme.delta(`{"id":"m4","status":"closed","selections":[{"id":"h","status":"won"},{"id":"a","status":"lost"}]}`)
	mark("result", s.awaitQuote("acme:m4", `"won"`))
	s.command("hold", "--market", leeds, "--reason", "floodlights", "--by", "ann")
	s.checkpoint()
	s.command("hold", "--market", watford, "--selection", "away", "--reason", "injury", "--by", "bob")
	mark("held", s.awaitQuote(watford, `"name":"Derby","status":"suspended"`))
	mark("last", s.reprice("m1", "1.59"))
	s.command("backup", backup)
	s.stop()
}

func (a *answers) askStore(t *testing.T, release program, data string) {
	ask := func(into map[string]string, words ...string) {
		command := strings.Join(words, " ")
		into[command], _ = release.run(t, "", append(strings.Fields(command), "--data", data)...)
	}
	ask(a.Records, "replay --json --check bet-1")
	ask(a.Records, "replay --json --check bet-2")
	ask(a.Records, "replay --json --unreadable --to", a.Marks["last"])
	ask(a.Records, "replay --json --raw --revision", a.Marks["mended"])
	ask(a.Records, "replay --json --raw --market acme:m1 --revision", a.Marks["last"])
	ask(a.Records, "replay --json --raw --market", york, "--revision", a.Marks["impossible"])
	for _, position := range a.Marks {
		ask(a.Quotes, "replay --json --at", position)
		ask(a.Quotes, "replay --json --revision", position)
	}
	kept := "--from " + a.Marks["after trimmed"] + " --to " + a.Marks["last"]
	ask(a.Quotes, "replay --json --market", york, kept)
	ask(a.Quotes, "replay --json --feed zenith", kept)
	ask(a.Quotes, "replay --export - --output csv", kept)
	report, _ := release.run(t, "", "replay", "--verify", "--json", "--to", a.Marks["last"], "--data", data)
	a.Digest = decode[job](t, report).Report.Digest
}

func (a *answers) askRestarted(s *service) {
	routes := []string{"/v1/markets", "/admin/holds", "/admin/map", "/admin/audit"}
	for _, id := range []string{york, leeds, "acme:m1", "acme:m4", "acme:x"} {
		routes = append(routes, "/v1/markets/"+id+"/history?to="+fmt.Sprint(s.ingestTime(a.Served["last"])))
	}
	for _, route := range routes {
		a.Restarted[route] = s.get(route)
	}
	s.stop()
}

// ingestTime returns the latest in a list of markets.
func (s *service) ingestTime(list string) (latest int64) {
	for _, q := range decode[struct {
		Markets []struct {
			IngestTime int64 `json:"ingest_time"`
		}
	}](s.t, list).Markets {
		latest = max(latest, q.IngestTime)
	}
	return latest
}
