// Package catalog knows the sports, leagues, teams, statistics and periods that providers have in
// common, from the files in its data folder. An adapter maps its provider's words to the IDs and
// names here, and the normalizer takes them as evidence.
//
// It is public only so that other folders of this module can import it, and may change.
package catalog

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed data
var files embed.FS

// table returns a data file's rows. The files are a part of the program, so a fault in one panics.
func table(name string, columns int) (rows [][]string) {
	data, err := files.ReadFile("data/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	for line := range strings.Lines(string(data)) {
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		cells := trimmed(strings.Split(line, "|"))
		if len(cells) != columns {
			panic(fmt.Sprintf("the catalog's %s has a row without %d columns: %s", name, columns, line))
		}
		rows = append(rows, cells)
	}
	return rows
}

// list returns the items of a cell.
func list(cell string) []string {
	if cell == "" {
		return nil
	}
	return trimmed(strings.Split(cell, ";"))
}

func trimmed(texts []string) []string {
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
	}
	return texts
}
