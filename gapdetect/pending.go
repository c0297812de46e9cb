package gapdetect

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/oddspine/oddspine/feed"
)

// The bounds on what a stream holds back. Past them the oldest deltas
// go, because a snapshot will be recent and needs only what follows it.
const (
	maxKeptDeltas = 100_000
	maxKeptBytes  = 64 << 20
)

// Pending is what a Detector holds back. Discarding it is safe: it only means
// waiting for a snapshot.
type Pending struct {
	// Deltas rise in sequence number.
	Deltas     []*feed.Envelope `json:"deltas,omitempty"`
	DeltaBytes int64            `json:"delta_bytes,omitempty"`
	// Snapshot is nil unless the parts of one are arriving.
	Snapshot *Assembly `json:"snapshot,omitempty"`
	// Ahead disputes the position's Highest, and Behind its Applied. Both are usually nil.
	Ahead  *Dispute `json:"ahead,omitempty"`
	Behind *Dispute `json:"behind,omitempty"`
}

func (p *Pending) empty() bool { return len(p.Deltas) == 0 && p.Snapshot == nil }

func (p *Pending) find(seq uint64) (int, bool) {
	return slices.BinarySearchFunc(p.Deltas, seq, func(e *feed.Envelope, seq uint64) int {
		return cmp.Compare(e.Seq, seq)
	})
}

func (p *Pending) keep(e *feed.Envelope) {
	i, found := p.find(e.Seq)
	if found {
		return
	}
	p.Deltas = slices.Insert(p.Deltas, i, e.Clone())
	p.DeltaBytes += sizeOf(e)
	for len(p.Deltas) > maxKeptDeltas || p.DeltaBytes > maxKeptBytes {
		if p.Snapshot != nil && p.Snapshot.Seq < p.Deltas[0].Seq {
			p.Snapshot = nil // That snapshot could no longer be brought up to date.
		}
		p.dropOldest()
	}
}

// run returns the kept deltas that follow seq without a hole.
func (p *Pending) run(seq uint64) []*feed.Envelope {
	start, _ := p.find(seq + 1)
	end := start
	for end < len(p.Deltas) && p.Deltas[end].Seq == seq+1+uint64(end-start) {
		end++
	}
	return p.Deltas[start:end]
}

// prune drops the deltas that nothing needs any more.
func (p *Pending) prune(applied uint64) {
	if p.Snapshot != nil {
		applied = min(applied, p.Snapshot.Seq)
	}
	for len(p.Deltas) > 0 && p.Deltas[0].Seq <= applied {
		p.dropOldest()
	}
}

// dropAbove drops what is held back under a number above seq.
func (p *Pending) dropAbove(seq uint64) {
	first, _ := p.find(seq + 1)
	for _, e := range p.Deltas[first:] {
		p.DeltaBytes -= sizeOf(e)
	}
	p.Deltas = slices.Delete(p.Deltas, first, len(p.Deltas))
	if p.Snapshot != nil && p.Snapshot.Seq > seq {
		p.Snapshot = nil
	}
}

func (p *Pending) dropOldest() {
	p.DeltaBytes -= sizeOf(p.Deltas[0])
	p.Deltas[0] = nil
	p.Deltas = p.Deltas[1:]
}

// sizeOf estimates the memory that a clone of e takes.
func sizeOf(e *feed.Envelope) int64 {
	bytes := int(unsafe.Sizeof(*e))
	for i := range e.Markets {
		m := &e.Markets[i]
		bytes += int(unsafe.Sizeof(*m)) + len(m.ID)
		if d := m.Details; d != nil {
			bytes += int(unsafe.Sizeof(*d)) + len(d.Cancels.Value)*int(unsafe.Sizeof(feed.Cancel{}))
			for _, text := range d.Texts() {
				bytes += len(text.Value)
			}
		}
		for j := range m.Selections {
			s := &m.Selections[j]
			bytes += int(unsafe.Sizeof(*s)) + len(s.ID) + len(s.Name.Value)
			bytes += len(s.Levels) * int(unsafe.Sizeof(feed.LevelChange{}))
		}
	}
	return int64(bytes)
}
