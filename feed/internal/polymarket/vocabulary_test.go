package polymarket

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
)

func TestVocabulary(t *testing.T) {
	const (
		nba = `"event":{"id":"7","gameId":900,"tags":[{"slug":"sports"},{"slug":"nba"}],"teams":[` +
			`{"name":"Reno Owls","alias":"Owls","ordering":"away"},{"name":"Elko Elks","alias":"Elks","ordering":"home"}]}`
		inNBA  = " basketball NBA game-900 Elko Elks|Reno Owls "
		soccer = `"event":{"id":8,"tags":[{"slug":"soccer"}],"teams":[{"name":"A","league":"nor"},{"name":"B"}]}`
	)
	for members, want := range map[string]string{
		`"sportsMarketType":"moneyline","outcomes":["Owls","Elks"],"gameStartTime":"2026-04-05 15:10:00+00",` + nba: "moneyline()" + inNBA + "1775401800000",
		`"sportsMarketType":"spreads","line":-4.5,"outcomes":["Elks","Owls"],` + nba:                                "spread(-4.5)" + inNBA + "0",
		`"sportsMarketType":"spreads","line":-4.5,"outcomes":["Owls","Elks"],` + nba:                                "spread(4.5)" + inNBA + "0",
		`"sportsMarketType":"spreads","line":"2.50","outcomes":["Owls","Elks"],` + nba:                              "spread(-2.5)" + inNBA + "0",
		`"sportsMarketType":"totals","line":220.5,"outcomes":["Over","Under"],` + nba:                               "total(220.5)" + inNBA + "0",
		`"sportsMarketType":"First_Half_Totals","line":110,"outcomes":["Over","Under"],` + nba:                      "first_half_totals(110)" + inNBA + "0",
		`"sportsMarketType":"spreads","line":-1.5,"outcomes":["A","B"],` + soccer:                                   "spreads(-1.5) soccer nor 8 | 0",
		`"sportsMarketType":"moneyline","outcomes":["Yes","No"],"eventStartTime":"2026-04-05T15:10:00Z",` + soccer:  "yes_no() soccer nor 8 | 1775401800000",
		`"sportsMarketType":"moneyline","outcomes":["A","B"],` + soccer:                                             "moneyline_two_way() soccer nor 8 | 0",
		`"outcomes":["Yes","No"],"line":null,"startDate":"2026-04-05T15:10:00Z"`:                                    "binary()    | 0",
	} {
		var l listing
		if err := json.Unmarshal([]byte("{"+members+"}"), &l); err != nil {
			t.Fatal(err)
		}
		d := l.details(&feed.Report{})
		got := fmt.Sprintf("%s(%s) %s %s %s %s|%s %d",
			d.Type.Value, d.Line.Value, d.Sport.Value, d.League.Value, d.EventID.Value, d.Home.Value, d.Away.Value, d.Start.Value)
		if got != want {
			t.Errorf("%s\ngives %q, want %q", members, got, want)
		}
	}
}

func TestBets(t *testing.T) {
	const (
		nfl       = `"slug":"nfl-owl-elk-2031-01-09","title":"Owls vs. Elks"`
		epl       = `"slug":"epl-ava-bel-2031-01-09","title":"Avalon FC vs. Belmont"`
		atp       = `"slug":"atp-ash-birch-2031-01-09","title":"Elko Open: Al Ash vs Bo Birch"`
		cup       = `"slug":"cup","title":"2031 Elko Cup Winner"`
		overUnder = `"outcomes":["Over","Under"]`
		yesNo     = `"outcomes":["Yes","No"]`
		sides     = `"outcomes":["Owls","Elks"]`
	)
	// A result is the provider's type, the canonical one, line, period, statistic, participant, rules and omissions.
	for _, c := range []struct{ event, kind, question, members, want string }{
		{nfl, "moneyline", "Owls vs. Elks", sides, "moneyline||||||tie_half"},
		{nfl, "first_half_moneyline", "Owls vs. Elks: 1H Moneyline", sides, "first_half_moneyline|moneyline||first_half|||tie_half"},
		{nfl, "first_half_spreads", "1H Spread: Owls (-3.5)", sides, "first_half_spreads|spread|3.5|first_half|||"},
		{nfl, "spreads", "Spread: Owls (-3.5)", sides + `,"line":3.5`, "spread|spreads|-3.5|||||unknown_market_type"},
		{nfl, "totals", "Owls vs. Elks: O/U 44", overUnder + `,"line":44`, "total|totals|44|||||unknown_market_type"},
		{nfl, "second_half_totals", "2H O/U 20.5", overUnder + `,"description":"Overtime is included."`, "second_half_totals|total|20.5|second_half_including_overtime|||"},
		{nfl, "second_half_totals", "2H O/U 20.5", overUnder, "second_half_totals|||||||unknown_market_type"},
		{nfl, "team_totals", "Elks Team Total: O/U 25.5", overUnder, "team_totals|team_total|25.5|||home|"},
		{nfl, "rushing_yards", "Al Ash Jr.: Rushing Yards O/U 75.5", overUnder, "rushing_yards|player_total|75.5||rushing_yards|Al Ash Jr.|"},
		{nfl, "points", "Al Ash: Points Over 9.5", yesNo, "points|player_total|9.5||points|Al Ash|"},
		{nfl, "anytime_touchdowns", "Al Ash: Anytime Touchdown", yesNo, "anytime_touchdowns|player_total|0.5||touchdowns|Al Ash|"},
		{nfl, "first_touchdowns", "First Touchdown: Al Ash", yesNo, "first_touchdowns|player_total|0.5||first_touchdowns|Al Ash|"},
		{nfl, "coin_toss", "Who wins the toss?", sides, "coin_toss|||||||unknown_market_type"},
		{`"slug":"crint-owl-elk-2031-01-09","tags":[{"slug":"cricket"}],"title":"Owls vs. Elks"`, "moneyline", "Will Owls win?", yesNo, "yes_no|team_to_win||regular_time||home|"},
		{epl, "moneyline", "Will Avalon FC win on 2031-01-09?", yesNo, "yes_no|team_to_win||||home|"},
		{epl, "moneyline", "Will Avalon FC vs. Belmont end in a draw?", yesNo, "yes_no|team_to_win||||draw|"},
		{epl, "soccer_first_half_team_totals", "Avalon FC vs. Belmont: Belmont 1st Half O/U 0.5", overUnder, "soccer_first_half_team_totals|team_total|0.5|first_half||away|"},
		{epl, "total_corners", "Avalon FC vs. Belmont: O/U 9.5 Total Corners", overUnder, "total_corners|total|9.5||corners||"},
		{atp, "moneyline", "Al Ash vs Bo Birch", `"outcomes":["Al Ash","Bo Birch"]`, "moneyline||||||retirement_stands"},
		{atp, "tennis_match_totals", "Ash vs. Birch: Match O/U 22.5", overUnder, "tennis_match_totals|total|22.5||games||"},
		{cup, "", "Will the Elks win the cup?", yesNo + `,"negRisk":true,"groupItemTitle":"Elks"`, "binary|runner_to_win||||Elks|"},
		{cup, "", "Will another team win?", yesNo + `,"negRisk":true,"groupItemTitle":"Other"`, "binary||||||"},
		{cup, "", "Will it rain?", yesNo + `,"feeSchedule":{"rate":0.25,"exponent":2}`, "binary|||||||unknown_fee"},
	} {
		var report feed.Report
		d := describeOne(t, c.event, fmt.Sprintf(`"sportsMarketType":%q,"question":%q,%s`, c.kind, c.question, c.members), &report)
		got := []string{d.Type.Value, d.CanonicalType.Value, d.Line.Value, d.Period.Value, d.Stat.Value, d.Participant.Value, d.Rules.Value.String()}
		for _, omission := range report.Omissions {
			got = append(got, omission.Cause)
		}
		if got := strings.Join(got, "|"); got != c.want {
			t.Errorf("%s %q gives %s, want %s", c.kind, c.question, got, c.want)
		}
	}
}

func describeOne(t *testing.T, event, market string, report *feed.Report) *feed.MarketDetails {
	var p page
	if err := json.Unmarshal(fmt.Appendf(nil, `{"events":[{%s,"markets":[{%s}]}]}`, event, market), &p); err != nil {
		t.Fatal(err)
	}
	return new(gamma).listings(&p)[0].details(report)
}

func TestMidnightInNewYorkIsOnlyADateInAnAmericanLeague(t *testing.T) {
	for league, want := range map[string]string{"cfb": "0 2031-01-09", "epl": "1925701200000 "} {
		d := describeOne(t, `"slug":"`+league+`-a-b-2031-01-09"`, `"outcomes":["A","B"],"gameStartTime":"2031-01-09 05:00:00+00"`, &feed.Report{})
		if got := fmt.Sprint(d.Start.Value, " ", d.Date.Value); got != want {
			t.Errorf("%s has the start and date %q, want %q", league, got, want)
		}
	}
}
