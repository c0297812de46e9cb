// Package subscriptions is the bot's view of what the scrapper holds for each
// chat: links, tags and settings. It registers a chat when that is first
// needed, and answers from Redis where it can.
package subscriptions

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/oddspine/oddspine/tracker/internal/api/endpoint"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
)

// Client is safe for concurrent use, but one chat's links are for one goroutine at a time.
type Client struct {
	api      scrapperapi.Client
	store    *state.Store
	ttl      time.Duration
	defaults Schedule
	now      func() time.Time
	logger   *slog.Logger
	lookups  *prometheus.CounterVec
	// A chat's lock keeps a slow read of its settings from overwriting a newer change.
	locks [256]sync.Mutex
}

// New takes a valid Config and Schedule, and the token that the scrapper wants.
func New(cfg Config, defaults Schedule, token string, store *state.Store, now func() time.Time, logger *slog.Logger, registry prometheus.Registerer) *Client {
	scrapper := endpoint.Endpoint{URL: cfg.URL, Token: token, HTTP: resilient.NewClient("scrapper", cfg.Client, logger, registry)}
	return &Client{
		api: scrapperapi.Client{Endpoint: scrapper}, store: store,
		ttl: time.Duration(cfg.CacheTTL), defaults: defaults, now: now, logger: logger,
		lookups: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "linktracker_list_cache_lookups_total", Help: "Reads of a chat's links, by result: hit or miss.",
		}, []string{"result"}),
	}
}

// Close ends the idle connections.
func (c *Client) Close() { c.api.HTTP.CloseIdleConnections() }

type refusal struct {
	scrapperapi.APIErrorResponse
	status int
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the scrapper answered %d %.300q", r.status, r.Description)
}

// Code returns the scrapper's reason for an error, or "" if it gave none.
func Code(err error) scrapperapi.ErrorCode {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.Code
	}
	return ""
}

// call is a request, in the form that the generated client makes it.
type call func() (*http.Response, error)

// do returns the body of a call that succeeded.
func (c call) do() (body json.RawMessage, err error) {
	reply, err := c()
	if err != nil {
		return nil, fmt.Errorf("calling the scrapper: %w", err)
	}
	defer reply.Body.Close()
	decoder := json.NewDecoder(reply.Body)
	if reply.StatusCode != http.StatusOK {
		refused := &refusal{status: reply.StatusCode}
		_ = decoder.Decode(&refused.APIErrorResponse) // A proxy's page leaves it empty.
		return nil, refused
	}
	_ = decoder.Decode(&body) // Some replies have none, and decode refuses one that is missing.
	return body, nil
}

func decode[T any](body json.RawMessage, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(body, &value); err != nil {
		return value, fmt.Errorf("reading the scrapper's answer: %w", err)
	}
	return value, nil
}

// Register makes a chat known to the scrapper, if it is not.
func (c *Client) Register(ctx context.Context, chat int64) error {
	_, err := call(func() (*http.Response, error) { return c.api.RegisterChat(ctx, chat) }).do()
	return err
}

// asChat makes a call for a chat that may never have sent /start.
func (c *Client) asChat(ctx context.Context, chat int64, request call) (json.RawMessage, error) {
	body, err := request.do()
	if Code(err) != scrapperapi.CodeChatNotFound {
		return body, err
	}
	if err := c.Register(ctx, chat); err != nil {
		return nil, err
	}
	return request.do()
}
