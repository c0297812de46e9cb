package record_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/quotetest"
	"github.com/oddspine/oddspine/market/record"
)

func entryOf(t *testing.T, u *record.Update) *record.Entry {
	entries, err := record.Split(nil, u.Pack(nil))
	if err != nil || len(entries) != 1 || entries[0].Revision != u.Revision() {
		t.Fatalf("%+v splits into %+v, %v", u, entries, err)
	}
	return &entries[0]
}

func TestARecordIsItsUpdatesApplied(t *testing.T) {
	var buffer record.Buffer
	for seed := range uint64(300) {
		m := quotetest.NewMaker(seed)
		whole := record.Update{Kind: record.QuoteReplaced, Quote: m.Quote(), StreamID: m.Text(), Synced: m.Uint64(), Reclassified: m.Uint64()}
		first := record.New(entryOf(t, &whole))
		later := m.Next(whole.Quote)
		change := record.Update{Kind: record.QuoteChanged, Quote: later, Synced: whole.Synced}
		for i := range later.Selections {
			if m.IntN(2) == 0 {
				change.Changed = append(change.Changed, i)
			} else {
				later.Selections[i] = whole.Quote.Selections[i]
			}
		}
		applied, err := first.Apply(entryOf(t, &change))
		whole.Quote = later
		noted, noting := first.WithBody(whole.AppendBody(nil, []byte("note")))
		if err != nil || noting != nil || string(noted.Note()) != "note" || !noted.SameShape(applied) || !noted.SamePrices(applied) {
			t.Fatalf("seed %d: %v, %v, note %q", seed, err, noting, noted.Note())
		}
		for _, r := range []record.Record{applied, noted} {
			want := whole.Pack(nil)
			if !bytes.Equal(r.AppendEntry(nil), want) || !bytes.Equal(buffer.Decode(r).Pack(nil), want) || r.ID() != later.Market || r.Head().Stamp != later.Stamp {
				t.Fatalf("seed %d: got %+v, want %+v", seed, buffer.Decode(r).Quote, later)
			}
		}
		if applied.Traits() != record.TraitsOf(later) || applied.Canonical() != later.Canonical || applied.StreamID() != whole.StreamID ||
			applied.Participant() != later.Participant {
			t.Fatalf("seed %d: the traits are %+v, want %+v", seed, applied.Traits(), record.TraitsOf(later))
		}
		part := buffer.Part(applied, &record.Stream{}, entryOf(t, &change).Changed(nil))
		same := func(s market.Selection, i int) bool {
			return s.ID == later.Selections[i].ID && slices.Equal(s.Lay, later.Selections[i].Lay)
		}
		if !slices.EqualFunc(part.Selections, change.Changed, same) {
			t.Fatalf("seed %d: the selections at %v are %+v", seed, change.Changed, part.Selections)
		}
	}
}

func TestAChangeToASelectionThatIsNotThereIsRefused(t *testing.T) {
	q := &market.Quote{Market: "acme:m1", Selections: make([]market.Selection, 2)}
	r := record.New(entryOf(t, &record.Update{Kind: record.QuoteReplaced, Quote: q}))
	q.Selections = make([]market.Selection, 4)
	if _, err := r.Apply(entryOf(t, &record.Update{Kind: record.QuoteChanged, Quote: q, Changed: []int{0, 3}})); err == nil {
		t.Error("a fourth selection of two was changed")
	}
}

func TestSplitRefusesJustWhatAReaderDoes(t *testing.T) {
	var reader record.Reader
	for seed := range uint64(20) {
		m := quotetest.NewMaker(seed)
		for _, u := range updates(m) {
			packed := u.Pack(nil)
			for i := range packed {
				damaged := bytes.Clone(packed)
				damaged[i] = byte(m.Uint32())
				reader.Reset(damaged)
				read := 0
				for reader.Next() != nil {
					read++
				}
				if entries, err := record.Split(nil, damaged); len(entries) != read || (err == nil) != (reader.Err() == nil) {
					t.Fatalf("seed %d, byte %d: %d entries and %v, but %d updates and %v", seed, i, len(entries), err, read, reader.Err())
				}
			}
		}
	}
}

type named struct{ id string }

func (n *named) ID() string { return n.id }

func TestAnIndexAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var index record.Index[*named]
	want := map[string]*named{}
	for range 50_000 {
		id := fmt.Sprint(rng.IntN(1 << rng.IntN(11)))
		if got := index.Get(id); got != want[id] || index.GetBytes([]byte(id)) != got || index.Len() != len(want) {
			t.Fatalf("%s gives %v, want %v", id, got, want[id])
		}
		if want[id] == nil {
			want[id] = &named{id}
			index.Add(want[id])
		} else {
			index.Remove(want[id])
			delete(want, id)
		}
	}
	if got := slices.Collect(index.All()); len(got) != len(want) {
		t.Errorf("it lists %d of %d", len(got), len(want))
	}
}
