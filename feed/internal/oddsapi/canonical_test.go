package oddsapi_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// newMatchingRig has the polled feed o and the native feed n, in that order of priority.
func newMatchingRig(t *testing.T) *rig {
	r := &rig{t: t, engine: engine.New(providers.NewDecoder), stream: "baseball_mlb", topic: "odds_format=decimal"}
	r.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{
		Version: engine.Version, Matching: &engine.Matching{Shard: "main", DelayMS: 100, QuietMS: 30_000},
		Feeds: []engine.FeedSettings{
			{Name: "o", Kind: "oddsapi", TTLMS: 1 << 40, MaxWaitMS: 1000}, {Name: "n", Kind: "native", TTLMS: 1 << 40, MaxWaitMS: 1000},
		},
	}})
	r.step(engine.Input{Kind: engine.LinkUp, Payload: feed.Payload{Stream: r.stream}})
	return r
}

func (r *rig) sendNative(message string) {
	r.step(engine.Input{Kind: engine.Message, Feed: "n", Payload: feed.Payload{Data: []byte(message)}})
}

// pollUpdatedAt polls a moneyline whose last_update is so long after noon.
func (r *rig) pollUpdatedAt(d time.Duration) {
	updated := time.UnixMilli(noonMS).Add(d).UTC().Format(time.RFC3339)
	r.poll(strings.Replace(games(offer("h2h", "Owls 1.9", "Foxes 1.9")), "2026-08-08T12:00:00Z", updated, 1))
}

func (r *rig) wantCanonical(source string) {
	r.t.Helper()
	for q := range r.engine.Quotes() {
		if q.Source != "" && (q.Source != source || q.Status != market.Open) {
			r.t.Errorf("%s is %s (%s) on %s, want open on %s", q.Market, q.Status, q.Reasons, q.Source, source)
		}
	}
}

func TestPlayByTheClockCountsOnlyForPricesConfirmedInPlay(t *testing.T) {
	const start, polled = 6 * time.Hour, "o:e/b/h2h"
	r := newMatchingRig(t)
	r.now = (start + time.Minute).Milliseconds()
	r.pollUpdatedAt(start + time.Minute)
	r.sendNative(`{"type":"snapshot","seq":1,"markets":[{"id":"m","market_type":"moneyline",` +
		`"event":{"id":"g","sport":"baseball","home":"Owls","away":"Foxes","start":"2026-08-08T18:00:00Z"},` +
		`"selections":[{"id":"h","name":"Owls","price":2},{"id":"a","name":"Foxes","price":2}]}]}`)
	for q := range r.engine.Quotes() {
		if q.BehindPlay {
			t.Errorf("a start that is merely due has put %s behind the play", q.Market)
		}
	}
	r.wantCanonical(polled)

	r.now += time.Minute.Milliseconds()
	r.sendNative(`{"type":"delta","seq":2,"markets":[{"id":"m","in_play":true}]}`)
	r.wantCanonical("n:m")

	r.now += time.Minute.Milliseconds()
	r.pollUpdatedAt(start + 90*time.Second)
	r.wantCanonical("n:m")
	r.pollUpdatedAt(start + 150*time.Second)
	r.wantCanonical(polled)
}

func TestTwoBookmakersJoinOnEachKindOfKey(t *testing.T) {
	overUnder := func(rest string) []string { return []string{"Over 1.9 " + rest, "Under 1.9 " + rest} }
	sides := func() []string { return []string{"Owls 1.9", "Foxes 1.9"} }
	for _, c := range []struct{ sport, one, other, want string }{
		{"baseball", offer("totals", overUnder("8.5")...), offer("alternate_totals", overUnder("8.5")...), "total"},
		{"baseball", offer("h2h_1st_5_innings", sides()...), "", "moneyline"},
		{"baseball", offer("totals_1st_1_innings", overUnder("0.5")...), "", "total"},
		{"baseball", offer("team_totals", overUnder("3.5 Owls")...), offer("alternate_team_totals", "Over 2 3.5 Owls"), "team_total"},
		{"baseball", offer("batter_hits", overUnder("1.5 Ann")...), offer("batter_hits_alternate", "Over 2 1.5 Ann"), "player_total"},
		{"basketball", offer("spreads_h2", "Owls 1.9 -2", "Foxes 1.9 2"), "", "spread"},
		{"basketball", offer("player_double_double", "Yes 2 null Ann"), "", "player_total"},
		{"americanfootball", offer("player_anytime_td", "Yes 2 null Ann"), offer("player_tds_over", "Over 2 0.5 Ann"), "player_total"},
		{"americanfootball", offer("player_pass_rush_reception_yds", overUnder("250.5 Ann")...), "", "player_total"},
		{"icehockey", offer("h2h_3_way", "Owls 2.5", "Draw 4", "Foxes 2.5"), "", "moneyline"},
		{"soccer", offer("draw_no_bet", sides()...), offer("spreads", "Owls 1.9 0", "Foxes 1.9 0"), "spread"},
		{"soccer", offer("btts", "Yes 1.9", "No 1.9"), "", "both_to_score"},
		{"soccer", offer("alternate_totals_corners", overUnder("9.5")...), "", "stat_total"},
		{"soccer", offer("player_goal_scorer_anytime", "Yes 2 null Ann"), offer("player_goals", "Over 2 0.5 Ann"), "player_total"},
		{"tennis", offer("totals_s1", overUnder("9.5")...), "", "stat_total"},
	} {
		r := newMatchingRig(t)
		other := `"bookmakers":[{"key":"c","title":"Bolt","markets":[` + cmp.Or(c.other, c.one) + "]},"
		r.poll(strings.NewReplacer("baseball", c.sport, "MLB", "Harbour", `"bookmakers":[`, other).Replace(games(c.one)))
		var types []string
		for q := range r.engine.Quotes() {
			if q.Source != "" {
				types = append(types, q.MarketType)
			} else if q.Canonical == "" {
				t.Errorf("%s has no canonical market", q.Market)
			}
		}
		if len(types) != 1 || types[0] != c.want {
			t.Errorf("%s gave the canonical markets %v, want one %s", c.one, types, c.want)
		}
	}
}

func TestACanonicalLineIsOpenWhileAnyBookmakerOffersItBeforePlay(t *testing.T) {
	paths, bodies := inPlayPolls(t)
	e := engine.New(providers.NewDecoder)
	e.Step(&engine.Input{Kind: engine.Start, Position: 1, Settings: &engine.Settings{
		Version: engine.Version, Matching: &engine.Matching{Shard: "main", DelayMS: 100, QuietMS: 30_000},
		Feeds: []engine.FeedSettings{{Name: "o", Kind: "oddsapi", Recorded: true}},
	}})
	type kind struct {
		marketType string
		inPlay     bool
	}
	offered, shut := map[kind]int{}, map[kind]int{}
	for i, body := range bodies {
		e.Step(&engine.Input{Kind: engine.Message, Position: uint64(i + 2), Feed: "o", Payload: feed.Payload{File: paths[i], Data: body}})
		open := map[string]kind{}
		for q := range e.Quotes() {
			if q.Canonical != "" && q.Status == market.Open {
				open[q.Canonical] = kind{q.MarketType, q.InPlay}
			}
		}
		for q := range e.Quotes() {
			if k, isOffered := open[q.Market]; isOffered {
				offered[k]++
				if q.Status != market.Open {
					shut[k]++
				}
			}
		}
	}
	for _, marketType := range []string{"total", "spread", "moneyline"} {
		before, during := kind{marketType, false}, kind{marketType, true}
		t.Logf("%s: shut in %d of %d before play, and %d of %d in play", marketType, shut[before], offered[before], shut[during], offered[during])
		if offered[before] < 100 || shut[before]*200 >= offered[before] {
			t.Errorf("before play, a %s is shut in %d of the %d cases in which a bookmaker is open", marketType, shut[before], offered[before])
		}
	}
}
