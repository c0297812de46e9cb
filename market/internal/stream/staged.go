package stream

import (
	"bytes"
	"slices"
)

// maxStagedBytes bounds the rows that wait for a Save.
const maxStagedBytes = 2 << 20

// stagedRows holds markets' rows of prices that were packed right after their step. By the time of
// a large commit, those markets have left the processor's cache, and packing takes several times as long.
type stagedRows struct {
	// wanted is set once Save has been called. A replay never calls it.
	wanted bool
	data   []byte
	rows   []stagedRow
}

type stagedRow struct {
	market *Market
	// The market's ID lies between the first two offsets, and the row between the last two.
	start, middle, end int32
}

// rowState says what Save has to do about a market.
type rowState uint8

const (
	saved rowState = iota
	// changedOnce is for one that has been touched by one step alone, which has yet to be staged.
	changedOnce
	staged
	unsaved
)

// stage packs the rows of the markets that a step has changed for the first time since the last Save.
func (t *Table) stage(touched []*Market) {
	s := &t.staged
	for _, m := range touched {
		if m.row != changedOnce {
			continue
		}
		if !s.wanted || m.descriptionUnsaved || len(s.data) >= maxStagedBytes {
			m.markUnsaved()
			continue
		}
		row := stagedRow{market: m, start: int32(len(s.data))}
		s.data = append(s.data, m.ID()...)
		row.middle = int32(len(s.data))
		s.data = t.appendPricesRow(s.data, m)
		row.end = int32(len(s.data))
		s.rows = append(s.rows, row)
		m.row = staged
	}
}

// drain visits, in order of ID, the rows whose markets have not changed again.
func (s *stagedRows) drain(visit func(id, row []byte)) {
	s.wanted = true
	s.rows = slices.DeleteFunc(s.rows, func(r stagedRow) bool {
		outdated := r.market.row != staged
		if !outdated {
			r.market.row = saved
		}
		return outdated
	})
	slices.SortFunc(s.rows, func(a, b stagedRow) int { return bytes.Compare(s.data[a.start:a.middle], s.data[b.start:b.middle]) })
	for _, r := range s.rows {
		visit(s.data[r.start:r.middle], s.data[r.middle:r.end])
	}
	clear(s.rows)
	s.rows = s.rows[:0]
	s.data = s.data[:0]
}
