package replay_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/replay"
)

func TestAtSaysWhetherAQuoteCouldBeUsed(t *testing.T) {
	t.Parallel()
	w := newWriter(t, archive.Retention{})
	w.send(snapshotOf(0, "m1"))
	w.pass(time.Second)
	changed := w.now
	w.send(deltaOf(1, "m1", "3"))
	w.now = w.now.Add(12 * time.Second) // No tick is journaled, as when the writer stands still.
	w.send(deltaOf(2, "m1", "4"))
	w.send(deltaOf(4, "m1", "6"))
	w.pass(time.Second)
	w.send(deltaOf(3, "m1", "5"))
	crashed := w.now
	w.restart(time.Minute)
	j := w.journal()

	for _, c := range []struct {
		at   time.Time
		want string
	}{
		{changed.Add(-time.Millisecond), "open 2 "},
		{changed, "open 3 "},
		{changed.Add(9 * time.Second), "open 3 "},
		{changed.Add(11 * time.Second), "open 3 expired"},
		{changed.Add(12500 * time.Millisecond), "suspended 4 not_open"},
		{crashed, "open 6 "},
		{crashed.Add(time.Second), "open 6 not_running"},
		{w.now.Add(time.Hour), "suspended 6 not_running"},
	} {
		var got string
		_, err := j.At(t.Context(), replay.Mark{Time: c.at.UnixMilli()}, replay.Selection{}, func(q *market.Quote, why replay.Unusable) error {
			if got += fmt.Sprint(q.Status, " ", q.Selections[0].Back[0].Price, " ", why); why == "" && !q.Usable("h", c.at) {
				t.Errorf("it is called usable at %v, and expires at %d", c.at, q.ExpiresAt)
			}
			return nil
		})
		if err != nil || got != c.want {
			t.Errorf("%v after the change: %q, %v, want %q", c.at.Sub(changed), got, err, c.want)
		}
	}
}

func behind(t *testing.T, j replay.Journal, position uint64, marketID string) (roles map[uint64]replay.Role, notes string) {
	t.Helper()
	roles = map[uint64]replay.Role{}
	report, err := j.Behind(t.Context(), position, marketID, func(e *replay.Entry) error { roles[e.Position] = e.Role; return nil })
	check(t, err)
	return roles, strings.Join(report.Notes, " ")
}

func TestBehindFindsPartsAndKeptDeltasAcrossCheckpoints(t *testing.T) {
	t.Parallel()
	w := newWriter(t, archive.Retention{Journal: archive.Limit{Age: 8 * time.Hour}})
	part := func(n int, id string) string {
		return strings.Replace(snapshotOf(10, id), `"seq"`, fmt.Sprintf(`"part":%d,"parts":2,"seq"`, n), 1)
	}
	w.send(snapshotOf(0, "m1", "m2"))
	w.send(deltaOf(1, "m1", "9"))
	first := w.send(part(1, "m1"))
	waited := w.send(deltaOf(11, "m1", "3"))
	w.checkpoint()
	last := w.send(part(2, "m2"))
	w.send(deltaOf(12, "m2", "3"))
	w.send(deltaOf(11, "m1", "3"))
	early := w.send(deltaOf(14, "m1", "5"))
	other := w.send(deltaOf(15, "m2", "5"))
	w.send(deltaOf(14, "m1", "5"))
	w.checkpoint()
	filled := w.send(deltaOf(13, "m2", "4"))
	j := w.journal()

	for _, c := range []struct {
		position uint64
		market   string
		want     map[uint64]replay.Role
	}{
		{last, "", map[uint64]replay.Role{first: replay.Part, waited: replay.Kept, last: replay.MadeRevision}},
		{filled, "", map[uint64]replay.Role{early: replay.Kept, other: replay.Kept, filled: replay.MadeRevision}},
		{filled, "acme:m1", map[uint64]replay.Role{
			first: replay.Part, last: replay.Base, waited: replay.Kept, early: replay.Kept, filled: replay.MadeRevision,
		}},
	} {
		got, notes := behind(t, j, c.position, c.market)
		for position := range got {
			// The waits for a checkpoint make the feed stale and live again.
			if c.market != "" && c.want[position] == "" && slices.Contains(w.fillers, position) {
				delete(got, position)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(c.want) || notes != "" {
			t.Errorf("behind %d %s:\n%v %s, want\n%v", c.position, c.market, got, notes, c.want)
		}
	}
}

func TestWhatIsTrimmedOrNeverWasIsNamed(t *testing.T) {
	t.Parallel()
	w := newWriter(t, archive.Retention{Journal: archive.Limit{Age: time.Hour}})
	base := w.send(snapshotOf(0, "m1"))
	for range 3 {
		w.checkpoint()
	}
	changed := w.send(deltaOf(1, "m1", "3"))
	unreadable := w.send("\xff\x00{")
	w.restart(time.Second)
	j := w.journal()

	if roles, notes := behind(t, j, changed, "acme:m1"); roles[changed] != replay.MadeRevision || !strings.Contains(notes, "retention has trimmed") {
		t.Errorf("with its snapshot trimmed: %v %q", roles, notes)
	}
	for position, want := range map[uint64]error{base: archive.ErrTrimmed, unreadable + 1: replay.ErrNotFound, 1 << 52: replay.ErrNotFound} {
		if _, err := j.Behind(t.Context(), position, "", nil); !errors.Is(err, want) {
			t.Errorf("position %d gives %v, want %v", position, err, want)
		}
	}
	if _, err := j.Verify(t.Context(), replay.Selection{Market: "acme:misspelt"}); !errors.Is(err, replay.ErrNotFound) {
		t.Errorf("a market that never was gives %v", err)
	}
	var found []*replay.Entry
	check(t, j.Unreadable(t.Context(), replay.Selection{}, func(e *replay.Entry) error { found = append(found, e); return nil }))
	if len(found) != 1 || found[0].Position != unreadable || string(found[0].DataBase64) != "\xff\x00{" || found[0].Problem == "" {
		t.Errorf("unreadable: %+v", found)
	}
}

func TestVerifyNamesWhatWasTamperedWith(t *testing.T) {
	t.Parallel()
	deep := `{"type":"delta","epoch":1,"seq":2,"markets":[{"id":"m2","selections":[{"id":"h","back":[["9","1"],["8","1"],["7","1"],["6","777"]]}]}]}`
	for name, c := range map[string]struct {
		prefix    byte
		old, with string
		want      string
	}{
		"a price in a payload":        {'j', `"3.25"`, `"3.75"`, `outbox acme:m1 selections[h].back [["3.25",null]] [["3.75",null]] [acme/]`},
		"a level that no quote shows": {'j', `"777"`, `"778"`, `state acme:m2 row "eacme:m2"`},
		"a verdict":                   {'j', `"reason":"ok"`, `"reason":"no"`, `check acme:m1 verdict.reason "no" "ok" []`},
		"a name in the outbox":        {'o', "Leeds", "Leads", `outbox acme:m1 selections[h].name "Leads" "Leeds" [acme/]`},
		"a name in the state":         {'s', "Leeds", "Leads", `state acme:m1 selections[h].name "Leads" "Leeds" [acme/]`},
		"a whole commit":              {'j', `"heartbeat"`, "", `journal  position`},
		"a field that nothing reads":  {'j', `"unread"`, `"UNREAD"`, "only the digest"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWriter(t, archive.Retention{})
			w.send(snapshotOf(0, "m1", "m2"))
			revision := w.send(deltaOf(1, "m1", "3.25"))
			w.send(`{"type":"heartbeat","epoch":1,"seq":1,"note":"unread"}`)
			w.send(deep)
			w.Check(market.Check{Market: "acme:m1", Selection: "h", Price: "3.25", Revision: revision, Ref: "r"}, func(market.Verdict, error) {})
			w.pass(0)
			w.stop()
			before := w.verify()
			if before.Differences != 0 || !before.State || before.Checks != 1 {
				t.Fatalf("untouched: %+v", before)
			}
			w.tamper(c.prefix, c.old, c.with)
			r, got := w.verify(), "nothing"
			if r.Differences > 0 {
				d := r.Named[0]
				got = fmt.Sprintf("%s %s %s %s %s %v", d.In, d.Market, d.Field, d.Stored, d.Rebuilt, r.Streams)
			} else if r.Digest != before.Digest {
				got = "only the digest"
			}
			if !strings.HasPrefix(got, c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAnotherVersionsRangeIsReportedApart(t *testing.T) {
	t.Parallel()
	w := newWriter(t, archive.Retention{Journal: archive.Limit{Age: 8 * time.Hour}})
	began := w.Watermark().Term
	w.send(snapshotOf(0, "m1"))
	theirs := w.send(deltaOf(1, "m1", "3.25"))
	w.restart(time.Second)
	w.checkpoint()
	w.send(snapshotOf(1, "m1"))
	ours := w.send(deltaOf(2, "m1", "4.25"))
	w.stop()
	// Other rules are stood in for by an input that ours would have read otherwise.
	w.tamper('j', fmt.Sprintf(`"version":%d`, engine.Version), `"version":0`)
	w.tamper('j', `"3.25"`, `"3.75"`)
	r := w.verify()
	if u := r.Unverified; r.Differences != 0 || !r.State || len(u) != 2 || u[0].Why != replay.OtherVersion || u[0].From != began ||
		u[0].To != theirs || u[0].First.Position != theirs || u[1].Why != replay.InheritedState || u[1].To >= ours {
		t.Fatalf("%+v", r)
	}
	// What was served stands, in their range and in ours that builds on it.
	for _, position := range []uint64{theirs, r.Unverified[1].From} {
		if got := w.priceAt(position); got != "3.25" {
			t.Errorf("at position %d the price was 3.25, and not %s", position, got)
		}
	}
	w.tamper('j', `"4.25"`, `"4.75"`)
	if r := w.verify(); r.Differences == 0 || r.Named[0].Position != ours {
		t.Errorf("past the checkpoint: %+v", r)
	}
}

func TestAnotherVersionsOutboxThatLacksACommitIsADifference(t *testing.T) {
	t.Parallel()
	w := newWriter(t, archive.Retention{})
	w.send(snapshotOf(0, "m1"))
	changed := w.send(deltaOf(1, "m1", "3.25"))
	w.stop()
	w.tamper('j', fmt.Sprintf(`"version":%d`, engine.Version), `"version":0`)
	w.tamper('o', "Leeds", "")
	if r := w.verify(); r.Differences != 1 || r.Named[0].In != "outbox" || r.Named[0].Position != changed {
		t.Errorf("%+v", r)
	}
}

func TestATrimmedOutboxIsReportedApartAndTheStateStillCounts(t *testing.T) {
	t.Parallel()
	w := newWriter(t, archive.Retention{Outbox: archive.Limit{Age: time.Minute}})
	w.send(snapshotOf(0, "m1"))
	changed := w.send(deltaOf(1, "m1", "3.25"))
	for range 4 {
		w.pass(time.Minute)
		w.maintain()
	}
	w.stop()
	if r := w.verify(); r.Differences != 0 || len(r.Unverified) != 1 || r.Unverified[0].Why != replay.OutboxTrimmed || r.Unverified[0].To < changed {
		t.Fatalf("%+v", r)
	}
	w.tamper('j', `"3.25"`, `"3.75"`)
	if r := w.verify(); r.Differences == 0 || r.Named[0].In != "state" || r.Named[0].Field != "selections[h].back" {
		t.Errorf("tampered with: %+v", r)
	}
}

func TestARangeGivesItsRevisionsAndStopsWhenTold(t *testing.T) {
	t.Parallel()
	w := newWriter(t, archive.Retention{})
	w.send(snapshotOf(0, "m1", "m2"))
	for seq := 1; seq <= 3000; seq++ {
		w.deliver(deltaOf(seq, fmt.Sprint("m", 1+seq%2), fmt.Sprint(seq+2)))
	}
	w.pass(0)
	j, last := w.journal(), w.Watermark().Position
	var prices []string
	sel := replay.Selection{Market: "acme:m1", From: replay.Mark{Position: last - 6}, To: replay.Mark{Position: last - 2}}
	r, err := j.Quotes(t.Context(), sel, func(q *market.Quote) error {
		prices = append(prices, q.Selections[0].Back[0].Price.String())
		return nil
	})
	if err != nil || fmt.Sprint(prices) != "[2996 2998 3000]" || r.Inputs != 5 || r.Differences != 0 {
		t.Errorf("within one commit: %v, %+v, %v", prices, r, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	j.Progress = func(replay.Progress) { cancel() }
	if r, err := j.Verify(ctx, replay.Selection{}); !errors.Is(err, context.Canceled) || r.To == last {
		t.Errorf("cancelled: %+v, %v", r, err)
	}
}

func TestMarks(t *testing.T) {
	now := time.UnixMilli(1_800_000_000_000)
	for text, want := range map[string]replay.Mark{
		"1800000000000123": {Position: 1800000000000123}, "1800000000001": {Time: 1800000000001}, "now": {Time: 1800000000000},
		"-10m": {Time: 1799999400000}, "2027-01-15T09:00:00.5+01:00": {Time: 1800000000500},
		"": {}, "0": {}, "10m": {}, "-5": {}, "2027-01-15": {}, "99999999999999999999": {},
	} {
		if got, err := replay.ParseMark(text, now); got != want || (err == nil) != (want != replay.Mark{}) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}
