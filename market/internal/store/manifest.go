package store

import (
	"bytes"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/oddspine/oddspine/internal/storedir"
)

// accountsFor implements storedir.Accounted. A table that holds any commit also holds the position
// of its last, and the journal keeps each commit until it is trimmed.
func accountsFor(db pebble.Reader, table *storedir.Table) (bool, error) {
	hasCommit, commitErr := hasLastCommitOf(db, table)
	hasMark, markErr := hasMarkOf(db, table)
	return hasCommit && hasMark, errors.Join(commitErr, markErr)
}

func hasLastCommitOf(db pebble.Reader, table *storedir.Table) (bool, error) {
	stored, err := firstValue(table, positionKey)
	if stored == nil || err != nil {
		return true, err
	}
	position, err := parsePosition(stored)
	if err != nil {
		return false, err
	}
	floors, err := readFloors(db)
	if err != nil || position <= floors.Journal {
		return true, err
	}
	inputs, err := get(db, string(positionedKey(journalPrefix, position)))
	return inputs != nil, err
}

// hasMarkOf covers the last table of a backup, whose mark goes only with a later commit.
func hasMarkOf(db pebble.Reader, table *storedir.Table) (bool, error) {
	stored, err := firstValue(table, backupKey)
	if stored == nil || err != nil {
		return true, err
	}
	backup, err := parseManifest(stored)
	if err != nil {
		return false, err
	}
	mark, markErr := readMark(db)
	position, err := lastPosition(db)
	return mark != nil || position > backup.Position, errors.Join(markErr, err)
}

func firstValue(table *storedir.Table, key string) (found []byte, err error) {
	err = table.Scan(key, func(_, value []byte) bool {
		found = bytes.Clone(value)
		return false
	})
	return found, err
}
