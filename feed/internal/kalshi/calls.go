package kalshi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	maxPages = 1000
	// tickersPerCall keeps a URL to a few kilobytes.
	tickersPerCall = 100
	// A call that the client's own quick retries did not save is made callRounds times in all, roundPause apart.
	callRounds = 2
	roundPause = time.Second
	// A series is read again after seriesEvery, for its fee.
	seriesEvery = 10 * time.Minute
)

var errNotFound = errors.New("HTTP 404 Not Found")

// call tries a page again, since a listing that fails halfway would have to start over.
func (c *catalogue) call(ctx context.Context, path []string, query url.Values) (*rest.Reply, error) {
	for round := 1; ; round++ {
		answer, err := c.session.api.Do(ctx, rest.Request{Path: path, Query: query, Sign: c.session.signer.sign})
		if err != nil {
			return nil, err
		}
		passing := answer.Status == http.StatusTooManyRequests || answer.Status >= http.StatusInternalServerError
		if !passing || round == callRounds || !backoff.Sleep(ctx, roundPause) {
			return answer, nil
		}
	}
}

// get makes a call, and delivers the reply unless topic is empty.
func (c *catalogue) get(ctx context.Context, path []string, query url.Values, topic string) (*reply, error) {
	answer, err := c.call(ctx, path, query)
	switch {
	case err != nil:
		return nil, err
	case answer.Status == http.StatusNotFound:
		return nil, fmt.Errorf("GET /%s: %w", strings.Join(path, "/"), errNotFound)
	case answer.Status == http.StatusUnauthorized:
		return nil, fmt.Errorf("%w: %s", answer.Err(), checkKey)
	case answer.Err() != nil:
		return nil, answer.Err()
	}
	r, err := readReply(answer.Body)
	if err != nil || topic == "" {
		return r, err
	}
	for i := range r.Events {
		// Without its series an event lacks a fee, which is counted, and perhaps a sport.
		if err := c.getSeries(ctx, r.Events[i].series()); err != nil && ctx.Err() == nil {
			c.session.logger.Warn("cannot fetch a series' fee and sport", "cause", err)
		}
	}
	c.session.deliver(&feed.Payload{Topic: withAge(topic, answer.Asked.Sub(answer.AsOf())), Data: answer.Body})
	return r, nil
}

// getSeries delivers a series when that is due. After a failure it is due at the next poll.
func (c *catalogue) getSeries(ctx context.Context, series string) error {
	if time.Now().Before(c.seriesDue[series]) {
		return nil
	}
	c.seriesDue[series] = time.Now().Add(c.session.pollEvery)
	_, err := c.get(ctx, []string{"series", series}, nil, topicReply)
	if err == nil {
		c.seriesDue[series] = time.Now().Add(seriesEvery)
	}
	return err
}

func (c *catalogue) pages(ctx context.Context, path string, query url.Values, topic string, each func(*reply)) error {
	for range maxPages {
		r, err := c.get(ctx, []string{path}, query, topic)
		if err != nil {
			return err
		}
		each(r)
		if r.Cursor == "" {
			return nil
		}
		if r.Cursor == query.Get("cursor") {
			return fmt.Errorf("GET /%s: the cursor does not advance", path)
		}
		query.Set("cursor", r.Cursor)
	}
	return fmt.Errorf("GET /%s: more than %d pages", path, maxPages)
}

func (c *catalogue) lookUp(ctx context.Context, tickers []string, topic string, each func(*reply)) error {
	for batch := range slices.Chunk(tickers, tickersPerCall) {
		if err := c.pages(ctx, "markets", url.Values{"tickers": {strings.Join(batch, ",")}, "limit": {"1000"}}, topic, each); err != nil {
			return err
		}
	}
	return nil
}

// getEvent returns an event's markets, and fetches a game's start.
func (c *catalogue) getEvent(ctx context.Context, event, topic string) ([]restMarket, error) {
	r, err := c.get(ctx, []string{"events", event}, url.Values{"with_nested_markets": {"true"}}, topic)
	if err != nil {
		return nil, err
	}
	if r.Event == nil {
		return nil, fmt.Errorf("GET /events/%s: the reply holds no event", event)
	}
	if readEvent(r.Event, &restSeries{}).Game != "" {
		query := url.Values{"related_event_ticker": {event}, "limit": {"100"}}
		if _, err := c.get(ctx, []string{"milestones"}, query, topicReply); err != nil && ctx.Err() == nil {
			c.session.logger.Warn("cannot fetch a game's start", "event", event, "cause", err)
		}
	}
	return r.Event.Markets, nil
}

// getWithEvents delivers those of some markets that are wanted, each within its event, and returns them.
func (c *catalogue) getWithEvents(ctx context.Context, tickers []string, topic string, wanted func(*restMarket) bool) (found []restMarket, problem error) {
	byEvent := map[string][]string{}
	problem = c.lookUp(ctx, tickers, "", func(r *reply) {
		for i := range r.Markets {
			if m := &r.Markets[i]; slices.Contains(tickers, m.Ticker) && wanted(m) {
				byEvent[m.Event] = append(byEvent[m.Event], m.Ticker)
			}
		}
	})
	for event, only := range byEvent {
		markets, err := c.getEvent(ctx, event, topic+" "+strings.Join(only, ","))
		if !errors.Is(err, errNotFound) {
			problem = cmp.Or(problem, err)
		}
		found = append(found, slices.DeleteFunc(markets, func(m restMarket) bool { return !slices.Contains(only, m.Ticker) })...)
	}
	return found, problem
}
