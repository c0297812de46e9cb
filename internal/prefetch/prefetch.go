// Package prefetch brings memory into the processor's cache.
//
// Work on one market follows a dozen pointers, and waits for memory at each. A loop that takes the same
// step for many markets waits for all of them at once, which takes little longer than for one.
package prefetch

import "unsafe"

const lineBytes = 64

// Toucher reads memory and keeps a sum of it, so that the compiler cannot leave the reads out.
type Toucher struct{ sum byte }

// Text touches a string.
func (t *Toucher) Text(text string) {
	if text == "" {
		return
	}
	sum := text[len(text)-1]
	for i := 0; i < len(text); i += lineBytes {
		sum += text[i]
	}
	t.sum += sum
}

// Value touches what a pointer that is not nil points to.
func Value[T any](t *Toucher, p *T) {
	t.Text(unsafe.String((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)))
}

// Slice touches the first few items.
func Slice[T any](t *Toucher, items []T) {
	const mostBytes = 16 * lineBytes
	if len(items) > 0 {
		t.Text(unsafe.String((*byte)(unsafe.Pointer(&items[0])), min(len(items)*int(unsafe.Sizeof(items[0])), mostBytes)))
	}
}
