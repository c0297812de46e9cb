package main

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

// console runs an operator's commands against a process.
type console struct {
	t *testing.T
	p *process
}

// run returns the output, which must match a pattern.
func (c console) run(status int, line, input, pattern string) string {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), "oddspine", append(strings.Fields(line), "--ops", c.p.Ops)...)
	cmd.Stdin, cmd.Env = strings.NewReader(input), append(cmd.Environ(), "GORACE=atexit_sleep_ms=0")
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !regexp.MustCompile("(?s)"+pattern).Match(output) {
		c.t.Fatalf("%s: %v, want status %d and %q:\n%s", line, err, status, pattern, output)
	}
	return string(output)
}

func TestMapCommands(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	p := startProcess(ctx, t, "demo", "--data", t.TempDir(), "--outage-after", "1h")
	for event := range p.subscribe(ctx, t, client.Filter{Feeds: []string{"zenith"}}).Events() {
		if event.Quote != nil {
			break
		}
	}
	c := console{t, p}
	c.run(0, "map list", "", `only alike\n  zenith:7005 +The Hornets v Blackburn Rovers .* UTC .*swapped\)\n  acme:e5 +Blackburn v Watford.*review: 1\.`)
	c.run(0, "map list --all", "", `c:main:soccer\.arsenal\S+\n  acme:e1 [^\n]*\n  zenith:7001 `)
	var queue listing
	mustSucceed(t, json.Unmarshal([]byte(c.run(0, "map list --json", "", "")), &queue))
	id := queue.Suggestions[0].ID
	c.run(1, "map accept "+id+" 0123", "", `"0123" is not in the review queue`)
	c.run(2, "map accept "+id+" --swapped", "", "only for accepting a source and a target")
	c.run(2, "map reject acme:e1", "", "two sources")
	c.run(0, "map reject --by ann "+id, "", "zenith:7005 and acme:e5 are different events")
	c.run(0, "map list", "", "^Nothing waits")
	c.run(0, "map import - --by bob", "Ruling;Source;Target\nundecided;zenith:7005;acme:e5", "imported: 1")

	file := c.run(0, "map export", "", "\nzenith:7005,acme:e5,,swapped,the names are only alike,The Hornets v")
	rule := func(ruling string) string { return strings.Replace(file, "e5,,", "e5,"+ruling+",", 1) }
	c.run(0, "map import -", file, "imported: 0. Rows skipped for having none: 1.\n$")
	c.run(2, "map import -", rule("same"), "line 2: the ruling is same, but home and away look swapped")
	c.run(2, "map import -", rule("yes")+"a:1,b:1,maybe\nnofeed,b:1,no\nacme:e5,zenith:7005,no", `nothing was imported.*line 3: .*"maybe".*line 4: .*line 5: .*on line 2`)
	c.run(0, "map list", "", id)
	c.run(0, "map import - --by cy --json", rule("Yes"), `"ruling":"swapped"`)
	c.run(0, "map list --all", "", `\n  acme:e5 [^\n]*\n  zenith:7005 [^\n]*swapped\)\n.*Nothing waits`)

	c.run(0, "handoff --from acme --to zenith --by di", "", "Handed off to zenith")
	c.run(1, "handoff --market c:none", "", "no canonical market")
	c.run(0, "map unlink zenith:7005 --by ed", "", "event of its own")
	c.run(1, "map unlink zenith:7005", "", "linked to no other event")
	c.run(0, "map accept zenith:7005 acme:e5 --swapped --by flo", "", "home and away swapped")
	c.run(0, "map why zenith:7005", "", `joined: .*an operator's ruling, but the names are only alike\n  acme:e5`)
	c.run(0, "map undo zenith:7005", "", "judged afresh")
	c.run(0, "map why zenith:7005 acme:e5", "", `review: similar names, .*but the names are only alike`)
	c.run(0, "map accept zenith:7005 acme:e5 --remember", "", "spellings are remembered")
	c.run(0, "map list --all", "", `Remembered spellings:\n  The Hornets +Watford +soccer`)
	c.run(0, "map forget the-hornets", "", "no longer remembered")
	c.run(1, "map forget the-hornets", "", "is not remembered")
	c.run(1, "map accept-market zenith:none acme:m1", "", `no feed has the market "zenith:none"`)
	c.run(0, "map reject zenith:1 acme:e5 --by gus", "", "No feed lists these now.*: zenith:1\n")
	mustSucceed(t, p.stop(syscall.SIGTERM))
	if got, want := journaledBy(t, p.Data), strings.Fields("ann bob cy di ed flo gus"); !slices.Equal(got, want) {
		t.Errorf("the journal has commands by %q", got)
	}
}

// journaledBy returns who gave each command, leaving out whoever runs the test.
func journaledBy(t *testing.T, data string) (names []string) {
	s, err := shard.Open(shard.Config{Dir: filepath.Join(data, "store"), Decoders: providers.NewDecoder})
	mustSucceed(t, err)
	defer s.Close()
	_, err = s.Begin(0)
	mustSucceed(t, err)
	mustSucceed(t, s.Archive.Journal(0, func(in *engine.Input) error {
		if in.Kind == engine.Order && in.Command.By != operator() {
			names = append(names, in.Command.By)
		}
		return nil
	}))
	return names
}

func TestDemoFailsOverAndBack(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // Long enough for a second outage.
	defer cancel()
	p := startProcess(ctx, t, "demo", "--outage-after", "2s", "--outage-for", "1s", "--failover-quiet", "100ms")
	story, id := []string{"open acme", "suspended acme", "open zenith", "open acme"}, ""
	for event := range p.subscribe(ctx, t, client.Filter{Canonical: new(true)}).Events() {
		if q := event.Quote; q != nil && isTheFirstMatch(q) && q.Status.String()+" "+q.Feed == story[0] {
			if id, story = q.Market, story[1:]; len(story) == 0 {
				break
			}
		}
	}
	mustSucceed(t, p.stop(syscall.SIGTERM))
	if tour := p.stdout.String(); len(story) > 0 || !strings.Contains(tour, "/v1/markets/"+id+"\n") {
		t.Errorf("never saw %q of %s, after %s", story, id, tour)
	}
}

func isTheFirstMatch(q *market.Quote) bool {
	return q.Source == "acme:m1" || q.Source == "zenith:90001"
}
