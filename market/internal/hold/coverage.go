package hold

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/stream"
)

const (
	// maxParts bounds a Coverage's parts, and maxListed its other lists.
	maxParts  = 500
	maxListed = 20
)

// Subject is a market, a selection or an event, with the name that people know it by.
type Subject struct {
	market.Scope
	// Name is empty if no feed lists it now.
	Name string `json:"name,omitempty"`
}

// Coverage says what a hold on a market, a selection or an event covers now, or would.
type Coverage struct {
	Subject
	// Markets counts the providers' markets that are not closed, and Sellers names whose they are.
	Markets int      `json:"markets"`
	Sellers []string `json:"sellers,omitempty"`
	Elsewhere
	// Parts are an event's markets, or a market's selections.
	Parts []Subject `json:"parts,omitempty"`
	// Prices are those of an event's moneyline or outright, or of a market.
	Prices []NamedPrice `json:"prices,omitempty"`
}

// Elsewhere says who else offers the bets that a hold on one provider's listing covers.
type Elsewhere struct {
	// StillOpen names the feeds, or their bookmakers, as FEED/BOOKMAKER.
	StillOpen []string `json:"still_open,omitempty"`
	// Wider is the scope that covers those too.
	Wider market.Scope `json:"wider,omitzero"`
}

// NamedPrice is a selection's best back price, in decimal odds.
type NamedPrice struct {
	Name  string `json:"name"`
	Price string `json:"price"`
}

// Coverage changes nothing. It has only the scope for a feed or everything.
func (k *Keeper) Coverage(scope market.Scope) Coverage {
	scope = k.resolveScope(scope)
	c := Coverage{Subject: k.Subject(scope), Elsewhere: k.elsewhere(scope)}
	parts := map[market.Scope]string{}
	for _, m := range stream.ByID(k.marketsIn(scope)) {
		q := k.served(m)
		if q.Status == market.Closed || scope.Selection != "" && selectionIn(q, scope) == nil {
			continue
		}
		c.Markets++
		c.Sellers = withSeller(c.Sellers, q)
		if c.Prices == nil && (scope.Event == "" || slices.Contains([]string{"moneyline", "outright"}, cmp.Or(q.CanonicalType, q.MarketType))) {
			c.Prices = pricesOf(q)
		}
		if len(parts) < maxParts {
			k.addParts(parts, scope, q)
		}
	}
	for part, name := range parts {
		c.Parts = append(c.Parts, Subject{part, name})
	}
	slices.SortFunc(c.Parts, func(a, b Subject) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Market, b.Market), cmp.Compare(a.Selection, b.Selection))
	})
	c.Parts = c.Parts[:min(len(c.Parts), maxParts)]
	return c
}

// served returns a quote that is valid until the next call.
func (k *Keeper) served(m *stream.Market) *market.Quote {
	return k.Feeds.Markets.Packer.Served(&m.Cell, &m.Stream.Shared)
}

// asNamedBy returns a provider's quote, or its canonical market's if the scope has one of our IDs. That takes its memory.
func (k *Keeper) asNamedBy(scope market.Scope, q *market.Quote) *market.Quote {
	if c := k.Canonical.Get(cmp.Or(scope.Market, q.Canonical)); c != nil && ours(scope) {
		return k.Feeds.Markets.Packer.Served(&c.Cell, &c.Stream().Shared)
	}
	return q
}

// addParts notes the parts of a scope that one of its markets shows. They are canonical if the scope is.
func (k *Keeper) addParts(parts map[market.Scope]string, scope market.Scope, q *market.Quote) {
	q = k.asNamedBy(scope, q)
	switch {
	case scope.Event != "":
		parts[market.Scope{Market: q.Market}] = marketName(q)
	case scope.Selection == "":
		for _, s := range q.Selections {
			parts[market.Scope{Market: q.Market, Selection: s.ID}] = cmp.Or(s.Name, s.ID)
		}
	}
}

// selectionIn returns the selection that a scope names in a provider's market, or nil.
func selectionIn(q *market.Quote, scope market.Scope) *market.Selection {
	if scope.Market == q.Market {
		return q.Selection(scope.Selection)
	}
	if i := slices.IndexFunc(q.Selections, func(s market.Selection) bool { return s.Key == scope.Selection }); i >= 0 {
		return &q.Selections[i]
	}
	return nil
}

func pricesOf(q *market.Quote) (prices []NamedPrice) {
	for _, s := range q.Selections {
		if len(s.Back) > 0 && len(prices) < maxListed {
			prices = append(prices, NamedPrice{cmp.Or(s.Name, s.ID), s.Back[0].Price.String()})
		}
	}
	return prices
}

func withSeller(sellers []string, q *market.Quote) []string {
	seller := q.Feed
	if q.Bookmaker != "" {
		seller += "/" + q.Bookmaker
	}
	if at, listed := slices.BinarySearch(sellers, seller); !listed && len(sellers) < maxListed {
		return slices.Insert(sellers, at, seller)
	}
	return sellers
}

func (k *Keeper) elsewhere(scope market.Scope) (found Elsewhere) {
	covered := map[*stream.Market]bool{}
	var wider market.Scope
	for _, m := range stream.ByID(k.marketsIn(scope)) {
		covered[m] = true
		if wider == (market.Scope{}) && !ours(scope) {
			wider = canonicalScope(scope, k.served(m))
		}
	}
	for _, m := range stream.ByID(k.marketsIn(wider)) {
		if q := k.served(m); !covered[m] && q.Status == market.Open {
			found.StillOpen = withSeller(found.StillOpen, q)
			found.Wider = wider
		}
	}
	return found
}
