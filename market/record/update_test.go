package record_test

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"testing"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/quotetest"
	"github.com/oddspine/oddspine/market/record"
)

// updates returns one of each kind, with only the fields that the kind carries.
func updates(m quotetest.Maker) []record.Update {
	q := m.Quote()
	changed := &market.Quote{Market: q.Market, Stamp: q.Stamp, State: q.State, Selections: []market.Selection{
		{Status: market.SelectionVoid, Lay: m.Levels()}, {Back: m.Levels(), Figures: m.Figures()},
	}}
	removed := &market.Quote{Market: q.Market}
	removed.Revision, removed.Feed = q.Revision, q.Feed
	return []record.Update{
		{Kind: record.QuoteReplaced, Quote: q, StreamID: m.Text(), Synced: m.Uint64(), Reclassified: m.Uint64()},
		{Kind: record.QuoteChanged, Quote: changed, Changed: []int{0, 1}, Synced: m.Uint64()},
		{Kind: record.QuoteRemoved, Quote: removed},
		{Kind: record.Marked, Marker: &record.Marker{Position: m.Uint64(), KeepMS: m.Int64(), Release: m.Uint64(), Reload: []string{m.Text()}}},
		{Kind: record.StreamChanged, Stream: &record.Stream{
			ID: m.Text(), Stamp: m.Stamp(), Generation: m.Uint64(), Reasons: market.ReasonStale, Lost: market.ReasonRestart, LostAt: m.Uint64(),
			Recorded: m.Uint64()%2 == 0,
		}},
	}
}

func TestUpdatesReadBack(t *testing.T) {
	for seed := range uint64(300) {
		for _, want := range updates(quotetest.NewMaker(seed)) {
			// A later version may add kinds, and fields at the end of a body.
			packed := append(want.Pack(nil), 0xff, 1, 0xff)
			binary.LittleEndian.PutUint32(packed[1:], uint32(len(packed)-5))
			var r record.Reader
			r.Reset(append([]byte{99, 1, 0, 0, 0, 0xff}, packed...))
			if got := r.Next(); !reflect.DeepEqual(got, &want) || r.Next() != nil || r.Err() != nil {
				t.Fatalf("seed %d: %+v reads back as %+v, %v", seed, want, got, r.Err())
			}
		}
	}
}

func TestDamagedUpdatesAreErrorsOrUsable(t *testing.T) {
	var r record.Reader
	for seed := range uint64(20) {
		m := quotetest.NewMaker(seed)
		for _, u := range updates(m) {
			packed := u.Pack(nil)
			for i := 1; i < len(packed); i++ {
				if r.Reset(packed[:i]); r.Next() != nil || r.Err() == nil {
					t.Fatalf("seed %d: read an update from %d of its %d bytes", seed, i, len(packed))
				}
				damaged := bytes.Clone(packed)
				damaged[i] = byte(m.Uint32())
				r.Reset(damaged)
				for got := r.Next(); got != nil; got = r.Next() {
					// Both panic on a status or an index that is out of range.
					if got.Pack(nil); got.Quote != nil {
						got.Quote.AppendJSON(nil, market.View{})
					}
				}
			}
		}
	}
}

func TestCover(t *testing.T) {
	stream := record.Stream{Stamp: market.Stamp{Revision: 20, Seq: 5}, Generation: 3, Lost: market.ReasonGap, LostAt: 20}
	for _, c := range []struct {
		name             string
		revision, synced uint64
		own, want        market.State
		wantRevision     uint64
	}{
		{"behind the loss", 10, 0, market.State{Generation: 1, Status: market.Open},
			market.State{Generation: 3, Status: market.Suspended, Reasons: market.ReasonGap}, 20},
		{"changed since", 30, 0, market.State{Generation: 3, Status: market.Suspended, Reasons: market.ReasonProvider},
			market.State{Generation: 3, Status: market.Suspended, Reasons: market.ReasonProvider | market.ReasonGap}, 30},
		{"own image", 30, 30, market.State{Generation: 4, Status: market.Open}, market.State{Generation: 4, Status: market.Open}, 30},
		{"closed", 10, 0, market.State{Generation: 1, Status: market.Closed}, market.State{Generation: 1, Status: market.Closed}, 10},
	} {
		if stamp, state := stream.Cover(market.Stamp{Revision: c.revision}, c.own, c.synced); state != c.want || stamp.Revision != c.wantRevision {
			t.Errorf("%s: revision %d, %+v", c.name, stamp.Revision, state)
		}
	}
}
