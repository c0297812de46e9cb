// Package spelling finds the known name that an unknown one was probably meant to be.
package spelling

import (
	"math"
	"strings"

	"github.com/hbollon/go-edlib"
)

const (
	// maxNameBytes bounds the work that one name can cause. The rest of it is ignored.
	maxNameBytes = 64
	// A near miss has at most one typo for every lettersPerTypo letters of the known
	// name, and never more than maxTypos.
	lettersPerTypo = 3
	maxTypos       = 2
)

// The ranks of a known name, best first.
const (
	nearMiss = iota
	// overlap is a name that contains the other, as "reference" does "ref".
	overlap
	unrelated
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Nearest returns the known name that is most like name, or "" if none is known. Of
// several that are as like it, it returns the first.
//
// isNearMiss reports whether the two differ only by case, by separators and by a typo or
// two. A typo is a letter that is added, dropped, changed or swapped with the next.
func Nearest(name string, known []string) (nearest string, isNearMiss bool) {
	name = fold(name[:min(len(name), maxNameBytes)])
	bestRank := unrelated
	fewestTypos := math.MaxInt
	for _, candidate := range known {
		rank, typos := compare(name, fold(candidate))
		if rank < bestRank || rank == bestRank && typos < fewestTypos {
			nearest = candidate
			bestRank = rank
			fewestTypos = typos
		}
	}
	return nearest, bestRank == nearMiss
}

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

func compare(name, known string) (rank, typos int) {
	typos = edlib.OSADamerauLevenshteinDistance(name, known)
	canOverlap := min(len(name), len(known)) >= lettersPerTypo
	// Two more letters make another word, as in "league_id".
	isAsLong := max(len(name)-len(known), len(known)-len(name)) <= 1
	switch {
	case isAsLong && typos <= min(len(known)/lettersPerTypo, maxTypos):
		return nearMiss, typos
	case canOverlap && (strings.Contains(name, known) || strings.Contains(known, name)):
		return overlap, typos
	}
	return unrelated, typos
}
