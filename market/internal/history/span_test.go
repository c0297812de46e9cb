package history

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func TestASpanThatIsUsedAgainHasTheRowsOfANewOne(t *testing.T) {
	var reused Span
	revision := uint64(0)
	for _, markets := range []struct{ first, count int }{{0, 60_000}, {30_000, 55_000}, {80_000, 20_000}, {90_000, 20_000}, {0, 10}, {5, 10}} {
		var updates []byte
		for i := range markets.count {
			revision++
			q := &market.Quote{Market: fmt.Sprint("f:", markets.first+i), Stamp: market.Stamp{Revision: revision}, State: market.State{Status: market.Open}}
			updates = (&record.Update{Kind: record.QuoteReplaced, Quote: q}).Pack(updates)
		}
		var fresh Span
		for _, span := range []*Span{&fresh, &reused} {
			span.Reset()
			if err := span.Add(updates); err != nil || span.Len() != markets.count {
				t.Fatalf("%+v gave %d rows: %v", markets, span.Len(), err)
			}
		}
		got := reused.Rows()
		for i, want := range fresh.Rows() {
			if got[i].Key != want.Key || !bytes.Equal(got[i].Records, want.Records) {
				t.Fatalf("%+v: the row of %q is %q, want that of %q: %q", markets, got[i].Key, got[i].Records, want.Key, want.Records)
			}
		}
	}
}
