package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"strconv"
)

// EventFilter picks games and races. One must pass every field that is set.
type EventFilter struct {
	// Search has words that start words of the name of the event, or of its teams, players, league or venue.
	Search                 string
	Feeds, Sports, Leagues []string
	InPlay                 *bool
}

// EventSummary describes a game or a race.
type EventSummary struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Sport  string `json:"sport"`
	League string `json:"league"`
	Home   string `json:"home,omitempty"`
	Away   string `json:"away,omitempty"`
	// Start is in Unix milliseconds, or 0.
	Start          int64    `json:"start,omitempty"`
	InPlay         bool     `json:"in_play"`
	Feeds          []string `json:"feeds"`
	MarketCount    int      `json:"market_count"`
	CanonicalCount int      `json:"canonical_count"`
}

// Events yields the games and races that a filter picks, in order of ID, and
// fetches pages as it goes. An error is the last thing that it yields.
func (c *Client) Events(ctx context.Context, filter EventFilter) iter.Seq2[EventSummary, error] {
	query := url.Values{"q": {filter.Search}, "feed": filter.Feeds, "sport": filter.Sports, "league": filter.Leagues}
	if filter.InPlay != nil {
		query.Set("in_play", strconv.FormatBool(*filter.InPlay))
	}
	return paged(ctx, c, "/v1/events", query, func(reply []byte, after string) ([]EventSummary, string, error) {
		page, err := parseEventPage(reply, after)
		return page.Events, page.Next, err
	})
}

// Event returns a game or a race with its providers compared, or ErrNotFound.
func (c *Client) Event(ctx context.Context, id string) (*Comparison, error) {
	if id == "" {
		return nil, fmt.Errorf("event %w: the ID is empty", ErrNotFound)
	}
	parse := func(reply []byte, after string) ([]Comparison, string, error) {
		page, err := parseEventPage(reply, after)
		return []Comparison{page.Comparison}, page.Next, err
	}
	var all Comparison
	for page, err := range paged(ctx, c, "/v1/events/"+url.PathEscape(id), c.query, parse) {
		if isMissing(err) {
			return nil, fmt.Errorf("event %w: %.200q", ErrNotFound, id)
		}
		if err != nil {
			return nil, err
		}
		all.Event = page.Event
		all.Markets = append(all.Markets, page.Markets...)
		all.OtherMarkets = append(all.OtherMarkets, page.OtherMarkets...)
	}
	return &all, nil
}

// eventPage is a page of the list, or of one event.
type eventPage struct {
	Comparison
	Events []EventSummary `json:"events"`
	Next   string         `json:"next"`
}

func parseEventPage(reply []byte, after string) (page eventPage, err error) {
	if json.Unmarshal(reply, &page) != nil || page.Events == nil && page.Markets == nil || page.Next != "" && page.Next == after {
		err = errors.New("the reply is not the next page of events")
	}
	return page, err
}
