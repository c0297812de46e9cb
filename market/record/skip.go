package record

import (
	"math/bits"
	"unsafe"

	"github.com/oddspine/oddspine/internal/pack"
)

// These functions find their way through bytes that have been checked. Each takes the offset at which
// something starts, and returns the one at which it ends. That is several times faster than a
// Reader, and is done for every change. On bytes that have not been checked, they panic.

// A head has so many numbers around its flags, and a selection's figures end in so many amounts.
const numbersBeforeFlags, numbersAfterFlags, figureAmounts = 8, 2, 4

// bytesOf returns a part of a Record, which must not be written to.
func bytesOf(part string) []byte { return unsafe.Slice(unsafe.StringData(part), len(part)) }

func numberAt(data []byte, at int) (n, end int) {
	for shift := uint(0); ; shift += 7 {
		n |= int(data[at]&0x7f) << (shift & 63)
		at++
		if data[at-1] < 0x80 {
			return n, at
		}
	}
}

func afterText(data []byte, at int) int {
	size, start := numberAt(data, at)
	return start + size
}

// textAt is for a part of a Record, whose memory the text shares.
func textAt(part string, at int) (text string, end int) {
	size, start := numberAt(bytesOf(part), at)
	return part[start : start+size], start + size
}

func afterNumbers(data []byte, at, n int) int {
	for ; len(data)-at >= 8; at += 8 {
		ends := pack.EndsInWord(data[at:])
		if count := bits.OnesCount64(ends); count < n {
			n -= count
			continue
		}
		for ; n > 1; n-- {
			ends &= ends - 1
		}
		return at + bits.TrailingZeros64(ends)/8 + 1
	}
	for ; n > 0; at++ {
		n -= int(^data[at] >> 7)
	}
	return at
}

// flagsAt returns the offset of the flags in the head with which data starts.
func flagsAt(data []byte) int { return afterNumbers(data, afterText(data, 0), numbersBeforeFlags) }

// afterHead is for the head with which data starts.
func afterHead(data []byte) int {
	at := flagsAt(data)
	return afterNumbers(data, at+1, NumbersAfter(data[at])+numbersAfterFlags)
}

// afterNames is for a selection's ID, name and key.
func afterNames(data []byte, at int) int {
	return afterText(data, afterText(data, afterText(data, at)))
}

// afterPrice passes over a denominator and, unless that is 0, a numerator.
func afterPrice(data []byte, at int) int {
	if data[at] == 0 {
		return at + 1
	}
	return afterNumbers(data, at, 2)
}

// afterPrices is for a selection's status, ladders and figures.
func afterPrices(data []byte, at int) int {
	status := data[at]
	at++
	if status&ProjectedSPFlag != 0 {
		at = afterPrice(data, at)
	}
	backs, at := numberAt(data, at)
	lays, at := numberAt(data, at)
	for range backs + lays {
		at = afterNumbers(data, afterPrice(data, at), 1)
	}
	return afterNumbers(data, afterPrice(data, afterPrice(data, at)), figureAmounts)
}
