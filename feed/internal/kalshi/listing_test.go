package kalshi

import (
	"fmt"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
)

// cachedPoll is a poll whose reply calls A active, and lay in a cache for some time.
func (r *rig) cachedPoll(age time.Duration) {
	r.deliver(topicPoll, "")
	r.deliver(withAge(topicListing, age), listing(`"status":"active"`))
	r.deliver(topicPolled, "")
}

func TestACachedReplyDoesNotReopen(t *testing.T) {
	for name, pause := range map[string]func(*rig){
		"paused by an event": func(r *rig) { r.send(lifecycle(1, `"event_type":"deactivated"`)) },
		"paused by REST":     func(r *rig) { r.poll(`"status":"inactive"`) },
		"the event was lost": func(r *rig) { r.send(lifecycle(2, `"event_type":"created"`)) },
		"paused between links": func(r *rig) {
			r.step(engine.Input{Kind: engine.LinkDown})
			r.step(engine.Input{Kind: engine.LinkUp})
			r.send(`{"type":"subscribed","id":1,"msg":{"channel":"market_lifecycle_v2","sid":1}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := liveRig(t)
			r.now = 2000
			pause(r)
			r.now = 20_000
			r.cachedPoll(19 * time.Second)
			r.send(snapshot(3, "A", twoSides))
			r.want("A", "suspended(provider)")
			r.cachedPoll(time.Second)
			r.send(snapshot(4, "A", twoSides))
			r.want("A", opened)
		})
	}
}

func TestACachedFirstListingWaitsForANewerOne(t *testing.T) {
	r := newRig(t, false)
	r.topic = topicYesPriced
	r.send(lifecycle(1, `"event_type":"deactivated"`))
	r.now = 10_000
	r.cachedPoll(15 * time.Second)
	r.send(snapshot(1, "A", twoSides))
	r.want("A", "suspended(provider)")
	r.wantSaid("request soon[]")
}

func TestAMarketWhoseMetadataChangesWaitsForAReplyFromAfterThat(t *testing.T) {
	r := liveRig(t)
	r.send(lifecycle(1, `"event_type":"metadata_updated","floor_strike":9.5`))
	r.want("A", "suspended(provider)")
	r.want("B", opened)
	r.now = restLagMS - 1
	r.poll(`"status":"active"`)
	r.want("A", "suspended(provider)")
	r.now = restLagMS
	r.poll(`"status":"active"`)
	r.want("A", opened)
}

func TestAPartialPollClosesNothingAndTrustsNoBookThatItLacks(t *testing.T) {
	r := liveRig(t)
	r.deliver(topicPoll, "")
	r.deliver(topicPolled, partialPoll)
	r.want("A", "suspended(gap)")
}

func TestAGameIsInPlayFromItsStart(t *testing.T) {
	r := liveRig(t)
	r.deliver(topicListing, `{"events":[{"event_ticker":"KXNBAGAME-31AUG07AB","title":"A vs B","markets":[{"ticker":"A","status":"active"}]}],`+
		`"milestones":[{"start_date":"2031-08-07T12:00:10Z","related_event_tickers":["KXNBAGAME-31AUG07AB"]}]}`)
	for i, want := range []bool{false, true} {
		r.now = 9999 + int64(i)
		r.send(delta(3+i, oneMore))
		for q := range r.engine.Quotes() {
			if q.Market == "k:A" && q.InPlay != want {
				t.Errorf("after %d ms, in_play is %t", r.now, q.InPlay)
			}
		}
	}
}

func TestWhatIsIgnoredIsCounted(t *testing.T) {
	d := newDecoder(false)
	var omissions []feed.Omission
	for _, p := range []feed.Payload{
		{Topic: topicListing, Data: []byte(listing(`"status":"active","custom_strike":7`))},
		{Topic: topicListing, Data: []byte(listing(`"status":"active"`))},
		{Data: []byte(`{"type":"trade","msg":{"market_ticker":"A"}}`)},
		{Data: []byte(`{"type":"parlay"}`)},
	} {
		envelopes, err := d.Decode(&p)
		if err != nil {
			t.Fatal(err)
		}
		for i := range envelopes {
			omissions = append(omissions, envelopes[i].Report.Omissions...)
		}
	}
	if got := fmt.Sprint(omissions); got != `[{unknown_fee 2 B} {unreadable_trade 1 A} {unknown_field 1 type "parlay"}]` {
		t.Errorf("the omissions are %s", got)
	}
}
