package kalshi

import (
	"fmt"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
)

func TestSettlement(t *testing.T) {
	for fields, want := range map[string]string{
		`"result":"yes"`:  "yes won, no lost",
		`"result":"no"`:   "yes lost, no won",
		`"result":"void"`: "yes void, no void",
		`"result":"scalar","settlement_value":"0.3250","settlement_value_dollars":"0.3250"`: "yes won 0.325, no won 0.675",
		`"result":"scalar"`: "yes suspended, no suspended",
		`"result":"maybe"`:  "yes suspended, no suspended",
	} {
		byEvent, byREST := liveRig(t), liveRig(t)
		byEvent.send(lifecycle(1, `"event_type":"determined",`+fields))
		byREST.poll(`"status":"finalized",` + fields)
		for _, r := range []*rig{byEvent, byREST} {
			r.send(snapshot(3, "A", twoSides), delta(4, oneMore), lifecycle(int(r.position), `"event_type":"activated"`))
			r.want("A", "closed(provider): "+want)
		}
	}
}

func TestAResultCanBeDisputedAndAmended(t *testing.T) {
	r := liveRig(t)
	r.poll(`"status":"determined","result":"scalar","settlement_value":50`)
	r.want("A", "closed(provider): yes won 0.5, no won 0.5")
	r.poll(`"status":"disputed","result":"scalar","settlement_value":50`)
	r.want("A", "closed(provider): yes suspended")
	r.poll(`"status":"amended","result":"yes"`)
	r.poll(`"status":"active"`)
	r.want("A", "closed(provider): yes won, no lost")
}

func TestAnOvertakenReplyDoesNotReopen(t *testing.T) {
	r := liveRig(t)
	r.deliver(topicPoll, "")
	r.send(lifecycle(1, `"event_type":"deactivated"`))
	r.now = 10_000
	r.deliver(topicListing, listing(`"status":"active"`))
	r.want("A", "suspended(provider)")
	r.poll(`"status":"active"`)
	r.want("A", "suspended(gap)")
	r.send(snapshot(3, "A", twoSides))
	r.want("A", opened)
}

func TestAMarketClosesOnScheduleAndCanReopen(t *testing.T) {
	r := liveRig(t)
	r.poll(`"status":"active","close_time":"2031-08-07T12:00:10Z"`)
	r.want("A", opened)
	r.now = 10_000
	r.step(engine.Input{Kind: engine.Tick})
	r.send(delta(3, oneMore))
	r.want("A", "closed(provider)")
	r.send(lifecycle(1, fmt.Sprintf(`"event_type":"close_date_updated","close_ts":%d`, startMS/1000+60)))
	r.want("A", "suspended(gap)")
	r.send(snapshot(4, "A", twoSides))
	r.want("A", opened)
}

func TestALifecycleGapWaitsForAPollThatBeganAfterIt(t *testing.T) {
	r := liveRig(t)
	r.deliver(topicPoll, "")
	r.send(lifecycle(2, `"event_type":"metadata_updated"`))
	r.wantSaid("request poll[]")
	r.deliver(topicListing, listing(`"status":"active"`))
	r.deliver(topicPolled, "")
	r.send(snapshot(3, "B", twoSides))
	r.want("B", "suspended(provider)")
	r.poll(`"status":"active"`)
	r.want("B", opened)
}

func TestAnUnknownStateSuspendsLoudly(t *testing.T) {
	byEvent, byREST := liveRig(t), liveRig(t)
	byEvent.send(lifecycle(1, `"event_type":"frozen"`))
	byREST.poll(`"status":"frozen"`)
	for _, r := range []*rig{byEvent, byREST} {
		r.wantSaid(`"frozen" is not one that we know`)
		r.send(snapshot(3, "A", twoSides))
		r.want("A", "suspended(provider)")
	}
}

func TestExchangePauses(t *testing.T) {
	const trading, paused = `"exchange_active":true,"trading_active":true`, "suspended(provider)"
	r := liveRig(t)
	for _, c := range []struct{ status, a, b string }{
		{`{"exchange_active":true,"trading_active":false}`, paused, paused},
		{`{` + trading + `,"exchange_index_statuses":[{"exchange_index":1,"exchange_active":true}]}`, opened, paused},
		{`{"error":"down"}`, paused, paused},
		{`{` + trading + `}`, opened, opened},
	} {
		r.deliver(topicStatus, c.status)
		r.want("A", c.a)
		r.want("B", c.b)
	}
}

func TestAMarketThatAPollLacksIsClosed(t *testing.T) {
	r := liveRig(t)
	r.deliver(topicPoll, "")
	r.deliver(topicPolled, "")
	r.wantSaid("request results[A B]")
	r.deliver(topicResults, `{"markets":[{"ticker":"A","status":"active"},{"ticker":"B","status":"finalized","result":"no"}]}`)
	r.send(snapshot(3, "A", twoSides), snapshot(4, "STRANGER", twoSides))
	r.want("A", "closed")
	r.want("B", "closed(provider): yes lost, no won")
	r.want("STRANGER", "absent")
}

func TestAPauseThatWentUnheardStillCostsTheBook(t *testing.T) {
	for name, frame := range map[string]string{
		"only its end is heard": lifecycle(1, `"event_type":"activated"`),
		"both ends are lost":    lifecycle(3, `"event_type":"price_level_structure_updated"`),
	} {
		t.Run(name, func(t *testing.T) {
			r := liveRig(t)
			r.send(frame)
			r.poll(`"status":"active"`)
			r.want("A", "suspended(gap)")
			r.send(snapshot(3, "A", twoSides))
			r.want("A", opened)
		})
	}
}

func TestAnEventCanOvertakeAMarketsFirstListing(t *testing.T) {
	for fields, want := range map[string]string{
		`"event_type":"deactivated"`:                                                 "suspended(provider)",
		`"event_type":"determined","result":"yes"`:                                   "closed(provider): yes won",
		`"event_type":"created"`:                                                     opened,
		fmt.Sprintf(`"event_type":"close_date_updated","close_ts":%d`, startMS/1000): "closed",
	} {
		r := newRig(t, false)
		r.topic, r.twinned = topicYesPriced, true
		r.send(lifecycle(1, fields))
		r.want("A", "absent")
		r.poll(`"status":"active"`)
		r.send(snapshot(1, "A", twoSides))
		r.want("A", want)
	}
}

func TestEventsOfOtherMarketsAreForgotten(t *testing.T) {
	d := newDecoder(false)
	for _, c := range []struct {
		payload feed.Payload
		want    int
	}{
		{feed.Payload{Time: startMS, Data: []byte(lifecycle(1, `"event_type":"settled"`))}, 1},
		{feed.Payload{Time: startMS + restLagMS, Topic: topicPoll}, 0},
	} {
		if _, err := d.Decode(&c.payload); err != nil || d.unlisted.Len() != c.want {
			t.Errorf("%d are remembered, not %d: %v", d.unlisted.Len(), c.want, err)
		}
	}
}
