package store

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openInMemory(t *testing.T) *Store {
	t.Helper()
	s, err := Open(vfs.NewMem(), "store", slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestACheckpointIsFixedWhenBegunAndDroppedIfUnfinished(t *testing.T) {
	s := openInMemory(t)
	for _, key := range []string{"b", "c", "d", "e"} {
		must(t, s.PutState([]byte(key), make([]byte, chunkBytes)))
	}
	must(t, s.Commit(1, []byte{0}, nil))
	whole := s.BeginCheckpoint(1, map[string][]byte{"a": {1}, "c": {1, 2}, "d": nil, "z": {}})
	must(t, errors.Join(s.PutState([]byte("e"), nil), s.Commit(2, []byte{0}, nil)))
	for done := false; !done; {
		var err error
		done, err = whole.Step()
		must(t, err)
	}
	must(t, whole.Finish([]byte("whole")))
	half := s.BeginCheckpoint(2, nil)
	_, err := half.Step()
	must(t, errors.Join(err, whole.Close(), half.Close(), s.DropUnfinished()))

	view := s.View()
	defer view.Close()
	var made []uint64
	err = view.Checkpoints(2, func(position uint64, _ []byte) error { made = append(made, position); return nil })
	begun, errBegun := groups(s.db, chunkPrefix, byPosition)
	if must(t, errors.Join(err, errBegun)); len(made) != 1 || len(begun) != 1 {
		t.Fatalf("checkpoints %+v, and chunks of %d", made, len(begun))
	}
	got := ""
	must(t, view.Restore(made[0], whole.Chunks, func(key, value []byte) error { got += fmt.Sprintf("%s:%d ", key, len(value)); return nil }))
	if want := fmt.Sprintf("a:1 b:%[1]d c:2 e:%[1]d z:0 ", chunkBytes); got != want {
		t.Errorf("rows %q, want %q", got, want)
	}
}

func TestTheAuditListKeepsItsNewest(t *testing.T) {
	s := openInMemory(t)
	for position := range uint64(5) {
		must(t, s.PutAudit(position+1, nil))
	}
	must(t, errors.Join(s.Commit(5, []byte{0}, nil), s.TrimAudit(3), s.TrimAudit(3)))
	view := s.View()
	defer view.Close()
	if kept, err := view.Audit(6, 10); err != nil || len(kept) != 3 || kept[2].Position != 3 {
		t.Errorf("kept %+v (%v)", kept, err)
	}
}
