// Package timestamp reads the one syntax that flags and queries have for a moment.
package timestamp

import (
	"strconv"
	"time"
)

// Parse reads Unix milliseconds or a time in RFC 3339, and returns Unix milliseconds.
// It is not ok for anything else, or for a time before 1970.
func Parse(text string) (ms int64, ok bool) {
	if ms, err := strconv.ParseInt(text, 10, 64); err == nil {
		return ms, ms >= 0
	}
	at, err := time.Parse(time.RFC3339, text)
	return at.UnixMilli(), err == nil && at.UnixMilli() >= 0
}
