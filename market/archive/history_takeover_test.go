package archive_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

func TestAnOpeningFromBeforeATakeoverStaysUnknown(t *testing.T) {
	r := newRig(t, vfs.NewMem(), keeping(archive.Retention{Journal: archive.Limit{Age: 3 * time.Second}}), withMatching)
	r.Must(r.Close())
	var err error
	r.Shard, err = shard.Open(r.Cfg)
	r.Must(err)
	other := r.NextTerm(0)
	r.Must(r.BeginTerm(r.NextTerm(other), shard.ControlState{Term: other}))
	r.Sink("acme").Up("")
	r.Send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[{"id":"m1","selections":[{"id":"h","price":"2"}]},`+total("old", "2.5", "2", isMain)+`]}`)
	r.Send("acme", `{"type":"delta","epoch":1,"seq":1,"markets":[`+total("new", "2.5", "2", isMain)+`]}`)
	r.Drain()
	event := r.event()
	for i := range 30 {
		r.Now = r.Now.Add(time.Second)
		r.Send("acme", shardtest.PriceDelta(i+2, fmt.Sprint(i+3)))
		r.Drain()
		r.maintain()
		lines, err := r.History.Lines(t.Context(), market.LinesQuery{Event: event}, nil, nil)
		r.Must(err)
		if len(lines.Lines) != 2 || lines.Lines[0].OpeningUnknown || !lines.Lines[1].OpeningUnknown {
			t.Fatalf("after %d s, the main lines of the bookmakers new and old are %+v", i, lines.Lines)
		}
		for id, wantKnown := range map[string]bool{"acme:m1": false, "acme:new/2.5": true} {
			h, err := r.History.Query(t.Context(), market.HistoryQuery{Market: id})
			r.Must(err)
			if h.OpeningUnknown == wantKnown || (h.Opening != nil) != wantKnown {
				t.Fatalf("after %d s, %s has the opening %+v, and unknown is %v", i, id, h.Opening, h.OpeningUnknown)
			}
		}
	}
}
