package archive_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/shardtest"
)

// command steps the shard until it has obeyed or refused.
func (r *rig) command(feedName string, command engine.Command) (refusal error) {
	done := make(chan error, 1)
	go func() { _, err := r.Order(r.T.Context(), feedName, command); done <- err }()
	for len(done) == 0 {
		r.Drain()
	}
	return <-done
}

func TestPositionAtAgreesWithAScan(t *testing.T) {
	disk := vfs.NewMem()
	r := newRig(t, disk)
	began := r.Now.UnixMilli()
	for range 2 {
		r.Connect("acme")
		for seq := 1; seq < 30; seq++ {
			r.Now = r.Now.Add(time.Duration(seq%4) * time.Millisecond)
			if r.Send("acme", shardtest.PriceDelta(seq, "3")); seq%3 == 0 {
				r.Drain()
			}
		}
		r.Drain()
		r.Now = r.Now.Add(5 * time.Millisecond)
		r.Reopen(disk)
	}
	r.inArchive(func(a *archive.Archive) {
		for at := began - 1; at <= r.Now.UnixMilli()+1; at++ {
			var want uint64
			r.Must(r.Archive.Journal(0, func(in *engine.Input) error {
				if in.Time <= at {
					want = in.Position
				}
				return nil
			}))
			if got, err := a.PositionAt(at); got != want || err != nil {
				t.Fatalf("%d ms in: position %d (%v), want %d", at-began, got, err, want)
			}
		}
	})
}

func TestIndexesFollowTheJournalAndTheAuditListAndChecksOutliveIt(t *testing.T) {
	r := newRig(t, vfs.NewMem(), keeping(archive.Retention{Journal: archive.Limit{Age: 3 * time.Second}}))
	r.Must(r.command("", engine.Command{By: "ann", Note: &engine.Note{Action: "first"}}))
	refusal := r.command("nobody", engine.Command{By: "bob", Resync: &engine.Resync{}})
	for i := range 10 {
		r.Now = r.Now.Add(time.Second)
		r.Send([]string{"acme", "other"}[i%2], fmt.Sprintf("junk %d %s", i, strings.Repeat(" ", 5000)))
		for _, ref := range []string{"bet", "bet-2"} {
			r.Check(market.Check{Market: "acme:m1", Selection: "h", Price: fmt.Sprint(i + 2), Ref: ref, Meta: []byte("7")}, func(_ market.Verdict, err error) { r.Must(err) })
		}
		r.Drain()
		r.maintain()
	}
	r.inArchive(func(a *archive.Archive) {
		list := func(feedName string) (got []string) {
			for below := uint64(0); ; {
				page, err := a.Unreadable(feedName, below, 2)
				if r.Must(err); len(page) == 0 {
					return got
				}
				for _, u := range page {
					if got, below = append(got, string(u.Input.Payload.Data[5:6])), u.Input.Position; u.Problem == "" {
						t.Errorf("position %d has no problem", below)
					}
				}
			}
		}
		if all, other := list(""), list("other"); !slices.Equal(all, []string{"9", "8", "7"}) || !slices.Equal(other, []string{"9", "7"}) {
			t.Errorf("unreadable payloads %v, of which other's are %v", all, other)
		}
		checks, err := a.Checks("bet")
		if err != nil || len(checks) != 10 || checks[0].Record.Check.Price != "2" || checks[9].Record.Check.Ref != "bet" {
			t.Errorf("checks %+v (%v)", checks, err)
		}
		if first := checks[0]; first.Position >= a.Span().First || string(first.Record.Check.Meta) != "7" || len(first.Record.Quotes) != 1 {
			t.Errorf("the first check is %+v, and the journal starts at %d", first.Record, a.Span().First)
		}
		newest, err := a.Audit(0, 1)
		if err != nil || len(newest) != 1 || newest[0].By != "bob" || newest[0].Feed != "nobody" || newest[0].Refusal != refusal.Error() {
			t.Fatalf("the newest action is %+v (%v)", newest, err)
		}
		older, err := a.Audit(newest[0].Position, 0)
		if err != nil || len(older) != 1 || older[0].Command.Note.Action != "first" || older[0].Position >= a.Span().First {
			t.Errorf("the older actions are %+v (%v)", older, err)
		}
	})
}

func TestAnOpenArchiveKeepsWhatIsTrimmed(t *testing.T) {
	r := newRig(t, vfs.NewMem(), keeping(archive.Retention{Journal: archive.Limit{Age: 5 * time.Second}}))
	play := r.turnover(1, 4)
	play(20)
	r.inArchive(func(a *archive.Archive) {
		play(150)
		compared, err := replayFrom(a, a.Checkpoints()[0])
		if err != nil || compared < 20 || r.Maintainer.Storage().OldestPosition <= a.Span().Last {
			t.Errorf("compared %d commits (%v) of %+v, with the store at %+v", compared, err, a.Span(), r.Maintainer.Storage())
		}
	})
}
