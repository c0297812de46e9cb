//go:build linux

package blackbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/market"
)

const resultsStream = "ODDSPINE_RESULTS"

// say sends a change to some market along with the next price.
func (p *provider) say(change string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.extra += "," + change
}

// settlementJob polls with its cursor, on whichever gateway it is given.
type settlementJob struct {
	*site
	provider *provider
	cursor   string
	read     []market.Result
	want     []string
}

func (v *service) sdk() *sdk.Client {
	c, err := sdk.New(sdk.Config{URLs: []string{v.address}})
	must(v.site.t, err)
	return c
}

// settle has the provider give a result, and waits until the writer has it on disk.
func (j *settlementJob) settle(gateway *service, id, change, want string) {
	j.t.Helper()
	j.provider.say(fmt.Sprintf(`{"id":%q,%s}`, id, change))
	j.await("the result "+want, func() bool {
		q, err := gateway.sdk().Market(j.briefly(), "acme:"+id)
		return err == nil && describeOutcome(q.Market, q.Name, q.Selections) == want
	})
	j.want = append(j.want, want)
}

func describeOutcome(id, name string, selections []market.Selection) string {
	text := id + " " + name
	for _, s := range selections {
		text += fmt.Sprintf(", %s %s%s", s.Name, s.Status, s.DeadHeatFactor)
	}
	return text
}

// catchUp fails the test unless the job has by then read just what was settled, in order.
func (j *settlementJob) catchUp(gateway *service) {
	j.t.Helper()
	j.awaitEvery(askEvery, "the job to catch up", func() bool {
		page, err := gateway.sdk().Results(j.briefly(), j.cursor)
		if err != nil {
			return false
		}
		j.cursor = page.Next
		j.read = append(j.read, page.Results...)
		return len(j.read) >= len(j.want)
	})
	var got []string
	last := map[string]string{}
	for _, r := range j.read {
		got = append(got, describeOutcome(r.Market, r.Name, r.Selections))
		if r.Supersedes != last[r.Market] {
			j.t.Fatalf("%s supersedes %q, want %q", r.ID, r.Supersedes, last[r.Market])
		}
		last[r.Market] = r.ID
	}
	if !slices.Equal(got, j.want) {
		j.t.Fatalf("the job read\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(j.want, "\n"))
	}
}

func (s *site) awaitGone(gateway *service, id string) {
	s.t.Helper()
	s.await(id+" to be removed", func() bool {
		_, err := gateway.sdk().Market(s.briefly(), id)
		return err != nil && strings.Contains(err.Error(), "not found")
	})
}

func TestResultsAndChecksOutliveEveryFault(t *testing.T) {
	const (
		deadHeat = `"name":"Race","status":"closed","selections":[{"id":"h","name":"Ann","status":"won","dead_heat_factor":"0.5"},{"id":"a","name":"Bo","status":"lost"}]`
		settled  = " Race, Ann won0.5, Bo lost"
	)
	s := newShortSite(t)
	s.startNATSCluster(false)
	p := s.startProvider("acme")
	feeds := fmt.Sprintf("feeds: [{name: acme, kind: native, target: 'tcp://%s', ttl: %v, drop_after: 3s}]", p.address, feedTTL)
	writer := s.serve("writer", nil, "--role", "writer", "--or-standby", "--config", s.file("oddspine.yaml", []byte(feeds)))
	gateways := []*service{s.serve("gateway0", nil, "--role", "gateway"), s.serve("gateway1", nil, "--role", "gateway")}
	viewer := s.watch("the client", gateways[0])
	s.awaitOpen(p, viewer)
	job := &settlementJob{site: s, provider: p}

	job.settle(gateways[0], "r1", deadHeat, "acme:r1"+settled)
	job.catchUp(gateways[0])
	s.insist([]string{"check", "acme:m1", "a", "1.5", "--ref", "slip-1", "--meta", `{"stake":25}`, "--url", gateways[0].address}, 0)

	// The writer is killed the moment that it has a result, whether or not JetStream has that yet.
	job.settle(gateways[0], "r2", deadHeat, "acme:r2"+settled)
	writer.kill()
	writer.start()
	s.awaitOpen(p, viewer)
	job.catchUp(gateways[1])

	// A correction says only what has changed, of a market that has been removed.
	s.awaitGone(gateways[0], "acme:r1")
	job.settle(gateways[0], "r1", `"selections":[{"id":"a","status":"void"}]`, "acme:r1 Race, Ann won0.5, Bo void")
	job.catchUp(gateways[0])

	// The stream is refilled in an atomic batch, on three replicas.
	s.deleteStream(resultsStream)
	job.settle(gateways[0], "r3", deadHeat, "acme:r3"+settled)
	job.catchUp(gateways[1])

	standby := s.serve("standby", p, "--role", "standby")
	standby.awaitStandby()
	evidence := []string{`"meta":{"stake":25}`, `"quotes":[{"market":"acme:m1"`, `"back":[["1.5",null]]`}
	s.insist([]string{"replay", "--check", "slip-1", "--json", "--ops", standby.ops}, 0, evidence...)
	backup := filepath.Join(t.TempDir(), "backup")
	s.command("backup", backup, "--ops", standby.ops).awaitExit(0)
	s.command("replay", "--check", "slip-1", "--json", "--data", backup).awaitExit(0, evidence...)
	s.command("restore", backup, "--data", t.TempDir()).awaitExit(0)

	// After the takeover the provider repeats one result, and corrects another that the new writer never held.
	writer.kill()
	s.awaitEvery(askEvery, "the takeover", func() bool { return standby.status().Term != 0 })
	s.awaitOpen(p, viewer)
	p.say(`{"id":"r3",` + deadHeat + `}`)
	job.settle(gateways[0], "r2", `"selections":[{"id":"h","dead_heat_factor":"0.25"}]`, "acme:r2 Race, Ann won0.25, Bo lost")
	job.catchUp(gateways[1])

	// Only the new writer's copy is left to refill both streams from.
	s.deleteStream(resultsStream)
	s.deleteStream("ODDSPINE_CHECKS")
	job.settle(gateways[0], "r4", deadHeat, "acme:r4"+settled)
	job.catchUp(gateways[0])
	late := &settlementJob{site: s, want: job.want}
	late.catchUp(gateways[1])
	s.insist([]string{"results", "--url", gateways[0].address}, 0, `"supersedes":"acme:r2@`, "--after")
	s.insist([]string{"replay", "--check", "slip-1", "--json", "--ops", standby.ops}, 0, evidence...)
	s.insist([]string{"replay", "--verify", "--ops", standby.ops}, 0)

	s.try("the history of a market from before the takeover", func() error {
		h, err := gateways[0].sdk().History(s.briefly(), market.HistoryQuery{Market: p.market(plainMarket)})
		if err == nil && (!h.OpeningUnknown || h.Opening != nil) {
			t.Errorf("it has the opening %+v, and unknown is %v", h.Opening, h.OpeningUnknown)
		}
		return err
	})
}
