package compare

import (
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Market is a comparison, in the shape in which it is served. It and its parts differ from the
// client's types in that a figure that is missing is written as null.
type Market struct {
	ID         string `json:"market"`
	Name       string `json:"name"`
	MarketType string `json:"market_type"`
	Line       string `json:"line,omitempty"`
	Period     string `json:"period,omitempty"`
	client.Subject
	client.Standing
	// Event is left out where the reply is about one.
	Event *client.EventDetails `json:"event,omitempty"`
	// BestMargin is that of the best back prices, or nil if a selection has none.
	BestMargin *string      `json:"best_margin"`
	Sources    []*Source    `json:"sources"`
	Selections []*Selection `json:"selections"`
}

// Source is one provider's version of a canonical market.
type Source struct {
	// ID is spelled as in a canonical quote's Source. Markets holds that one ID, or
	// those of the markets that make the source up.
	ID      string   `json:"source"`
	Markets []string `json:"markets"`
	client.Standing
	client.SourceTerms
	SizeUnit string `json:"size_unit"`
	// Margin is nil unless the source is usable and prices every selection.
	Margin  *string `json:"margin"`
	Outlier bool    `json:"outlier"`
}

// Selection is one of the canonical market's, with each source's prices for it.
type Selection struct {
	ID       string                 `json:"id"`
	Name     string                 `json:"name"`
	Status   market.SelectionStatus `json:"status"`
	BestBack *Best                  `json:"best_back"`
	BestLay  *Best                  `json:"best_lay"`
	// BestNet is the back price that pays most after fees.
	BestNet *Best        `json:"best_net"`
	Fair    *client.Fair `json:"fair"`
	Prices  []*Prices    `json:"prices"`
}

// Best is the best usable price on one side.
type Best struct {
	client.Origin
	Price string  `json:"price"`
	Size  *string `json:"size"`
	// Net is set only in a BestNet.
	Net string `json:"net,omitempty"`

	exact odds.Price
	net   net
}

// Prices is what one source offers on one selection.
type Prices struct {
	client.Origin
	Status market.SelectionStatus `json:"status"`
	Usable bool                   `json:"usable"`
	// Back and Lay hold pairs of price and size.
	Back [][2]*string `json:"back"`
	Lay  [][2]*string `json:"lay"`
	// Probabilities is nil if the source has no margin.
	Probabilities *Probabilities `json:"probabilities"`
	// Net is nil if there is no usable back price for the stake, and Edge also if there is no fair price.
	Net  *string `json:"net"`
	Edge *string `json:"edge"`
}

// Probabilities are a selection's chances by each way of removing the margin.
type Probabilities struct {
	Multiplicative string `json:"multiplicative"`
	Power          string `json:"power"`
	Shin           string `json:"shin"`
}

// Market returns the comparison of the sources that are offered.
func (a *Analysis) Market() *Market {
	q := a.canonical
	m := &Market{
		ID: q.Market, Name: q.Name, MarketType: q.MarketType, Line: q.Line, Period: q.Period, Subject: subjectOf(q),
		Standing: standingOf(q.Source, a.now, q), Event: eventOf(q), Sources: []*Source{}, Selections: []*Selection{},
	}
	for i := range q.Selections {
		s := &q.Selections[i]
		m.Selections = append(m.Selections, &Selection{ID: s.ID, Name: s.Name, Status: s.Status, Fair: a.fairOf(a.fairChance(i, nil)), Prices: []*Prices{}})
	}
	for _, s := range a.sources {
		if s.offered {
			a.add(m, s)
		}
	}
	m.BestMargin = m.bestMargin()
	return m
}

func subjectOf(q *market.Quote) client.Subject {
	return client.Subject{Stat: q.Stat, Participant: q.Participant, Main: q.Main}
}

func eventOf(q *market.Quote) *client.EventDetails {
	e := &q.Event
	return &client.EventDetails{
		ID: e.ID, Name: e.Name, Sport: e.Sport, League: e.League, Home: e.Home, Away: e.Away, Start: e.Start, Score: e.Score, InPlay: q.InPlay,
	}
}

func (a *Analysis) add(m *Market, s *source) {
	shown := &Source{ID: s.Source, Standing: s.Standing, SourceTerms: s.SourceTerms, SizeUnit: s.quotes[0].SizeUnit, Outlier: s.outlier}
	for _, q := range s.quotes {
		shown.Markets = append(shown.Markets, q.Market)
	}
	m.Sources = append(m.Sources, shown)
	var priced []*Prices
	for i, o := range s.offers {
		if o.Selection == nil {
			continue
		}
		prices := m.Selections[i].add(s, o, a.view)
		if o.hasBack() {
			priced = append(priced, prices)
			a.addNet(m.Selections[i], prices, s, i)
		}
	}
	if s.book == nil {
		return
	}
	shown.Margin = new(s.book.Margin())
	implied := s.book.Implied()
	multiplicative := implied.Multiplicative()
	power := implied.Power()
	shin := implied.Shin()
	for i, prices := range priced {
		prices.Probabilities = &Probabilities{decimal(multiplicative[i]), decimal(power[i]), decimal(shin[i])}
	}
}

func (a *Analysis) addNet(selection *Selection, prices *Prices, s *source, index int) {
	f := a.fill(s.offers[index], market.Back)
	if f.levels == nil {
		return
	}
	prices.Net = new(f.text(a.view.Format))
	if chance := a.fairChance(index, s); chance > 0 && a.counts(s) {
		prices.Edge = new(decimal(chance*f.value - 1))
	}
	if selection.BestNet == nil || f.compare(selection.BestNet.net) > 0 {
		selection.BestNet = bestOf(prices.Origin, f.worst(), a.view.Format)
		selection.BestNet.Net = *prices.Net
		selection.BestNet.net = f.net
	}
}

func (s *Selection) add(from *source, o offer, view market.View) *Prices {
	prices := &Prices{Origin: o.origin(from), Status: o.Status, Back: ladder(o.Back, view), Lay: ladder(o.Lay, view), Usable: o.usable}
	s.Prices = append(s.Prices, prices)
	if o.hasBack() && (s.BestBack == nil || o.Back[0].Price.Compare(s.BestBack.exact) > 0) {
		s.BestBack = bestOf(prices.Origin, o.Back[0], view.Format)
	}
	if o.usable && len(o.Lay) > 0 && (s.BestLay == nil || o.Lay[0].Price.Compare(s.BestLay.exact) < 0) {
		s.BestLay = bestOf(prices.Origin, o.Lay[0], view.Format)
	}
	return prices
}

func bestOf(origin client.Origin, level market.Level, format odds.Format) *Best {
	return &Best{Origin: origin, Price: level.Price.Text(format), Size: sizeOf(level), exact: level.Price}
}

func sizeOf(level market.Level) *string {
	if !level.Size.Stated() {
		return nil
	}
	return new(level.Size.String())
}

func ladder(levels []market.Level, view market.View) [][2]*string {
	if view.Depth > 0 {
		levels = levels[:min(len(levels), view.Depth)]
	}
	written := make([][2]*string, len(levels))
	for i, level := range levels {
		written[i] = [2]*string{new(level.Price.Text(view.Format)), sizeOf(level)}
	}
	return written
}

func (m *Market) bestMargin() *string {
	var book Book
	for _, s := range m.Selections {
		if s.BestBack != nil {
			book = append(book, s.BestBack.exact)
		} else if !isOut(s.Status) {
			return nil
		}
	}
	if len(book) < 2 {
		return nil
	}
	return new(book.Margin())
}
