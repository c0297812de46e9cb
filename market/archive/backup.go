package archive

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/oddspine/oddspine/market/internal/store"
)

// maxAbove leaves room for leaps below 2^53, where JavaScript stops counting exactly.
const maxAbove = 1 << 52

// Backup describes one.
type Backup struct {
	// Store is the ID of the store that was copied.
	Store    string `json:"store"`
	Position uint64 `json:"position"`
	// Time is when it was taken, in Unix milliseconds.
	Time int64 `json:"time"`
}

// Dump writes the whole store as a stream for SaveBackup or RestoreBackup. It needs no room on
// the store's disk.
func (a *Archive) Dump(to io.Writer, now time.Time) error {
	return a.view.Dump(to, max(now.UnixMilli(), a.span.LastTime))
}

// OpenBackup is Open for a folder that must be a backup, just as it was taken.
func OpenBackup(dir string) (*Archive, error) {
	a, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if err := a.view.CheckBackup(dir); err != nil {
		return nil, errors.Join(fmt.Errorf("backup %s: %w", dir, err), a.Close())
	}
	return a, nil
}

// SaveBackup writes a dump to a folder that is new or empty: all of it, or with an error nothing.
// It reads nothing from the dump if the folder is in use.
func SaveBackup(dump io.Reader, dir string) (Backup, error) {
	return describeBackup(store.SaveBackup(dump, dir))
}

// RestoreBackup is like SaveBackup for a data folder that has no store. The store's first term
// will begin above the revision given, and with a hold on everything.
func RestoreBackup(dump io.Reader, dataDir string, above uint64) (Backup, error) {
	if above > maxAbove {
		return Backup{}, fmt.Errorf("%d is too high to be a revision", above)
	}
	return describeBackup(store.SaveRestored(dump, dataDir, above))
}

func describeBackup(m *store.Manifest, err error) (Backup, error) {
	if err != nil {
		return Backup{}, err
	}
	return Backup{m.Store, m.Position, m.Time}, nil
}
