package store

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestRowsOfAnySizeReadBackWhole(t *testing.T) {
	s, err := Open(vfs.NewMem(), "store", slog.New(slog.DiscardHandler))
	must(t, err)
	defer s.Close()
	sizes := []int{1, partBytes, partBytes + 1, 0, 3 * partBytes, partBytes - 1, 2 * partBytes}
	data := make([]byte, 4*partBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	inputsAt := func(position uint64) []byte { return data[position:][:max(sizes[len(sizes)-int(position)], 1)] }
	updatesAt := func(position uint64) []byte { return data[:sizes[position-1]] }
	last := uint64(len(sizes))
	for position := uint64(1); position <= last; position++ {
		must(t, s.Commit(position, inputsAt(position), updatesAt(position)))
	}
	view := s.View()
	defer view.Close()
	for after := range last {
		next := after + 1
		must(t, view.Commits(after, last, func(position uint64, inputs, updates []byte) error {
			if position != next || !bytes.Equal(inputs, inputsAt(next)) || !bytes.Equal(updates, updatesAt(next)) {
				t.Errorf("position %d came in place of %d, with %d and %d bytes", position, next, len(inputs), len(updates))
			}
			next++
			return nil
		}))
		if next != last+1 {
			t.Errorf("after %d it read only up to %d", after, next-1)
		}
	}
}
