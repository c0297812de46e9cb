package relay_test

import (
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestAStoreThatIsBehindItsOwnLogHoldsEverything(t *testing.T) {
	for name, test := range map[string]struct {
		afterCopy func(*writer)
		held      bool
	}{
		"nothing is lost":  {func(*writer) {}, false},
		"a commit is lost": {func(w *writer) { w.changePrice(); w.publish() }, true},
		"a term is lost":   {func(w *writer) { w.reopen(); w.start() }, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := startWriter(t, connect(t))
			earlier := vfs.NewMem()
			_, err := vfs.Clone(w.files, earlier, "store", "store")
			must(t, err)
			w.now = w.now.Add(time.Second)
			test.afterCopy(w)

			w.files = earlier
			w.reopen()
			w.start()
			rows, _, err := w.shard.Control.Rows(t.Context())
			must(t, err)
			if held := strings.Contains(string(rows), "the store had committed up to"); held != test.held {
				t.Errorf("the control state is %q", rows)
			}
		})
	}
}
