package kalshi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/native"
	"github.com/oddspine/oddspine/market/engine"
)

// pairedBet is one of Kalshi's markets, and the same bet as a bookmaker lists it in the native feed.
type pairedBet struct {
	series, subject, suffix, title, yes, strike string
	fields, selections                          string
}

// canonicalIDs plays both feeds, and returns each quote's canonical market.
func canonicalIDs(t *testing.T, kalshiEvents, bookmakerMarkets []string) map[string]string {
	e := engine.New(func(kind string, recorded bool) (feed.Decoder, error) {
		return map[string]adapter.Kind{Kind.Name: Kind, native.Kind.Name: native.Kind}[kind].NewDecoder(recorded), nil
	})
	snapshot := `{"type":"snapshot","seq":0,"markets":[` + strings.Join(bookmakerMarkets, ",") + `]}`
	for i, in := range []engine.Input{
		{Kind: engine.Start, Settings: &engine.Settings{Version: engine.Version, Matching: &engine.Matching{Shard: "main", DelayMS: 100, QuietMS: 30_000}, Feeds: []engine.FeedSettings{
			{Name: "k", Kind: Kind.Name, TTLMS: 25_000, MaxWaitMS: 1000}, {Name: "b", Kind: native.Kind.Name, TTLMS: 25_000, MaxWaitMS: 1000},
		}}},
		{Kind: engine.LinkUp, Feed: "k"},
		{Kind: engine.LinkUp, Feed: "b"},
		{Kind: engine.Message, Feed: "k", Payload: feed.Payload{Topic: topicListing, Data: []byte(`{"events":[` + strings.Join(kalshiEvents, ",") + `]}`)}},
		{Kind: engine.Message, Feed: "b", Payload: feed.Payload{Data: []byte(snapshot)}},
	} {
		in.Position = uint64(i + 1)
		in.Time = startMS
		if err := e.Step(&in).Refusal; err != nil {
			t.Fatal(err)
		}
	}
	ids := map[string]string{}
	for q := range e.Quotes() {
		ids[q.Market] = q.Canonical
	}
	return ids
}

func TestAGamesMarketsJoinABookmakers(t *testing.T) {
	const (
		overUnder = `{"id":"over","name":"Over","price":"1.9"},{"id":"under","name":"Under","price":"1.9"}`
		sides     = `{"id":"home","price":"1.9"},{"id":"away","price":"1.9"}`
	)
	for _, game := range []struct {
		code, title, event string
		bets               []pairedBet
	}{
		{"31AUG151310CWSDET", "Chicago WS vs Detroit", `"sport":"baseball","league":"MLB","home":"Detroit Tigers","away":"Chicago White Sox","start":"2031-08-15T17:11:00Z"`, []pairedBet{
			{"KXMLBGAME", "", "DET", "Chicago WS vs Detroit Winner?", "Detroit", "null", `"market_type":"moneyline"`, sides},
			{"KXMLBKS", ": Strikeouts", "CWSASH2", "Al Ash: 2+ strikeouts?", "Al Ash: 2+", "1.5", `"market_type":"player_total","stat":"strikeouts","participant":"Al Ash","line":"1.5"`, overUnder},
			{"KXMLBTB", ": Total Bases", "DETELM3", "José Elm Jr.: 3+ total bases?", "José Elm Jr.: 3+", "2.5", `"market_type":"player_total","stat":"total_bases","participant":"Jose Elm","line":"2.5"`, overUnder},
			{"KXMLBHRR", ": Hits + Runs + RBIs", "DETOAK2", "Bo Oak: 2+ hits + runs + RBIs?", "Bo Oak: 2+", "1.5", `"market_type":"player_total","stat":"hits_runs_rbis","participant":"Bo Oak","line":"1.5"`, overUnder},
			{"KXMLBTOTAL", ": Total Runs", "9", "Chicago WS vs Detroit Total Runs?", "Over 8.5 runs scored", "8.5", `"market_type":"total","line":"8.5"`, overUnder},
			{"KXMLBF5TOTAL", ": First 5 Innings Total", "5", "Chicago WS vs Detroit first 5 innings runs?", "Over 4.5 runs in the first 5 innings", "4.5", `"market_type":"total","period":"first_5_innings","line":"4.5"`, overUnder},
			{"KXMLBSPREAD", ": Spread", "CWS2", "Chicago WS wins by over 1.5 runs?", "Chicago WS wins by over 1.5 runs", "1.5", `"market_type":"spread","line":"1.5"`, sides},
			{"KXMLBTEAMTOTAL", ": Team Total", "DET4", "Will Detroit score over 3.5 runs?", "Detroit over 3.5 runs scored", "3.5", `"market_type":"team_total","participant":"home","line":"3.5"`, overUnder},
		}},
		// This game has only a date, and its moneyline's title has other names.
		{"31OCT16SEADEN", "Seattle vs Denver", `"sport":"american_football","league":"NFL","home":"Denver Broncos","away":"Seattle Seahawks","start":"2031-10-17T00:15:00Z"`, []pairedBet{
			{"KXNFLGAME", "", "SEA", "Seattle wins", "Seattle", "null", `"market_type":"moneyline"`, sides},
			{"KXNFL1HTOTAL", ": 1st Half Total", "21", "Will there be over 20.5 1H points scored?", "Over 20.5 points", "20.5", `"market_type":"total","period":"first_half","line":"20.5"`, overUnder},
			{"KXNFLSPREAD", ": Spread", "DEN4", "Denver wins by over 3.5 points?", "Denver wins by over 3.5 points", "3.5", `"market_type":"spread","line":"-3.5"`, sides},
			{"KXNFLRSHATT", ": Rushing Attempts", "DENELM9", "Bo Elm: 9+ rushing attempts", "Bo Elm: 9+", "8.5", `"market_type":"player_total","stat":"rushing_attempts","participant":"Bo Elm","line":"8.5"`, overUnder},
			{"KXNFLRECYDS", ": Receiving Yards", "SEAASH50", "Al Ash: 50+ receiving yards", "Al Ash: 50+", "49.5", `"market_type":"player_total","stat":"receiving_yards","participant":"Al Ash","line":"49.5"`, overUnder},
		}},
	} {
		var events, markets []string
		for _, b := range game.bets {
			title := game.title + b.subject
			if b.series == "KXNFLGAME" {
				title = "SEA Seahawks vs DEN Broncos"
			}
			events = append(events, fmt.Sprintf(`{"event_ticker":"%s-%s","category":"Sports","title":%q,"markets":[{"ticker":"%[1]s-%[2]s-%[4]s",`+
				`"status":"active","title":%q,"yes_sub_title":%q,"strike_type":"structured","floor_strike":%s}]}`, b.series, game.code, title, b.suffix, b.title, b.yes, b.strike))
			markets = append(markets, fmt.Sprintf(`{"id":%q,%s,"event":{"id":"g",%s},"selections":[%s]}`, b.series, b.fields, game.event, b.selections))
		}
		ids := canonicalIDs(t, events, markets)
		for _, b := range game.bets {
			if got, want := ids["k:"+b.series+"-"+game.code+"-"+b.suffix], ids["b:"+b.series]; got != want || got == "" {
				t.Errorf("%q is %q, and the bookmaker's bet %q", b.title, got, want)
			}
		}
	}
}
