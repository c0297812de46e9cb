package oddsapi_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/engine"
)

func decode(t *testing.T, body string) feed.Envelope {
	t.Helper()
	decoder, err := providers.NewDecoder("oddsapi", false)
	check(t, err)
	envelopes, err := decoder.Decode(&feed.Payload{Topic: "odds_format=decimal", Data: []byte(body)})
	check(t, err)
	return envelopes[0]
}

// identity lists what is set of a market's type, line, statistic, period, participant and main.
func identity(d *feed.MarketDetails) string {
	words := []string{cmp.Or(d.CanonicalType.Value, d.Type.Value), d.Line.Value, d.Stat.Value, d.Period.Value, d.Participant.Value}
	if d.Main.Value {
		words = append(words, "main")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestKeysAreDescribedForMatching(t *testing.T) {
	for _, c := range []struct{ sport, key, outcome, want string }{
		{"baseball", "h2h", "Owls 2", "moneyline"},
		{"baseball", "spreads", "Foxes 2 1.5", "spread -1.5 main"},
		{"baseball", "alternate_totals", "Over 2 7.5", "total 7.5"},
		{"baseball", "totals_1st_5_innings", "Over 2 4.5", "total 4.5 first_5_innings main"},
		{"baseball", "h2h_3_way_1st_1_innings", "Draw 2", "moneyline first_inning"},
		{"baseball", "team_totals", "Over 2 3.5 Foxes", "team_total 3.5 away main"},
		{"baseball", "batter_total_bases_alternate", "Over 2 1.5 Ann", "player_total 1.5 total_bases Ann"},
		{"baseball", "pitcher_strikeouts", "Over 2 5.5 Ann", "player_total 5.5 strikeouts Ann main"},
		{"baseball", "batter_strikeouts", "Over 2 0.5 Ann", "player_total 0.5 batter_strikeouts Ann main"},
		{"baseball", "outrights_lay", "Owls 9", "outright"},
		{"icehockey", "h2h_3_way", "Draw 4", "moneyline regular_time"},
		{"icehockey", "alternate_team_totals_p2", "Over 2 0.5 Owls", "team_total 0.5 second_period home"},
		{"basketball", "spreads_h2", "Owls 2 -2", "spread -2 second_half_including_overtime main"},
		{"basketball", "player_points_q1", "Over 2 6.5 Ann", "player_total 6.5 points first_quarter Ann main"},
		{"americanfootball", "player_rush_yds", "Over 2 70.5 Ann", "player_total 70.5 rushing_yards Ann main"},
		{"americanfootball", "player_anytime_td", "Yes 2 null Ann", "player_total 0.5 touchdowns Ann"},
		{"americanfootball", "player_tds_over", "Over 2 1.5 Ann", "player_total 1.5 touchdowns Ann main"},
		{"soccer", "totals_h2", "Over 2 1.5", "total 1.5 second_half main"},
		{"soccer", "draw_no_bet", "Owls 2", "spread 0"},
		{"soccer", "btts_h1", "Yes 2", "both_to_score first_half"},
		{"soccer", "alternate_totals_corners", "Over 2 9.5", "total 9.5 corners"},
		{"soccer", "alternate_spreads_cards", "Owls 2 0.5", "spread 0.5 cards"},
		{"soccer", "alternate_team_totals_corners", "Over 2 4.5 Owls", "team_total 4.5 corners home"},
		{"tennis", "totals", "Over 2 22.5", "total 22.5 games main"},
		{"tennis", "h2h_s1", "Owls 2", "moneyline first_set"},
	} {
		e := decode(t, strings.Replace(games(offer(c.key, c.outcome)), "baseball", c.sport, 1))
		if got := identity(e.Markets[0].Details); got != c.want || !e.Report.IsZero() {
			t.Errorf("%s is %q, want %q; the report is %v", c.key, got, c.want, e.Report)
		}
	}
}

func TestOnlyTheMostEvenOfAPlayersLinesIsMain(t *testing.T) {
	e := decode(t, games(offer("batter_hits", "Over 1.3 0.5 Ann", "Under 3.4 0.5 Ann", "Over 2 2.5 Ann", "Over 2.2 1.5 Ann", "Under 1.7 1.5 Ann", "Over 5 1.5 Bo")))
	var main []string
	for _, m := range e.Markets {
		if m.Details.Main.Value {
			main = append(main, string(m.ID))
		}
	}
	if got := fmt.Sprint(main); got != "[e/b/batter_hits/Ann/1.5 e/b/batter_hits/Bo/1.5]" {
		t.Errorf("the main lines are %s", got)
	}
}

func TestQuoteHasItsBookmakerLinkAndLimit(t *testing.T) {
	r := newRig(t, false)
	limited := strings.Replace(moneyline, `"price":1.8`, `"price":1.8,"bet_limit":250.5,"link":"https://acme.test/slip"`, 1)
	total := strings.Replace(offer("totals", "Over 2 8.5"), "{", `{"link":"https://acme.test/total",`, 1)
	r.poll(strings.Replace(games(limited, total), `"title"`, `"link":"https://acme.test/game","title"`, 1))
	q := r.quote("e/b/h2h")
	got := fmt.Sprintln(q.Bookmaker, q.BookmakerName, q.UpdatedAt, q.Link, r.quote("e/b/totals/8.5").Link,
		q.Selections[0].Back[0].Size, q.Selections[1].Back[0].Size.Stated())
	r.want([]string{got}, "b Acme 1786190400000 https://acme.test/game https://acme.test/total 250.5 false\n")
}

func TestWhatIsLeftOutIsCountedByCause(t *testing.T) {
	spoilt := func(field string) string { return games(strings.Replace(moneyline, `"price"`, field+`,"price"`, 1)) }
	for body, cause := range map[string]string{
		games(offer("double_chance", "Owls 2")):                          "unknown_market_type",
		games(offer("player_marks_most", "Yes 2 null Ann")):              "unknown_market_type",
		games(offer("team_totals", "Over 2 3.5 Cats")):                   "unknown_market_type",
		games(offer("h2h")):                                              "market_without_outcomes",
		spoilt(`"boost":2`):                                              "unknown_field",
		spoilt(`"bet_limit":"much"`):                                     "unreadable_limit",
		strings.Replace(games(), "2026-08-08T18:00:00Z", "soon", 1):      "unreadable_time",
		strings.Replace(games(), `"title"`, `"link":"app:1","title"`, 1): "unusable_link",
	} {
		e := decode(t, body)
		if got := e.Report.Omissions; len(got) != 1 || got[0].Cause != cause || got[0].Count != 1 || got[0].Example == "" {
			t.Errorf("%s gave %v, want %s", body, got, cause)
		}
		for _, m := range e.Markets {
			if m.Details.CanonicalType.Set || m.Invalid != "" {
				t.Errorf("%s was given the type %q and the fault %q", m.ID, m.Details.CanonicalType.Value, m.Invalid)
			}
		}
	}
}

func TestScoreIsShownUntilItIsOld(t *testing.T) {
	r := newRig(t, false)
	scoreAfter := func(scores string) string {
		if scores != "" {
			r.step(engine.Input{Kind: engine.Message, Payload: feed.Payload{Stream: r.stream, Topic: "scores", Data: []byte(scores)}})
		}
		r.poll(games(moneyline))
		return r.quote("e/b/h2h").Event.Score
	}
	const scores = `[{"id":"x","scores":null},` +
		`{"scores":[{"name":"Foxes","score":"1"},{"name":"Owls","score":3}],"id":"e","home_team":"Owls","away_team":"Foxes"}]`
	got := []string{scoreAfter(scores), scoreAfter("<html>"), scoreAfter(scores)}
	r.now += 300_001
	r.want(append(got, scoreAfter("")), "3-1", "", "3-1", "")
}
