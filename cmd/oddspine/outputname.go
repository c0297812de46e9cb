package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/replay/export"
)

var (
	// lineEndings name a file of JSON lines, which both the outputs quotes and jsonl are.
	lineEndings = []string{"", ".jsonl", ".ndjson", ".json", ".txt"}
	// foreignEndings promise a format that no output has.
	foreignEndings = []string{
		".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers", ".tsv", ".xml", ".html", ".pdf", ".feather", ".arrow", ".avro", ".orc",
		".sqlite", ".db", ".duckdb", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip", ".7z", ".tar",
	}
)

// outputFor returns the output to write to a file. The ending chooses, unless the user has chosen.
func outputFor(file string, output export.Output, chosen bool) (export.Output, error) {
	switch ending := strings.ToLower(filepath.Ext(file)); {
	case slices.Contains(foreignEndings, ending):
		return "", fmt.Errorf("cannot write a %s file: end the name in .csv, which spreadsheets open, or in .parquet or .jsonl", ending)
	case chosen || slices.Contains(lineEndings, ending):
		return output, nil
	case ending == ".csv":
		return export.CSV, nil
	case ending == ".parquet":
		return export.Parquet, nil
	default:
		return "", fmt.Errorf("the ending %.40q names no output: use .csv, .parquet or .jsonl, or give --output", ending)
	}
}
