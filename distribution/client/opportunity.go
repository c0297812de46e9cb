package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
)

// Settings say how the sources of a market are compared. The zero Settings are the gateway's defaults.
type Settings struct {
	// Bookmakers, unless empty, are the only ones whose prices are offered. The fair price still
	// uses all. Each is FEED or FEED/BOOKMAKER.
	Bookmakers []string
	// Reference takes the fair price from the first of these that is usable and complete, in place of the consensus.
	Reference []string
	// Method takes a margin out: multiplicative, power or shin.
	Method string
	// MaxAge, unless 0, makes a price unusable that was confirmed longer ago.
	MaxAge time.Duration
	// Stake, such as "100", is priced by walking each ladder.
	Stake string

	// The rest are for opportunities only. Kind is arbitrage or value, or empty for both.
	Kind string
	// MinEdge is a share, such as "0.02".
	MinEdge string
	// Outliers also lists those that rest on a price far from all others.
	Outliers bool
}

// Validate names a setting that a gateway would refuse in a request for opportunities.
func (s *Settings) Validate() error {
	_, err := s.request(protocol.ViewOpportunities, &Filter{})
	return err
}

// request takes a filter's bookmakers for the setting.
func (s *Settings) request(view string, filter *Filter) (protocol.Request, error) {
	if s.MaxAge < 0 || s.MaxAge > 0 && s.MaxAge < time.Millisecond {
		return protocol.Request{}, errors.New("the maximum age must be 0, or a millisecond or more")
	}
	r := protocol.Request{Filter: filter.matcher().Filter, Settings: protocol.Settings{
		View: view, Bookmakers: s.Bookmakers, Reference: slices.Clone(s.Reference), Method: s.Method, MaxAgeMS: uint64(s.MaxAge.Milliseconds()),
		Stake: protocol.Decimal(s.Stake), Kind: s.Kind, MinEdge: protocol.Decimal(s.MinEdge), Outliers: s.Outliers,
	}}
	err := r.Complete()
	return r, err
}

// Life says how long something on a stream may be used: while each of its Feeds is renewed, and
// before StaleAt unless that is 0. A Watch sees to that.
type Life struct {
	Feeds   []string `json:"feeds,omitzero"`
	StaleAt int64    `json:"stale_at,omitempty"`
}

// Opportunity is an arbitrage or a value bet in one canonical market.
type Opportunity struct {
	ID string `json:"id"`
	// Kind is arbitrage or value.
	Kind       string `json:"kind"`
	Market     string `json:"market"`
	Name       string `json:"name"`
	MarketType string `json:"market_type"`
	Line       string `json:"line,omitempty"`
	Period     string `json:"period,omitempty"`
	Subject
	Event EventDetails `json:"event"`
	// Edge is the profit as a share of the stake, after fees. It is certain for an arbitrage, and expected for a value bet.
	Edge string `json:"edge"`
	// Fair is what a value bet is measured against.
	Fair *Fair `json:"fair,omitempty"`
	Legs []Leg `json:"legs"`
	// MaxStake is what the legs' sizes have room for in all, in StakeUnit. It is empty if none states a size, or their units differ.
	MaxStake  string `json:"max_stake,omitempty"`
	StakeUnit string `json:"stake_unit,omitempty"`
	// RulesDiffer is set if the legs' venues settle differently, and Push if a result can return the stakes.
	RulesDiffer bool `json:"rules_differ,omitempty"`
	Push        bool `json:"push,omitempty"`
	// Outlier is set if it rests on a price far from all others, and Recorded if on one from a recording.
	Outlier  bool `json:"outlier,omitempty"`
	Recorded bool `json:"recorded,omitempty"`
	// Since and ExpiresAt are in Unix milliseconds. ExpiresAt is as it was sent, and is never renewed.
	Since     int64 `json:"since"`
	ExpiresAt int64 `json:"expires_at,omitempty"`
	Life
}

// Leg is one bet of an Opportunity. Its Market, Selection, Side, Price and Revision make a check.
type Leg struct {
	Origin
	SourceTerms
	// Key and Name are the canonical selection's.
	Key  string      `json:"key"`
	Name string      `json:"name"`
	Side market.Side `json:"side"`
	// Price is the worst that the stake reaches, and Net the mean after fees.
	Price string `json:"price"`
	Net   string `json:"net"`
	// Share is its part of the stake. That of a lay is its liability.
	Share string `json:"share"`
	// Size is what is on offer at the Price, or nil.
	Size     *string `json:"size"`
	SizeUnit string  `json:"size_unit,omitempty"`
	Link     string  `json:"link,omitempty"`
}

// BestFirst orders opportunities by their edges, and then by their IDs.
func BestFirst(a, b Opportunity) int {
	// Edges are positive, and all have as many places.
	return cmp.Or(cmp.Compare(len(b.Edge), len(a.Edge)), strings.Compare(b.Edge, a.Edge), strings.Compare(a.ID, b.ID))
}

// Opportunities yields those in the canonical markets that a filter picks, the best first. An error is the last thing that it yields.
func (c *Client) Opportunities(ctx context.Context, filter Filter, settings Settings) iter.Seq2[Opportunity, error] {
	return compared[Opportunity](ctx, c, protocol.ViewOpportunities, "opportunities", &filter, &settings)
}

// Compare yields the canonical markets that a filter picks with their sources compared, in order of
// ID. An error is the last thing that it yields.
func (c *Client) Compare(ctx context.Context, filter Filter, settings Settings) iter.Seq2[ComparedMarket, error] {
	return compared[ComparedMarket](ctx, c, protocol.ViewCompare, "markets", &filter, &settings)
}

// compared reads the list under a key in the pages of a view's route.
func compared[T any](ctx context.Context, c *Client, view, key string, filter *Filter, settings *Settings) iter.Seq2[T, error] {
	query, err := c.comparisonQuery(view, filter, settings)
	if err != nil {
		return func(yield func(T, error) bool) { yield(*new(T), err) }
	}
	return paged(ctx, c, "/v1/"+view, query, func(reply []byte, after string) (items []T, next string, err error) {
		var page map[string]json.RawMessage
		err = json.Unmarshal(reply, &page)
		if cmp.Or(err, json.Unmarshal(page[key], &items), json.Unmarshal(page["next"], &next)) != nil || next != "" && next == after {
			return nil, "", errors.New("the reply is not the next page of " + key)
		}
		return items, next, nil
	})
}

func (c *Client) comparisonQuery(view string, filter *Filter, settings *Settings) (url.Values, error) {
	r, err := settings.request(view, filter)
	lists := [][]string{r.Markets, r.Events, r.Sports, r.Feeds}
	if len(slices.DeleteFunc(lists, func(list []string) bool { return len(list) == 0 })) > 1 {
		return nil, errors.New("a list of comparisons takes only one of markets, events, sports and feeds")
	}
	query := maps.Clone(c.query)
	narrow(query, &protocol.Matcher{Filter: r.Filter})
	query["market"] = r.Markets
	r.AddTo(query)
	return query, err
}
