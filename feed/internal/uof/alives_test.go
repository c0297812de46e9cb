package uof

import (
	"fmt"
	"testing"
)

// aliveAhead sends one of producer 1 on the alives' own queue.
func (r *rig) aliveAhead(timestamp int64) {
	r.deliver(topicAlive, fmt.Sprintf(`<alive product="1" timestamp="%d" subscribed="1"/>`, timestamp))
}

func TestAnAliveThatIsHeldUpCostsNoRecovery(t *testing.T) {
	r := running(t)
	r.odds("1", priced("1", "2"))
	due := r.now + 10_000
	r.now = due + 11_000
	r.send("alive", "3", `subscribed="1"`, "")
	r.want("1 suspended(stale) 1=2")
	r.now += 1000
	r.sendAt(due, "alive", "1", `subscribed="1"`, "")
	r.want("1 open 1=2")
	r.pass(minuteMS)
	r.wantRequests("1", 1)
}

func TestAnAliveThatIsSentLateAmongOddsCostsNoRecovery(t *testing.T) {
	r := running(t)
	for range 2 {
		r.now += 11_000
		r.odds("1", priced("1", "2"))
	}
	r.want("1 suspended(stale) 1=2")
	r.send("alive", "1", `subscribed="1"`, "")
	r.want("1 open 1=2")
	r.wantRequests("1", 1)
}

func TestARecoveryEndsBeforeAnAliveThatWasHeldUp(t *testing.T) {
	r := newRig(t, false)
	r.pass(0)
	due := r.now + 10_000
	r.send("odds_change", "1", r.answering("1"), priced("1", "2"))
	r.now = due + 11_000
	r.complete("1")
	r.want("1 suspended(gap) 1=2")
	r.sendAt(due, "alive", "1", `subscribed="1"`, "")
	r.want("1 open 1=2")
	r.wantRequests("1", 1)
}

func TestAFullRecoveryOutlastsASilenceAndIsFollowedByACatchUp(t *testing.T) {
	r := newRig(t, false)
	r.pass(0)
	began := r.now
	r.now += 22_000
	r.pass(10_000)
	r.send("odds_change", "1", r.answering("1"), priced("1", "2"))
	r.wantRequests("1", 1)
	r.complete("1")
	r.want("1 suspended(gap) 1=2")
	if got, want := r.last("1").Get("after"), fmt.Sprint(began-10_000); got != want {
		t.Fatalf("after is %q, want %s", got, want)
	}
	r.complete("1")
	r.want("1 open 1=2")
}

func TestAlivesThatWaitBehindARecoveryDoNotEndIt(t *testing.T) {
	r := newRig(t, false)
	r.pass(0)
	began := r.now
	for range 12 {
		r.now += 10_000
		r.aliveAhead(r.now)
		r.send("odds_change", "1", r.answering("1"), priced("1", "2"))
	}
	r.sendAt(began+10_000, "alive", "1", `subscribed="0"`, "")
	r.complete("1")
	r.want("1 open 1=2")
	r.wantRequests("1", 1)
}

func TestAlivesThatAreAheadOfTheOddsVouchForNone(t *testing.T) {
	r := running(t)
	r.pass(minuteMS)
	checkpoint := r.now
	r.odds("1", priced("1", "2"))
	for range 3 {
		r.now += 10_000
		r.aliveAhead(r.now)
	}
	r.sendAt(checkpoint+5000, "odds_change", "1", "", priced("1", "3"))
	r.aliveAhead(r.now + 1)
	r.want("1 suspended(stale) 1=3")
	r.outage(1000)
	if got, want := r.last("1").Get("after"), fmt.Sprint(checkpoint-10_000); got != want {
		t.Errorf("after is %q, want %s", got, want)
	}
}

func TestAnInterruptedFirstRecoveryIsTriedAgainUntilTheProviderRefuses(t *testing.T) {
	r := newRig(t, false)
	r.pass(0)
	for range 4 {
		r.outage(30_000)
	}
	r.wantRequests("1", 5)
	for i, waitMS := range []int64{30_000, 60_000, 120_000, 240_000, 240_000} {
		r.deliver(topicRefused+"?producer=1&"+r.last("1").Encode(), "HTTP 429")
		r.pass(waitMS - 1000)
		r.wantRequests("1", 5+i)
		r.pass(1000)
		r.wantRequests("1", 6+i)
	}
}

func TestMessagesFromBeforeAFaultDoNotSpareAMarketFromAFullRecovery(t *testing.T) {
	r := newRig(t, false)
	r.pass(0)
	abandoned, before := r.answering("1"), r.now
	r.outage(minuteMS)
	r.sendAt(before, "odds_change", "1", abandoned, priced("1", "2"))
	r.sendAt(before, "odds_change", "1", "", priced("2", "3"))
	r.odds("1", priced("3", "4"))
	r.complete("1")
	r.want("1 closed(provider) 1=2", "2 closed(provider) 1=3", "3 open 1=4")
}

func TestTheReplayServersMarketsOpenWithTheirPrices(t *testing.T) {
	const lastYear = startMS - 365*24*hourMS
	r := newRig(t, false)
	r.settings = "&replay=1"
	r.restart()
	r.pass(0)
	r.sendAt(lastYear, "odds_change", "1", "", priced("1", "2")+
		fmt.Sprintf(`<market id="2"><market_metadata next_betstop="%d"/><outcome id="1" odds="3"/></market>`, lastYear+hourMS))
	r.want("1 open 1=2", "2 open 1=3")
	r.outage(minuteMS)
	r.sendAt(lastYear, "odds_change", "1", "", priced("1", "4")+`<market id="2" status="1"/>`)
	r.want("1 open 1=4", "2 suspended(restart) 1=3")
	r.wantRequests("1", 0)
}
