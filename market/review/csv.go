package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/sheet"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/fixture"
)

// agreed is a ruling that does not say which way round the sides are.
const agreed normalizer.Ruling = "yes"

// rulingWords has what people write for a ruling. An x is left out: it is a tick to some
// and a cross to others.
var rulingWords = func() map[string]normalizer.Ruling {
	byWord := map[string]normalizer.Ruling{}
	for ruling, words := range map[normalizer.Ruling]string{
		normalizer.Same:      "same",
		normalizer.Swapped:   "swapped swap reversed",
		normalizer.Different: "different no n false 0 reject rejected",
		normalizer.Undecided: "undecided undo",
		agreed:               "yes y true 1 accept accepted ok match",
	} {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = ruling
		}
	}
	return byWord
}()

// WriteCSV writes the review queue and then the decisions, as CSV that can be filled
// in and imported.
func WriteCSV(w io.Writer, m *engine.Mappings) error {
	known := newIndex(m)
	rows := [][]string{{
		"source", "target", "ruling", "suggested", "why",
		"source_name", "target_name", "source_start", "target_start", "source_league", "target_league", "sport",
	}}
	add := func(d normalizer.Decision, suggested normalizer.Ruling, why string) {
		a, b := known.sources[d.Source].Fixture, known.sources[d.Target].Fixture
		rows = append(rows, []string{
			d.Source, d.Target, string(d.Ruling), string(suggested), why,
			Title(&a), Title(&b), Start(&a), Start(&b), a.League, b.League, cmp.Or(a.Sport, b.Sport),
		})
	}
	for _, s := range m.Suggestions {
		add(normalizer.Decision{Source: s.Source.Key, Target: s.Target.Key}, s.Ruling, s.Why)
	}
	for _, d := range m.Decisions {
		add(d, "", "")
	}
	return sheet.Write(w, rows)
}

// Title names a fixture with its home side first, which a provider's own name may not do.
func Title(f *fixture.Fixture) string { return cmp.Or(normalizer.EventName(f.Home, f.Away), f.Name) }

// Start returns a fixture's start for people to read, or "".
func Start(f *fixture.Fixture) string {
	if f.Start == 0 {
		return f.Date
	}
	return time.UnixMilli(f.Start).UTC().Format("2006-01-02 15:04 MST")
}

// Import applies all of the rulings in a CSV file, or with an error none.
func Import(ctx context.Context, s *shard.Shard, file io.Reader, by string) (Receipt, error) {
	table, err := sheet.Read(file, "source", "target", "ruling")
	if err != nil {
		return Receipt{}, badinput.Mark(err)
	}
	known, err := loadIndex(ctx, s)
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := readRulings(table, known)
	if err == nil {
		err = journal(ctx, s, known, by, &receipt)
	}
	return receipt, err
}

func readRulings(table *sheet.Table, known *index) (Receipt, error) {
	receipt := Receipt{Decisions: []normalizer.Decision{}}
	var source, target, ruling, suggested int
	for heading, column := range map[string]*int{"source": &source, "target": &target, "ruling": &ruling, "suggested": &suggested} {
		var err error
		if *column, err = table.Column(heading); err != nil {
			return receipt, badinput.Mark(err)
		}
	}
	type earlier struct {
		ruling normalizer.Ruling
		line   int
	}
	ruled := map[pair]earlier{}
	err := table.Each(func(row sheet.Row) (err error) {
		if row.Cell(ruling) == "" {
			receipt.Skipped++
			return nil
		}
		d := normalizer.Decision{Source: row.Cell(source), Target: row.Cell(target)}
		if d.Ruling, err = rulingOf(row.Cell(ruling), row.Cell(suggested), known.orientation(d.Source, d.Target)); err != nil {
			return err
		}
		first, repeated := ruled[pairOf(d.Source, d.Target)]
		if !repeated {
			ruled[pairOf(d.Source, d.Target)] = earlier{d.Ruling, row.Line}
			receipt.Decisions = append(receipt.Decisions, d)
		} else if first.ruling != d.Ruling {
			return fmt.Errorf("this pair is %s here, but %s on line %d", d.Ruling, first.ruling, first.line)
		}
		return d.Validate()
	})
	if err != nil {
		return receipt, badinput.Mark(err)
	}
	return receipt, nil
}

// rulingOf reads a row's ruling, given its suggestion and what is known of the pair now.
func rulingOf(text, suggestion string, orientation normalizer.Ruling) (normalizer.Ruling, error) {
	ruling := rulingWords[strings.ToLower(text)]
	suggested := rulingWords[strings.ToLower(suggestion)]
	switch {
	case ruling == "":
		return "", fmt.Errorf("unknown ruling %.40q: write yes, no, same, swapped, different or undecided", text)
	case ruling == normalizer.Same && suggested == normalizer.Swapped:
		return "", errors.New("the ruling is same, but home and away look swapped: write swapped, or to insist, empty the cell under suggested")
	case ruling != agreed:
		return ruling, nil
	case suggested == normalizer.Same || suggested == normalizer.Swapped:
		return suggested, nil
	}
	return orientation, nil
}
