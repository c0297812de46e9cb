// Package splittime makes times whose wall and monotonic readings move apart, as they do when a
// machine's clock is set or the machine sleeps.
package splittime

import (
	"time"
	"unsafe"
)

// anchor has a monotonic reading, which only time.Now can give.
var anchor = time.Now()

// New returns a time with both readings. The wall time must lie between the years 1886 and 2156.
func New(wall time.Time, monotonic time.Duration) time.Time {
	t := anchor.Add(wall.Round(0).Sub(anchor))
	// The time package has no way to move one reading without the other.
	(*struct {
		wall      uint64
		monotonic time.Duration
	})(unsafe.Pointer(&t)).monotonic = time.Hour + monotonic
	return t
}
