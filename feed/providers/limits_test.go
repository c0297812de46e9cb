package providers_test

import (
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
)

// Each message is within the limit on size, and made of the smallest items that its decoder keeps.
func TestAMessageOfTooManyItemsIsRefused(t *testing.T) {
	const (
		oddsEvent = `[{"id":"e","sport_key":"s","bookmakers":[{"key":"b","markets":[{"key":"k","outcomes":[`
		uofEvent  = `<odds_change product="1" event_id="sr:match:1" timestamp="1"><odds>`
	)
	for _, c := range []struct {
		name, kind, topic, head, item, tail string
		count                               int
	}{
		{"markets", "native", "", `{"type":"snapshot","seq":1,"markets":[`, `{"id":1},`, `{"id":1}]}`, 260_000},
		{"selections", "native", "", `{"type":"delta","seq":1,"markets":[{"id":1,"selections":[`, `{},`, `{}]}]}`, 510_000},
		{"markets", "betfair", "", `{"op":"mcm","clk":"a","pt":1,"mc":[`, `{"id":"1"},`, `{"id":"1"}]}`, 260_000},
		{"names", "betfair", "catalogue", `[`, `{},`, `{}]`, 260_000},
		{"changes", "polymarket", "", `{"event_type":"price_change","market":"0x1","asset_id":"1","changes":[`, `{},`, `{}]}`, 260_000},
		{"listing", "kalshi", "listing", `{"events":[`, `{},`, `{}]}`, 260_000},
		{"outcomes", "oddsapi", "", oddsEvent, `{},`, `{}]}]}]}]`, 510_000},
		{"markets", "uof", "", uofEvent, `<market id="1"/>`, `</odds></odds_change>`, 260_000},
	} {
		t.Run(c.kind+" "+c.name, func(t *testing.T) {
			decoder, err := providers.NewDecoder(c.kind, true)
			if err != nil {
				t.Fatal(err)
			}
			_, err = decoder.Decode(&feed.Payload{Topic: c.topic, Data: []byte(c.head + strings.Repeat(c.item, c.count) + c.tail)})
			if err == nil || !strings.Contains(err.Error(), "the message has more than") {
				t.Errorf("got the error %v", err)
			}
		})
	}
}
