// Package compare sets the sources of a canonical market side by side: their
// prices, the best of them, their margins, and the probabilities that are left
// when a margin is taken out.
//
// Only usable prices count. Prices and margins are exact until they are written,
// and floats serve only for the probabilities.
package compare

import (
	"strconv"
	"time"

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
	// BestMargin is that of the best back prices, or nil if a selection has none.
	BestMargin *string      `json:"best_margin"`
	Sources    []*Source    `json:"sources"`
	Selections []*Selection `json:"selections"`
}

// Selection is one of the canonical market's, with each source's prices for it.
type Selection struct {
	ID       string                 `json:"id"`
	Name     string                 `json:"name"`
	Status   market.SelectionStatus `json:"status"`
	BestBack *Best                  `json:"best_back"`
	BestLay  *Best                  `json:"best_lay"`
	Prices   []*Prices              `json:"prices"`
}

// Best is the best usable price on one side.
type Best struct {
	client.Origin
	Price string  `json:"price"`
	Size  *string `json:"size"`

	exact odds.Price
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
}

// Probabilities are a selection's chances by each way of removing the margin.
type Probabilities struct {
	Multiplicative string `json:"multiplicative"`
	Power          string `json:"power"`
	Shin           string `json:"shin"`
}

// Compare judges the sources of a canonical market at a time on the gateway's clock.
func Compare(canonical *market.Quote, sources []*market.Quote, view market.View, now time.Time) *Market {
	q := canonical
	m := &Market{
		ID: q.Market, Name: q.Name, MarketType: q.MarketType, Line: q.Line, Period: q.Period,
		Subject:  client.Subject{Stat: q.Stat, Participant: q.Participant, Main: q.Main},
		Standing: standingOf(q.Source, now, q), Sources: sourcesOf(sources, now), Selections: []*Selection{},
	}
	keys := map[string]bool{}
	for i := range q.Selections {
		s := &q.Selections[i]
		keys[s.ID] = true
		m.Selections = append(m.Selections, &Selection{ID: s.ID, Name: s.Name, Status: s.Status, Prices: []*Prices{}})
	}
	for _, source := range m.Sources {
		source.Usable = source.Usable && !source.overtaken(q)
		m.add(source, keys, view)
	}
	m.BestMargin = m.bestMargin()
	return m
}

func (m *Market) add(source *Source, keys map[string]bool, view market.View) {
	var (
		book   Book
		priced []*Prices
	)
	picks, partial := source.picks(keys)
	for _, s := range m.Selections {
		p, listed := picks[s.ID]
		if listed {
			prices := s.add(source, p, view)
			if prices.Usable && len(p.Back) > 0 {
				book = append(book, p.Back[0].Price)
				priced = append(priced, prices)
				continue
			}
		}
		// A non-runner needs no price, unless this source has yet to withdraw it.
		withdrawn := s.Status == market.SelectionRemoved && (!listed || p.Status == market.SelectionRemoved)
		partial = partial || !withdrawn
	}
	if partial || len(book) < 2 {
		return
	}
	source.Margin = new(book.Margin())
	multiplicative := book.Multiplicative()
	power := book.Power()
	shin := book.Shin()
	text := func(p float64) string { return strconv.FormatFloat(p, 'f', places, 64) }
	for i, prices := range priced {
		prices.Probabilities = &Probabilities{text(multiplicative[i]), text(power[i]), text(shin[i])}
	}
}

func (s *Selection) add(source *Source, p pick, view market.View) *Prices {
	prices := &Prices{
		Origin: client.Origin{Source: source.ID, Market: p.quote.Market, Selection: p.ID, Revision: p.quote.Revision},
		Status: p.Status, Back: ladder(p.Back, view), Lay: ladder(p.Lay, view),
		Usable: source.Usable && p.quote.Status == market.Open && p.Status == market.SelectionActive && s.Status != market.SelectionLost,
	}
	s.Prices = append(s.Prices, prices)
	best := func(exact []market.Level, written [][2]*string) *Best {
		return &Best{prices.Origin, *written[0][0], written[0][1], exact[0].Price}
	}
	if prices.Usable && len(p.Back) > 0 && (s.BestBack == nil || p.Back[0].Price.Compare(s.BestBack.exact) > 0) {
		s.BestBack = best(p.Back, prices.Back)
	}
	if prices.Usable && len(p.Lay) > 0 && (s.BestLay == nil || p.Lay[0].Price.Compare(s.BestLay.exact) < 0) {
		s.BestLay = best(p.Lay, prices.Lay)
	}
	return prices
}

func ladder(levels []market.Level, view market.View) [][2]*string {
	if view.Depth > 0 {
		levels = levels[:min(len(levels), view.Depth)]
	}
	written := make([][2]*string, len(levels))
	for i, level := range levels {
		written[i][0] = new(level.Price.Text(view.Format))
		if level.Size.Stated() {
			written[i][1] = new(level.Size.String())
		}
	}
	return written
}

func (m *Market) bestMargin() *string {
	var book Book
	for _, s := range m.Selections {
		if s.BestBack != nil {
			book = append(book, s.BestBack.exact)
		} else if s.Status != market.SelectionRemoved {
			return nil
		}
	}
	if len(book) < 2 {
		return nil
	}
	return new(book.Margin())
}
