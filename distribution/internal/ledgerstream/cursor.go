package ledgerstream

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/internal/pack"
)

const cursorVersion = 'r'

var errNoCursor = errors.New("after is no cursor of the results log: pass the next of a page, unchanged")

// Cursor says how far a reader has got in each shard's results.
type Cursor struct {
	// Since is when the reader began, in Unix microseconds. It is 0 in the cursor of one that is about to.
	Since  uint64
	Shards map[string]Place
}

// Place is a reader's in one shard.
type Place struct {
	// Number is that of the last entry read.
	Number uint64
	// Sequence is where the stream had that entry, which saves a search unless the stream has been refilled.
	Sequence uint64
}

// String returns a text that needs no escaping in JSON or a URL.
func (c *Cursor) String() string {
	data := pack.Uint([]byte{cursorVersion}, c.Since)
	for _, name := range slices.Sorted(maps.Keys(c.Shards)) {
		data = pack.Uint(pack.Uint(pack.Text(data, name), c.Shards[name].Number), c.Shards[name].Sequence)
	}
	return base64.RawURLEncoding.EncodeToString(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// ParseCursor reads what String returns. The empty text starts at the oldest entry kept.
func ParseCursor(text string) (*Cursor, error) {
	c := &Cursor{Shards: map[string]Place{}}
	if text == "" {
		return c, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(text)
	body := len(data) - crc32.Size
	if err != nil || body < 1 || data[0] != cursorVersion || crc32.ChecksumIEEE(data[:body]) != binary.LittleEndian.Uint32(data[body:]) {
		return nil, errNoCursor
	}
	r := pack.NewReader(data[1:body])
	c.Since = r.Uint()
	for len(r.Rest()) > 0 && r.Err() == nil {
		name := r.Text()
		c.Shards[name] = Place{Number: r.Uint(), Sequence: r.Uint()}
	}
	if r.Err() != nil {
		return nil, errNoCursor
	}
	return c, nil
}
