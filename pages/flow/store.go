package flow

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/internal/storedir"
	"github.com/oddspine/oddspine/pages"
)

// ErrOtherPart means that the store holds another share of the URLs than the one asked for.
var ErrOtherPart = errors.New("a store keeps the part that it began with")

// maxComparedPages bounds the time that a start spends on each file that a crash left behind.
const maxComparedPages = 1000

// store is the state in Pebble.
type store struct {
	db *pebble.DB
	id string
}

func openStore(c Config) (*store, error) {
	db, err := openPebble(c)
	if errors.Is(err, syscall.EAGAIN) {
		return nil, errors.New("it is in use by another oddspine process")
	}
	if err != nil {
		return nil, err
	}
	s := &store{db: db}
	if err := s.adopt(c.Part.String()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

func openPebble(c Config) (*pebble.DB, error) {
	files := c.files
	if files == nil {
		files = vfs.Default
		storedir.Restrict(c.Data, c.Logger)
	}
	dir := files.PathJoin(c.Data, "pages")
	if err := storedir.Make(files, dir); err != nil {
		return nil, err
	}
	settings := options(files, c)
	if err := storedir.CheckManifest(dir, settings, hasPagesOf); err != nil {
		return nil, err
	}
	return pebble.Open(dir, settings)
}

// hasPagesOf implements storedir.Accounted. A page is never deleted, and its times only spread.
func hasPagesOf(db pebble.Reader, table *storedir.Table) (bool, error) {
	has := true
	compared := 0
	var readErr error
	err := table.Scan(pagePrefix, func(key, value []byte) bool {
		stored, closer, err := db.Get(key)
		if err != nil {
			has = false
			if !errors.Is(err, pebble.ErrNotFound) {
				readErr = err
			}
			return false
		}
		defer closer.Close()
		ours := readRow(new(pack.NewReader(stored)), "")
		theirs := readRow(new(pack.NewReader(value)), "")
		has = ours.SeenAt >= theirs.SeenAt && ours.FirstSeenAt <= theirs.FirstSeenAt
		compared++
		return has && compared < maxComparedPages
	})
	return has, errors.Join(err, readErr)
}

// adopt labels a new store, or checks the labels of an old one.
func (s *store) adopt(part string) error {
	format, err := s.label(formatKey)
	if err != nil {
		return err
	}
	if format == "" {
		return s.create(part)
	}
	if format != strconv.Itoa(storeFormat) {
		return fmt.Errorf("it has format %.20s, and this oddspine reads only format %d: use a newer oddspine", format, storeFormat)
	}
	held, err := s.label(partKey)
	if err != nil {
		return err
	}
	if held != part {
		return fmt.Errorf("it holds part %s, not %s: %w", held, part, ErrOtherPart)
	}
	s.id, err = s.label(identityKey)
	return err
}

func (s *store) create(part string) error {
	rows, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	used := rows.First()
	if err := rows.Close(); err != nil {
		return err
	}
	if used {
		return errors.New("it holds something other than pages")
	}
	s.id = rand.Text()
	batch := s.db.NewBatch()
	defer batch.Close()
	for key, value := range map[string]string{formatKey: strconv.Itoa(storeFormat), partKey: part, identityKey: s.id} {
		if err := batch.Set([]byte(key), []byte(value), nil); err != nil {
			return err
		}
	}
	return batch.Commit(pebble.Sync)
}

func (s *store) label(key string) (text string, err error) {
	err = s.read(key, func(r *pack.Reader) { text = string(r.Rest()) })
	return text, err
}

// read calls use with the row at key, if there is one.
func (s *store) read(key string, use func(*pack.Reader)) error {
	// Get skips the filters of the last level, which holds most URLs: each new one would cost a read.
	rows, err := s.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if err == nil {
		var r pack.Reader
		if rows.SeekPrefixGE([]byte(key)) {
			var row []byte
			if row, err = rows.ValueAndErr(); err == nil {
				r = pack.NewReader(row)
				use(&r)
			}
		}
		if r.Err() != nil {
			err = errors.New("a row is damaged")
		}
		err = errors.Join(err, rows.Close())
	}
	if err != nil {
		return fmt.Errorf("read the store: %w", err)
	}
	return nil
}

func (s *store) identity() string { return s.id }

func (s *store) get(url string) (merged pages.Page, found bool, err error) {
	err = s.read(pagePrefix+url, func(r *pack.Reader) {
		merged = readRow(r, url)
		found = true
	})
	return merged, found, err
}

func (s *store) commit(records []pages.Page) error {
	batch := s.db.NewBatch()
	defer batch.Close()
	var key, outbox []byte
	var err error
	for _, p := range records {
		outbox = pack.Text(outbox, p.URL)
		row := len(outbox)
		outbox = appendRow(outbox, p)
		key = append(append(key[:0], pagePrefix...), p.URL...)
		err = errors.Join(err, batch.Set(key, outbox[row:], nil))
	}
	if err = errors.Join(err, batch.Set([]byte(outboxKey), outbox, nil)); err == nil {
		err = batch.Commit(pebble.Sync)
	}
	if err != nil {
		return fmt.Errorf("write the store: %w", err)
	}
	return nil
}

func (s *store) outbox() (records []pages.Page, err error) {
	err = s.read(outboxKey, func(r *pack.Reader) {
		for len(r.Rest()) > 0 {
			records = append(records, readRow(r, r.Text()))
		}
	})
	return records, err
}

// clearOutbox does not sync: if it is lost, records are sent twice.
func (s *store) clearOutbox() error { return s.db.Delete([]byte(outboxKey), pebble.NoSync) }

func (s *store) Close() error { return s.db.Close() }
