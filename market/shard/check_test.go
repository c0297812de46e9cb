package shard_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/shardtest"
)

func TestAMultipleWaitsBehindEveryLegsFeedAndIsKeptOnRecord(t *testing.T) {
	files := vfs.NewCrashableMem()
	r := newRig(t, files)
	r.Connect("acme")
	r.Connect("other")
	check := market.Check{Ref: "slip-1"}
	for _, id := range []string{"acme:m1", "other:m1"} {
		check.Legs = append(check.Legs, market.Check{Market: id, Selection: "h", Price: "2", Revision: r.Quotes()[id].Revision})
	}
	var verdicts []market.Verdict
	var cut *vfs.MemFS
	ask := func() {
		r.Check(check, func(v market.Verdict, err error) {
			r.Must(err)
			verdicts, cut = append(verdicts, v), files.CrashClone(vfs.CrashCloneCfg{})
		})
		r.Drain()
	}
	ask()
	for seq := 1; seq <= 20_000; seq++ { // More than two commits take.
		r.Send("other", shardtest.PriceDelta(seq, fmt.Sprint(2+seq/20_000)))
		if seq <= 10_000 {
			r.Send("acme", shardtest.PriceDelta(seq, "2"))
		}
	}
	ask()
	first, second := verdicts[0], verdicts[1]
	if !first.Accepted || second.Accepted || second.Reason != market.PriceChanged || !second.Legs[0].Accepted || second.Legs[1].Price != "3" {
		t.Fatalf("before the move %+v, after it %+v", first, second)
	}

	r.Reopen(cut) // The power fails as the second verdict leaves.
	archive, err := r.Archive.Open()
	r.Must(err)
	defer archive.Close()
	records, err := archive.Checks("slip-1")
	if r.Must(err); len(records) != 2 {
		t.Fatalf("%d checks are on record", len(records))
	}
	for i, in := range records {
		if !reflect.DeepEqual(in.Record.Check, check) || !reflect.DeepEqual(in.Record.Verdict, verdicts[i]) {
			t.Errorf("on record is %+v, and the reply was %+v", *in.Record, verdicts[i])
		}
	}
}
