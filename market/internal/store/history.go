package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// A row of the price history is under its era, its market or stream, and its span. Eras
// and spans are named by the position after which they begin. A base stands in for the
// rows that were dropped.
const (
	historyPrefix      = 'h'
	historyBasePrefix  = 'H'
	historyProgressKey = "H"
)

// historyBatchBytes is small because a commit waits for any batch that is ahead of it.
const historyBatchBytes = 32 << 10

// HistoryProgress says how far the outbox has been indexed, and where the next rows go.
type HistoryProgress struct {
	Indexed uint64 `json:"indexed"`
	Era     uint64 `json:"era"`
	// EraBytes is the size of the era's rows, and EraTime when the first was written.
	EraBytes int   `json:"era_bytes"`
	EraTime  int64 `json:"era_time"`
}

// HistoryWriter writes beside the commits, in small batches and with no sync. A power cut
// may lose its last changes, but never one without all that any writer made after it.
type HistoryWriter struct {
	batch *pebble.Batch
	key   []byte
}

// WriteHistory calls write with a writer, and stores the last of its changes if it succeeds.
func (s *Store) WriteHistory(write func(*HistoryWriter) error) error {
	w := &HistoryWriter{batch: s.db.NewBatch()}
	err := write(w)
	if err == nil {
		err = w.batch.Commit(pebble.NoSync)
	}
	return errors.Join(err, w.batch.Close())
}

func (w *HistoryWriter) added(err error) error {
	if err != nil || w.batch.Len() < historyBatchBytes {
		return err
	}
	if err := w.batch.Commit(pebble.NoSync); err != nil {
		return err
	}
	w.batch.Reset()
	return nil
}

// PutRow adds a row to the span that follows what is indexed.
func (w *HistoryWriter) PutRow(at HistoryProgress, key string, row []byte) error {
	w.key = binary.BigEndian.AppendUint64(append(w.key[:0], historyPrefix), at.Era)
	w.key = binary.BigEndian.AppendUint64(append(w.key, key...), at.Indexed)
	return w.added(w.batch.Set(w.key, row, nil))
}

// PutProgress makes the rows so far count.
func (w *HistoryWriter) PutProgress(p HistoryProgress) error {
	value, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return w.added(w.batch.Set([]byte(historyProgressKey), value, nil))
}

// PutBase sets a base, or deletes it if that is nil.
func (w *HistoryWriter) PutBase(key string, base []byte) error {
	w.key = append(append(w.key[:0], historyBasePrefix), key...)
	if base == nil {
		return w.added(w.batch.Delete(w.key, nil))
	}
	return w.added(w.batch.Set(w.key, base, nil))
}

// DropEra deletes all of an era's rows.
func (w *HistoryWriter) DropEra(era uint64) error {
	return w.added(w.batch.DeleteRange(positionedKey(historyPrefix, era), positionedKey(historyPrefix, era+1), nil))
}

// HistoryProgress is zero in a new store.
func (v *View) HistoryProgress() (p HistoryProgress, err error) {
	stored, err := get(v.rows, historyProgressKey)
	if stored != nil {
		err = json.Unmarshal(stored, &p)
	}
	return p, err
}

// HistoryEras lists the eras that have rows, oldest first.
func (v *View) HistoryEras() (eras []uint64, err error) {
	starts, err := groups(v.rows, historyPrefix, byPosition)
	for _, start := range starts {
		eras = append(eras, binary.BigEndian.Uint64(start[1:]))
	}
	return eras, err
}

// HistoryVisitor takes a row of the price history.
type HistoryVisitor func(key []byte, span uint64, row []byte) error

func (visit HistoryVisitor) visit(key, row []byte) error {
	return visit(key[8:len(key)-8], binary.BigEndian.Uint64(key[len(key)-8:]), row)
}

// HistoryRows visits an era's rows whose keys begin in some way, by key and then by span.
func (v *View) HistoryRows(era uint64, begin string, visit HistoryVisitor) error {
	first := append(positionedKey(historyPrefix, era), begin...)
	return scan(v.rows, first, past(first), visit.visit)
}

// HistoryRowsFrom visits an era's rows of one key, from a span on.
func (v *View) HistoryRowsFrom(era uint64, key string, span uint64, visit HistoryVisitor) error {
	all := append(positionedKey(historyPrefix, era), key...)
	below := past(all)
	return scan(v.rows, binary.BigEndian.AppendUint64(all, span), below, visit.visit)
}

// NewestHistoryRows visits an era's rows of one key, last first.
func (v *View) NewestHistoryRows(era uint64, key string, visit HistoryVisitor) error {
	first := append(positionedKey(historyPrefix, era), key...)
	return scanBack(v.rows, first, past(first), visit.visit)
}

// HistoryBase returns a base, or nil.
func (v *View) HistoryBase(key string) ([]byte, error) {
	return get(v.rows, string(historyBasePrefix)+key)
}

// HistoryBases visits the bases whose keys begin in some way.
func (v *View) HistoryBases(begin string, visit func(key, base []byte) error) error {
	first := slices.Concat([]byte{historyBasePrefix}, []byte(begin))
	return scan(v.rows, first, past(first), visit)
}
