package kalshi

import (
	"fmt"
	"testing"

	"github.com/oddspine/oddspine/market/engine"
)

const oneMore = `"side":"yes","price_dollars":"0.4000","delta_fp":"1.00"`

func TestDeltasAreRelativeAndCountOnce(t *testing.T) {
	r := liveRig(t)
	r.want("A", opened)
	r.send(delta(3, oneMore), delta(3, oneMore), delta(4, `"side":"no","price_dollars":"0.5","delta_fp":"-7.50"`))
	r.want("A", "open: yes / 2.5x11 5x5, no 1.666667x11 1.25x5 /")
	r.send(delta(5, `"side":"yes","price":20,"delta":-6`))
	r.want("A", "suspended(mismatch)")
	r.want("B", opened)
	r.wantSaid("request [A]")
}

func TestRepliesUseUpNumbers(t *testing.T) {
	r := liveRig(t)
	r.send(`{"type":"ok","id":3,"sid":2,"seq":3,"msg":{}}`, `{"type":"ok","id":4,"msg":[{"channel":"orderbook_delta","sid":2}]}`, delta(4, oneMore))
	r.want("A", "open: yes 2x7.5 / 2.5x11")
}

func TestEachMarketReopensOnItsOwnSnapshot(t *testing.T) {
	for name, frames := range map[string][]string{
		"hole": {delta(4, oneMore)}, "unreadable": {`{"type":"orderbook_d`, delta(4, oneMore)},
		"dead subscription": {delta(3, oneMore), `{"type":"error","sid":2,"seq":4,"msg":{"code":25,"msg":"slow"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := liveRig(t)
			r.send(frames...)
			r.deliver(topicPing, "")
			r.poll(`"status":"active"`)
			r.want("A", "suspended(gap)")
			r.wantSaid("request []")
			r.send(snapshot(5, "A", twoSides))
			r.want("A", opened)
			r.want("B", "suspended(gap)")
		})
	}
}

func TestANullMissingOrEmptySideIsEmpty(t *testing.T) {
	for _, side := range []string{`"no_dollars_fp":null,`, ``, `"no_dollars_fp":[],"news":[1],`} {
		r := liveRig(t)
		r.send(snapshot(3, "A", side+`"yes_dollars_fp":[["0.4","1"]]`))
		r.want("A", "open: yes / 2.5x1, no 1.666667x1 /")
	}
}

func TestOlderShapesGiveTheSameBook(t *testing.T) {
	for _, fields := range []string{
		`"yes":[[20,5],[40,10]],"no":[[50,7.5]]`,
		`"yes":[[1,1]],"yes_dollars":[["0.20",5],["0.40",10]],"no_dollars":[["0.50",7.5]]`,
	} {
		r := liveRig(t)
		r.send(snapshot(3, "A", `"clock":0`), snapshot(4, "A", fields))
		r.want("A", opened)
	}
}

func TestAnUnknownShapeIsALoudErrorNotAnEmptyBook(t *testing.T) {
	for _, frame := range []string{
		snapshot(3, "A", `"bids":[["0.4","1"]]`), snapshot(3, "A", `"yes":[[40,1]],"no_micros":[[5,1]]`),
		snapshot(3, "A", `"yes_dollars_fp":[{"price":"0.4"}]`), snapshot(3, "A", `"yes_dollars_fp":{"0.4":"1"}`),
		snapshot(3, "A", `"yes":[["0.40",1]]`), snapshot(3, "A", `"yes_dollars_fp":[["40","1"]]`),
		delta(3, `"side":"bid","price":40,"delta":1`), delta(3, `"side":"yes","price":40,"change":1`),
	} {
		r := liveRig(t)
		r.send(frame)
		r.want("A", "suspended(invalid): yes 2x7.5 / 2.5x10")
		r.want("B", opened)
		r.wantSaid(`invalid: market "A"`)
	}
}

func TestOldDeltasInSequenceAreStale(t *testing.T) {
	r := liveRig(t)
	dated := func(seq int, ms int64) string { return delta(seq, fmt.Sprintf(`%s,"ts_ms":%d`, oneMore, startMS+ms)) }
	r.send(dated(3, 0))
	r.now = 30_000
	r.send(dated(4, 1000))
	r.deliver(topicPing, "")
	r.want("B", "suspended(stale)")
	r.send(dated(5, 30_000))
	r.want("B", opened)
}

func TestPingsKeepAQuietBookOpen(t *testing.T) {
	r := liveRig(t)
	r.now = 20_000
	r.deliver(topicPing, "")
	r.now = 40_000
	r.step(engine.Input{Kind: engine.Tick})
	r.want("A", opened)
	r.now = 46_000
	r.step(engine.Input{Kind: engine.Tick})
	r.want("A", "suspended(stale)")
}

func TestAWildSeqIsOnlyAHole(t *testing.T) {
	r := liveRig(t)
	r.send(delta(9_000_000_000, oneMore))
	r.want("A", "suspended(gap)")
	r.send(snapshot(4, "A", twoSides), delta(5, oneMore))
	r.want("A", "open: yes 2x7.5 / 2.5x11")
}

func TestLifecycleEventsCountAfterAWildSeq(t *testing.T) {
	r := liveRig(t)
	r.send(lifecycle(9_000_000_000, `"event_type":"activated"`), lifecycle(2, `"event_type":"determined","result":"yes"`))
	r.want("A", "closed")
}

func TestAnOldDeltaIsLateAndAnOldBookIsNot(t *testing.T) {
	r := liveRig(t)
	anHourAgo := fmt.Sprintf(`,"ts_ms":%d`, startMS-3_600_000)
	r.send(snapshot(3, "A", twoSides+anHourAgo))
	r.want("A", opened)
	r.send(delta(4, oneMore+anHourAgo))
	r.want("A", "suspended(stale)")
}
