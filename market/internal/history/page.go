package history

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market"
)

const (
	defaultLimit = 1000
	// maxPrices bounds the selections in all of a page's points together.
	maxPrices = 50_000
)

// Page picks from a market's points those that a query asks for.
type Page struct {
	query  market.HistoryQuery
	wanted map[string]bool
	names  []market.SelectionName
	named  map[string]int

	// held is the latest point, which waits to see whether it is the last of its interval.
	held market.Point
	// turning is set if it changed more than prices.
	turning bool
	scratch market.Point

	points            []market.Point
	prices, maxPrices int
	previous          market.Point
	full, ended       bool
}

// NewPage returns an empty page.
func NewPage(q market.HistoryQuery) *Page {
	if q.Limit <= 0 {
		q.Limit = defaultLimit
	}
	q.Limit = min(q.Limit, market.MaxHistoryPoints)
	p := &Page{query: q, maxPrices: maxPrices, wanted: map[string]bool{}, named: map[string]int{}}
	for _, id := range q.Selections {
		p.wanted[id] = true
	}
	return p
}

func (p *Page) wants(id string) bool { return len(p.wanted) == 0 || p.wanted[id] }

func (p *Page) name(selections []market.BestPrices, names []string) {
	if p == nil {
		return
	}
	for i, s := range selections {
		if at, ok := p.named[s.ID]; ok {
			p.names[at].Name = names[i]
		} else if p.wants(s.ID) {
			p.named[s.ID] = len(p.names)
			p.names = append(p.names, market.SelectionName{ID: s.ID, Name: names[i]})
		}
	}
}

// narrow copies a point with only the selections wanted.
func (p *Page) narrow(dst, src *market.Point) {
	copyPoint(dst, src)
	if len(p.wanted) > 0 {
		dst.Selections = slices.DeleteFunc(dst.Selections, func(s market.BestPrices) bool { return !p.wanted[s.ID] })
	}
}

func (p *Page) add(point *market.Point) {
	if p == nil || p.full || p.ended || p.query.To != 0 && point.Time > p.query.To {
		return
	}
	next := &p.scratch
	held := &p.held
	every := p.query.EveryMS
	p.narrow(next, point)
	turning := held.Revision == 0 || !sameButForPrices(next, held)
	if !turning && slices.Equal(next.Selections, held.Selections) {
		return
	}
	switch {
	case held.Revision == 0:
	case held.Revision == next.Revision:
		turning = true // It was removed and put back by one input.
	case every <= 0 || p.turning || held.Time/every != next.Time/every || held.Time < p.query.From:
		p.keep(held)
	}
	p.held, p.scratch = p.scratch, p.held
	p.turning = turning
}

func sameButForPrices(a, b *market.Point) bool {
	return a.Status == b.Status && a.Reasons == b.Reasons && a.InPlay == b.InPlay && a.Line == b.Line && a.Source == b.Source &&
		a.Sport == b.Sport &&
		slices.EqualFunc(a.Selections, b.Selections, func(a, b market.BestPrices) bool { return a.Status == b.Status && a.ID == b.ID })
}

func (p *Page) keep(point *market.Point) {
	if point.Time < p.query.From || point.Revision <= p.query.After {
		copyPoint(&p.previous, point)
		return
	}
	var room market.Point
	for len(p.points) == p.query.Limit || len(p.points) > 0 && p.prices+len(point.Selections) > p.maxPrices {
		if p.full = !p.query.Newest; p.full {
			return
		}
		room = p.previous
		p.previous = p.points[0]
		p.points = p.points[1:]
		p.prices -= len(p.previous.Selections)
	}
	copyPoint(&room, point)
	p.points = append(p.points, room)
	p.prices += len(point.Selections)
}

// End takes the last point, after which the page gets no more.
func (p *Page) End() {
	if p.held.Revision != 0 && !p.full && !p.ended {
		p.keep(&p.held)
	}
	p.ended = true
}

// History ends a fold that has a Page.
func (f *Fold) History() (*market.History, error) {
	p := f.Page
	if f.now.Revision == 0 {
		return nil, fmt.Errorf("%w of a market %.200q", market.ErrNoHistory, p.query.Market)
	}
	for _, id := range p.query.Selections {
		if _, ok := p.named[id]; !ok {
			return nil, fmt.Errorf("%w of a selection %.200q in that market", market.ErrNoHistory, id)
		}
	}
	p.End()
	ifAny := func(point *market.Point) (narrowed *market.Point) {
		if point.Revision != 0 {
			narrowed = new(market.Point)
			p.narrow(narrowed, point)
		}
		return narrowed
	}
	h := &market.History{Market: p.query.Market, Selections: p.names, Opening: ifAny(&f.opening), Previous: ifAny(&p.previous), Points: p.points}
	if f.off {
		h.Closing = ifAny(&f.closing)
	}
	if f.openingUnknown {
		h.Opening = nil
		h.OpeningUnknown = true
	}
	if p.full {
		h.Next = p.points[len(p.points)-1].Revision
	}
	return h, nil
}
