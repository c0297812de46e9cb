package fanout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
)

// checkScope fails on a message about anything outside the client's scope. It does not
// rely on the Scope's own methods.
func (c *client) checkScope(m *protocol.Message) {
	scope := c.options.Scope
	if scope == nil {
		return
	}
	allows := func(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }
	visible := func(q *market.Quote) bool {
		return q != nil && allows(scope.Feeds, q.Feed) && allows(scope.Sports, q.Event.Sport)
	}
	for _, e := range m.Expires {
		if !allows(scope.Feeds, e.Feed) {
			c.Fatalf("%+v was sent %s", scope, m.Raw)
		}
	}
	if m.Market == "" {
		return
	}
	shard := shardOf(m.Market)
	for position, state := range c.world.states[shard] {
		// Only a removal may be about a market that was once in the scope and is no longer.
		if visible(state[m.Market]) && (position == m.Revision || m.Type == protocol.TypeRemoved && position >= c.since[shard]) {
			return
		}
	}
	c.Fatalf("%+v was sent %s", scope, m.Raw)
}

func TestLimitedClientsGetAllOfTheirScopeAndNothingElse(t *testing.T) {
	feeds, sports := protocol.NewScope([]string{"g", "h"}, nil), protocol.NewScope(nil, []string{"tennis"})
	both := protocol.NewScope([]string{"f"}, []string{"soccer"})
	resumes := 0
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			for _, c := range play(t, rand.New(rand.NewPCG(seed, 1)), 1, []protocol.Options{
				{}, {Scope: feeds}, {Scope: sports}, {Scope: both, Interval: time.Hour}, {Scope: both, Lossless: true},
			})[1:] {
				resumes += c.resumes
			}
		})
	}
	if resumes < 100 {
		t.Errorf("only %d subscriptions were resumed", resumes)
	}
}

func following(feed string) *market.Quote {
	q := scripted.Quote("c:one:1", 200)
	q.Feed = feed
	return q
}

func TestAResumeTellsOnlyOfWhatLeftTheScope(t *testing.T) {
	r, w := loadedRig(t, "f:1", "g:1")
	w.Next().Set(following("f"))
	r.publish()
	options := protocol.Options{Scope: protocol.NewScope([]string{"f"}, nil)}
	p := r.connect(options)
	p.subscribe("a", "")
	p.expect("quote c:one:1@12; quote f:1@11; synced a false; heartbeat [{f 4000}]")
	p.conn.Close()

	w.Next().Set(following("g"))
	w.Next().Remove("g:1")
	w.Next().Remove("c:one:1")
	w.Next()
	r.publish()
	again := r.connect(options)
	again.subscribe("a", p.cursor)
	again.expect("removed c:one:1@16; synced a true; heartbeat [{f 4000}]")

	for _, scope := range []*protocol.Scope{nil, protocol.NewScope([]string{"f", "x"}, nil)} {
		other := r.connect(protocol.Options{Scope: scope})
		other.subscribe("a", again.cursor)
		if messages := other.next(); messages[0].Market != "f:1" || messages[1].Resumed {
			t.Errorf("a cursor of another scope gave %+v", messages)
		}
	}
}

func TestASightingHoldsUntilTheMarketLeavesTheScope(t *testing.T) {
	r, w := loadedRig(t)
	w.Next().Set(following("f"))
	r.publish()
	sighting, seen := r.hub.view.Sight("c:one:1", protocol.NewScope([]string{"f", "h"}, nil))
	expect := func(revision uint64, want string) {
		t.Helper()
		if got := fmt.Sprint(sighting.Stayed(revision)); !seen || got != want {
			t.Fatalf("at %d: %s, want %s", revision, got, want)
		}
	}
	expect(12, "true true")
	expect(13, "false false")
	w.Next().Set(following("h"))
	r.publish()
	expect(13, "true true")
	w.Next().Set(following("g"))
	w.Next().Set(following("f"))
	r.publish()
	expect(14, "false true")
}

func TestAHubThatLoadedAfterALimitedCursorSendsEverything(t *testing.T) {
	r, w := loadedRig(t, "f:1", "f:2")
	options := protocol.Options{Scope: protocol.NewScope(nil, []string{"soccer"})}
	p := r.connect(options)
	p.subscribe("a", "")
	p.story()
	w.Next().Remove("f:2")
	later := newRig(t, w)
	later.publish()
	again := later.connect(options)
	again.subscribe("a", p.cursor)
	again.expect("quote f:1@11; synced a false; heartbeat [{f 4000} {g 4000}]")
}
