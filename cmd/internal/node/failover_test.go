package node_test

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	leedsAtAcme = `{"type":"snapshot","seq":%d,"markets":[{"id":"m1","market_type":"moneyline",` +
		`"event":{"id":"e1","sport":"soccer","home":"Leeds","away":"Hull","start":1798174800000},` +
		`"selections":[{"id":"h","name":"Leeds","price":"2"},{"id":"d","name":"Draw","price":"3"},{"id":"a","name":"Hull","price":"4"}]}]}` + "\n"
	// Zenith has the sides the other way round.
	leedsAtZenith = `{"type":"snapshot","seq":%d,"markets":[{"id":"90","market_type":"moneyline",` +
		`"event":{"id":"70","sport":"soccer","home":"Hull City","away":"Leeds Utd","start":1798174860000},` +
		`"selections":[{"id":"1","name":"Hull City","price":"4.5"},{"id":"X","name":"Draw","price":"3.5"},{"id":"2","name":"Leeds Utd","price":"2.5"}]}]}` + "\n"

	openAtAcme, downAtAcme = "open acme:m1 home=2 draw=3 away=4", "suspended acme:m1 home=2 draw=3 away=4"
	openAtZenith           = "open zenith:90 home=2.5 draw=3.5 away=4.5"
)

// duel is a service on two scripted providers of one match, and a client of the
// canonical market.
type duel struct {
	t                        *testing.T
	cfg                      node.Config
	node                     *node.Node
	acceptAcme, acceptZenith func() net.Conn
	acme, zenith             net.Conn
	seq                      int

	ops    *admin.Client
	client *client.Client
	sub    *client.Subscription
	// quote is the canonical one that was last read.
	quote *market.Quote
}

func startDuel(t *testing.T, failover node.Failover) *duel {
	t.Parallel()
	d := &duel{t: t}
	var acme, zenith node.Feed
	acme, d.acceptAcme = scripted(t, "acme")
	zenith, d.acceptZenith = scripted(t, "zenith")
	d.cfg = configFor(t, acme, zenith)
	for i := range d.cfg.Feeds {
		d.cfg.Feeds[i].TTL, d.cfg.Feeds[i].MaxWait = config.Duration(time.Hour), config.Duration(time.Hour)
	}
	d.cfg.Failover = failover
	d.start()
	return d
}

func (d *duel) start() {
	var err error
	d.node = start(d.t, d.cfg)
	d.ops, err = admin.NewClient(d.node.OpsURL())
	must(d.t, err)
	d.reviveAcme()
	d.reviveZenith()
	d.watch("acme:m1")
}

func (d *duel) reviveAcme()   { d.acme = d.revive(d.acceptAcme(), leedsAtAcme, "acme:m1") }
func (d *duel) reviveZenith() { d.zenith = d.revive(d.acceptZenith(), leedsAtZenith, "zenith:90") }

func (d *duel) revive(conn net.Conn, snapshot, id string) net.Conn {
	d.seq++
	fmt.Fprintf(conn, snapshot, d.seq)
	d.source(id, func(q *market.Quote) bool { return q.Status == market.Open && q.Seq == uint64(d.seq) })
	return conn
}

// source waits until a provider's own market is as wanted.
func (d *duel) source(id string, wanted func(*market.Quote) bool) (q *market.Quote) {
	d.t.Helper()
	_, sub := subscribeTo(d.t, d.node, client.Config{}, client.Filter{Markets: []string{id}})
	defer sub.Close()
	until(d.t, sub, "a change of "+id, func(e client.Event) bool { q = e.Quote; return q != nil && wanted(q) })
	return q
}

func (d *duel) canonicalOf(id string) string {
	return d.source(id, func(*market.Quote) bool { return true }).Canonical
}

// watch subscribes to the canonical market of a source.
func (d *duel) watch(id string) {
	filter := client.Filter{Markets: []string{d.canonicalOf(id)}}
	d.client, d.sub = subscribeTo(d.t, d.node, client.Config{EveryRevision: true}, filter)
	d.quote = nil
	d.next()
}

func (d *duel) shown() string {
	text := d.quote.Status.String() + " " + d.quote.Source
	for _, s := range d.quote.Selections {
		text += fmt.Sprintf(" %s=%s", s.ID, s.Back[0].Price)
	}
	return text
}

func (d *duel) next() {
	d.t.Helper()
	until(d.t, d.sub, "another revision", func(e client.Event) bool {
		if e.Kind == client.Removed {
			d.t.Fatalf("%s was removed", e.Market)
		}
		d.quote = e.Quote
		return d.quote != nil
	})
}

// expect reads revisions, which must be exactly these.
func (d *duel) expect(revisions ...string) {
	d.t.Helper()
	for _, want := range revisions {
		if d.next(); d.shown() != want {
			d.t.Fatalf("the next revision is %q (%s), want %q", d.shown(), d.quote.Reasons, want)
		}
	}
}

func (d *duel) handoff(order engine.Follow) {
	d.t.Helper()
	_, err := d.ops.Handoff(d.t.Context(), admin.Handoff{Follow: order, By: "test"})
	must(d.t, err)
}

func (d *duel) check(revision uint64) market.Verdict {
	verdict, err := d.client.Check(d.t.Context(), market.Check{Market: d.quote.Market, Selection: "home", Policy: market.Any, Revision: revision})
	must(d.t, err)
	return verdict
}

func TestACanonicalMarketOutlivesItsProvider(t *testing.T) {
	d := startDuel(t, node.Failover{Quiet: config.Duration(50 * time.Millisecond)})
	before := d.quote
	if d.shown() != openAtAcme || !d.check(before.Revision).Accepted {
		t.Fatalf("it starts as %q", d.shown())
	}
	d.acme.Close()
	d.expect(downAtAcme, openAtZenith)
	if d.quote.Generation <= before.Generation || d.quote.Event.ID != before.Event.ID {
		t.Errorf("it went from %+v to %+v", before, d.quote)
	}
	if old, fresh := d.check(before.Revision), d.check(d.quote.Revision); old.Accepted || fmt.Sprint(old.Reason) != "stale_revision" || !fresh.Accepted {
		t.Errorf("the old revision got %+v, and the new one %+v", old, fresh)
	}
	if status, err := d.ops.Status(t.Context()); err != nil || status.Feeds[0].Followed != 0 || status.Feeds[1].Followed != 1 {
		t.Errorf("status %+v, %v", status, err)
	}
	d.reviveAcme()
	d.expect(openAtAcme)
}

func TestAFlappingProviderMakesNoFlappingMarket(t *testing.T) {
	d := startDuel(t, node.Failover{Quiet: config.Duration(time.Hour)})
	d.acme.Close()
	d.expect(downAtAcme, openAtZenith)
	for range 3 {
		d.reviveAcme()
		d.acme.Close()
	}
	d.reviveAcme()
	fmt.Fprintln(d.zenith, `{"type":"delta","seq":3,"markets":[{"id":"90","selections":[{"id":"2","price":"2.6"}]}]}`)
	d.expect(strings.Replace(openAtZenith, "2.5", "2.6", 1))
}

func TestManualFailoverWaitsForAHandoff(t *testing.T) {
	d := startDuel(t, node.Failover{Mode: "manual", Delay: config.Duration(time.Millisecond), Quiet: config.Duration(time.Millisecond)})
	d.acme.Close()
	d.expect(downAtAcme)
	// Redialling takes far longer than the delay, after which a policy would have moved.
	d.reviveAcme()
	d.expect(openAtAcme)
	d.acme.Close()
	d.expect(downAtAcme)
	d.handoff(engine.Follow{From: "acme"})
	d.expect(openAtZenith)
	d.reviveAcme()
	d.handoff(engine.Follow{Market: d.quote.Market, To: "acme:m1"})
	d.expect(openAtAcme)
	d.handoff(engine.Follow{Event: d.quote.Event.ID, To: "zenith"})
	d.expect(openAtZenith)
}

func TestASportsPriorityComesFirst(t *testing.T) {
	d := startDuel(t, node.Failover{Priority: []string{"acme"}, BySport: map[string][]string{"Soccer": {"zenith"}}})
	for d.shown() != openAtZenith {
		d.next()
	}
}

func TestIDsAndDecisionsSurviveARestart(t *testing.T) {
	d := startDuel(t, node.Failover{})
	ids := func() []string { return []string{d.canonicalOf("acme:m1"), d.canonicalOf("zenith:90")} }
	restart := func() []string {
		must(t, d.node.Close())
		d.start()
		return ids()
	}
	linked := ids()
	if after := restart(); linked[0] != linked[1] || !slices.Equal(after, linked) {
		t.Fatalf("%q became %q", linked, after)
	}
	_, err := d.ops.Unlink(t.Context(), admin.Unlink{Source: "zenith:70"})
	must(t, err)
	apart := []string{linked[0], d.source("zenith:90", func(q *market.Quote) bool { return q.Canonical != linked[0] }).Canonical}
	if after := restart(); !slices.Equal(after, apart) {
		t.Fatalf("%q became %q", apart, after)
	}
	if m, err := d.ops.Mappings(t.Context()); err != nil || fmt.Sprint(m.Decisions) != "[{zenith:70 acme:e1 different false}]" {
		t.Errorf("decisions %v, %v", m.Decisions, err)
	}
}
