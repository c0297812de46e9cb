package shard

import "fmt"

const (
	// A migration writes a tenth of its rows at a time, and at most maxMigrationRows.
	maxMigrationRows = 20_000
	// It needs room for each row in a log and in a table, and for three write-ahead logs of their own.
	migrationRowBytes   = 512
	migrationSpareBytes = 256 << 20
)

// migrate writes the state rows that are of format 1 in the present one. The engine reads both,
// so a migration that is cut off loses nothing, and the next start carries on with it.
func (s *Shard) migrate() error {
	total := s.engine.Unmigrated()
	if total == 0 {
		return nil
	}
	need := uint64(total)*migrationRowBytes + migrationSpareBytes
	if disk, err := s.cfg.FS.GetDiskUsage(s.cfg.Dir); err == nil && disk.AvailBytes < need {
		return fmt.Errorf("upgrading it takes %d MiB of free disk space, and there are %d: free some, and start again", need>>20, disk.AvailBytes>>20)
	}
	for left := total; left > 0; left = s.engine.Unmigrated() {
		s.cfg.Logger.Info("upgrading the store", "markets", total, "done", total-left)
		err := s.engine.Migrate(s.store.PutState, min(total/10+1, maxMigrationRows))
		if err == nil {
			err = s.store.CommitState()
		}
		if err != nil {
			return fmt.Errorf("upgrading it: %w", err)
		}
	}
	s.cfg.Logger.Info("upgraded the store", "markets", total)
	return nil
}
