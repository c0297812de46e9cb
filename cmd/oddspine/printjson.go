package main

import (
	"encoding/json"
	"io"

	"github.com/oddspine/oddspine/internal/terminal"
)

// printJSON writes a value on one line. It escapes every control character, since a pipe often ends at a terminal.
func printJSON[T any](out io.Writer, value T) error {
	return json.NewEncoder(terminal.Escaping(out)).Encode(value)
}
