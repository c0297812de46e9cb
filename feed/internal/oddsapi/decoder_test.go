package oddsapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market"
)

var moneyline = offer("h2h", "Foxes 2.1", "Owls 1.8")

const openMoneyline = "e/b/h2h open Owls=1.8 Foxes=2.1"

func TestOutcomesBecomeMarkets(t *testing.T) {
	for name, c := range map[string]struct{ markets, want []string }{
		"h2h_lay is the lay side of h2h": {
			[]string{offer("h2h_lay", "Owls 1.9", "Foxes 2.2"), moneyline},
			[]string{"e/b/h2h open Owls=1.8/1.9 Foxes=2.1/2.2"},
		},
		"h2h_lay alone has nothing to back": {[]string{offer("h2h_lay", "Owls 1.9")}, []string{"e/b/h2h open Owls/1.9"}},
		"a spread's line is the home team's": {
			[]string{offer("alternate_spreads", "Foxes 1.2 1.50", "Foxes 3 -1.5", "Owls 4 -1.5", "Owls 1.3 1.5", "Foxes 1.6 0", "Owls 2.2 -0.0")},
			[]string{
				"e/b/alternate_spreads/-1.5 open Owls=4 Foxes=1.2", "e/b/alternate_spreads/0 open Owls=2.2 Foxes=1.6",
				"e/b/alternate_spreads/1.5 open Owls=1.3 Foxes=3",
			},
		},
		"props divide by player and line": {
			[]string{offer("hits", "Under 2 0.5 Ann", "Over 3 0.5 Ann", "Over 4 0.5 Bo"), offer("first", "Yes 9 null Bo")},
			[]string{"e/b/first/Bo open Yes=9", "e/b/hits/Ann/0.5 open Over=3 Under=2", "e/b/hits/Bo/0.5 open Over=4"},
		},
		"a period's total needs its point too": {
			[]string{offer("totals_h1", "Over 2")},
			[]string{`! invalid: market "e/b/totals_h1": the outcome "Over" has no point`, "e/b/totals_h1 suspended(invalid) Over=2"},
		},
		"bad values spoil only their markets": {
			[]string{moneyline, offer("a", "Yes 2", "Yes 3"), offer("c", "Yes -110"), offer("spreads", "Cats 2 1"), offer("totals", "Over 2")},
			[]string{
				`! invalid: market "e/b/a": the outcome "Yes" has two prices`,
				`! invalid: market "e/b/c": "-110" is not a decimal price: see odds_format`,
				`! invalid: market "e/b/spreads/1": the spread's outcome "Cats" is neither team`,
				`! invalid: market "e/b/totals": the outcome "Over" has no point`,
				"e/b/a suspended(invalid) Yes=2", "e/b/c suspended(invalid) Yes", openMoneyline,
				"e/b/spreads/1 suspended(invalid) Cats=2", "e/b/totals suspended(invalid) Over=2",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, false)
			r.want(r.poll(games(c.markets...)), c.want...)
		})
	}
}

func TestNames(t *testing.T) {
	r := newRig(t, false)
	r.now = 7 * 3_600_000
	r.poll(strings.Replace(games(offer("spreads", "Owls 2 -1.5"), offer("batter_hits", "Over 2 0.5 Ann")), "baseball", "icehockey", 1))
	var got []string
	for q := range r.engine.Quotes() {
		got = append(got, fmt.Sprintln(q.Name, "|", q.MarketType, q.Line, q.InPlay, q.Event.Sport, q.Event.League, q.Event.Name))
	}
	r.want(got, "Acme: spread -1.5 | spread -1.5 true ice_hockey MLB Owls v Foxes\n",
		"Acme: Ann batter hits 0.5 | batter_hits 0.5 true ice_hockey MLB Owls v Foxes\n")
}

func TestPeriodsKeepTheirKeysAndHaveLines(t *testing.T) {
	r := newRig(t, false)
	r.poll(games(offer("h2h_h1", "Owls 2"), offer("spreads_h1", "Foxes 2 0.5"), offer("totals_q1", "Over 2 4.50")))
	var got []string
	for q := range r.engine.Quotes() {
		got = append(got, q.MarketType+"@"+q.Line)
	}
	r.want(got, "h2h_h1@", "spreads_h1@-0.5", "totals_q1@4.5")
}

func TestPollMakesARevisionOnlyIfItConfirmsThePricesAnew(t *testing.T) {
	r := newRig(t, false)
	r.topic += "&max_age_ms=120000"
	r.want(r.poll(games(moneyline)), openMoneyline)
	r.now = 60_000
	r.want(r.poll(games(offer("h2h", "Owls 1.80", "Foxes 2.1"))))
	r.want(r.poll(strings.Replace(games(moneyline), "12:00:00", "12:01:00", 1)), openMoneyline)
	if got := r.quote("e/b/h2h").UpdatedAt; got != noonMS+60_000 {
		t.Errorf("updated_at is %d", got)
	}
}

func TestMovedLineRetiresTheOldOneInTheSameStep(t *testing.T) {
	r := newRig(t, false)
	r.poll(games(offer("totals", "Over 2 8.5")))
	r.want(r.poll(games(offer("totals", "Over 2 9"))), "e/b/totals/8.5 suspended(absent) Over=2", "e/b/totals/9 open Over=2")
}

func TestVanishedMarketReturnsOrClosesAfterHalfAnHour(t *testing.T) {
	const absent = "e/b/h2h suspended(absent) Owls=1.8 Foxes=2.1"
	r := newRig(t, false)
	r.poll(games(moneyline))
	r.want(r.poll(games()), absent)
	r.want(r.poll(games(moneyline)), openMoneyline)
	r.want(r.poll("[]"), absent)
	r.want(r.tickAt(1_799_999))
	r.want(r.poll("[]"))
	r.want(r.tickAt(1_800_000), "e/b/h2h closed(absent) Owls=1.8 Foxes=2.1")
}

func TestMarketOlderThanTheMaximumAgeIsStale(t *testing.T) {
	const stale = "e/b/h2h suspended(stale) Owls=1.8 Foxes=2.1"
	r := newRig(t, false)
	r.topic += "&max_age_ms=60000"
	r.poll(games(moneyline))
	r.want(r.tickAt(60_000))
	r.want(r.tickAt(60_001), stale)
	r.want(r.poll(games(moneyline)))
	r.want(r.poll(strings.Replace(games(moneyline), "12:00:00", "23:00:00", 1)), openMoneyline)
	r.want(r.tickAt(120_002), stale)                                                      // A time in the future counted as that of the poll.
	r.want(r.poll(strings.Replace(games(moneyline), "last_update", "undated", 1)), stale) // Only updated_at is new.
}

func TestPriceFromBeforeTheStartIsStaleAfterIt(t *testing.T) {
	r := newRig(t, false)
	r.topic += "&max_age_ms=300000"
	imminent := strings.Replace(games(moneyline), "18:00:00", "12:01:00", 1)
	r.want(r.poll(imminent), openMoneyline)
	r.want(r.tickAt(59_999))
	r.want(r.tickAt(60_000), "e/b/h2h suspended(stale) Owls=1.8 Foxes=2.1")
	r.now = 90_000
	r.want(r.poll(imminent), "e/b/h2h suspended(stale) Owls=1.8 Foxes=2.1") // Only in_play is new.
	r.want(r.poll(strings.Replace(imminent, "12:00:00", "12:01:20", 1)), openMoneyline)
}

func TestPriceInPlayHasItsOwnAgeLimit(t *testing.T) {
	r := newRig(t, false)
	r.topic += "&max_age_ms=195000&in_play_max_age_ms=90000"
	inPlay := strings.Replace(games(moneyline), "18:00:00", "11:00:00", 1)
	r.now = 30_000
	r.want(r.poll(inPlay), openMoneyline)
	r.want(r.tickAt(90_000))
	r.want(r.tickAt(90_001), "e/b/h2h suspended(stale) Owls=1.8 Foxes=2.1")
	r.want(r.poll(inPlay))
	r.want(r.poll(games(moneyline)), openMoneyline) // The start has been put back.
}

func TestOutrightHasItsOwnAgeLimit(t *testing.T) {
	r := newRig(t, false)
	r.topic += "&max_age_ms=195000&outright_max_age_ms=435000"
	r.poll(games(moneyline, offer("outrights", "Owls 4")))
	r.want(r.tickAt(435_000), "e/b/h2h suspended(stale) Owls=1.8 Foxes=2.1")
	r.want(r.tickAt(435_001), "e/b/outrights suspended(stale) Owls=4")
}

func TestSelectionWithoutAPriceIsSuspended(t *testing.T) {
	for name, c := range map[string]struct {
		markets []string
		want    string
	}{
		"a price of 1":    {[]string{offer("h2h", "Owls 1.0", "Foxes 41")}, "open suspended active"},
		"a null price":    {[]string{offer("h2h", "Owls 1.2", "Foxes null")}, "open active suspended"},
		"a limit of 0":    {[]string{strings.Replace(moneyline, `"price":1.8`, `"price":1.8,"bet_limit":0`, 1)}, "open suspended active"},
		"one side of two": {[]string{moneyline, offer("h2h_lay", "Owls 1.0", "Foxes 2.2")}, "open active active"},
		"no price at all": {[]string{offer("h2h", "Owls 1", "Foxes 1")}, "suspended suspended suspended"},
	} {
		r := newRig(t, false)
		r.poll(games(c.markets...))
		q := r.quote("e/b/h2h")
		if got := fmt.Sprint(q.Status, q.Selections[0].Status, q.Selections[1].Status); got != c.want {
			t.Errorf("%s gave %s, want %s", name, got, c.want)
		}
		r.poll(games(moneyline))
		if q := r.quote("e/b/h2h"); q.Status != market.Open || q.Selections[0].Status != market.SelectionActive {
			t.Errorf("after %s, the market did not reopen", name)
		}
	}
}

func TestDatesAreReadInTheirUsualForms(t *testing.T) {
	for _, form := range []string{"2026-08-08T12:00:00+0000", "2026-08-08 12:00:00Z", "2026-08-08 14:00:00.000+02:00", "2026-08-08 12:00:00+00"} {
		r := newRig(t, false)
		r.want(r.poll(strings.NewReplacer("2026-08-08T12:00:00Z", form, "2026-08-08T18:00:00Z", form).Replace(games(moneyline))), openMoneyline)
		if q := r.quote("e/b/h2h"); q.UpdatedAt != noonMS || q.Event.Start != noonMS {
			t.Errorf("%s was read as %d and %d", form, q.UpdatedAt, q.Event.Start)
		}
	}
}

func TestUnreadableReplySuspendsUntilTheNext(t *testing.T) {
	for body, problem := range map[string]string{
		`<html>`:                       "neither a JSON array nor an object",
		`[{"id":"e",`:                  "cut short",
		`{"success":true,"data":[]}`:   "version 3",
		`{"error_code":"INVALID_KEY"}`: "INVALID_KEY",
		`[{"id":"e","sport_key":"s"}]`: "not a reply with odds",
	} {
		for _, recorded := range []bool{false, true} {
			r := newRig(t, recorded)
			r.poll(games(moneyline))
			if got := r.poll(body); len(got) != 2 || !strings.Contains(got[0], problem) || !strings.Contains(got[1], "suspended(gap)") {
				t.Errorf("%s gave %q", body, got)
			}
			r.want(r.poll(games(moneyline)), openMoneyline)
		}
	}
}

func TestRecordedFormatIsInferredAndRemarkedOnce(t *testing.T) {
	remark := func(format string) string {
		return "! remark: the prices look " + format + ", and are read so: to say otherwise, give --odds-format, or odds_format in a feed"
	}
	r := newRig(t, true)
	r.want(r.poll(games(offer("h2h", "Owls -125", "Foxes 110"))), remark("american"), openMoneyline)
	r.want(r.poll(games(offer("h2h", "Owls 100", "Foxes 110"))), "e/b/h2h open Owls=2 Foxes=2.1")
	r.want(r.poll(games(offer("h2h", "Owls 1.01", "Foxes 110"))), remark("decimal"), "e/b/h2h open Owls=1.01 Foxes=110")
	r.topic = "odds_format=decimal"
	r.want(r.poll(games(offer("h2h", "Owls 100", "Foxes 110"))), "e/b/h2h suspended(mismatch) Owls=100 Foxes=110")
}

func TestRecordedReplySpeaksOnlyForItsScope(t *testing.T) {
	r := newRig(t, true)
	r.topic = "odds_format=decimal"
	r.poll(strings.NewReplacer("baseball_mlb", "soccer_epl", `"e"`, `"f"`).Replace(games(moneyline)))
	r.want(r.poll(`{"timestamp":"2026-08-08T12:00:00Z","data":`+games(moneyline)+`}`), openMoneyline)
	r.want(r.poll(game(offer("hits", "Over 2 0.5 Ann"))), "e/b/hits/Ann/0.5 open Over=2")
	r.want(r.poll("[]"), "e/b/h2h suspended(absent) Owls=1.8 Foxes=2.1")
}

func FuzzDecoder(f *testing.F) {
	f.Add(games(moneyline, offer("h2h_lay", "Owls 1.9"), offer("spreads", "Foxes -110 1.5")), true)
	f.Add(game(offer("hits", "Over 2 0.5 Ann"))+"\n[]", false)
	f.Add(`{"timestamp":1786190400,"data":[]}`, true)
	f.Fuzz(func(t *testing.T, replies string, recorded bool) {
		r := newRig(t, recorded)
		r.topic += "&max_age_ms=60000"
		for _, body := range strings.SplitN(replies, "\n", 4) {
			r.poll(body)
		}
		r.poll(games())
		if got := r.poll(games(moneyline)); !slices.Contains(got, openMoneyline) && !recorded {
			t.Errorf("a sound reply then gave %q", got)
		}
	})
}
