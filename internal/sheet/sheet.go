// Package sheet reads CSV as spreadsheets save it and people type it, and writes CSV
// in which text stays text when a spreadsheet opens it.
package sheet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

const (
	// MaxBytes bounds the file that Read takes.
	MaxBytes = 16 << 20
	// MaxRows bounds the rows below its header.
	MaxRows = 100_000
	// maxTitleLines is how far down the header may be.
	maxTitleLines = 100
	maxColumns    = 1000
	// maxMistakes is how many rows' errors are spelt out.
	maxMistakes = 20
)

// Row is a row that is not empty.
type Row struct {
	// Line is where it starts, counted from 1.
	Line int
	// Cells have no spaces around them, and the last is not empty.
	Cells []string
}

// Cell returns "" for a column that the row or the table lacks.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Errorf returns an error that names the row's line.
func (r Row) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", r.Line, fmt.Errorf(format, args...))
}

// Table is a header with the rows below it.
type Table struct {
	// Header holds each heading's letters in lower case, so that "Alias 2" is "alias".
	Header Row
	Rows   []Row
}

// Column returns the index of a heading's column, or -1. It refuses to choose among several.
func (t *Table) Column(heading string) (int, error) {
	i := slices.Index(t.Header.Cells, heading)
	if i >= 0 && slices.Contains(t.Header.Cells[i+1:], heading) {
		return i, t.Header.Errorf("two columns are headed %s", heading)
	}
	return i, nil
}

// Each visits every row, and returns the errors of the first that have one.
func (t *Table) Each(visit func(Row) error) error {
	var mistakes []error
	count := 0
	for _, row := range t.Rows {
		if err := visit(row); err != nil {
			count++
			if count <= maxMistakes {
				mistakes = append(mistakes, row.Errorf("%w", err))
			}
		}
	}
	if count > maxMistakes {
		mistakes = append(mistakes, fmt.Errorf("and %d more lines", count-maxMistakes))
	}
	return errors.Join(mistakes...)
}

// Read finds the first row that has all of the required headings, each in the singular
// or the plural, and reads the rows below it. That row also shows what separates cells,
// so no guess is made from the data.
func Read(r io.Reader, required ...string) (*Table, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	separators := separatorsOf(text)
	line := 1
	for rest := text; rest != "" && line <= maxTitleLines; line++ {
		first, after, _ := strings.Cut(rest, "\n")
		for _, separator := range separators {
			// A title that is no CSV is no header either.
			header, err := (&scanner{rest: first, separator: separator, line: line}).row()
			if err == nil && toHeadings(header.Cells, required) {
				t := &Table{Header: header}
				return t, t.fill(&scanner{rest: after, separator: separator, line: line + 1}, required)
			}
		}
		rest = after
	}
	return nil, fmt.Errorf("line 1: no header row: the columns %s must be named in one of the first %d lines",
		strings.Join(required, ", "), maxTitleLines)
}

// separatorsOf heeds a first line such as "sep=;".
func separatorsOf(text string) []byte {
	first, _, _ := strings.Cut(text, "\n")
	if named, ok := strings.CutPrefix(strings.ToLower(strings.TrimLeft(first, `" `)), "sep="); ok && named != "" {
		return []byte{named[0], ',', ';', '\t'}
	}
	return []byte{',', ';', '\t', '|'}
}

// toHeadings folds cells in place, and reports whether the required ones are among them.
func toHeadings(cells, required []string) bool {
	for i, cell := range cells {
		cells[i] = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, cell)
		for _, heading := range required {
			if cells[i] == heading+"s" || cells[i] == heading+"es" {
				cells[i] = heading
			}
		}
	}
	return !slices.ContainsFunc(required, func(heading string) bool { return !slices.Contains(cells, heading) })
}

func (t *Table) fill(s *scanner, required []string) error {
	for s.rest != "" {
		row, err := s.row()
		switch {
		case err != nil:
			return err
		case len(row.Cells) == 0 || t.repeatsHeader(row, required):
		case len(t.Rows) == MaxRows:
			return row.Errorf("there are more than %d rows", MaxRows)
		default:
			t.Rows = append(t.Rows, row)
		}
	}
	return nil
}

// repeatsHeader is true where files were joined.
func (t *Table) repeatsHeader(row Row, required []string) bool {
	cells := slices.Clone(row.Cells)
	return toHeadings(cells, required) && slices.Equal(cells, t.Header.Cells)
}
