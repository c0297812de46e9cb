package replica

import (
	"testing"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func TestAStreamThatHasEndedIsForgottenAndMayReturn(t *testing.T) {
	table := newTable(1, 1)
	for revision, want := range []int{1, 0, 1} {
		state := &record.Stream{ID: "odds/event", Stamp: market.Stamp{Revision: uint64(revision + 2)}, Ended: want == 0}
		entries, _ := record.Split(nil, (&record.Update{Kind: record.StreamChanged, Stream: state}).Pack(nil))
		table.setStream(&entries[0])
		if len(table.streams) != want {
			t.Fatalf("after %+v the table has %d streams", state, len(table.streams))
		}
	}
}
