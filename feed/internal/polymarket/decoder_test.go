package polymarket

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
)

const (
	pollOfOne = `poll {"markets":["0x1"],"valid_ms":120000}`
	firstBook = "open() Y 0.5x30 / 0.4x10 N 0.6x10 / 0.5x30"
)

func listingOf(members string) string {
	return `markets [{"conditionId":"0x1","clobTokenIds":"[\"Y\", \"N\"]","outcomes":"[\"Yes\", \"No\"]",` + members + `}]`
}

func numbered(epoch string, seq int) string { return fmt.Sprintf(`,"epoch":%q,"seq":%d`, epoch, seq) }

func bookAt(position string) string {
	return `[{"market":"0x1","asset_id":"Y","bids":[{"price":"0.4","size":"10"}],"asks":[{"price":"0.5","size":"30"}],` +
		`"last_trade_price":"0.6","event_type":"book"` + position + `}]`
}

// bid is a mirrored pair, with the price in cents.
func bid(cents, size int, position string) string {
	return fmt.Sprintf(`{"market":"0x1","price_changes":[{"asset_id":"N","price":"0.%02d","size":"%d","side":"SELL"%s},`+
		`{"asset_id":"Y","price":"0.%02d","size":"%[2]d","side":"BUY"%[3]s}],"event_type":"price_change"}`, 100-cents, size, position, cents)
}

func changeOf(entry string) string {
	return `{"market":"0x1","price_changes":[{` + entry + `}],"event_type":"price_change"}`
}

func resolvedFor(token string) string {
	return `{"market":"0x1","winning_asset_id":"` + token + `","event_type":"market_resolved"}`
}

func script(lines ...string) string { return strings.Join(lines, "\n") }

var trading = listingOf(`"acceptingOrders":true`)

// opened returns a live feed whose one market has its first book.
func opened(tb testing.TB, position string) *rig {
	r := newRig(tb, false)
	r.play(script(trading, pollOfOne, "= suspended...", bookAt(position), "= "+firstBook))
	r.requests = nil
	return r
}

var unsequencedScripts = map[string]string{
	"a change reaches both tokens": script(bid(41, 5, ""), bid(40, 0, ""), "= open() Y 0.5x30 / 0.41x5 N 0.59x5 / 0.5x30", "asked"),
	"a change stated only for the complement applies": script(
		changeOf(`"asset_id":"N","price":"0.5","size":"7","side":"BUY"`), "= open() Y 0.5x7 / 0.4x10 N 0.6x10 / 0.5x7"),
	"the complement's book replaces both": script(
		`{"market":"0x1","asset_id":"N","bids":[{"price":"0.3","size":"1"}],"asks":[],"event_type":"book"}`, "= open() Y 0.7x1 / N / 0.3x1"),
	"0.5 and 0.500 are one level after the tick size changes": script(
		`{"market":"0x1","asset_id":"Y","old_tick_size":"0.01","new_tick_size":"0.0001","event_type":"tick_size_change"}`,
		changeOf(`"asset_id":"Y","price":"0.500","size":"2","side":"SELL"`), changeOf(`"asset_id":"Y","price":"0.4999","size":"3","side":"SELL"`),
		"= open() Y 0.4999x3 0.5x2 / 0.4x10 N 0.6x10 / 0.5001x3 0.5x2"),
	"the older shapes of a change": script(
		`{"market":"0x1","changes":[{"price":"0.4","side":"BUY","size":"1"}],"asset_id":"Y","event_type":"price_change"}`,
		`{"market":"0x1","asset_id":"Y","price":"0.5","side":"SELL","size":"2","event_type":"price_change"}`, "= open() Y 0.5x2 / 0.4x1 N..."),
	"a trade shows on both tokens, until trades may have been missed": script(
		`{"market":"0x1","asset_id":"N","price":"0.6","event_type":"last_trade_price"}`, bookAt(""),
		"= open() Y 0.5x30 / 0.4x10 last=0.4 N 0.6x10 / 0.5x30 last=0.6", "down", "up", bookAt(""), "= "+firstBook),
	"bid meets ask for a few frames: not open, and no resync": script(
		bid(50, 1, ""), "= suspended(mismatch)...", "wait 999", bid(50, 0, ""), "= "+firstBook, "wait 5000", "asked"),
	"a cross that lasts a second is resynced": script(bid(50, 1, ""), "wait 1000", "asked [0x1]", bookAt(""), "= "+firstBook),
	"PONG and news of other markets are no sign of life": script(
		"wait 24000", "PONG", `{"market":"0x2","event_type":"new_market"}`, "[]", "wait 1000", "= suspended(stale)...", bookAt(""), "= "+firstBook),
	"late changes are stale, and an old book is not": script(
		`{"market":"0x1","price_changes":[],"timestamp":"1798171200000","event_type":"price_change"}`,
		bookAt(`,"timestamp":"1700000000000"`), "= "+firstBook,
		`{"market":"0x1","price_changes":[],"timestamp":"1798171170000","event_type":"price_change"}`, "= suspended(stale)..."),
	"words and unknown events are reported and harm nothing": script(
		"INVALID OPERATION", `said "INVALID OPERATION"`, `{"event_type":"parlay"}`, `said unknown event_type "parlay"`, "= "+firstBook),
	"the start of a frame is a loss":   script(bid(41, 5, "")[:40], "= suspended(gap)...", "asked []", bookAt(""), "= "+firstBook),
	"the end of a frame is a loss":     script(`ize":"5"}]}`, "= suspended(gap)..."),
	"a change to no market is a loss":  script(`{"price_changes":[],"event_type":"price_change"}`, "said names no market", "= suspended(gap)..."),
	"an unknown side is invalid":       script(changeOf(`"asset_id":"Y","price":"0.4","size":"1","side":"HOLD"`), "= suspended(invalid)...", "asked [0x1]"),
	"a price above 1 is invalid":       script(changeOf(`"asset_id":"Y","price":"40","size":"1","side":"BUY"`), "= suspended(invalid)...", bookAt(""), "= "+firstBook),
	"a change with no size is invalid": script(changeOf(`"asset_id":"Y","price":"0.4","side":"BUY"`), "= suspended(invalid)..."),
	"a third token is invalid":         script(changeOf(`"asset_id":"Z","price":"0.4","size":"1","side":"BUY"`), "said neither of its tokens"),
	"a book without sides is invalid":  script(`{"market":"0x1","asset_id":"Y","event_type":"book"}`, "= suspended(invalid)..."),
	"numbers that begin on a live link need a new book": script(
		bid(41, 5, numbered("a", 1)), "= suspended(gap)...", bookAt(numbered("a", 1)), "= "+firstBook),
	"an empty epoch is none": script(bid(40, 1, numbered("", 9)), "= open() Y 0.5x30 / 0.4x1 N..."),

	"a pause outlasts a book, and no book outlasts a pause": script(
		listingOf(`"acceptingOrders":false`), bookAt(""), "= suspended(provider)...", "asked",
		trading, pollOfOne, "= suspended(gap)...", bookAt(""), "= "+firstBook),
	"statuses run out without Gamma": script(
		"wait 119000", bookAt(""), trading, "= "+firstBook, "wait 1000", "= suspended(stale)...", pollOfOne, "= "+firstBook),
	"an unlisted market is suspended, looked up and then closed": script(
		`poll {"markets":[]}`, "asked results[0x1]", bookAt(""), "= suspended(provider)...", "wait 300000", "= closed..."),
	"a market that is listed again waits for a book": script(
		`poll {"markets":[]}`, trading, pollOfOne, "= suspended(gap)...", bookAt(""), "= "+firstBook),
	"a market that has moved ignores its old stream": script(
		"stream 2", "up", trading, pollOfOne, "stream 1", bookAt(""), "= suspended(gap)...",
		"stream 2", bookAt(""), "stream 1", bid(41, 5, ""), "= "+firstBook),
	"neither a late price nor a late listing reopens a resolved market": script(
		resolvedFor("N"), bookAt(""), bid(41, 5, ""), trading, pollOfOne, listingOf(`"closed":true`), "= closed(provider) Y:lost N:won"),
	"nor does a price once it has been dropped": script(resolvedFor("N"), "wait 3700000", bookAt(""), "="),
	"a split is a dead heat, and can be corrected": script(
		resolvedFor(""), "= closed(provider) Y:suspended N:suspended",
		listingOf(`"closed":true,"umaResolutionStatus":"resolved","outcomePrices":"[\"0.25\",\"0.75\"]"`), resolvedFor("Y"),
		"= closed(provider) Y:won0.25 N:won0.75",
		listingOf(`"closed":true,"outcomePrices":"[\"1\",\"0\"]"`), "= closed(provider) Y:won N:lost"),
	"a split that is settled counts": script(
		listingOf(`"closed":true,"umaResolutionStatus":"settled","outcomePrices":["0.5","0.5"]`), "= closed(provider) Y:won0.5 N:won0.5"),
	"a result is fetched after the market has been dropped": script(
		listingOf(`"closed":true`), "wait 3700000", "=", `poll {"markets":[]}`, "asked results[0x1]", listingOf(`"closed":true`), "=",
		listingOf(`"closed":true,"outcomePrices":["0","1"]`), "= closed(provider) Y:lost N:won",
		"wait 3700000", "=", `poll {"markets":[]}`, "asked"),
	"a poll that lacks a part closes nothing": script(`poll {"markets":[],"partial":true}`, "= "+firstBook),
	"last prices and disputed ones are no result": script(
		listingOf(`"closed":true,"outcomePrices":["0.5","0.5"]`),
		listingOf(`"closed":true,"outcomePrices":["1","0"],"umaResolutionStatus":"disputed"`),
		listingOf(`"closed":true,"outcomePrices":["0","0"]`), "= closed(provider) Y:suspended N:suspended"),
}

// sequencedScripts follow a book at seq 10 of epoch a.
var sequencedScripts = map[string]string{
	"the next and the same apply, and an earlier does not": script(
		bid(40, 1, numbered("a", 11)), bid(40, 2, numbered("a", 11)), bid(40, 3, numbered("a", 10)), bookAt(numbered("a", 10)),
		bid(41, 4, `,"epoch":"a","seq":"12"`), "= open() Y 0.5x30 / 0.41x4 0.4x2 N...", "asked"),
	"a hole waits for a book that covers all that was seen": script(
		bid(41, 1, numbered("a", 12)), "said seq 12 came after 10", "asked [0x1] []", bid(42, 1, numbered("a", 13)), bookAt(numbered("a", 12)),
		"= suspended(gap) Y 0.5x30 / 0.4x10 N...", bookAt(numbered("a", 13)), bid(40, 1, numbered("a", 14)), "= open() Y 0.5x30 / 0.4x1 N..."),
	"a new epoch waits for a book":  script(bid(41, 1, numbered("b", 11)), "= suspended(gap)...", bookAt(numbered("b", 11)), "= "+firstBook),
	"a book may open a new epoch":   script(bookAt(numbered("b", 1)), bid(40, 1, numbered("b", 2)), "= open() Y 0.5x30 / 0.4x1 N..."),
	"a new link forgets the seq":    script("down", "up", bookAt(numbered("a", 1)), "= "+firstBook),
	"an epoch with no seq is wrong": script(bid(41, 1, `,"epoch":"a"`), "= suspended(invalid)..."),
	"the complement's numbers are its own": script(
		changeOf(`"asset_id":"N","price":"0.6","size":"1","side":"SELL"`+numbered("z", 99)), "= "+firstBook),
	"the check can be switched off": script(
		"unchecked "+bookAt(numbered("a", 10)), "unchecked "+bid(40, 1, numbered("a", 99)), "= open() Y 0.5x30 / 0.4x1 N..."),
}

func TestLiveFeed(t *testing.T) {
	for name, lines := range unsequencedScripts {
		t.Run(name, func(t *testing.T) { opened(t, "").play(lines) })
	}
	for name, lines := range sequencedScripts {
		t.Run("sequenced/"+name, func(t *testing.T) { opened(t, numbered("a", 10)).play(lines) })
	}
}

func TestAMarketIsNotOpenBeforeAPollDatesItsStatus(t *testing.T) {
	newRig(t, false).play(script(trading, bookAt(""), "= suspended(stale)...", pollOfOne, "= "+firstBook))
}

func TestARecordingNeedsNoMetadata(t *testing.T) {
	newRig(t, true).play(script(
		bid(41, 5, ""), "=", bookAt(""), "= open() Y 0.5x30 / 0.4x10",
		bid(40, 1, ""), "= open() Y 0.5x30 / 0.4x1 N 0.6x1 / 0.5x30",
		"{", "= suspended(gap)...", bookAt(""), "= "+firstBook,
		resolvedFor("N"), bookAt(""), "= closed(provider) Y:lost N:won"))
}

func TestDetectionAndEventTime(t *testing.T) {
	for message, want := range map[string]string{
		bookAt(`,"timestamp":"1798171200000"`): "true 1798171200000", bid(41, 5, ""): "true 0",
		`{"type":"delta","market":"0x1"}`: "false 0", "[]": "false 0", "PONG": "false 0",
	} {
		if got := fmt.Sprint(detect([]byte(message)), eventTime([]byte(message))); got != want {
			t.Errorf("%s gives %s, want %s", message, got, want)
		}
	}
}

func TestAPriceChangeAllocatesNothing(t *testing.T) {
	d, position := newDecoder(true), numbered("a", 1)
	decode := func(p *feed.Payload) {
		if out, err := d.Decode(p); err != nil || len(out[len(out)-1].Markets) == 0 {
			t.Fatalf("%s changes nothing: %v", p.Data, err)
		}
	}
	decode(&feed.Payload{Data: []byte(bookAt(position))})
	change := &feed.Payload{Data: []byte(bid(41, 5, position))}
	if n := testing.AllocsPerRun(20, func() { decode(change) }); n != 0 {
		t.Errorf("it makes %v allocations", n)
	}
}

func FuzzDecoder(f *testing.F) {
	for _, scripts := range []map[string]string{unsequencedScripts, sequencedScripts} {
		for _, lines := range scripts {
			var payloads []string
			for line := range strings.Lines(lines) {
				if strings.Contains(line, "{") {
					payloads = append(payloads, line)
				}
			}
			f.Add(strings.Join(payloads, ""), len(payloads)%2 == 0)
		}
	}
	f.Fuzz(func(t *testing.T, lines string, recorded bool) {
		r := newRig(t, true)
		if !recorded {
			r = opened(t, numbered("a", 10))
		}
		for _, line := range strings.SplitN(lines, "\n", 12) {
			if topic, data, _ := strings.Cut(line, " "); !recorded && (topic == topicMarkets || topic == topicPoll) {
				r.send(topic, data)
			} else {
				r.send("", line)
			}
		}
		r.wait(2000)
	})
}

func TestAWildSeqIsOnlyAHole(t *testing.T) {
	for name, wild := range map[string]string{
		"on a change": bid(41, 5, numbered("e", 9_000_000_000)),
		"on a book":   script(bookAt(numbered("e", 9_000_000_000)), bid(41, 5, numbered("e", 8))),
	} {
		t.Run(name, func(t *testing.T) {
			opened(t, numbered("e", 7)).play(script(wild, "= suspended(gap)...", bookAt(numbered("e", 8)), "= "+firstBook))
		})
	}
}
