//go:build linux

package blackbox

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// waitTimeout is far more than anything should take. Times are reported, and not asserted.
const waitTimeout = 90 * time.Second

// askEvery spaces out the looks that make work for other processes.
const askEvery = 250 * time.Millisecond

// site is the processes, providers and clients of one test, and their judge.
type site struct {
	t          testing.TB
	judge      *judge
	processes  []*process
	nats       []*natsServer
	background sync.WaitGroup
	// linked is set if services reach NATS through links that can fail.
	linked bool
	// olderProgram, if set, is what services start with in place of today's.
	olderProgram string
}

func newSite(t testing.TB) *site {
	testenv.SkipUnderRace(t)
	s := &site{t: t, judge: newJudge()}
	t.Cleanup(func() {
		if s.background.Wait(); !t.Failed() {
			s.verify()
		}
	})
	return s
}

// turns bounds how many of the shorter tests run beside the fault cycles.
var turns = make(chan struct{}, 3)

func newShortSite(t *testing.T) *site {
	t.Parallel()
	turns <- struct{}{}
	t.Cleanup(func() { <-turns })
	return newSite(t)
}

// every repeats something until the test ends.
func (s *site) every(period time.Duration, do func()) {
	s.background.Go(func() {
		for ticks := time.Tick(period); s.t.Context().Err() == nil; <-ticks {
			do()
		}
	})
}

func (s *site) verify() {
	s.t.Helper()
	var text string
	s.judge.locked(func() {
		for _, b := range s.judge.breaches {
			text += fmt.Sprintf("\n%s: %s", b.checker, b.detail)
		}
	})
	if text != "" {
		s.t.Fatal("a promise was broken:" + text)
	}
}

// await also ends the test as soon as a promise is broken, or a process ends by itself.
func (s *site) await(what string, done func() bool) {
	s.t.Helper()
	s.awaitEvery(50*time.Millisecond, what, done)
}

func (s *site) awaitEvery(period time.Duration, what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(waitTimeout); !done(); time.Sleep(period) {
		s.verify()
		for _, p := range s.processes {
			if !p.mayEnd && p.hasEnded() {
				s.t.Fatalf("%s ended (%v) during the wait for %s", p.name, p.cmd.ProcessState, what)
			}
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// briefly is for one call, which may never be answered.
func (s *site) briefly() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Second)
	s.t.Cleanup(cancel)
	return ctx
}

// try repeats something until it succeeds.
func (s *site) try(what string, call func() error) {
	s.t.Helper()
	var err error
	defer func() {
		if err != nil {
			s.t.Logf("the last try: %v", err)
		}
	}()
	s.awaitEvery(askEvery, what, func() bool {
		err = call()
		return err == nil
	})
}

// awaitOpen waits until each client has newer prices than now, and has had a bet accepted.
func (s *site) awaitOpen(p *provider, clients ...*client) {
	s.t.Helper()
	since := time.Now()
	for _, c := range clients {
		s.await(c.name+" to bet on "+p.feed, func() bool { return c.open(p, since) && c.hasBet(p, since) })
	}
}

// service is one `oddspine serve`, which keeps its ports and its store through a restart.
type service struct {
	*process
	address, ops     string
	admin            *admin.Client
	toNATS, provider *link
}

// serve starts a service on the site's NATS, and on a provider unless that is nil.
func (s *site) serve(name string, p *provider, args ...string) *service {
	v := &service{
		address: "127.0.0.1:" + testenv.Port(s.t), ops: "http://127.0.0.1:" + testenv.Port(s.t),
		toNATS: newLink(s.t), provider: newLink(s.t),
	}
	var urls []string
	for _, server := range s.nats {
		address := server.address
		if s.linked {
			address = v.toNATS.to(address)
		}
		urls = append(urls, "nats://"+address)
	}
	all := []string{"serve", "--nats", strings.Join(urls, ","), "--data", s.t.TempDir(), "--listen", v.address, "--ops-listen", strings.TrimPrefix(v.ops, "http://")}
	if p != nil {
		all = append(all, "--feed", p.feed+"=native:tcp://"+v.provider.to(p.address), "--ttl", feedTTL.String())
	}
	var err error
	v.admin, err = admin.NewClient(v.ops)
	must(s.t, err)
	v.process = s.newProcess(name, cmp.Or(s.olderProgram, program(s.t, "oddspine")), append(all, args...)...)
	v.start()
	return v
}

// status is zero if the service does not answer.
func (v *service) status() admin.Status {
	status, _ := v.admin.Status(v.site.briefly())
	return status
}

// awaitStandby waits until the service stands by, and has had the time to see a writer.
func (v *service) awaitStandby() {
	v.site.t.Helper()
	v.site.awaitEvery(askEvery, v.name+" to stand by", func() bool {
		status := v.status()
		return status.Role == "standby" && status.Ready && len(status.Shards) > 0
	})
}

// hold returns the moment that the writer has acknowledged a hold.
func (s *site) hold(writer func() *service, id string) {
	s.t.Helper()
	s.try("a hold on "+id, func() error {
		receipt, err := writer().admin.Hold(s.briefly(), admin.Hold{Hold: engine.Hold{Scope: market.Scope{Market: id}, Reason: "test"}})
		s.judge.locked(func() {
			if _, held := s.judge.holds[id]; err == nil && !held {
				s.judge.holds[id] = hold{time.Now(), receipt.Position}
			}
		})
		return err
	})
}

// release lifts whatever is on a scope.
func (s *site) release(writer func() *service, scope market.Scope) {
	s.t.Helper()
	s.judge.locked(func() { delete(s.judge.holds, scope.Market) })
	s.try("the release of "+scope.String(), func() error {
		v := writer()
		_, _ = v.admin.Release(s.briefly(), admin.Release{Release: engine.Release{Scope: scope, All: true}}) // An earlier try may have done it.
		list, err := v.admin.Holds(s.briefly(), "")
		for _, h := range list.Holds {
			if h.Scope == scope {
				return fmt.Errorf("%s is still in force", h.ID)
			}
		}
		return err
	})
}
