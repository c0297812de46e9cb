package gapdetect

import (
	"hash/fnv"
	"slices"

	"github.com/oddspine/oddspine/feed"
)

const (
	// A snapshot that promises to take more memory than maxHeldBytes is not held back
	// until it is whole. Applying it in one step would also hold up every other feed.
	maxHeldBytes = 32 << 20
	// maxSnapshotBytes bounds any snapshot, by the memory that holding it would take.
	maxSnapshotBytes = 8 << 30
	maxParts         = 1 << 20
)

// Assembly is a snapshot whose parts are arriving.
type Assembly struct {
	Seq   uint64 `json:"seq"`
	Parts int    `json:"parts"`
	// Digests has one for each part that has come.
	Digests []uint64              `json:"digests"`
	Bytes   int64                 `json:"bytes"`
	Keyset  feed.Optional[uint32] `json:"keyset"`
	// Held are the markets that have not been released, and Incremental is set once some have been.
	Held []feed.MarketChange `json:"held,omitempty"`
	// Inputs are those of the parts that are held.
	Inputs      []uint64 `json:"inputs,omitempty"`
	Incremental bool     `json:"piecemeal,omitempty"`
}

// takes reports whether e belongs to the snapshot.
func (a *Assembly) takes(e *feed.Envelope) bool {
	return a != nil && e.Seq == a.Seq && e.Parts == a.Parts
}

// assemble returns what can be released of a snapshot, if anything, and whether that is
// the first of it. An envelope whose Part is below its Parts is not the last.
func (p *Pending) assemble(e *feed.Envelope) (piece *feed.Envelope, first bool, verdict Verdict) {
	if e.Parts <= 1 {
		p.Snapshot = nil
		return e, true, Accepted
	}
	a := p.Snapshot
	sum := digest(e)
	switch fits := a.takes(e); {
	case fits && e.Part <= len(a.Digests) && a.Digests[e.Part-1] == sum:
		return nil, false, Repeat
	case e.Part == 1:
		a = &Assembly{Seq: e.Seq, Parts: e.Parts}
	case !fits || e.Part != len(a.Digests)+1 || a.Bytes > maxSnapshotBytes || e.Part > maxParts:
		// Two snapshots of one position may be split differently, so their parts
		// must never be mixed.
		p.Snapshot = nil
		return nil, false, Misfit
	}
	p.Snapshot = a
	if e.Part == e.Parts {
		p.Snapshot = nil
	}
	first = !a.Incremental
	return a.add(e, sum), first, Accepted
}

func (a *Assembly) add(e *feed.Envelope, sum uint64) (piece *feed.Envelope) {
	a.Digests = append(a.Digests, sum)
	a.Bytes += sizeOf(e)
	if e.Keyset.Set {
		a.Keyset = e.Keyset
	}
	last := e.Part == e.Parts
	a.Incremental = a.Incremental || !last && a.Bytes/int64(e.Part) > maxHeldBytes/int64(e.Parts) && a.Bytes > maxHeldBytes/8
	if !last && !a.Incremental {
		a.Held = append(a.Held, e.Clone().Markets...)
		a.Inputs = append(a.Inputs, e.Inputs...)
		return nil
	}
	piece = new(*e)
	piece.Inputs = slices.Concat(a.Inputs, e.Inputs)
	a.Inputs = nil
	if len(a.Held) > 0 {
		piece.Markets = slices.Concat(a.Held, e.Markets)
		a.Held = nil
	}
	piece.Keyset = a.Keyset
	if !last {
		piece.Keyset = feed.Optional[uint32]{}
	}
	return piece
}

// digest tells a repeat of a part from a part of a snapshot that is split or filled otherwise.
func digest(e *feed.Envelope) uint64 {
	sum := fnv.New64a()
	for i := range e.Markets {
		sum.Write(e.Markets[i].ID)
		sum.Write(separator)
	}
	return sum.Sum64()
}

var separator = []byte{0}
