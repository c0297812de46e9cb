package engine_test

import (
	"fmt"
	"testing"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

func TestStepOnAPriceUpdateAllocatesNothing(t *testing.T) {
	testenv.SkipUnderRace(t)
	// Each update takes a number that rises by one, and a price.
	for _, c := range []struct{ name, kind, snapshot, update string }{{
		"a bookmaker's price", "native",
		`{"seq":1,"type":"snapshot","markets":[{"id":"m","selections":[{"id":"h","price":"9"}]}]}`,
		`{"seq":%d,"type":"delta","markets":[{"id":"m","selections":[{"id":"h","price":"%d.5"}]}]}`,
	}, {
		"an exchange's ladder", "betfair",
		`{"op":"mcm","ct":"SUB_IMAGE","mc":[{"id":"1.1","marketDefinition":{"status":"OPEN","runners":[{"id":1,"status":"ACTIVE"}]}}]}`,
		`{"op":"mcm","clk":"c","pt":1798171200000,"mc":[{"id":"1.1","rc":[{"atb":[[%[2]d.5,%[1]d]],"trd":[[%[2]d.5,%[1]d]],"id":1}]}]}`,
	}} {
		t.Run(c.name, func(t *testing.T) {
			const batch = 100
			e := engine.New(providers.NewDecoder)
			e.Step(&engine.Input{Kind: engine.Start, Position: 1, Time: startTime, Settings: &engine.Settings{
				Version: engine.Version, Depth: 3, Feeds: []engine.FeedSettings{liveFeed(c.kind)},
			}})
			in := engine.Input{Kind: engine.LinkUp, Position: 2, Time: startTime, Feed: feedName}
			e.Step(&in)
			send := func(line []byte) *engine.Output {
				in.Kind, in.Position, in.Payload.Data = engine.Message, in.Position+1, line
				return e.Step(&in)
			}
			send([]byte(c.snapshot))
			var lines [][]byte
			for i := range 2 * batch {
				lines = append(lines, fmt.Appendf(nil, c.update, 2+i, 2+i%3))
			}
			// The first batch warms up. The second is one run, so that no allocation is rounded away.
			allocations := testing.AllocsPerRun(1, func() {
				for _, line := range lines[:batch] {
					out := send(line)
					if len(out.Updates) != 1 || out.Updates[0].Kind != record.QuoteChanged || out.Updates[0].Quote.Status != market.Open {
						t.Fatalf("%s changed no open quote: %+v", line, out)
					}
				}
				lines = lines[batch:]
			})
			if allocations != 0 {
				t.Errorf("%d updates allocate %v times", batch, allocations)
			}
		})
	}
}
