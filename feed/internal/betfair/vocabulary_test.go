package betfair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
)

// defined decodes a market with some fields of a definition. Its ID comes last.
func defined(t *testing.T, fields string) (*feed.MarketChange, feed.Report) {
	t.Helper()
	out, err := decode(subscribed(t), "", `{"op":"mcm","mc":[{"marketDefinition":{`+fields+`},"id":"1.1"}]}`)
	if err != nil {
		t.Fatal(err)
	}
	return &out[0].Markets[0], out[0].Report
}

func words(values ...any) string { return strings.Join(strings.Fields(fmt.Sprintln(values...)), " ") }

func TestTypeIsOursOnlyUnderTheSportsUsualRules(t *testing.T) {
	for _, c := range []struct{ marketType, eventType, want string }{
		{"MATCH_ODDS", "1", "soccer moneyline"},
		{"MATCH_ODDS", "2", "tennis moneyline retirement_stands"},
		{"MATCH_ODDS", "4", "cricket match_odds unknown_market_type"},
		{"MATCH_ODDS", "61420", "australian_rules match_odds unknown_market_type"},
		{"MATCH_ODDS", "999", "betfair_999 match_odds unknown_sport"},
		{"MATCH_ODDS", "26420387", "mma match_odds moneyline"},
		{"MATCH_ODDS", "27454571", "esports match_odds moneyline"},
		{"MATCH_ODDS", "468328", "handball match_odds moneyline"},
		{"MATCH_ODDS", "998917", "volleyball match_odds moneyline"},
		{"MONEY_LINE", "7524", "ice_hockey money_line moneyline including_overtime"},
		{"RT_MATCH_ODDS", "7524", "ice_hockey rt_match_odds moneyline regular_time"},
		{"HALF_TIME", "1", "soccer half_time moneyline first_half"},
		{"DRAW_NO_BET", "1", "soccer draw_no_bet spread 0"},
		{"BOTH_TEAMS_TO_SCORE", "1", "soccer both_teams_to_score both_to_score"},
		{"OVER_UNDER_25", "1", "soccer total 2.5"},
		{"OVER_UNDER_105", "1", "soccer over_under_105 total 10.5"},
		{"OVER_UNDER_55", "7524", "ice_hockey over_under_55 unknown_market_type"},
		{"OVER_UNDER_45_CARDS", "1", "soccer over_under_45_cards stat_total 4.5 cards"},
		{"OVER_UNDER_105_CORNR", "1", "soccer over_under_105_cornr stat_total 10.5 corners"},
		{"OVER_UNDER_25_SHOTS", "1", "soccer over_under_25_shots unknown_market_type"},
		{"FIRST_HALF_GOALS_05", "1", "soccer first_half_goals_05 total 0.5 first_half"},
		{"TEAM_B_OVER_UNDER_15", "1", "soccer team_b_over_under_15 team_total 1.5 away"},
		{"ASIAN_HANDICAP", "1", "soccer asian_handicap several_lines"},
		{"WIN", "4339", "greyhound_racing win outright"},
		{"PLACE", "7", "horse_racing place unknown_market_type"},
		{"WINNER", "3", "golf winner outright"},
	} {
		m, report := defined(t, fmt.Sprintf(`"marketType":%q,"eventTypeId":%q`, c.marketType, c.eventType))
		d := m.Details
		got := words(d.Sport.Value, d.Type.Value, d.CanonicalType.Value, d.Line.Value, d.Stat.Value, d.Period.Value, d.Participant.Value, d.Rules.Value)
		for _, o := range report.Omissions {
			got += " " + o.Cause
		}
		if got != c.want {
			t.Errorf("%s gave %q, want %q", c.marketType, got, c.want)
		}
	}
}

func TestHandicapIsASpreadOnlyWithOneLine(t *testing.T) {
	for runners, want := range map[string]string{
		`{"id":2,"hc":0.5,"sortPriority":2},{"id":1,"hc":-0.5,"sortPriority":1}`: "spread -0.5",
		`{"id":1},{"id":2}`:                                  "spread 0",
		`{"id":1,"hc":1},{"id":2,"hc":1}`:                    "",
		`{"id":1,"hc":-1},{"id":2,"hc":1},{"id":1},{"id":2}`: "",
	} {
		m, _ := defined(t, `"runners":[`+runners+`],"marketType":"ASIAN_HANDICAP","eventTypeId":"1"`)
		if got := words(m.Details.CanonicalType.Value, m.Details.Line.Value); got != want {
			t.Errorf("%s gave %q, want %q", runners, got, want)
		}
	}
}

func TestRaceHasItsTerms(t *testing.T) {
	for _, start := range []string{"2027-01-03T19:05:00.000Z", "2027-01-03T19:05:00+0000", "2027-01-03 20:05:00+01:00"} {
		m, _ := defined(t, `"marketType":"EACH_WAY","eventTypeId":"7","venue":"Ayr","countryCode":"GB","marketBaseRate":6.5,`+
			`"numberOfWinners":3,"eachWayDivisor":5.0,"marketTime":"`+start+`"`)
		d := m.Details
		got := words(d.Venue.Value, d.Country.Value, d.Race.Value, d.Start.Value, d.Fee.Value, d.Winners.Value, d.EachWayDivisor.Value, d.Link.Value)
		if want := "Ayr GB 20270103T1905 1799003100000 {commission 0.065} 3 5 https://www.betfair.com/exchange/plus/market/1.1"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWhatIsLeftOutOfADefinitionIsCountedAndSuspendsNothing(t *testing.T) {
	for field, cause := range map[string]string{
		`"marketTime":"soon"`:                      "unreadable_value",
		`"marketBaseRate":100`:                     "unreadable_value",
		`"numberOfWinners":"few"`:                  "unreadable_value",
		`"boost":2`:                                "unknown_field",
		`"runners":[{"id":1,"silks":"red"}]`:       "unknown_field",
		`"marketType":"RUNS","bettingType":"LINE"`: "prices_are_not_odds",
	} {
		m, report := defined(t, field)
		if got := report.Omissions; len(got) != 1 || got[0].Cause != cause || got[0].Example == "" || m.Invalid != "" {
			t.Errorf("%s gave %v and the fault %q, want %s", field, got, m.Invalid, cause)
		}
	}
}
