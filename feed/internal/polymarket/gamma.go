package polymarket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	// pageSize is half of Gamma's limit, as a game's event can take 300 KB.
	pageSize = 50
	maxPages = 1000
	// idsPerCall keeps a URL under 4 KB.
	idsPerCall = 40
)

// gamma is Polymarket's API for metadata.
type gamma struct{ api *rest.Client }

// page has events with their markets, or markets with their events.
type page struct {
	Events []struct {
		gammaEvent
		Markets []listing `json:"markets"`
	} `json:"events"`
	Markets []struct {
		listing
		Events []gammaEvent `json:"events"`
	} `json:"markets"`
	Next string `json:"next_cursor"`
}

func (p *page) listings() (all []listing) {
	for _, event := range p.Events {
		for _, l := range event.Markets {
			l.Event = event.gammaEvent
			all = append(all, l)
		}
	}
	for _, m := range p.Markets {
		if len(m.Events) > 0 {
			m.Event = m.Events[0]
		}
		all = append(all, m.listing)
	}
	return all
}

// page fetches one page of the route "events" or "markets".
func (g gamma) page(ctx context.Context, route string, query url.Values) (*page, error) {
	body, err := g.api.Get(ctx, rest.Request{Path: []string{route, "keyset"}, Query: query})
	if err != nil {
		return nil, err
	}
	var p page
	// A field of an unexpected type is left empty, and the rest is still read.
	err = wire.Unmarshal(body, &p)
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !odd || p.Events == nil && p.Markets == nil {
		return nil, fmt.Errorf("the reply to /%s/keyset is not a list of %[1]s: check gamma_url", route)
	}
	return &p, nil
}

func (g gamma) list(ctx context.Context, route string, query url.Values) (all []listing, err error) {
	query.Set("limit", strconv.Itoa(pageSize))
	for range maxPages {
		p, err := g.page(ctx, route, query)
		if err != nil {
			return nil, err
		}
		all = append(all, p.listings()...)
		if p.Next == "" {
			return all, nil
		}
		if p.Next == query.Get("after_cursor") {
			return nil, fmt.Errorf("/%s/keyset gives the same cursor again", route)
		}
		query.Set("after_cursor", p.Next)
	}
	return nil, fmt.Errorf("/%s/keyset has more than %d pages: choose narrower tags", route, maxPages)
}

// tagged returns the markets of the open events that have a tag.
func (g gamma) tagged(ctx context.Context, tag string) ([]listing, error) {
	return g.list(ctx, "events", url.Values{"tag_slug": {tag}, "closed": {"false"}})
}

// hasTag tells a misspelt tag from one that is out of season.
func (g gamma) hasTag(ctx context.Context, tag string) (bool, error) {
	p, err := g.page(ctx, "events", url.Values{"tag_slug": {tag}, "limit": {"1"}})
	return err == nil && len(p.Events) > 0, err
}

// named returns the markets of the event with a slug, or else the market with it.
func (g gamma) named(ctx context.Context, slug string) (found []listing, err error) {
	found, err = g.list(ctx, "events", url.Values{"slug": {slug}})
	for _, closed := range []string{"false", "true"} {
		if len(found) == 0 && err == nil {
			found, err = g.list(ctx, "markets", url.Values{"slug": {slug}, "closed": {closed}})
		}
	}
	return found, err
}

// closed returns those of the markets that are.
func (g gamma) closed(ctx context.Context, ids []string) (found []listing, err error) {
	for some := range slices.Chunk(ids, idsPerCall) {
		more, err := g.list(ctx, "markets", url.Values{"condition_ids": some, "closed": {"true"}})
		if err != nil {
			return found, err
		}
		found = append(found, slices.DeleteFunc(more, func(l listing) bool { return !l.Closed })...)
	}
	return found, nil
}
