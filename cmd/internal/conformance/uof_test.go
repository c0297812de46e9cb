package conformance

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/standin/uof"
	"github.com/oddspine/oddspine/market"
)

const (
	uofLive     = feedName + ":sr:match:11/1"
	uofTotal    = feedName + ":sr:match:11/18/total=2.5"
	uofPrematch = feedName + ":sr:match:12/1"
)

type uofProvider struct {
	*uof.Provider
	options map[string][]string
}

func uofStart(t *testing.T, broker *uof.Broker) *uofProvider {
	p := broker.Start(t)
	return &uofProvider{p, map[string][]string{
		"access_token": {p.Token}, "api_url": {p.APIURL}, "ca_file": {p.CAFile},
		"alive_interval": {"1200ms"}, "recovery_interval": {"200ms"},
	}}
}

func (p *uofProvider) feed() node.Feed {
	return node.Feed{Name: feedName, Kind: "uof", Target: p.BrokerURL, Options: p.options}
}

func (p *uofProvider) truth() map[string]book {
	books := map[string]book{}
	for id, prices := range p.Truth() {
		b := book{}
		for outcome, price := range prices {
			b[outcome] = sides{back: [][2]string{{price, ""}}}
		}
		books[feedName+":"+id] = b
	}
	return books
}

func (p *uofProvider) secrets() []string { return []string{p.Token} }
func (p *uofProvider) silence(on bool)   { p.Silence(on) }
func (p *uofProvider) disconnect()       { p.Disconnect() }
func (p *uofProvider) refusals() int     { return p.Refusals() }

func (p *uofProvider) change(f fate) {
	p.Change(map[fate]uof.Fate{delivered: uof.Delivered, lost: uof.Lost, doubled: uof.Doubled, garbled: uof.Garbled}[f])
}

func (p *uofProvider) refuse(how refusal) {
	p.Refuse(map[refusal]uof.Refusal{welcome: uof.Welcome, rateLimited: uof.RateLimited, loginFailing: uof.Banned, wrongKey: uof.WrongToken}[how])
}

func (p *uofProvider) addBadPart() string {
	p.options["producers"] = []string{"1, 3, 6"}
	return "no active producer 6, only 1, 3"
}

func TestUOF(t *testing.T) {
	t.Parallel()
	scenarios := map[string]func(*testing.T, *uofProvider){
		"a failed recovery request is tried again":       uofFailedRecovery,
		"a restart does not forget the spent quota":      uofQuotaAcrossRestarts,
		"a match from handover to settlement, on a node": uofMatch,
		"only producers that the account does not have":  uofUnknownProducer,
		"a language that the API does not have":          uofUnknownLanguage,
		"an outright behind a redirect":                  uofOutright,
		"the replay server":                              uofReplay,
		"twelve producers recover together":              uofTwelveProducers,
		"alives that are held up cost no recovery":       uofLateAlives,
		"a third full recovery is asked for and refused": uofRefusedRecovery,
		"a recovery far larger than the queue":           uofLargeRecovery,
		"alives come on a queue of their own":            uofAliveQueue,
		"odds flow while the calls for names hang":       uofNamesHang,
		"a bad price is mended by an event's recovery":   uofBadPrice,
		"an overflow drops the link":                     uofOverflow,
	}
	const suiteAccounts = 20 // At least one for each scenario of conform.
	broker := uof.StartBroker(t, suiteAccounts+len(scenarios))
	conform(t, "access_token was refused", func(t *testing.T) provider { return uofStart(t, broker) })
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(t, uofStart(t, broker))
		})
	}
}

func uofAwait(s *service, what, id string, holds func(*market.Quote) bool) {
	s.t.Helper()
	s.await(what, func() bool { q := s.sub.Quote(id); return q != nil && holds(q) })
}

func uofFailedRecovery(t *testing.T, p *uofProvider) {
	s := serve(t, p)
	s.awaitRight()
	p.Refuse(uof.RecoveryFailing)
	p.Unsubscribe(uof.Live)
	s.change(delivered)
	uofAwait(s, "the live market suspended", uofLive, func(q *market.Quote) bool { return q.Status == market.Suspended })
	s.await("a second try", func() bool { return p.Refusals() >= 2 })
	if live, prematch := s.sub.Quote(uofLive), s.sub.Quote(uofPrematch); live.Status != market.Suspended || prematch.Status != market.Open {
		t.Errorf("the producer that is down is %s, and the other %s", live.Status, prematch.Status)
	}
	p.Refuse(uof.Welcome)
	s.awaitRight()
	s.wantNoSecret()
}

func uofQuotaAcrossRestarts(t *testing.T, p *uofProvider) {
	p.options["recovery_quota"] = []string{"account"}
	p.Refuse(uof.RecoveryHanging)
	s := serve(t, p)
	s.await("a full recovery of each producer", func() bool { return len(p.Recoveries()) == 2 })
	s.stop()
	s.start()
	s.await("a wait for the quota", func() bool { return strings.Contains(s.logged(), "until the recovery quota allows") })
	if asked := p.Recoveries(); len(asked) != 2 {
		t.Errorf("the requests are %v", asked)
	}
}

func uofMatch(t *testing.T, p *uofProvider) {
	p.options["node_id"] = []string{"7"}
	s := serve(t, p)
	s.awaitRight()
	s.wantUsable()
	s.alter(p.HandOver)
	s.awaitRight()
	uofAwait(s, "the match in play, with its names", uofPrematch, func(q *market.Quote) bool {
		return q.InPlay && q.MarketType == "moneyline" && q.Event.League == "Coast League" && q.Selections[0].Name == "Aldmoor"
	})
	const moved = uof.FirstStart + 3_600_000
	p.ChangeFixture("Aldmoor Town", moved)
	uofAwait(s, "the changed fixture", uofLive, func(q *market.Quote) bool {
		return q.Selections[0].Name == "Aldmoor Town" && q.Event.Start == moved
	})
	s.stop()
	s.alter(p.Settle)
	s.start()
	uofAwait(s, "the settlement that was missed", uofTotal, func(q *market.Quote) bool {
		return q.Status == market.Closed && q.Certainty == 2 && q.Selection("12").Status == market.SelectionWon
	})
	s.awaitRight()
}

func uofBadPrice(t *testing.T, p *uofProvider) {
	s := serve(t, p)
	s.awaitRight()
	s.alter(func() { p.Change(uof.Mispriced) })
	s.awaitRight()
	s.await("the request in the log", func() bool { return strings.Contains(s.logged(), "event=sr") })
}

func uofUnknownProducer(t *testing.T, p *uofProvider) {
	p.options["producers"] = []string{"6"}
	stoppedByWrongKey(serve(t, p), "no active producer 6, only 1, 3")
}

func uofUnknownLanguage(t *testing.T, p *uofProvider) {
	p.options["language"] = []string{"xx"}
	s := serve(t, p)
	s.awaitRight()
	s.await("the cause in the log", func() bool { return strings.Contains(s.logged(), "check language") })
	s.await("a count", func() bool { return strings.Contains(fmt.Sprint(s.status().Omissions), "unavailable_names") })
	s.wantNoSecret()
}

func uofOutright(t *testing.T, p *uofProvider) {
	p.AddOutright()
	s := serve(t, p)
	s.awaitRight()
	uofAwait(s, "the outright's names", feedName+":sr:season:91/534/variant=pre:markettext:5", func(q *market.Quote) bool {
		return q.Event.Name == "Coast League 2027" && q.Name == "Coast League - Winner" && q.Selections[1].Name == "Birchby" && q.CanonicalType == "outright"
	})
}

func uofReplay(t *testing.T, p *uofProvider) {
	p.options["environment"] = []string{"replay"}
	p.Replay()
	s := serve(t, p)
	s.await("the link", func() bool { return strings.Contains(fmt.Sprint(s.status().Facts), "replay") })
	p.Replay()
	s.awaitRight()
	s.change(delivered)
	s.awaitRight()
	s.wantUsable()
}

func uofNamesHang(t *testing.T, p *uofProvider) {
	p.Refuse(uof.NamesHanging)
	s := serve(t, p)
	s.await("a call that hangs", func() bool { return p.Refusals() > 0 })
	s.change(delivered)
	s.awaitRight()
}

// uofFullSink overflows at the first message from the broker on each link.
type uofFullSink struct {
	links, downs atomic.Int32
	enough       func()
}

func (s *uofFullSink) Up(string) {}

func (s *uofFullSink) Down(_, cause string) {
	if strings.Contains(cause, "the queue overflowed") && s.downs.Add(1) == 2 {
		s.enough()
	}
}

func (s *uofFullSink) Deliver(p *feed.Payload) error {
	if strings.Contains(string(p.Data), "<alive") {
		return errors.New("the queue overflowed")
	}
	if strings.Contains(string(p.Data), "<producers") {
		s.links.Add(1)
	}
	return nil
}

func uofOverflow(t *testing.T, p *uofProvider) {
	opened, err := providers.Open(providers.Config{Kind: "uof", Target: p.BrokerURL, Options: p.options})
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	sink := &uofFullSink{enough: cancel}
	must(t, opened.Connection.Run(ctx, sink))
	if links, downs := sink.links.Load(), sink.downs.Load(); links != 2 || downs != 2 {
		t.Errorf("%d links were dropped and %d had their producers delivered, want 2 of each", downs, links)
	}
}
