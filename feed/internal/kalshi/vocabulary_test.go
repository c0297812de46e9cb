package kalshi

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
)

// sample is a market with what its event says. Its siblings have only a yes_sub_title.
type sample struct{ ticker, title, yes, strike, more, siblings string }

func (s *sample) read(t *testing.T, series *restSeries) (event, *restMarket) {
	e := &restEvent{Ticker: s.ticker[:strings.LastIndex(s.ticker, "-")], Title: s.title, Category: sportsCategory}
	m := restMarket{Ticker: s.ticker, YesTitle: s.yes, StrikeType: "greater", FloorStrike: []byte(s.strike)}
	more := []byte("{" + s.more + "}")
	if err := errors.Join(json.Unmarshal(more, e), json.Unmarshal(more, &m)); err != nil {
		t.Fatal(err)
	}
	e.Markets = []restMarket{m}
	for name := range strings.FieldsFuncSeq(s.siblings, func(r rune) bool { return r == ',' }) {
		e.Markets = append(e.Markets, restMarket{YesTitle: name})
	}
	return readEvent(e, series), &m
}

func TestBets(t *testing.T) {
	const (
		nfl        = "Dallas at Philadelphia"
		structured = `"strike_type":"structured"`
	)
	// A result is the provider's type, the canonical one, line, period, statistic, participant, rules, the name of yes and omissions.
	for s, want := range map[sample]string{
		{"KXMLBGAME-26AUG072140LADAZ-LAD", "Los Angeles D vs Arizona", "Los Angeles D", "", "", ""}:                                                   "team_to_win|||||away||Los Angeles D",
		{"KXNFLGAME-26SEP10DALPHI-PHI", "DAL Cowboys vs PHI Eagles", "Philadelphia", "", "", ""}:                                                      "team_to_win|||||home|tie_half|Philadelphia",
		{"KXEPLGAME-26AUG07LEEHUL-TIE", "Leeds vs Hull", "Tie", "", "", ""}:                                                                           "team_to_win|||||draw||Tie",
		{"KXWCGAME-26JUL07PERCHI-PER", "Peru vs Chile", "Reg Time: Peru", "", "", "Reg Time: Tie"}:                                                    "team_to_win|||regular_time||home||Reg Time: Peru",
		{"KXWCGAME-26JUL07PERCHI-PER", "Peru vs Chile", "Peru", "", "", "Chile"}:                                                                      "team_to_win|kxwcgame||||||Peru|unknown_market_type",
		{"KXMLS1H-26JUL07ATLMIA-MIA", "Atlanta vs Miami: 1st Half Winner", "Miami", "", "", "Tie"}:                                                    "kxmls1h|team_to_win||first_half||away||Yes",
		{"KXNFL1H-26SEP10DALPHI-DAL", nfl + ": 1st Half Winner", "Dallas", "", "", "Tie"}:                                                             "kxnfl1h|team_to_win||first_half||away||Yes",
		{"KXNFL1H-26SEP10DALPHI-DAL", nfl + ": 1st Half Winner", "Dallas", "", "", "Philadelphia"}:                                                    "kxnfl1h|||||||Yes|unknown_market_type",
		{"KXMLBF5-26AUG072140LADAZ-TIE", "Los Angeles D vs Arizona: First 5 Innings Winner", "Tie", "", "", ""}:                                       "kxmlbf5|team_to_win||first_5_innings||draw||Yes",
		{"KXAFLGAME-26AUG07GEECAR-GEE", "Geelong vs Carlton", "Geelong", "", "", "Tie"}:                                                               "team_to_win|||regular_time||home||Geelong",
		{"KXNPBGAME-26AUG070500HANYOM-HAN", "Hanshin vs Yomiuri", "Hanshin", "", "", "Tie"}:                                                           "team_to_win|kxnpbgame||||||Hanshin|unknown_market_type",
		{"KXCS2MAP-26SEP101400ASHELM-2-ELM", "Ash vs. Elm: Map 2", "Elm", "", "", "Ash"}:                                                              "kxcs2map|team_to_win||second_map||away||Yes",
		{"KXATPMATCH-26SEP10ASHELM-ELM", "Ash vs Elm", "Bo Elm", "", "", "Al Ash"}:                                                                    "team_to_win|||||away|retirement_stands|Bo Elm",
		{"KXATPEXACTMATCH-26SEP10ASHELM-ELM20", "Ash vs Elm: Exact Match Score", "Elm wins 2-0", "", `"custom_strike":{"tennis_competitor":"1"}`, ""}: "team_to_win|kxatpexactmatch||||||Elm wins 2-0|unknown_market_type",
		{"KXNFLSPREAD-26SEP10DALPHI-PHI3", nfl + ": Spread", "x", "3.5", "", ""}:                                                                      "spread||-3.5|||||Philadelphia",
		{"KXNFLSPREAD-26SEP10DALPHI-DAL3", nfl + ": Spread", "Dallas wins by over 3.5 points", "3.5", "", ""}:                                         "spread||3.5|||||Dallas",
		{"KXNFLSPREAD-26SEP10DALPHI-PHI3", nfl + ": Spread", "Dallas wins by over 3.5 points", "3.5", "", ""}:                                         "kxnflspread|||||||Yes|unknown_market_type",
		{"KXNBATOTAL-26NOV10BOSNYK-220", "Game 2: Boston at New York", "x", "220.5", "", ""}:                                                          "total||220.5|||||Over",
		{"KXNBATOTAL-26NOV10BOSNYK-220", "Boston at New York", "x", "220", "", ""}:                                                                    "kxnbatotal|||||||Yes|unknown_market_type",
		{"KXNBA1HTOTAL-26NOV10BOSNYK-110", "Boston at New York", "x", "110.5", "", ""}:                                                                "kxnba1htotal|total|110.5|first_half||||Yes",
		{"KXNBA2HTOTAL-26NOV10BOSNYK-110", "Boston at New York", "x", "110.5", `"rules_secondary":"Overtime does not count."`, ""}:                    "kxnba2htotal|total|110.5|second_half||||Yes",
		{"KXNBA2HTOTAL-26NOV10BOSNYK-110", "Boston at New York", "x", "110.5", "", ""}:                                                                "kxnba2htotal|||||||Yes|unknown_market_type",
		{"KXKBOTOTAL-26AUG070530AB-9", "Doosan vs Lotte: Total Runs", "Over 8.5 runs scored", "8.5", "", ""}:                                          "kxkbototal|total|8.5|||||Yes",
		{"KXMLBF5SPREAD-26AUG072140LADAZ-AZ2", "Los Angeles D vs Arizona: First 5 Spread", "x", "1.5", "", ""}:                                        "kxmlbf5spread|spread|-1.5|first_5_innings||||Arizona",
		{"KXNFLTEAMTOTAL-26SEP10DALPHI-DAL21", nfl + ": Team Total", "Dallas over 20.5 points scored", "20.5", structured, ""}:                        "kxnflteamtotal|team_total|20.5|||away||Yes",
		{"KXWCCORNERS-26JUL07PERCHI-9", "Peru vs Chile: Total Corners", "Over 8.5 corners", "8.5", "", ""}:                                            "kxwccorners|total|8.5||corners|||Yes",
		{"KXMLBKS-26AUG151310CWSDET-CWSASH2", "Chicago WS vs Detroit: Strikeouts", "Al Ash: 2+", "1.5", structured, ""}:                               "kxmlbks|player_total|1.5||strikeouts|Al Ash|absent_fair_price|Yes",
		{"KXMLBKS-26AUG151310CWSDET-CWSASH2", "Chicago WS vs Detroit: Strikeouts", "Al Ash: 2+", "2.5", structured, ""}:                               "kxmlbks|||||||Yes|unknown_market_type",
		{"KXNFLRSHATT-26SEP10DALPHI-DALASH9", nfl + ": Rushing Attempts", "Al Ash: 9+", "8.5", "", ""}:                                                "kxnflrshatt|player_total|8.5||rushing_attempts|Al Ash|absent_fair_price|Yes",
		{"KXNFLTDPROT-26SEP10DALPHI-DALASH1", nfl + ": Touchdowns (Protected)", "Al Ash: 1+", "0.5", "", ""}:                                          "kxnfltdprot|||||||Yes|unknown_market_type",
		{"KXNBA-27-BOS", "Pro Basketball Champion", "Boston", "", `"mutually_exclusive":true`, ""}:                                                    "kxnba|runner_to_win||||Boston||Yes",
		{"KXZZGAME-26AUG07AB-A", "Ash vs Birch", "Ash", "", "", ""}:                                                                                   "team_to_win|kxzzgame||||||Ash|unknown_sport",
	} {
		var report feed.Report
		e, m := s.read(t, &restSeries{FeeType: "quadratic", FeeMultiplier: "1"})
		d, names := e.describe(m, &report)
		got := []string{d.Type.Value, d.CanonicalType.Value, d.Line.Value, d.Period.Value, d.Stat.Value, d.Participant.Value, d.Rules.Value.String(), names[yes]}
		for _, omission := range report.Omissions {
			got = append(got, omission.Cause)
		}
		if got := strings.Join(got, "|"); got != want {
			t.Errorf("%s %q is %s, not %s", s.ticker, s.yes, got, want)
		}
	}
}

func TestLeaguesAndSides(t *testing.T) {
	for _, c := range []struct{ series, competition, tags, want string }{
		{"KXMLBGAME", "Pro Baseball", "", "baseball|MLB|B"},
		{"KXMLBWALKS", "Pro Baseball", "", "baseball|MLB|B"},
		{"KXNBASUMMERPTS", "Pro Basketball", "", "basketball|NBA Summer League|B"},
		{"KXCS2GAME", "Elko Masters", "", "esports|Counter-Strike|A"},
		{"KXSERIEAWGAME", "Serie A Femminile", "Soccer", "soccer|Serie A Femminile|A"},
		{"KXMLSNEXTGAME", "", "Soccer", "soccer||A"},
		{"KXZZGAME", "Elko League", "Hockey", "ice_hockey|Elko League|B"},
		{"KXZZGAME", "Elko League", "Soccer Esports", "esports|Elko League|A"},
	} {
		s := sample{ticker: c.series + "-26AUG07AB-A", title: "A vs B", more: fmt.Sprintf(`"product_metadata":{"competition":%q}`, c.competition)}
		e, _ := s.read(t, &restSeries{Tags: strings.Fields(c.tags)})
		if got := e.Sport + "|" + e.League + "|" + e.Home; got != c.want {
			t.Errorf("%s in %q is %s, not %s", c.series, c.competition, got, c.want)
		}
	}
}

func TestFees(t *testing.T) {
	for more, want := range map[string]string{
		``: "0.07", `"fee_multiplier_override":0`: "0", `"fee_multiplier_override":null`: "0.07",
		`"fee_type_override":"flat"`: "", `"fee_multiplier_override":50`: "",
	} {
		e, _ := (&sample{ticker: "KXA-1-A", more: more}).read(t, &restSeries{FeeType: "quadratic", FeeMultiplier: "1"})
		if got := e.fee().Rate.String(); got != want {
			t.Errorf("%s gives the rate %q, not %q", more, got, want)
		}
	}
}

func TestTickerStartFollowsEasternTime(t *testing.T) {
	for game, want := range map[string]string{
		"26AUG072140LADAZ": "2026-08-08T01:40:00Z", "26MAR071300AB": "2026-03-07T18:00:00Z", "26MAR081300AB": "2026-03-08T17:00:00Z",
		"26OCT312000AB": "2026-11-01T00:00:00Z", "26NOV012000AB": "2026-11-02T01:00:00Z", "25SEP10DALPHI": "",
	} {
		if got, _ := tickerStart("KXMLBGAME-" + game); got != millis(want) {
			t.Errorf("%s starts at %s, not %s", game, time.UnixMilli(got).UTC(), want)
		}
	}
}

func TestAGameWithNoTimeOrAPlaceholderHasOnlyADate(t *testing.T) {
	e, _ := (&sample{ticker: "KXNCAAFGAME-26SEP12AB-A", title: "A vs B"}).read(t, &restSeries{})
	for milestone, want := range map[string]string{"": "2026-09-12", "2026-09-12T04:00:00Z": "2026-09-12", "2026-09-12T16:00:00Z": ""} {
		if start, date := e.start(millis(milestone)); date != want || (start == 0) == (date == "") {
			t.Errorf("the milestone %q gives the start %d and the date %q", milestone, start, date)
		}
	}
}
