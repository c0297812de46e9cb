package replica

import (
	"testing"

	"github.com/oddspine/oddspine/market/record"
)

func TestAStreamThatHasEndedIsForgottenAndMayReturn(t *testing.T) {
	table := newTable(1, 1)
	for revision, want := range []int{1, 0, 1} {
		state := &record.Stream{ID: "odds/event", Ended: want == 0}
		table.merge(&part{kind: record.StreamChanged, revision: uint64(revision + 2), stream: state}, nil, 0)
		if len(table.streams) != want {
			t.Fatalf("after %+v the table has %d streams", state, len(table.streams))
		}
	}
}
