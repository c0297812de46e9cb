package uof

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
)

func (r *rig) answer(resource, data string) {
	r.deliver(topicReply+"?"+url.Values{"for": {resource}}.Encode(), data)
}

func (r *rig) wantNames(resources ...string) {
	r.Helper()
	if !slices.Equal(r.names, resources) {
		r.Errorf("asked for %q, want %q", r.names, resources)
	}
	r.names = nil
}

func (r *rig) oddsOf(urn, markets string) {
	r.deliver("hi.pre.-.odds_change.1.x.9.-", fmt.Sprintf(`<odds_change product="3" event_id=%q timestamp="%d"><odds>%s</odds></odds_change>`, urn, r.now, markets))
}

func TestAnOutrightIsNamedByItsSeasonOrTournament(t *testing.T) {
	const info = `<tournament_info><tournament id="sr:simple_tournament:3" name="Coast Cup"><sport id="sr:sport:1" name="Soccer"/></tournament>%s
<groups><group><competitor id="sr:competitor:1" name="Aldmoor"/></group></groups></tournament_info>`
	for _, c := range []struct{ urn, season, name string }{
		{"sr:season:4", `<season id="sr:season:4" name="Coast Cup 2027"/>`, "Coast Cup 2027"},
		{"sr:simple_tournament:3", "", "Coast Cup"},
	} {
		for _, r := range []*rig{running(t), newRig(t, true)} {
			r.oddsOf(c.urn, `<market id="804"><outcome id="sr:competitor:1" odds="2"/></market>`)
			r.deliver(topicReply, fmt.Sprintf(info, c.season))
			r.wantJSON(`"name":"`+c.name+`"`, `"league":"Coast Cup"`, `"name":"Aldmoor"`)
		}
	}
}

func kickOff(at string) string {
	return fmt.Sprintf(`<fixtures_fixture><fixture id="sr:match:9" name="At %s" start_time="2027-01-16T%[1]s:00Z"/></fixtures_fixture>`, at)
}

func TestAMovedStartOutlastsTheCache(t *testing.T) {
	const moved = "1800100800000" // 12:00
	r := running(t)
	r.odds("3", priced("1", "2"))
	r.answer("fixture sr:match:9", kickOff("10:00"))
	r.send("fixture_change", "3", `start_time="`+moved+`"`, "")
	r.wantJSON(moved)
	r.wantNames("fixture sr:match:9", "live changed_fixture sr:match:9")
	r.answer("changed_fixture sr:match:9", kickOff("12:00"))
	r.answer("fixture sr:match:9", kickOff("10:00"))
	r.sendAt(startMS, "fixture_change", "3", `start_time="5" request_id="1"`, "")
	r.wantJSON(moved, "At 12:00")
}

func TestAScheduleNamesMarketsToComeUnlessTheirFixtureHasChanged(t *testing.T) {
	const page = `<schedule><sport_event id="sr:match:8" name="Early" scheduled="2027-01-16T00:00:00+00:00" start_time_tbd="true"/>
<sport_event id="sr:match:9" name="Old"/><sport_event id="sr:match:10" scheduled="soon"/></schedule>`
	r := running(t)
	r.deliver(topicReply, page)
	r.wantOmission(unreadableStart, 1, "sr:match:10: soon")
	r.send("fixture_change", "3", "", "")
	r.deliver(topicReply, page)
	r.oddsOf("sr:match:8", priced("1", "2"))
	r.odds("3", priced("1", "2"))
	r.wantJSON(`"name":"Early"`, `"date":"2027-01-16"`)
	r.wantNames("changed_fixture sr:match:9")
}

func TestAVariantIsFetchedAgainForAnUnknownOutcome(t *testing.T) {
	const resource = "variant 2/pre:playerprops:9:4"
	offer := func(r *rig, outcomes ...string) {
		text := ""
		for _, id := range outcomes {
			text += fmt.Sprintf(`<outcome id="pre:%s" odds="2"/>`, id)
		}
		r.odds("3", `<market id="2" specifiers="variant=pre:playerprops:9:4">`+text+`</market>`)
	}
	variant := func(id string) string {
		return fmt.Sprintf(`<market_descriptions><market id="2" name="Shots"><outcomes><outcome id="pre:%s" name="Vale %[1]s+"/></outcomes></market></market_descriptions>`, id)
	}
	r := running(t)
	r.deliver(topicReply, marketList)
	offer(r, "1")
	r.deliver(topicReply, bareFixture)
	r.answer(resource, variant("1"))
	r.wantNames("fixture sr:match:9", resource)
	offer(r, "1", "2")
	r.wantNames(resource)
	r.answer(resource, variant("1"))
	r.wantNames()
	r.wantOmission(unnamedOutcome, 1, "sr:match:9/2/")
	r.pass(pruneEveryMS)
	r.wantNames(resource)
	r.answer(resource, variant("2"))
	r.pass(pruneEveryMS)
	r.wantNames()
	r.wantJSON(`"Vale 1+"`, `"Vale 2+"`)
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	r := running(t)
	r.odds("1", priced("10", "2")+priced("1", "x")+`<market id="11" status="7"/>`)
	r.deliver(topicReply, marketList)
	r.odds("6", priced("1", "2"))
	r.send("cashout_change", "1", "", "")
	r.send("cashout_change", "1", "", "")
	r.send("rollback_bet_cancel", "1", "", `<market id="77"/>`)
	r.wantOmission(unclassifiedMarket, 1, "sr:match:9/10")
	r.wantOmission(invalidValue, 1, "sr:match:9/1: ")
	r.wantOmission(unknownStatus, 1, `"7"`)
	r.wantOmission(unfollowedProducer, 1, "producer 6")
	r.wantOmission(unknownMessageType, 2, "cashout_change")
	r.wantOmission(resultWithoutMarket, 1, "sr:match:9/77")
}
