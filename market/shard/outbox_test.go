package shard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market/internal/store"
)

func TestTheOutboxInMemoryIsWholeOrDefersToTheStore(t *testing.T) {
	u := &outboxCache{above: 10}
	expect := func(after, durable uint64, want string) {
		t.Helper()
		var rows []string
		held := u.read(after, durable, func(position uint64, packed []byte) error {
			if rows = append(rows, fmt.Sprint(position, " ", string(packed))); string(packed) == "enough" {
				return store.ErrStop
			}
			return nil
		})
		if !held {
			rows = append(rows, "not held")
		}
		if got := strings.Join(rows, "; "); got != want {
			t.Errorf("above %d and up to %d: got %q, want %q", after, durable, got, want)
		}
	}
	u.add(12, []byte("a"))
	u.add(13, nil)
	u.add(15, []byte("bb"))
	u.add(18, []byte("enough"))
	u.add(20, []byte("c"))
	expect(9, 20, "not held")
	expect(10, 17, "12 a; 15 bb")
	expect(13, 20, "15 bb; 18 enough")
	expect(12, 15, "15 bb")
	expect(11, 20, "not held")
	expect(18, 20, "20 c")

	u.add(21, make([]byte, maxOutboxCacheBytes))
	u.add(22, []byte("d"))
	expect(20, 22, "not held")
	expect(21, 22, "22 d")
}
