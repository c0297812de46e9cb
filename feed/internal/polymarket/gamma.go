package polymarket

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	// pageSize is half of Gamma's limit, as a game's event can take 300 KB.
	pageSize = 50
	maxPages = 1000
	// idsPerCall keeps a URL under 4 KB.
	idsPerCall = 40
	// The list of sports is read every leaguesEvery, or leaguesRetry after a failure.
	leaguesEvery = time.Hour
	leaguesRetry = time.Minute
)

// gamma is Polymarket's API for metadata.
type gamma struct {
	api *rest.Client
	// plainURLs is set if Gamma refuses the parameter that makes each URL unique.
	plainURLs atomic.Bool
	// leagues is keyed by code. leaguesDue belongs to the poller.
	leagues    atomic.Pointer[map[string]gammaSport]
	leaguesDue time.Time
}

// page has events with their markets, or markets with their events.
type page struct {
	Events []struct {
		gammaEvent
		Markets []gammaMarket `json:"markets"`
	} `json:"events"`
	Markets []struct {
		gammaMarket
		Events []gammaEvent `json:"events"`
	} `json:"markets"`
	Next string `json:"next_cursor"`
	asOf time.Time
}

// catalogue is a whole list, dated by its oldest page.
type catalogue struct {
	listings []listing
	asOf     time.Time
}

func (g *gamma) listings(p *page) (all []listing) {
	add := func(m *gammaMarket, event gammaEvent) {
		if leagues := g.leagues.Load(); leagues != nil {
			event.Sport = cmp.Or((*leagues)[event.code()], event.Sport)
		}
		all = append(all, m.within(event, p.asOf))
	}
	for _, event := range p.Events {
		for i := range event.Markets {
			add(&event.Markets[i], event.gammaEvent)
		}
	}
	for _, m := range p.Markets {
		add(&m.gammaMarket, append(m.Events, gammaEvent{})[0])
	}
	return all
}

// get asks under a URL that no cache has seen, since Gamma's replies may be kept for five minutes.
func (g *gamma) get(ctx context.Context, path []string, query url.Values) (*rest.Reply, error) {
	plain := rest.Request{Path: path, Query: query, Header: http.Header{"Cache-Control": {"no-cache"}}}
	if g.plainURLs.Load() {
		return g.api.Do(ctx, plain)
	}
	unique := plain
	unique.Query = maps.Clone(query)
	unique.Query.Set("_", rand.Text())
	reply, err := g.api.Do(ctx, unique)
	if err != nil || reply.Status != http.StatusBadRequest && reply.Status != http.StatusUnprocessableEntity {
		return reply, err
	}
	reply, err = g.api.Do(ctx, plain)
	g.plainURLs.Store(err == nil && reply.Err() == nil)
	return reply, err
}

// page fetches one page of the route "events" or "markets".
func (g *gamma) page(ctx context.Context, route string, query url.Values) (*page, error) {
	reply, err := g.get(ctx, []string{route, "keyset"}, query)
	if err == nil {
		err = reply.Err()
	}
	if err != nil {
		return nil, err
	}
	p := page{asOf: reply.AsOf()}
	if !readable(wire.Unmarshal(reply.Body, &p)) || p.Events == nil && p.Markets == nil {
		return nil, fmt.Errorf("the reply to /%s/keyset is not a list of %[1]s: check gamma_url", route)
	}
	return &p, nil
}

// readable lets a field of an unexpected type pass. It is left empty, and the rest is still read.
func readable(err error) bool {
	_, odd := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || odd
}

// list halves size for as long as a page is too large.
func (g *gamma) list(ctx context.Context, route string, query url.Values, size *int) (catalogue, error) {
	var all catalogue
	for range maxPages {
		query.Set("limit", strconv.Itoa(*size))
		p, err := g.page(ctx, route, query)
		if errors.Is(err, rest.ErrTooLarge) && *size > 1 {
			*size /= 2
			continue
		}
		if err != nil {
			return catalogue{}, err
		}
		all.listings = append(all.listings, g.listings(p)...)
		if all.asOf.IsZero() || p.asOf.Before(all.asOf) {
			all.asOf = p.asOf
		}
		if p.Next == "" {
			return all, nil
		}
		if p.Next == query.Get("after_cursor") {
			return catalogue{}, fmt.Errorf("/%s/keyset gives the same cursor again", route)
		}
		query.Set("after_cursor", p.Next)
	}
	return catalogue{}, fmt.Errorf("/%s/keyset has more than %d pages: choose narrower tags", route, maxPages)
}

// tagged returns the markets of the open events that have a tag.
func (g *gamma) tagged(ctx context.Context, tag string, size *int) (catalogue, error) {
	return g.list(ctx, "events", url.Values{"tag_slug": {tag}, "closed": {"false"}}, size)
}

// hasTag tells a misspelt tag from one that is out of season.
func (g *gamma) hasTag(ctx context.Context, tag string) (bool, error) {
	p, err := g.page(ctx, "events", url.Values{"tag_slug": {tag}, "limit": {"1"}})
	return err == nil && len(p.Events) > 0, err
}

// named returns the markets of the event with a slug, or else the market with it.
func (g *gamma) named(ctx context.Context, slug string, size *int) (catalogue, error) {
	found, err := g.list(ctx, "events", url.Values{"slug": {slug}}, size)
	if err != nil || len(found.listings) > 0 {
		return found, err
	}
	for _, closed := range []string{"false", "true"} {
		if len(found.listings) == 0 && err == nil {
			found, err = g.list(ctx, "markets", url.Values{"slug": {slug}, "closed": {closed}}, size)
		}
	}
	return found, cmp.Or(err, g.completeEvents(ctx, found.listings))
}

// completeEvents fetches the events of single markets, whose own copy has no tags or teams.
func (g *gamma) completeEvents(ctx context.Context, listings []listing) error {
	for i := range listings {
		l := &listings[i]
		if l.Event.Slug == "" {
			continue
		}
		parent, err := g.list(ctx, "events", url.Values{"slug": {l.Event.Slug}}, new(1))
		if err != nil {
			return err
		}
		if len(parent.listings) > 0 {
			l.Event = parent.listings[0].Event
		}
	}
	return nil
}

// closed returns those of the markets that are. A call that fails does not keep back the others' results.
func (g *gamma) closed(ctx context.Context, ids []string) (found []listing, problem error) {
	size := pageSize
	for some := range slices.Chunk(ids, idsPerCall) {
		more, err := g.list(ctx, "markets", url.Values{"condition_ids": some, "closed": {"true"}}, &size)
		problem = cmp.Or(problem, err)
		found = append(found, slices.DeleteFunc(more.listings, func(l listing) bool { return !l.Closed })...)
	}
	return found, problem
}

// refreshLeagues reads /sports when that is due.
func (g *gamma) refreshLeagues(ctx context.Context) error {
	if time.Now().Before(g.leaguesDue) {
		return nil
	}
	g.leaguesDue = time.Now().Add(leaguesRetry)
	body, err := g.api.Get(ctx, rest.Request{Path: []string{"sports"}, Once: true})
	if err != nil {
		return err
	}
	var list []gammaSport
	if !readable(wire.Unmarshal(body, &list)) || list == nil {
		return errors.New("the reply to /sports is not a list")
	}
	leagues := map[string]gammaSport{}
	for _, sport := range list {
		leagues[sport.Code] = sport
	}
	delete(leagues, "")
	g.leagues.Store(&leagues)
	g.leaguesDue = time.Now().Add(leaguesEvery)
	return nil
}
