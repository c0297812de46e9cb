package view

import (
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// cutBatch is how many of a cut's markets are copied in one turn at the replica's lock.
const cutBatch = 256

// Instance returns the random ID by which a marker names the shard's replica.
func (s *Shard) Instance() string { return s.replica.Instance() }

// Cut returns what the replica served at a marker.
func (s *Shard) Cut(position uint64) (*replica.Cut, error) {
	return s.replica.Cut(position, s.view.Now().UnixMilli())
}

// ReadCut visits a cut's quotes in order of ID. Each is valid only during the call. It fails if the
// cut is dropped meanwhile.
func ReadCut(cut *replica.Cut, visit func(*market.Quote) error) error {
	var buffer record.Buffer
	room := make([]replica.Market, cutBatch)
	for after := ""; ; after = room[cutBatch-1].ID() {
		batch, err := cut.Read(room, after)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = visit(batch[i].Quote(&buffer, nil))
		}
		if err != nil || len(batch) < cutBatch {
			return err
		}
	}
}
