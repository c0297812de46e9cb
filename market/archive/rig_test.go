package archive_test

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

// rig lets this package's tests add methods to the shared one.
type rig struct{ *shardtest.Rig }

func newRig(t *testing.T, files vfs.FS, adjust ...func(*shard.Config)) *rig {
	t.Helper()
	return &rig{shardtest.New(t, files, adjust...)}
}
