package conformance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/standin/oddsapi"
	"github.com/oddspine/oddspine/market"
)

type oddsapiProvider struct {
	*oddsapi.Server
	options map[string][]string
	changes int
}

func oddsapiEvent(id string) oddsapi.Event {
	return oddsapi.Event{
		ID: id, Sport: "baseball_mlb", League: "MLB", Start: time.Now().Add(time.Hour), Home: "Owls", Away: "Foxes",
		Bookmakers: []oddsapi.Bookmaker{{Key: "acme", Title: "Acme", Link: "https://acme.test/" + id, Markets: []oddsapi.Market{
			{Key: "h2h", Outcomes: []oddsapi.Outcome{{Name: "Owls", Price: "1.8", BetLimit: "250"}, {Name: "Foxes", Price: "2.1"}}},
			{Key: "batter_hits", Outcomes: []oddsapi.Outcome{{Name: "Over", Description: "A. Bat", Price: "1.9", Point: "0.5"}}},
		}}},
	}
}

// oddsapiStart takes options as keys and values in turn.
func oddsapiStart(t *testing.T, options ...string) *oddsapiProvider {
	p := &oddsapiProvider{Server: oddsapi.Start(oddsapiEvent("e1"), oddsapiEvent("e2")), options: map[string][]string{
		"api_key": {oddsapi.Key}, "sports": {"baseball_mlb"}, "monthly_credits": {"1000000000"}, "interval": {"200ms"},
	}}
	for i := 0; i < len(options); i += 2 {
		p.options[options[i]] = []string{options[i+1]}
	}
	t.Cleanup(p.Close)
	return p
}

func (p *oddsapiProvider) feed() node.Feed {
	return node.Feed{Name: feedName, Kind: "oddsapi", Target: p.URL, Options: p.options}
}

func (p *oddsapiProvider) truth() map[string]book {
	markets := map[string]book{}
	p.With(func(s *oddsapi.State) {
		for _, e := range s.Events {
			for _, m := range e.Bookmakers[0].Markets {
				id, b := fmt.Sprintf("%s:%s/acme/%s", feedName, e.ID, m.Key), book{}
				for _, o := range m.Outcomes {
					b[o.Name] = sides{back: [][2]string{{string(o.Price), string(o.BetLimit)}}}
				}
				if m.Key == "h2h" || m.Key == "outrights" {
					markets[id] = b
				} else if p.options["props"] != nil {
					markets[id+"/A. Bat/0.5"] = b
				}
			}
		}
	})
	return markets
}

func (p *oddsapiProvider) secrets() []string { return []string{oddsapi.Key} }

func (p *oddsapiProvider) change(f fate) {
	p.changes++
	p.With(func(s *oddsapi.State) {
		s.Events[0].Bookmakers[0].Markets[0].Outcomes[p.changes%2].Price = json.Number(fmt.Sprintf("1.%d5", 100+p.changes))
		s.Cut, s.Garble = s.Cut || f == lost, s.Garble || f == garbled // Every poll doubles the one before.
	})
}

func (p *oddsapiProvider) silence(on bool) { p.With(func(s *oddsapi.State) { s.Silent = on }) }

func (p *oddsapiProvider) disconnect() { p.CloseClientConnections() }

func (p *oddsapiProvider) refuse(how refusal) {
	p.With(func(s *oddsapi.State) {
		s.Status = [...]int{0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusUnauthorized}[how]
		s.Code = [...]string{"", "EXCEEDED_FREQ_LIMIT", "", "INVALID_KEY"}[how]
	})
}

func (p *oddsapiProvider) state() (state oddsapi.State) {
	p.With(func(s *oddsapi.State) { state = *s })
	return state
}

func (p *oddsapiProvider) refusals() int { return p.state().Refusals }

func (p *oddsapiProvider) addBadPart() string {
	p.options["sports"] = []string{"baseball_mbl", "baseball_mlb"}
	return `no sport "baseball_mbl": check sports`
}

// pauseBehindCache lets one poll see the pause before the cache takes over.
func (p *oddsapiProvider) pauseBehindCache() string {
	p.With(func(s *oddsapi.State) {
		s.CacheNext = slices.Clone(s.Events)
		paused := oddsapiEvent("e2")
		paused.Bookmakers[0].Markets = paused.Bookmakers[0].Markets[1:]
		s.Events[1] = paused
	})
	return feedName + ":e2/acme/h2h"
}

func (p *oddsapiProvider) cachedReplies() int { return p.state().CacheHits }

func oddsapiAwaitOmission(s *service, cause, example string) {
	s.t.Helper()
	s.await("an omission for "+cause, func() bool {
		return slices.ContainsFunc(s.status().Omissions, func(o feed.Omission) bool {
			return o.Cause == cause && strings.Contains(o.Example, example)
		})
	})
}

func oddsapiAwaitCause(s *service, text string) {
	s.t.Helper()
	s.await("the cause "+text, func() bool { return strings.Contains(s.status().Cause, text) })
}

func oddsapiAwaitReason(s *service, id string, reason market.Reasons) {
	s.t.Helper()
	s.await(id+" suspended as "+reason.String(), func() bool {
		q := s.sub.Quote(feedName + ":" + id)
		return q != nil && q.Status == market.Suspended && q.Reasons.Has(reason)
	})
}

func TestOddsAPI(t *testing.T) {
	t.Parallel()
	conform(t, "api_key", func(t *testing.T) provider { return oddsapiStart(t, "props", "batter_hits") })
}

func TestOddsAPISpentCreditsSurviveRestarts(t *testing.T) {
	t.Parallel()
	p := oddsapiStart(t, "monthly_credits", "10") // It keeps 3 in reserve, and the rest come days apart.
	s := serve(t, p)
	for range 3 {
		s.awaitRight()
		restart(s)
	}
	oddsapiAwaitCause(s, "monthly_credits allows the next poll in")
	if s.awaitSuspended(); p.state().Used != 3 {
		t.Errorf("%d credits were spent, want 3", p.state().Used)
	}
}

func TestOddsAPIPropsEndWithTheirEvent(t *testing.T) {
	t.Parallel()
	p := oddsapiStart(t, "props", "batter_hits")
	s := serve(t, p)
	s.awaitRight()
	s.alter(func() {
		p.With(func(s *oddsapi.State) { s.Events = []oddsapi.Event{s.Events[0], oddsapiEvent("e3")} })
	})
	oddsapiAwaitReason(s, "e2/acme/batter_hits/A. Bat/0.5", market.ReasonAbsent)
	s.wantUsable()

	s.stop()
	delete(p.options, "props")
	s.start()
	oddsapiAwaitReason(s, "e3/acme/batter_hits/A. Bat/0.5", market.ReasonAbsent)
	s.wantUsable()
}

func TestOddsAPIMarketThatIsNoLongerUpdatedGoesStale(t *testing.T) {
	t.Parallel()
	p := oddsapiStart(t, "max_age", "1m")
	s := serve(t, p)
	s.awaitRight()
	p.With(func(s *oddsapi.State) {
		s.Events[0].Bookmakers[0].Markets[0].LastUpdate = time.Now().Add(-59 * time.Second)
	})
	oddsapiAwaitReason(s, "e1/acme/h2h", market.ReasonStale)
	p.With(func(s *oddsapi.State) { s.Events[0].Bookmakers[0].Markets[0].LastUpdate = time.Time{} })
	s.awaitRight()
}

func TestOddsAPIAsksEachSportForItsOwnMarkets(t *testing.T) {
	t.Parallel()
	p := oddsapiStart(t, "sports", "baseball_mlb,"+oddsapi.Futures, "markets", "h2h,outrights", "props", "batter_hits")
	p.With(func(s *oddsapi.State) {
		winner := oddsapi.Market{Key: "outrights", Outcomes: []oddsapi.Outcome{{Name: "Owls", Price: "4"}, {Name: "Foxes", Price: "5"}}}
		s.Events = append(s.Events, oddsapi.Event{
			ID: "f", Sport: oddsapi.Futures, League: "MLB World Series Winner", Start: time.Now().Add(time.Hour),
			Bookmakers: []oddsapi.Bookmaker{{Key: "acme", Title: "Acme", Markets: []oddsapi.Market{winner}}},
		})
	})
	s := serve(t, p)
	s.awaitRight()
	if n := p.refusals(); n > 0 {
		t.Errorf("%d calls were refused", n)
	}
	if q := s.sub.Quote(feedName + ":e1/acme/h2h"); q.Link != "https://acme.test/e1" || q.Bookmaker != "acme" || q.UpdatedAt == 0 {
		t.Errorf("the quote has the link %q, the bookmaker %q and the time %d", q.Link, q.Bookmaker, q.UpdatedAt)
	}
}

func TestOddsAPIRefusedMarketStopsOnlyItsScope(t *testing.T) {
	t.Parallel()
	p := oddsapiStart(t, "sports", "soccer_epl,baseball_mlb", "markets", "soccer_epl/outrights",
		"props", "baseball_mlb/batter_hits,soccer_epl/"+oddsapi.UnknownProp)
	p.With(func(s *oddsapi.State) {
		s.Events = append(s.Events, oddsapi.Event{ID: "s", Sport: "soccer_epl", Start: time.Now(), Bookmakers: []oddsapi.Bookmaker{{}}})
	})
	s := serve(t, p)
	oddsapiAwaitOmission(s, "refused_poll", "soccer_epl/s: INVALID_MARKET: check markets and props")
	s.change(delivered)
	s.awaitRight()
	s.wantUsable()
	s.wantNoSecret()
	if n := p.refusals(); n != 2 || !strings.Contains(s.logged(), "INVALID_MARKET_COMBO") {
		t.Errorf("want the sport and its props refused once each and logged, got %d refusals", n)
	}
}

func TestOddsAPIScoresArePaidForOnlyInPlay(t *testing.T) {
	t.Parallel()
	p := oddsapiStart(t, "scores", "true")
	s := serve(t, p)
	s.await("three polls", func() bool { return p.state().Polls >= 3 })
	if n := p.state().ScorePolls; n > 0 {
		t.Errorf("scores were polled %d times before any game started", n)
	}
	p.With(func(s *oddsapi.State) {
		s.Events[0].Start = time.Now().Add(-time.Hour)
		s.Events[0].HomeScore = "3"
		s.Events[0].AwayScore = "1"
	})
	s.awaitRight()
	s.await("the score", func() bool { return s.sub.Quote(feedName+":e1/acme/h2h").Event.Score == "3-1" })

	p.With(func(s *oddsapi.State) { s.ScoresDown = true })
	oddsapiAwaitOmission(s, "scores_failed", "HTTP 500")
	s.change(delivered)
	s.awaitRight()
	s.wantNoSecret()
}

func TestOddsAPIScoresCountAgainstTheBudgetAndStatusShowsTheCredits(t *testing.T) {
	t.Parallel()
	p := oddsapiStart(t, "scores", "true", "monthly_credits", "10") // It keeps three rounds of 2 in reserve.
	p.With(func(s *oddsapi.State) {
		s.Credits = 500
		s.Events[0].Start = time.Now().Add(-time.Hour)
	})
	s := serve(t, p)
	for round := range 3 {
		s.awaitRight()
		left := feed.Fact{Name: "credits_left", Value: fmt.Sprint(498 - 2*round)}
		s.await(left.Value+" credits left", func() bool { return slices.Contains(s.status().Facts, left) })
		restart(s)
	}
	oddsapiAwaitCause(s, "monthly_credits allows the next poll in")
	if used := p.state().Used; used != 6 {
		t.Errorf("%d credits were spent, want 6", used)
	}
}

func TestOddsAPISaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*oddsapiProvider){
		`no sport "baseball_mbl"`: func(p *oddsapiProvider) { p.options["sports"] = []string{"baseball_mbl"} },
		"check regions":           func(p *oddsapiProvider) { p.options["regions"] = []string{"mars"} },
		"the plan is used up":     func(p *oddsapiProvider) { p.With(func(s *oddsapi.State) { s.Credits = 0 }) },
		"refused":                 func(p *oddsapiProvider) { p.Close() }, // A network error, whose URL holds the key.
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			p := oddsapiStart(t)
			spoil(p)
			s := serve(t, p)
			oddsapiAwaitCause(s, cause)
			s.wantNoSecret()
		})
	}
}
