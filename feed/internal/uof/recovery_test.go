package uof

import (
	"fmt"
	"testing"
)

func TestOnlyTheMatchingSnapshotCompleteOpens(t *testing.T) {
	r := newRig(t, false)
	r.wantRequests("1", 0)
	r.pass(0)
	r.send("odds_change", "1", r.answering("1"), priced("1", "2.5"))
	r.send("snapshot_complete", "1", `request_id="5"`, "")
	r.send("snapshot_complete", "1", r.answering("3"), "")
	r.send("snapshot_complete", "1", "", "")
	r.want("1 suspended(gap) 1=2.5")
	r.complete("1")
	r.want("1 open 1=2.5")
}

func TestAProducerGoesDownAlone(t *testing.T) {
	for name, fault := range map[string]func(*rig){
		"unsubscribed":             func(r *rig) { r.send("alive", "1", `subscribed="0"`, "") },
		"a pause in its own times": func(r *rig) { r.sendAt(r.now+30_000, "alive", "1", `subscribed="1"`, "") },
		"a damaged message":        func(r *rig) { r.odds("1", "<market") },
		"a silence in which an alive was due": func(r *rig) {
			r.now += 11_000
			r.send("alive", "3", `subscribed="1"`, "")
			r.now += 10_000
			r.pass(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := running(t)
			r.odds("1", priced("1", "2"))
			r.odds("3", priced("2", "3"))
			fault(r)
			r.want("1 suspended(gap) 1=2", "2 open 1=3")
		})
	}
}

func TestAShortOutageRecoversFromTheCheckpoint(t *testing.T) {
	r := running(t)
	r.odds("1", priced("1", "2"))
	r.pass(40_000)
	checkpoint := r.now
	r.outage(minuteMS)
	if got, want := r.last("1").Get("after"), fmt.Sprint(checkpoint-10_000); got != want {
		t.Errorf("after is %q, want %s", got, want)
	}
	r.want("1 suspended(restart) 1=2")
	r.complete("1")
	r.want("1 open 1=2")
}

func TestAnOutageBeyondTheWindowGetsAFullRecovery(t *testing.T) {
	r := running(t)
	r.odds("1", priced("1", "2")+priced("2", "3"))
	r.outage(11 * hourMS)
	if r.last("1").Has("after") || !r.last("3").Has("after") {
		t.Fatalf("the requests are %v", r.recoveries)
	}
	r.send("odds_change", "1", r.answering("1"), priced("2", "4"))
	r.complete("1")
	r.want("1 closed(provider) 1=2", "2 open 1=4")
}

func TestALongRecoveryIsRestartedOnlyIfItStalls(t *testing.T) {
	r := running(t)
	r.outage(minuteMS)
	for range 8 {
		r.pass(4 * minuteMS)
		r.send("odds_change", "1", r.answering("1"), priced("1", "2"))
	}
	r.wantRequests("1", 2)
	r.pass(6 * minuteMS)
	r.wantRequests("1", 3)
}

func TestARecoveryThatMissedAlivesOpensNothing(t *testing.T) {
	r := running(t)
	r.odds("1", priced("1", "2"))
	r.outage(minuteMS)
	r.now += 31_000
	r.complete("1")
	r.want("1 suspended(restart) 1=2")
	r.pass(0)
	r.want("1 suspended(gap,restart) 1=2")
	r.wantRequests("1", 3)
	if got, want := r.last("1").Get("after"), r.recoveries["1"][1].Get("after"); got != want {
		t.Errorf("it recovers from %s, want %s as before", got, want)
	}
}

func TestTheAccountsQuotaOutlastsRestartsAndRefusalsAreFree(t *testing.T) {
	r := newRig(t, false)
	r.settings = "&quota=account"
	r.restart()
	r.pass(0)
	r.deliver(topicRefused+"?producer=1&"+r.last("1").Encode(), "HTTP 503")
	r.pass(29_000)
	r.wantRequests("1", 1)
	r.pass(1000)
	r.wantRequests("1", 2)
	r.deliver(topicRefused+"?producer=1&unsure&"+r.last("1").Encode(), "timed out")
	r.outage(29 * minuteMS)
	r.wantRequests("1", 2)
	r.wantRequests("3", 1)
	r.outage(3 * minuteMS)
	r.wantRequests("1", 3)
	r.outage(40 * minuteMS) // Four in two hours.
	r.wantRequests("1", 3)
}

func TestRecoveredMessagesDoNotUndoNewerOnes(t *testing.T) {
	r := newRig(t, false)
	r.pass(0)
	old := r.now
	r.send("bet_stop", "1", `groups="all"`, "")
	r.odds("1", priced("1", "2"))
	r.sendAt(old, "odds_change", "1", r.answering("1"), priced("1", "9")+priced("2", "3"))
	r.sendAt(old, "bet_stop", "1", r.answering("1")+` groups="all"`, "")
	r.complete("1")
	r.want("1 open 1=2", "2 suspended(provider) 1=3")
}

func TestABadValueSuspendsOneMarketAndAsksForItsEvent(t *testing.T) {
	r := running(t)
	r.odds("1", priced("1", "x")+priced("2", "3")+`<market id="3" status="7"/>`)
	r.want("1 suspended(invalid) 1:suspended", "2 open 1=3", "3 suspended(provider,invalid)")
	r.pass(20_000)
	if r.wantRequests("1", 2); r.last("1").Get("event") != "sr:match:9" {
		t.Fatalf("the request is %v", r.last("1"))
	}
	r.outage(minuteMS)
	r.odds("1", priced("1", "2"))
	r.want("1 suspended(restart,invalid) 1=2", "2 suspended(restart) 1=3", "3 suspended(provider,restart,invalid)")
	r.complete("1")
	r.odds("1", priced("1", "2")+priced("3", "4"))
	r.want("1 open 1=2", "2 open 1=3", "3 open 1=4")
}

func TestARecoveredMessageDoesNotUndoARollback(t *testing.T) {
	for _, root := range []string{"bet_settlement", "bet_cancel"} {
		r := running(t)
		r.odds("1", priced("1", "2"))
		old := r.now
		r.send(root, "1", "", won)
		r.send("rollback_"+root, "1", "", `<market id="1"/>`)
		r.sendAt(old, "odds_change", "1", `request_id="1"`, priced("1", "2"))
		r.want("1 suspended(provider) 1:suspended=2")
		r.sendAt(old, "odds_change", "1", `request_id="1"`, `<market id="1" status="-3"/>`)
		r.odds("1", priced("1", "3"))
		r.want("1 open 1=3")
	}
}

func TestARecoveredPriceDoesNotReopenACancelledFixture(t *testing.T) {
	r := running(t)
	r.odds("3", priced("1", "2"))
	old := r.now
	r.send("fixture_change", "3", `change_type="3"`, "")
	r.sendAt(old, "odds_change", "3", `request_id="1"`, priced("1", "2"))
	r.want("1 suspended(provider) 1=2")
}

func TestARecoveredPrematchPriceDoesNotUndoAHandover(t *testing.T) {
	r := running(t)
	r.odds("3", priced("1", "2"))
	old := r.now
	r.odds("1", priced("1", "5"))
	r.odds("3", `<market id="1" status="-2"/>`)
	r.odds("1", `<market id="1" status="0"/>`)
	r.sendAt(old, "odds_change", "3", `request_id="1"`, priced("1", "2"))
	r.want("1 closed(provider) 1=5")
}

func TestAPartialRecoveryReopensInPlayOnlyWhatItMentions(t *testing.T) {
	for name, underWay := range map[string]func(*rig){
		"in play": func(r *rig) { r.odds("1", live) },
		"due to start in the outage": func(r *rig) {
			r.deliver(topicReply, `<fixtures_fixture><fixture id="sr:match:9" start_time="2027-01-15T08:00:30Z"/></fixtures_fixture>`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := running(t)
			r.odds("1", priced("1", "2")+priced("2", "3"))
			underWay(r)
			r.outage(minuteMS)
			r.send("odds_change", "1", r.answering("1"), priced("1", "4"))
			r.complete("1")
			r.want("1 open 1=4", "2 suspended(provider) 1=3")
			if r.wantRequests("1", 3); r.last("1").Get("event") != "sr:match:9" {
				t.Fatalf("the request is %v", r.last("1"))
			}
			r.send("odds_change", "1", r.answering("1"), priced("2", "3"))
			r.want("1 open 1=4", "2 open 1=3")
		})
	}
}
