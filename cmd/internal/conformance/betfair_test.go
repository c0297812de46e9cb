package conformance

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/internal/standin/betfair"
	"github.com/oddspine/oddspine/market"
)

type betfairProvider struct {
	*betfair.Server
	options map[string][]string
	changes int
}

func betfairMarket(id string) betfair.Market {
	return betfair.Market{ID: id, Name: "Match Odds", Event: "Leeds v Hull", Competition: "EFL", Runners: []betfair.Runner{
		{ID: 11, Name: "Leeds", Back: betfair.Level{2, 10}, Lay: betfair.Level{2.1, 5}},
		{ID: 12, Name: "Hull", Back: betfair.Level{4, 10}, Lay: betfair.Level{4.2, 5}},
	}}
}

func betfairFile(t *testing.T, content []byte) []string {
	path := filepath.Join(t.TempDir(), "file.pem")
	must(t, os.WriteFile(path, content, 0o600))
	return []string{path}
}

func betfairStart(t *testing.T) *betfairProvider {
	server, err := betfair.Start(betfairMarket("1.1"), betfairMarket("1.2"), betfairMarket("1.3"))
	must(t, err)
	t.Cleanup(server.Close)
	api := server.API.URL
	return &betfairProvider{Server: server, options: map[string][]string{
		"app_key": {betfair.AppKey}, "username": {betfair.Username}, "password": {betfair.Password},
		"login_url": {api + "/api/login"}, "keep_alive_url": {api + "/api/keepAlive"},
		"catalogue_url": {api + "/exchange/betting/rest/v1.0/listMarketCatalogue/"}, "ca_file": betfairFile(t, server.CertPEM),
		"sports": {"soccer"}, "heartbeat": {"500ms"}, "busy_wait": {"200ms"}, "ban_wait": {"200ms"},
	}}
}

func (p *betfairProvider) feed() node.Feed {
	return node.Feed{Name: feedName, Kind: "betfair", Target: p.StreamURL(), Options: p.options}
}

func (p *betfairProvider) truth() map[string]book {
	side := func(l betfair.Level) [][2]string { return [][2]string{{fmt.Sprint(l[0]), fmt.Sprint(l[1])}} }
	markets := map[string]book{}
	p.With(func(s *betfair.State) {
		for _, m := range s.Markets {
			b := book{}
			for _, r := range m.Runners {
				back := side(r.Back)
				if r.VirtualBack[0] > 0 && p.options["virtual_prices"] == nil {
					back = append(side(r.VirtualBack), back...)
				}
				b[fmt.Sprint(r.ID)] = sides{back, side(r.Lay)}
			}
			markets[feedName+":"+m.ID] = b
		}
	})
	return markets
}

func (p *betfairProvider) secrets() (secrets []string) {
	p.With(func(s *betfair.State) { secrets = append(slices.Clone(s.Tokens), betfair.AppKey, betfair.Password) })
	return secrets
}

func (p *betfairProvider) change(f fate) {
	p.changes++
	p.With(func(s *betfair.State) {
		if f == lost {
			s.Disconnect()
		}
		runner := p.changes % 2
		s.SetBack(0, runner, betfair.Level{s.Markets[0].Runners[runner].Back[0], float64(10 + p.changes)}, func(line []byte) [][]byte {
			return [...][][]byte{delivered: {line}, doubled: {line, line}, garbled: {line[:len(line)/2]}}[f]
		})
	})
}

func (p *betfairProvider) silence(on bool) { p.With(func(s *betfair.State) { s.Silent = on }) }

func (p *betfairProvider) disconnect() { p.With((*betfair.State).Disconnect) }

func (p *betfairProvider) refuse(how refusal) {
	p.With(func(s *betfair.State) {
		s.AuthError, s.LoginError = [...]string{rateLimited: "TOO_MANY_REQUESTS", wrongKey: "INVALID_APP_KEY"}[how], ""
		if how == loginFailing {
			s.LoginError = "TEMPORARY_BAN_TOO_MANY_REQUESTS"
			s.ExpireSessions()
		}
	})
}

func (p *betfairProvider) counts() (counts betfair.Counts) {
	p.With(func(s *betfair.State) { counts = s.Counts })
	return counts
}

func (p *betfairProvider) refusals() int { return p.counts().Refusals }

func (p *betfairProvider) addBadPart() string {
	p.options["sports"] = []string{"soccer", "4242"}
	return "no market of betfair_4242 matches the feed's filters yet: check sports"
}

func betfairAwaitLog(s *service, text string) {
	s.t.Helper()
	s.await("the log say "+text, func() bool { return strings.Contains(s.logged(), text) })
}

// betfairAwaitLink waits until the service is right by way of a link later than the first.
func betfairAwaitLink(s *service, p *betfairProvider) betfair.Counts {
	s.t.Helper()
	s.await("another link", func() bool { return p.counts().Links > 1 })
	s.change(delivered)
	s.awaitRight()
	return p.counts()
}

func TestBetfair(t *testing.T) {
	t.Parallel()
	conform(t, "app_key", func(t *testing.T) provider { return betfairStart(t) })
}

func TestBetfairWhileRunning(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]func(*service, *betfairProvider){
		"a lost link and a restart resume by clock":    betfairResumes,
		"other criteria take an image":                 betfairOtherCriteria,
		"old clocks take an image":                     betfairOldClocks,
		"a refused repair keeps the link":              betfairRefusedRepair,
		"a filter that has worked is tried again":      betfairLimitPasses,
		"an invalid clock is forgotten":                betfairInvalidClock,
		"several session errors make one log-in":       betfairSessionErrors,
		"status 503 suspends and keeps the link":       betfairLagging,
		"a crossed market does not keep resubscribing": betfairCrossed,
		"names come late and outlast a restart":        betfairLateNames,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := betfairStart(t)
			s := serve(t, p)
			s.awaitRight()
			scenario(s, p)
		})
	}
}

func betfairResumes(s *service, p *betfairProvider) {
	s.change(lost)
	betfairAwaitLink(s, p)
	restart(s)
	if s.awaitRight(); p.counts().Resumes < 2 {
		s.t.Errorf("want two resumes, got %+v", p.counts())
	}
}

func betfairOtherCriteria(s *service, p *betfairProvider) {
	p.options["market_types"] = []string{"MATCH_ODDS"}
	restart(s)
	if c := betfairAwaitLink(s, p); c.Refusals > 0 || c.Images < 2 {
		s.t.Errorf("want a second image and no refusal, got %+v", c)
	}
}

func betfairOldClocks(s *service, p *betfairProvider) {
	s.stop()
	p.With(func(s *betfair.State) { s.Evict("1.3") })
	p.options["max_resume_age"] = []string{"1ms"}
	s.start()
	s.awaitRight()
	if q := s.sub.Quote("p:1.3"); q != nil && q.Status != market.Closed || p.counts().Resumes > 0 {
		s.t.Errorf("the market that has gone is %+v after %+v", q, p.counts())
	}
}

// betfairCrossOverLimit makes the feed ask for a repair that Betfair refuses.
func betfairCrossOverLimit(s *service, p *betfairProvider) {
	p.With(func(s *betfair.State) {
		s.MarketLimit = 2
		s.SetBack(2, 0, betfair.Level{3, 1}, func(line []byte) [][]byte { return [][]byte{line} })
	})
	betfairAwaitLog(s, "cannot be fetched anew")
	s.alter(func() {
		p.With(func(s *betfair.State) {
			s.SetBack(2, 0, betfair.Level{2, 10}, func(line []byte) [][]byte { return [][]byte{line} })
		})
	})
}

func betfairRefusedRepair(s *service, p *betfairProvider) {
	betfairCrossOverLimit(s, p)
	s.change(delivered)
	s.awaitRight() // No new link could bring that about while the limit stands.
}

func betfairLimitPasses(s *service, p *betfairProvider) {
	p.With(func(s *betfair.State) { s.LimitEndsSubscription = true })
	betfairCrossOverLimit(s, p)
	s.awaitSuspended()
	restart(s)
	refusals := p.refusals()
	s.await("two more refusals", func() bool { return p.refusals() >= refusals+2 })
	p.With(func(s *betfair.State) { s.MarketLimit = 200 })
	s.awaitRight()
}

func betfairInvalidClock(s *service, p *betfairProvider) {
	p.With(func(s *betfair.State) { s.ClockError = "INVALID_CLOCK" })
	p.disconnect()
	if c := betfairAwaitLink(s, p); c.Refusals == 0 || c.Images < 2 {
		s.t.Errorf("want a refusal and then an image, got %+v", c)
	}
}

func betfairSessionErrors(s *service, p *betfairProvider) {
	s.wantUsable()
	before := p.counts()
	p.With(func(s *betfair.State) {
		s.ExpireSessions()
		s.Fail("INVALID_SESSION_INFORMATION", "NO_SESSION", "INVALID_SESSION_INFORMATION")
	})
	if c := betfairAwaitLink(s, p); c.Logins != 2 || c.Links != before.Links+1 {
		s.t.Errorf("want one more log-in and link than %+v, got %+v", before, c)
	}
}

func betfairLagging(s *service, p *betfairProvider) {
	links := p.counts().Links
	p.With(func(s *betfair.State) { s.Lagging = true })
	s.awaitSuspended()
	p.With(func(s *betfair.State) { s.Lagging = false })
	if s.awaitRight(); p.counts().Links != links {
		s.t.Errorf("the link was dropped: %+v", p.counts())
	}
}

func betfairCrossed(s *service, p *betfairProvider) {
	before := p.counts().Images
	p.With(func(s *betfair.State) {
		s.SetBack(0, 0, betfair.Level{3, 1}, func(line []byte) [][]byte { return [][]byte{line} })
	})
	s.await("five requests for a snapshot", func() bool { return betfairRequests(s) >= 5 })
	if images := p.counts().Images - before; images != 1 {
		s.t.Errorf("it took %d images, want 1", images)
	}
	if crossed, other := s.sub.Quote("p:1.1"), s.sub.Quote("p:1.2"); crossed.Status == market.Open || other.Reasons.Has(market.ReasonMismatch) {
		s.t.Errorf("the crossed market is %s, and another has the reasons %s", crossed.Status, other.Reasons)
	}
}

func betfairLateNames(s *service, p *betfairProvider) {
	s.wantUsable()
	s.alter(func() {
		p.With(func(s *betfair.State) {
			s.CatalogueDown = true
			s.Add(betfairMarket("1.4"))
		})
	})
	s.awaitRight()
	betfairAwaitLog(s, "without names")
	s.stop()
	p.With(func(s *betfair.State) { s.CatalogueDown = false })
	s.start()
	s.wantUsable()
	if e := s.sub.Quote("p:1.4").Event; e.League != "EFL" || e.Home != "Leeds" || e.Sport != "soccer" {
		s.t.Errorf("the event is %+v", e)
	}
	if q := s.sub.Quote("p:1.4"); !strings.HasSuffix(q.Canonical, ":moneyline3") || q.Selections[0].Key != "home" {
		s.t.Errorf("once named, the market belongs to %q, and its first selection is %q", q.Canonical, q.Selections[0].Key)
	}
}

func TestBetfairCertificateLogInIsKeptAlive(t *testing.T) {
	t.Parallel()
	p := betfairStart(t)
	p.options["cert_file"], p.options["key_file"] = betfairFile(t, p.CertPEM), betfairFile(t, p.KeyPEM)
	p.options["login_url"], p.options["keep_alive"] = []string{p.API.URL + "/api/certlogin"}, []string{"50ms"}
	s := serve(t, p)
	s.awaitRight()
	s.await("two keep-alives on one log-in", func() bool { c := p.counts(); return c.KeepAlives > 1 && c.CertLogins == 1 })
	s.wantNoSecret()
}

func TestBetfairServesVirtualPricesUnlessToldNotTo(t *testing.T) {
	t.Parallel()
	p := betfairStart(t)
	p.With(func(s *betfair.State) { s.Markets[1].Runners[0].VirtualBack = betfair.Level{2.04, 7} })
	s := serve(t, p)
	s.awaitRight()
	s.stop()
	s.alter(func() { p.options["virtual_prices"] = []string{"false"} })
	s.start()
	s.awaitRight()
}

func TestBetfairDelayedKeyNeverOpens(t *testing.T) {
	t.Parallel()
	p := betfairStart(t)
	p.With(func(s *betfair.State) { s.Delayed = true })
	s := serve(t, p)
	s.awaitSuspended()
	betfairAwaitLog(s, "the app key is a delayed one")
}

func TestBetfairNamesAMarketThatItDoesNotHave(t *testing.T) {
	t.Parallel()
	p := betfairStart(t)
	p.options["market_ids"] = []string{"1.1", "1.99"}
	betfairAwaitLog(serve(t, p), "or filtered out: 1.99")
}

func TestBetfairStopsForWhatRetryingCannotMend(t *testing.T) {
	t.Parallel()
	for message, spoil := range map[string]func(*betfairProvider){
		"check username and password": func(p *betfairProvider) { p.options["username"] = []string{"nobody"} },
		"check cert_file":             func(p *betfairProvider) { p.options["login_url"] = []string{p.API.URL + "/api/certlogin"} },
		"too many markets match":      func(p *betfairProvider) { p.With(func(s *betfair.State) { s.MarketLimit = 2 }) },
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			p := betfairStart(t)
			spoil(p)
			stoppedByWrongKey(serve(t, p), message)
		})
	}
}

// betfairRequests reads from the metrics how often the engine has asked for a snapshot.
func betfairRequests(s *service) (count int) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.node.OpsURL()+"/metrics", nil)
	must(s.t, err)
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if _, err := fmt.Sscanf(lines.Text(), `oddspine_feed_snapshot_requests_total{feed="p"} %d`, &count); err == nil {
			break
		}
	}
	return count
}
