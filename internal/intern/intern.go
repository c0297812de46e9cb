// Package intern lets equal strings share their memory. Markets repeat their sport, their teams
// and their selections' names, and the collector's work grows with the number of strings.
//
// It remembers only recent, short strings, in a table of fixed size. What it returns always equals
// what it was given, so nothing but memory depends on it.
package intern

import (
	"hash/maphash"
	"sync/atomic"
)

const slots, maxBytes, maxPointerBytes = 1 << 14, 192, 512

var (
	seed   = maphash.MakeSeed()
	recent [slots]atomic.Pointer[string]
	// A writer and its replica ask Pointer for the same texts, some thousands of markets apart.
	recentPointers [4 * slots]atomic.Pointer[string]
)

// Bytes returns string(text), with no allocation if it has lately returned the same.
func Bytes(text []byte) string {
	if len(text) <= 1 || len(text) > maxBytes { // The runtime has the strings of one byte.
		return string(text)
	}
	return *shared(recent[:], maphash.Bytes(seed, text), text)
}

// String returns text, or an equal string that it has lately returned.
func String(text string) string {
	if len(text) == 0 || len(text) > maxBytes {
		return text
	}
	return *shared(recent[:], maphash.String(seed, text), text)
}

// Pointer is Bytes for a holder that has room for one word only. It shares longer texts too.
func Pointer(text []byte) *string {
	if len(text) > maxPointerBytes {
		return new(string(text))
	}
	return shared(recentPointers[:], maphash.Bytes(seed, text), text)
}

func shared[T string | []byte](table []atomic.Pointer[string], hash uint64, text T) *string {
	slot := &table[hash&uint64(len(table)-1)]
	if held := slot.Load(); held != nil && *held == string(text) {
		return held
	}
	kept := string(text)
	slot.Store(&kept)
	return &kept
}
