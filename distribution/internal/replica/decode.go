package replica

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// part is an update in the form in which a table keeps it.
type part struct {
	kind     record.Kind
	revision uint64
	stream   *record.Stream
	marker   *record.Marker
	// id is the market's. Only a removal has feed, and only a whole quote shape.
	id, feed string
	head     head
	shape    *shape
	prices   []indexed
	// market is the one that a QuoteChanged was found to be for.
	market *Market
}

// indexed is the prices of the selection at an index.
type indexed struct {
	index  int
	prices prices
}

// fits says why the part cannot belong to m, which may be nil.
func (p *part) fits(m *Market) error {
	if p.kind != record.QuoteChanged || len(p.prices) == 0 || m == nil || m.shape.Empty() || p.revision <= m.shape.Version() {
		return nil
	}
	if last := p.prices[len(p.prices)-1].index; last >= len(m.prices) {
		return fmt.Errorf("the log changes selection %d of market %q, which has %d", last+1, p.id, len(m.prices))
	}
	return nil
}

// withdraws reports whether the part may take an active selection from m, or
// the source whose prices it showed.
func (p *part) withdraws(m *Market) bool {
	was := m.shape.Value()
	if p.kind == record.QuoteRemoved || p.shape != nil && (!p.shape.roster.equal(&was.roster) || p.shape.source != was.source) {
		return true
	}
	return slices.ContainsFunc(p.prices, func(next indexed) bool {
		return !next.prices.active() && m.prices[next.index].Value().active()
	})
}

// decoder reads all of a record or page before any of it is applied, so that
// damage changes nothing. What it returns is valid until the next call.
type decoder struct {
	reader  record.Reader
	parts   []part
	prices  []indexed
	scratch []byte
}

// record returns the parts with revisions above a position.
func (d *decoder) record(record *log.Record, above uint64) ([]part, error) {
	parts, err := d.read(record.Updates, above, record.Position)
	for i := 1; i < len(parts); i++ {
		if parts[i].revision < parts[i-1].revision {
			return nil, fmt.Errorf("revision %d follows %d in the log", parts[i].revision, parts[i-1].revision)
		}
	}
	return parts, err
}

func (d *decoder) page(page *record.Page) ([]part, error) {
	return d.read(page.Updates, 0, page.Position)
}

func (d *decoder) read(updates []byte, above, upTo uint64) ([]part, error) {
	d.parts, d.prices = recycle(d.parts), recycle(d.prices)
	d.reader.Reset(updates)
	defer d.reader.Reset(nil)
	for u := d.reader.Next(); u != nil; u = d.reader.Next() {
		switch revision := u.Revision(); {
		case revision > upTo:
			return nil, fmt.Errorf("the state at position %d holds revision %d", upTo, revision)
		case revision > above || above == 0:
			d.parts = append(d.parts, d.part(u))
		}
	}
	return d.parts, d.reader.Err()
}

func (d *decoder) part(u *record.Update) part {
	p := part{kind: u.Kind, revision: u.Revision()}
	switch u.Kind {
	case record.StreamChanged:
		p.stream = new(*u.Stream)
		return p
	case record.Marked:
		p.marker = u.Marker
		return p
	}
	q, from := u.Quote, len(d.prices)
	p.id, p.feed, p.head = q.Market, q.Feed, head{served{q.Stamp, q.State}, u.Synced}
	if u.Kind == record.QuoteReplaced {
		p.shape = newShape(u)
		for i := range q.Selections {
			d.keep(q, i)
		}
	}
	for _, i := range u.Changed {
		d.keep(q, i)
	}
	p.prices = d.prices[from:]
	return p
}

func (d *decoder) keep(q *market.Quote, index int) {
	d.scratch = packPrices(d.scratch[:0], &q.Selections[index])
	d.prices = append(d.prices, indexed{index, slices.Clone(d.scratch)})
}
