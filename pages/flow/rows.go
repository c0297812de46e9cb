package flow

import (
	"github.com/oddspine/oddspine/internal/pack"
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

// appendRow appends all of a page but its URL.
func appendRow(to []byte, p pages.Page) []byte {
	return pack.Text(pack.Uint(pack.Uint(pack.Uint(to, p.PublishedAt), p.SeenAt), p.FirstSeenAt), p.Body)
}

func readRow(r *pack.Reader, url string) pages.Page {
	return pages.Page{URL: url, PublishedAt: r.Uint(), SeenAt: r.Uint(), FirstSeenAt: r.Uint(), Body: r.Text()}
}
