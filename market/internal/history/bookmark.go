package history

import (
	"hash/crc32"
	"strings"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// A bookmark is a market's fold as it stood at the end of a span. A query starts from the nearest
// one, so that its cost does not grow with the market's history. Bookmarks only save time: any may be missing.

// Bookmarks is what their keys begin with. The market's own key follows.
const Bookmarks = "b"

// BookmarkBytes is how much of a market's rows lies between two bookmarks, on average.
const BookmarkBytes = 64 << 10

// NeedsBookmark picks rows by lot, in proportion to their size, so that nothing need be counted for each market.
func (r *Row) NeedsBookmark(everyBytes int) bool {
	return int(crc32.ChecksumIEEE(r.Records))%everyBytes < len(r.Records) && strings.HasPrefix(r.Key, Markets)
}

// NewNamesPage returns a Page that takes no points, for a fold that is to give a bookmark.
func NewNamesPage() *Page {
	p := NewPage(market.HistoryQuery{})
	p.End()
	return p
}

// Bookmark packs a fold that has a Page of all selections. It is nil for a market that is gone.
func (f *Fold) Bookmark() []byte {
	if !f.live {
		return nil
	}
	dst := pack.Count(nil, len(f.Page.names))
	for _, s := range f.Page.names {
		dst = pack.Text(pack.Text(dst, s.ID), s.Name)
	}
	return append(dst, f.Base()...)
}

// Resume starts a new fold from a bookmark.
func (f *Fold) Resume(bookmark []byte) error {
	r := pack.NewReader(bookmark)
	for range r.Count() {
		id := r.Text()
		f.Page.name([]market.BestPrices{{ID: id}}, []string{r.Text()})
	}
	if r.Err() != nil {
		return r.Err()
	}
	err := f.Restore(r.Rest())
	f.resumedAt = f.now.Revision
	return err
}

// StartsTooLate reports whether a fold that has just been resumed is surely past the first point wanted.
func (f *Fold) StartsTooLate() bool {
	q := &f.Page.query
	if q.To != 0 && f.now.Time > q.To {
		return true
	}
	return !q.Newest && f.now.Time >= q.From && f.now.Revision > q.After
}

// Exact reports whether a fold that has ended gave the page that one from the very start would.
// The bookmark's own point may be one that the query thins away, so it must not be needed.
func (f *Fold) Exact() bool { return f.resumedAt == 0 || f.Page.previous.Revision > f.resumedAt }

// PageDone reports whether no later point can be on the page.
func (f *Fold) PageDone() bool {
	p := f.Page
	return p.full || p.query.To != 0 && f.now.Time > p.query.To
}
