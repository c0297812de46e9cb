package review

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/oddspine/oddspine/internal/sheet"
	"github.com/oddspine/oddspine/normalizer"
)

const maxNameBytes = 1024

// LoadAliases reads a CSV file of teams' other names.
func LoadAliases(path string, logger *slog.Logger) ([]normalizer.Alias, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("aliases: %w", err)
	}
	defer file.Close()
	table, err := sheet.Read(file, "name", "alias")
	if err != nil {
		return nil, fmt.Errorf("aliases %s: %w", path, err)
	}
	r := aliasReader{header: table.Header, meanings: map[[2]string]meaning{}}
	var sportErr error
	r.name, err = table.Column("name")
	r.sport, sportErr = table.Column("sport")
	if err = cmp.Or(err, sportErr); err == nil {
		err = table.Each(r.read)
	}
	if err != nil {
		return nil, fmt.Errorf("aliases %s: %w", path, err)
	}
	for i, heading := range table.Header.Cells {
		if heading != "" && i != r.name && i != r.sport && !r.holdsAliases(i) {
			logger.Warn("a column of the aliases is ignored: head it alias if it holds any", "file", path, "column", heading)
		}
	}
	logger.Info("read the aliases", "file", path, "aliases", r.count)
	return r.aliases, nil
}

type aliasReader struct {
	header      sheet.Row
	name, sport int
	// meanings has what each text of a sport stands for. A name stands for itself.
	meanings map[[2]string]meaning
	aliases  []normalizer.Alias
	count    int
}

type meaning struct {
	name string
	line int
}

// holdsAliases lets aliases run on into columns that have no heading. Those with another
// heading are left alone, since a note that two teams share would make them one.
func (r *aliasReader) holdsAliases(column int) bool {
	for column > 0 && r.header.Cell(column) == "" {
		column--
	}
	return r.header.Cell(column) == "alias"
}

func (r *aliasReader) read(row sheet.Row) error {
	a := normalizer.Alias{Sport: row.Cell(r.sport), Name: row.Cell(r.name)}
	for i, cell := range row.Cells {
		if cell != "" && r.holdsAliases(i) {
			a.Others = append(a.Others, cell)
		}
	}
	switch {
	case len(a.Others) == 0:
		return nil
	case a.Name == "":
		return fmt.Errorf("the alias %.80q has no name beside it", a.Others[0])
	}
	r.aliases = append(r.aliases, a)
	r.count += len(a.Others)
	for _, text := range append([]string{a.Name}, a.Others...) {
		if err := r.define(a.Sport, text, meaning{a.Name, row.Line}); err != nil {
			return err
		}
	}
	return nil
}

// define refuses to let one text stand for two teams.
func (r *aliasReader) define(sport, text string, m meaning) error {
	if len(text) > maxNameBytes {
		return fmt.Errorf("%.40q… is longer than %d bytes", text, maxNameBytes)
	}
	if strings.Contains(text, "\n") {
		return errors.New("a cell has several lines: give each alias a cell of its own")
	}
	key := [2]string{strings.ToLower(sport), strings.ToLower(text)}
	known, defined := r.meanings[key]
	if !defined {
		r.meanings[key] = m
	} else if !strings.EqualFold(known.name, m.name) {
		return fmt.Errorf("%.80q stands for %.80q here, but for %.80q on line %d", text, m.name, known.name, known.line)
	}
	return nil
}
