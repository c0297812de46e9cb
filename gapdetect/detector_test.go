package gapdetect

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
)

func message(kind feed.Kind, seq uint64) *feed.Envelope {
	return &feed.Envelope{Kind: kind, Provider: "acme", Epoch: 7, Seq: seq}
}

// part returns one of a snapshot's two parts.
func part(seq uint64, n int) *feed.Envelope {
	e := message(feed.Snapshot, seq)
	e.Part, e.Parts = n, 2
	return e
}

func sequence(released []*feed.Envelope) (seqs []uint64) {
	for _, e := range released {
		seqs = append(seqs, e.Seq)
	}
	return seqs
}

func TestVerdictsAfterASnapshotAt41(t *testing.T) {
	for _, c := range []struct {
		name    string
		e       *feed.Envelope
		verdict Verdict
		inSync  bool
	}{
		{"next delta", message(feed.Delta, 42), Accepted, true},
		{"old delta", message(feed.Delta, 41), Repeat, true},
		{"early delta", message(feed.Delta, 43), Early, false},
		{"heartbeat", message(feed.Heartbeat, 41), Accepted, true},
		{"old heartbeat", message(feed.Heartbeat, 40), Repeat, true},
		{"early heartbeat", message(feed.Heartbeat, 42), Early, false},
		{"same snapshot", message(feed.Snapshot, 41), Accepted, true},
		{"old snapshot", message(feed.Snapshot, 40), Repeat, true},
		{"first part", part(42, 1), Accepted, false},
		{"stray part", part(42, 2), Misfit, false},
		{"lower epoch", &feed.Envelope{Provider: "acme", Epoch: 6, Seq: 99}, Fenced, true},
		{"higher epoch", &feed.Envelope{Provider: "acme", Epoch: 8, Seq: 42}, Early, false},
		{"other provider", &feed.Envelope{Provider: "other", Epoch: 8, Seq: 42}, Foreign, true},
	} {
		var d Detector
		d.Observe(message(feed.Snapshot, 41))
		if r := d.Observe(c.e); r.Verdict != c.verdict || d.InSync() != c.inSync || r.Verdict != Accepted && len(r.Released) > 0 {
			t.Errorf("%s: %+v, in sync %t", c.name, r, d.InSync())
		}
	}
}

func TestShuffledDeltasAreReleasedOnceAndInOrder(t *testing.T) {
	const count = 30
	for seed := range uint64(200) {
		var d Detector
		d.Observe(message(feed.Snapshot, 0))
		var applied, highest uint64
		e := message(feed.Delta, 0) // Reused, as a decoder's is.
		for _, n := range rand.New(rand.NewPCG(seed, 0)).Perm(2 * count) {
			e.Seq = uint64(1 + n/2)
			highest = max(highest, e.Seq)
			for _, seq := range sequence(d.Observe(e).Released) {
				if applied++; seq != applied {
					t.Fatalf("seed %d: released %d in place of %d", seed, seq, applied)
				}
			}
			if d.InSync() != (applied == highest) {
				t.Fatalf("seed %d: in sync is %t at %d of %d", seed, d.InSync(), applied, highest)
			}
		}
		if applied != count || len(d.Pending.Deltas) != 0 || d.Pending.DeltaBytes != 0 {
			t.Fatalf("seed %d: ended at %d, holding %+v", seed, applied, d.Pending)
		}
	}
}

// heavy returns a delta that weighs a little over 1 MiB. They all share one name.
func heavy(seq uint64, name string) *feed.Envelope {
	e := message(feed.Delta, seq)
	e.AddMarket().AddSelection().Name = feed.Some(name)
	return e
}

func TestKeptBytesAreBounded(t *testing.T) {
	var d Detector
	name := strings.Repeat("x", 1<<20)
	d.Observe(message(feed.Snapshot, 0))
	for seq := uint64(2); seq <= 100; seq++ {
		d.Observe(heavy(seq, name))
	}
	if got := sequence(d.Observe(message(feed.Delta, 1)).Released); !slices.Equal(got, []uint64{1}) || d.InSync() || len(d.Pending.Deltas) > 64 {
		t.Fatalf("released %v and kept %d", got, len(d.Pending.Deltas))
	}
	if got := sequence(d.Observe(message(feed.Snapshot, 98)).Released); !slices.Equal(got, []uint64{98, 99, 100}) || !d.InSync() {
		t.Errorf("a recent snapshot released %v", got)
	}
}

func TestSnapshotThatTheDeltasOutranNeverStepsBack(t *testing.T) {
	var d Detector
	name := strings.Repeat("x", 1<<20)
	d.Observe(message(feed.Snapshot, 0))
	d.Observe(part(0, 1))
	for seq := uint64(1); seq <= 100; seq++ {
		d.Observe(heavy(seq, name))
	}
	if r := d.Observe(part(0, 2)); len(r.Released) != 0 || d.Position.Applied != 100 || !d.InSync() {
		t.Errorf("released %v, and stands at %+v", sequence(r.Released), d.Position)
	}
}

func TestASecondWrongNumberIsDisputedFromTheSnapshotThatEndsTheFirst(t *testing.T) {
	var d Detector
	see := func(kind feed.Kind, seq uint64, now int64) {
		e := &feed.Envelope{Kind: kind, Seq: seq}
		d.ReviewHighest(e, d.Observe(e).Verdict, now)
	}
	see(feed.Snapshot, 2, 0)
	see(feed.Heartbeat, 8_000_000_000, 0)
	see(feed.Snapshot, 2, 0)
	see(feed.Heartbeat, 1002, 100)
	see(feed.Snapshot, 2, 2000)
	see(feed.Heartbeat, 2, 3000)
	if d.InSync() {
		t.Fatal("one snapshot disproved the second number")
	}
	see(feed.Snapshot, 2, 4000)
	if !d.InSync() {
		t.Errorf("two snapshots after the second number, the position is %+v", d.Position)
	}
}
