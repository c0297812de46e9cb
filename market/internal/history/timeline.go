package history

import (
	"sort"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Timeline is a stream's states, oldest first.
type Timeline []record.Stream

// Add appends the states in one of the stream's rows, leaving out any that it has passed.
func (t *Timeline) Add(row []byte) error {
	r := records{Reader: pack.NewReader(row)}
	for r.next() {
		s := record.Stream{Reasons: market.Reasons(r.Uint()), Lost: market.Reasons(r.Uint()), LostAt: r.Uint()}
		s.Revision = r.revision
		s.IngestTime = r.time
		if len(*t) == 0 || s.Revision > (*t)[len(*t)-1].Revision {
			*t = append(*t, s)
		}
	}
	return r.Err()
}

// Base returns a row with only the last state, of which there must be one.
func (t Timeline) Base() []byte {
	s := &t[len(t)-1]
	row := pack.Int(pack.Uint([]byte{byte(record.StreamChanged)}, s.Revision), s.IngestTime)
	return pack.Uint(pack.Uint(pack.Uint(row, uint64(s.Reasons)), uint64(s.Lost)), s.LostAt)
}

// split returns the state at a position, and those that follow.
func (t Timeline) split(position uint64) (at record.Stream, later Timeline) {
	i := sort.Search(len(t), func(i int) bool { return t[i].Revision > position })
	if i > 0 {
		at = t[i-1]
	}
	return at, t[i:]
}
