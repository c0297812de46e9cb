package flow

import (
	"encoding/binary"
	"errors"

	"github.com/oddspine/oddspine/pages"
)

// storeFormat rises with any change to the rows or to the hash that splits URLs.
const storeFormat = 1

// The keys. A page's is pagePrefix and its URL.
const (
	formatKey   = "format"
	identityKey = "identity"
	partKey     = "part"
	outboxKey   = "outbox"
	pagePrefix  = "u"
)

var errDamagedRow = errors.New("a row is damaged")

// appendRow appends all of a page but its URL.
func appendRow(to []byte, p pages.Page) []byte {
	for _, n := range [...]uint64{p.PublishedAt, p.SeenAt, p.FirstSeenAt} {
		to = binary.AppendUvarint(to, n)
	}
	return appendText(to, p.Body)
}

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

// rowReader gives zeros once err is set.
type rowReader struct {
	rest []byte
	err  error
}

func (r *rowReader) page(url string) pages.Page {
	return pages.Page{URL: url, PublishedAt: r.number(), SeenAt: r.number(), FirstSeenAt: r.number(), Body: r.text()}
}

func (r *rowReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest = nil
		r.err = errDamagedRow
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *rowReader) text() string {
	size := r.number()
	if size > uint64(len(r.rest)) {
		r.rest = nil
		r.err = errDamagedRow
		return ""
	}
	text := string(r.rest[:size])
	r.rest = r.rest[size:]
	return text
}
