package uof

import (
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market/engine"
)

const (
	live       = `<sport_event_status status="1" home_score="1" away_score="0"><clock match_time="12:30"/></sport_event_status>`
	won        = `<outcomes><market id="1"><outcome id="1" result="1"/></market></outcomes>`
	marketList = `<market_descriptions><market id="1" name="Winner" groups="all|score"><outcomes><outcome id="1" name="{$competitor1}"/></outcomes></market>
<market id="2" name="Corners" groups="all|corners"/><market id="16" name="Handicap"><outcomes><outcome id="1715" name="{$competitor2} ({-hcp})"/></outcomes></market>
<market id="41" name="Score"><outcomes><outcome id="1" name="1:0"/></outcomes><attributes><attribute name="is_flex_score"/></attributes></market></market_descriptions>`
	bareFixture = `<fixtures_fixture><fixture id="sr:match:9"><competitors><competitor id="sr:competitor:2" name="Birchby" qualifier="away"/>
<competitor id="sr:competitor:1" name="Aldmoor" qualifier="home"/></competitors></fixture></fixtures_fixture>`
)

func TestAListedMarketHasAllItsOutcomes(t *testing.T) {
	r := running(t)
	r.odds("1", `<market id="5" specifiers="set=1|game=2"><outcome id="10" odds="3"/><outcome id="9" odds="2"/><outcome id="11" odds="4"/></market>`)
	r.odds("1", `<market id="5" specifiers="game=2|set=1"><outcome id="10" odds="5" active="0"/><outcome id="9" odds="2.5151515152"/></market>`)
	r.want("5/game=2|set=1 open 9=2.515152 10:suspended=5 11:suspended=4")
}

func TestAStatusAloneReopensNothing(t *testing.T) {
	r := running(t)
	r.odds("1", priced("1", "2")+priced("2", "3"))
	r.odds("1", `<market id="1" status="-1"/>`)
	r.odds("1", `<market id="1" status="1"/><market id="2" status="1"/>`)
	r.want("1 suspended(provider) 1=2", "2 open 1=3")
}

func TestBetStopsGoByGroup(t *testing.T) {
	r := running(t)
	r.deliver(topicReply, marketList)
	r.odds("1", priced("1", "2")+priced("2", "3")+priced("77", "4")+`<market id="8" status="0"/>`)
	r.send("bet_stop", "1", `groups="corners"`, "")
	r.want("1 open 1=2", "2 suspended(provider) 1=3", "77 suspended(provider) 1=4", "8 closed(provider)")
	r.send("bet_stop", "1", `groups="corners" market_status="0"`, "")
	r.send("bet_stop", "3", `groups="unheard_of"`, "")
	r.want("1 suspended(provider) 1=2", "2 closed(provider) 1=3", "77 closed(provider) 1=4", "8 closed(provider)")
}

func TestNextBetstopSuspends(t *testing.T) {
	r := running(t)
	r.odds("3", `<market id="1"><market_metadata next_betstop="1800000005000"/><outcome id="1" odds="2"/></market>`)
	r.want("1 open 1=2")
	r.pass(5000)
	r.odds("3", `<market id="1" status="1"/>`)
	r.want("1 suspended(provider) 1=2")
}

func TestAHandoverComesInEitherOrder(t *testing.T) {
	for _, liveFirst := range []bool{true, false} {
		r := running(t)
		r.deliver(topicReply, marketList)
		r.odds("3", priced("1", "2")+priced("2", "3")+priced("7", "4"))
		letGo := `<market id="1" status="-2"/><market id="2" status="0"/><market id="7" status="-2"/>`
		if !liveFirst {
			r.odds("3", letGo)
			r.want("1 suspended(provider) 1=2", "2 closed(provider) 1=3", "7 suspended(provider) 1=4")
		}
		if r.odds("1", live+priced("1", "5")); liveFirst {
			r.want("1 open 1=5", "2 suspended(provider) 1=3", "7 suspended(provider) 1=4")
			r.odds("3", letGo)
		}
		r.odds("3", `<sport_event_status status="0"/>`+priced("1", "9"))
		r.pass(handoverMS)
		r.send("alive", "3", `subscribed="0"`, "")
		r.want("1 open 1=5", "2 closed(provider) 1=3", "7 closed(provider) 1=4")
		r.wantJSON(`"name":"Winner"`, `"in_play":true`, `"score":"1-0"`, `"clock":"12:30"`)
	}
}

func TestALatePriceReopensNothing(t *testing.T) {
	r := running(t)
	r.odds("1", live+priced("1", "2")+priced("2", "3"))
	r.send("bet_settlement", "3", `certainty="1"`, won)
	r.odds("1", priced("1", "9"))
	r.want("1 closed(provider) 1:won=2", "2 open 1=3")
	r.odds("1", `<sport_event_status status="3"/>`)
	r.odds("3", live+priced("2", "9"))
	r.odds("1", priced("2", "3"))
	r.want("1 closed(provider) 1:won=2", "2 closed(provider) 1=3")
}

func TestASettlementOfAMarketNeverPricedKeepsItsDetail(t *testing.T) {
	r := running(t)
	r.send("bet_settlement", "1", `certainty="2"`, `<outcomes><market id="1"><outcome id="1" result="1" void_factor="0.5"/>
<outcome id="2" result="0" void_factor="0.5"/><outcome id="3" result="0" void_factor="1"/><outcome id="4" result="1" dead_heat_factor="0.25"/></market></outcomes>`)
	r.send("bet_settlement", "3", `certainty="1"`, won)
	r.want("1 closed(provider) 1:won 2:lost 3:void 4:won")
	r.wantJSON(`"certainty":2`, `"void_factor":"0.5"`, `"dead_heat_factor":"0.25"`)
}

func TestAnUndecidedOutcomeKeepsAMarketGoing(t *testing.T) {
	r := running(t)
	r.send("bet_settlement", "3", `certainty="2"`, `<market id="1"><outcome id="1" result="-1"/><outcome id="2" result="0"/></market>`)
	r.odds("3", `<market id="1"><outcome id="1" odds="2"/><outcome id="2" odds="9"/></market>`)
	r.want("1 open 1=2 2:lost")
}

func TestCancelsAndRollbacks(t *testing.T) {
	const one, window = `<market id="1"/>`, `start_time="5" end_time="6"`
	r := running(t)
	r.odds("1", priced("1", "2"))
	r.send("bet_cancel", "1", window, one)
	r.send("bet_cancel", "1", `end_time="4"`, one)
	r.wantJSON(`"cancels":[{"start":5,"end":6},{"end":4}]`)
	r.send("rollback_bet_cancel", "1", window, one)
	r.sendAt(startMS, "bet_cancel", "1", window+` request_id="1"`, one)
	r.wantJSON(`"cancels":[{"end":4}]`)
	r.want("1 open 1=2")

	r.send("bet_settlement", "1", `certainty="2"`, won)
	r.send("bet_cancel", "1", "", one)
	r.want("1 closed(provider) 1:void=2")
	r.send("rollback_bet_cancel", "1", "", one)
	r.want("1 closed(provider) 1:won=2")
	r.send("rollback_bet_settlement", "1", "", one)
	r.sendAt(startMS, "bet_settlement", "1", `request_id="1"`, won)
	r.want("1 suspended(provider) 1:suspended=2")
	r.odds("1", priced("1", "3"))
	r.want("1 open 1=3")
}

func TestNamesComeLateAndFromAFixtureWithNoTournament(t *testing.T) {
	r := running(t)
	r.odds("1", `<market id="16" specifiers="hcp=-1.5"><outcome id="1715" odds="2"/></market><market id="41" specifiers="score=1:2"><outcome id="1" odds="2"/></market>
<market id="2" specifiers="variant=pre:markettext:5"><outcome id="pre:outcometext:1" odds="2"/><outcome id="sr:player:4,sr:competitor:1" odds="3"/></market>`)
	for _, reply := range []string{
		marketList, bareFixture, "<broken", `<player_profile><player id="sr:player:4" name="Vale, Ira"/></player_profile>`,
		`<market_descriptions><market id="2" name="Top scorer" variant="pre:markettext:5"><outcomes><outcome id="pre:outcometext:1" name="Nobody"/></outcomes></market></market_descriptions>`,
	} {
		r.deliver(topicReply, reply)
	}
	r.wantJSON(`"Birchby (+1.5)"`, `"2:2"`, `"Top scorer"`, `"Nobody"`, `"Vale, Ira, Aldmoor"`, `"Aldmoor v Birchby"`,
		`"market_type":"spread"`, `"line":"-1.5"`, `"sport":"soccer"`, `"market_type":"41"`, `"status":"open"`)
	r.send("fixture_change", "3", "", "")
	r.restart()
	want := []string{
		"live fixture sr:match:9", "live profile sr:player:4", "live profile sr:competitor:1", "live variant 2/pre:markettext:5",
		"live changed_fixture sr:match:9", "live changed_fixture sr:match:9",
	}
	if !slices.Equal(r.names, want) {
		t.Errorf("asked for %q", r.names)
	}
}

func TestTemplates(t *testing.T) {
	n := newDecoder(false).(*decoder).marketNamer("sr:match:9/1/a=1|b=12|h=0.50|p=sr:player:4|z=0.0")
	for template, want := range map[string]string{
		"{!a} {!b} {!(a+1)} {!(b+11)} {(a-1)}": "1st 12th 2nd 23rd 0",
		"{+h} {-h} {+z} {-z}":                  "+0.5 -0.5 0 0",
		"{%p} {$competitor2} {$event}":         "sr:player:4 Competitor 2 sr:match:9",
		"{x} {!(x+1)} {} {a":                   "{x} {!(x+1)} {} {a",
	} {
		if got := n.expand(template); got != want {
			t.Errorf("%s gives %q, want %q", template, got, want)
		}
	}
}

func TestADroppedMarketLeavesNothingBehind(t *testing.T) {
	r := running(t)
	r.send("bet_settlement", "1", "", won)
	r.deliver(topicReply, bareFixture)
	r.now += 2 * hourMS
	r.step(engine.Input{Kind: engine.Tick})
	for key := range r.rows {
		if strings.Contains(key, "sr:match:9") {
			t.Errorf("the row %q is left", key)
		}
	}
}

func TestARecordingIsOpenWithoutRecovery(t *testing.T) {
	r := newRig(t, true)
	r.odds("3", priced("1", "2")+priced("2", "3"))
	r.odds("1", priced("1", "4"))
	r.want("1 open 1=4", "2 open 1=3")
	r.deliver("", "<odds_change")
	r.odds("1", priced("1", "5"))
	r.want("1 open 1=5", "2 suspended(gap) 1=3")
}

func TestABettingStatusKeepsMarketsShutUntilItGoes(t *testing.T) {
	r := running(t)
	r.deliver(topicReply, marketList)
	r.odds("1", priced("1", "2")+priced("2", "3")+priced("41", "4"))
	old := r.now
	r.odds("1", `<odds betting_status="1">`+priced("1", "5")+`</odds>`)
	r.odds("1", live)
	r.sendAt(old, "odds_change", "1", `request_id="1"`, `<odds/>`)
	r.send("bet_cancel", "1", `end_time="4"`, `<market id="1"/>`)
	r.want("1 suspended(provider) 1=5", "2 suspended(provider) 1=3", "41 suspended(provider) 1=4")
	r.send("bet_stop", "1", `groups="corners"`, "")
	r.odds("1", `<odds>`+priced("77", "6")+`</odds>`)
	r.want("1 open 1=5", "2 suspended(provider) 1=3", "41 open 1=4", "77 open 1=6")
}
