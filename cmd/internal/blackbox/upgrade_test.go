//go:build linux

package blackbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
)

// upgrade stops a service and starts today's program on its store and ports.
func (v *service) upgrade() {
	v.site.t.Helper()
	v.terminate()
	v.argv[0] = program(v.site.t, "oddspine")
	v.start()
}

// awaitRefusal waits until a gateway has said why it cannot serve the log, and its client has no price left.
func (s *site) awaitRefusal(gateway *service, c *client, p *provider, why string) {
	s.t.Helper()
	s.await(gateway.name+" to say "+why, func() bool { return gateway.said(why) })
	s.await("the prices of "+gateway.name+" to expire", func() bool {
		return !c.quote(p.market(matchedMarket)).usable(time.Now()) && !c.quote(p.market(plainMarket)).usable(time.Now())
	})
}

// The steps are those of the changelog. The judge sees to it that no revision goes back, and that the
// held market is never open.
func TestAClusterUpgradesFromTheLastRelease(t *testing.T) {
	s := newShortSite(t)
	s.olderProgram = testenv.Build(t, testenv.ReleaseSource(t), "./cmd/oddspine")
	s.startNATSCluster(false)
	p := s.startProvider("acme")
	leader := s.serve("leader", p, "--role", "writer", "--or-standby")
	early := s.serve("the early gateway", nil, "--role", "gateway")
	late := s.serve("the late gateway", nil, "--role", "gateway")
	earlyClient := s.watch("the early client", early)
	lateClient := s.watch("the late client", late)
	s.awaitOpen(p, earlyClient, lateClient)
	standby := s.serve("standby", p, "--role", "standby", "--or-standby")
	standby.awaitStandby()
	s.hold(leader.self, p.market(heldMarket))
	awaitOpenAndHeld := func(c *client) {
		t.Helper()
		s.awaitOpen(p, c)
		s.await(c.name+" to see the hold", func() bool { return c.quote(p.market(heldMarket)).held() })
	}

	standby.upgrade()
	early.upgrade()
	s.awaitRefusal(early, earlyClient, p, "written by an older version")
	standby.awaitStandby()
	awaitOpenAndHeld(lateClient)

	leader.upgrade()
	awaitOpenAndHeld(earlyClient)
	s.awaitRefusal(late, lateClient, p, "written by a newer version")
	s.serve("a forgotten standby", p, "--role", "standby").awaitExit(1, "written by a newer version")

	late.upgrade()
	awaitOpenAndHeld(lateClient)

	// Both stores must be able to lead.
	if leader.status().Term != 0 {
		leader, standby = standby, leader
	}
	leader.awaitStandby()
	standby.terminate()
	awaitOpenAndHeld(lateClient)
}

func TestClientsOfTheLastReleaseWork(t *testing.T) {
	source := testenv.ReleaseSource(t)
	s := startSmallSite(t)
	id := s.provider.market(plainMarket)
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	run := func(path string, args ...string) {
		p := s.newProcess(filepath.Base(path), path, args...)
		p.start()
		p.awaitExit(0, "accepted")
	}
	run(testenv.Build(t, source, filepath.Join(testdata, "bettor.go")), s.gateway.address, id)

	compiler := filepath.Join(testenv.Workspace(t), "node_modules/typescript/bin/tsc")
	node := testenv.Program(t, "node")
	library := t.TempDir()
	must(t, os.WriteFile(filepath.Join(library, "package.json"), []byte(`{"type":"module"}`), 0o600))
	build := s.newProcess("tsc", node, compiler, "-p", filepath.Join(source, "distribution/ts/tsconfig.build.json"), "--noCheck", "--outDir", library)
	build.start()
	build.awaitExit(0)
	run(node, filepath.Join(testdata, "bettor.mjs"), filepath.Join(library, "index.js"), s.gateway.address, id)
}
