package kalshi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	maxPages = 1000
	// tickersPerCall keeps a URL to a few kilobytes.
	tickersPerCall = 100
)

var errNotFound = errors.New("HTTP 404 Not Found")

// reply is the body of any call but that for the status.
type reply struct {
	Cursor     string       `json:"cursor"`
	Events     []restEvent  `json:"events"`
	Event      *restEvent   `json:"event"`
	Markets    []restMarket `json:"markets"`
	Milestones []milestone  `json:"milestones"`
}

type restEvent struct {
	Ticker   string       `json:"event_ticker"`
	Series   string       `json:"series_ticker"`
	Title    string       `json:"title"`
	Category string       `json:"category"`
	Index    *int         `json:"exchange_index"`
	Markets  []restMarket `json:"markets"`
}

type restMarket struct {
	Ticker      string          `json:"ticker"`
	Event       string          `json:"event_ticker"`
	Title       string          `json:"title"`
	YesTitle    string          `json:"yes_sub_title"`
	Status      string          `json:"status"`
	Result      string          `json:"result"`
	OpenTime    string          `json:"open_time"`
	CloseTime   string          `json:"close_time"`
	StrikeType  string          `json:"strike_type"`
	FloorStrike json.RawMessage `json:"floor_strike"`
	Dollars     string          `json:"settlement_value_dollars"`
	Cents       json.RawMessage `json:"settlement_value"`
	Index       *int            `json:"exchange_index"`
}

type milestone struct {
	Start  string   `json:"start_date"`
	Events []string `json:"related_event_tickers"`
}

// readReply moves the markets that stand beside a single event into it.
func readReply(body []byte) (*reply, error) {
	r := &reply{}
	if err := wire.Unmarshal(body, r); err != nil {
		return nil, fmt.Errorf("a REST reply is unreadable: %w", err)
	}
	if r.Event != nil {
		if len(r.Event.Markets) == 0 {
			r.Event.Markets = r.Markets
		}
		r.Events = []restEvent{*r.Event}
		r.Markets = nil
	}
	return r, nil
}

// millis reads RFC 3339, and gives 0 for anything else.
func millis(text string) int64 {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0
	}
	return max(t.UnixMilli(), 0)
}

// get makes a call, and delivers the reply unless topic is empty.
func (c *catalogue) get(ctx context.Context, path []string, query url.Values, topic string) (*reply, error) {
	answer, err := c.session.api.Do(ctx, rest.Request{Path: path, Query: query})
	switch {
	case err != nil:
		return nil, err
	case answer.Status == http.StatusNotFound:
		return nil, fmt.Errorf("GET /%s: %w", strings.Join(path, "/"), errNotFound)
	case answer.Err() != nil:
		return nil, link.Later(answer.Err(), refusedWait)
	}
	r, err := readReply(answer.Body)
	if err == nil && topic != "" {
		c.session.deliver(&feed.Payload{Topic: topic, Data: answer.Body})
	}
	return r, err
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
	if classify(r.Event).bet != "" {
		query := url.Values{"related_event_ticker": {event}, "limit": {"100"}}
		if _, err := c.get(ctx, []string{"milestones"}, query, topicReply); err != nil && ctx.Err() == nil {
			c.session.logger.Warn("cannot fetch a game's start", "event", event, "cause", err)
		}
	}
	return r.Event.Markets, nil
}
