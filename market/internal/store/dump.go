package store

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/klauspost/compress/s2"

	"github.com/oddspine/oddspine/internal/pack"
)

// A dump is an S2 stream, which has checksums, of pairs of texts: the manifest under
// manifestFile, then the rows in order, then an empty pair.

const (
	maxManifestBytes = 64 << 10
	// maxRowBytes is Pebble's limit on a batch.
	maxRowBytes = 1<<32 - 1
)

// Manifest describes a backup. It is also a row of the backup's store, until that first runs.
type Manifest struct {
	Format int `json:"format"`
	// Store is the ID of the store that was copied.
	Store    string `json:"store"`
	Position uint64 `json:"position"`
	// Time is when it was taken, in Unix milliseconds.
	Time int64 `json:"time"`
	// Above is a revision that the restored store must start above, or 0.
	Above uint64 `json:"above,omitempty"`
}

func parseManifest(data []byte) (*Manifest, error) {
	var m Manifest
	if err := json.Unmarshal(data, &m); err != nil || m.Format < 1 || m.Store == "" {
		return nil, errors.New("its manifest is damaged")
	}
	return &m, checkFormat(m.Format)
}

// readMark returns nil unless the store is a backup that has never run.
func readMark(from pebble.Reader) (*Manifest, error) {
	stored, err := get(from, backupKey)
	if stored == nil {
		return nil, err
	}
	return parseManifest(stored)
}

// Dump writes all that the view holds, for SaveBackup or SaveRestored.
func (v *View) Dump(to io.Writer, timeMS int64) error {
	manifest, err := v.manifest(timeMS)
	if err != nil {
		return err
	}
	described, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	out := s2.NewWriter(to, s2.WriterConcurrency(1))
	var head []byte
	put := func(key, value []byte) error {
		head = pack.Count(pack.Text(head[:0], key), len(value))
		_, err := out.Write(head)
		if err == nil {
			_, err = out.Write(value)
		}
		return err
	}
	if err = put([]byte(manifestFile), described); err == nil {
		err = v.eachRow(put)
	}
	if err == nil {
		err = put(nil, nil)
	}
	if err != nil {
		return err
	}
	return out.Close()
}

func (v *View) manifest(timeMS int64) (*Manifest, error) {
	if m, err := readMark(v.rows); m != nil || err != nil {
		return m, err // A copy of a backup is as old as the backup.
	}
	id, errID := v.ID()
	position, err := v.Position()
	if err = errors.Join(errID, err); err == nil && v.live != nil {
		err = v.live.LogData(nil, pebble.Sync) // The view's last commit may not be durable yet.
	}
	return &Manifest{Format: Format, Store: id, Position: position, Time: timeMS}, err
}

func (v *View) eachRow(visit func(key, value []byte) error) error {
	rows, err := v.rows.NewIter(nil)
	if err != nil {
		return err
	}
	for more := rows.First(); more && err == nil; more = rows.Next() {
		var value []byte
		if value, err = rows.ValueAndErr(); err == nil && string(rows.Key()) != backupKey {
			err = visit(rows.Key(), value)
		}
	}
	return errors.Join(err, rows.Close())
}

type dumpReader struct {
	in         *bufio.Reader
	key, value []byte
}

func readDump(from io.Reader) (*dumpReader, *Manifest, error) {
	d := &dumpReader{in: bufio.NewReader(s2.NewReader(from))}
	if err := d.next(maxManifestBytes); err != nil {
		return nil, nil, err
	}
	m, err := parseManifest(d.value)
	return d, m, err
}

// next reads a pair. After the last, the key is empty.
func (d *dumpReader) next(maxBytes uint64) (err error) {
	if d.key, err = d.text(d.key, maxBytes); err == nil {
		d.value, err = d.text(d.value, maxBytes)
	}
	// The decompressor calls a stream that ends in mid-block corrupt.
	if errors.Is(err, io.EOF) || errors.Is(err, s2.ErrCorrupt) {
		err = errors.New("its sender stopped or could not read its store, or it was damaged on the way")
	}
	if err != nil {
		return fmt.Errorf("the copy broke off: %w", err)
	}
	return nil
}

// text takes memory only as the bytes come, whatever length they claim.
func (d *dumpReader) text(buffer []byte, maxBytes uint64) ([]byte, error) {
	left, err := binary.ReadUvarint(d.in)
	if left > maxBytes {
		return nil, pack.ErrDamaged
	}
	for buffer = buffer[:0]; left > 0 && err == nil; {
		had := len(buffer)
		more := int(min(left, 1<<20))
		buffer = slices.Grow(buffer, more)[:had+more]
		left -= uint64(more)
		_, err = io.ReadFull(d.in, buffer[had:])
	}
	return buffer, err
}
