// Package tg calls the Telegram Bot API. It keeps to the overall rate and to
// the pause that a 429 asks for, and none of its errors holds the token.
package tg

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
)

// Client is safe for concurrent use. Polls have a circuit breaker of their own.
type Client struct {
	api   *bot.Bot
	http  *http.Client
	polls *http.Client
	url   string
	token string

	limiter     *rate.Limiter
	pausedUntil atomic.Int64 // in Unix nanoseconds

	calls   *prometheus.CounterVec
	seconds *prometheus.HistogramVec
}

// New reads the token, and makes no call.
func New(cfg Config, logger *slog.Logger, registry prometheus.Registerer) (*Client, error) {
	token, err := cfg.token(logger)
	if err != nil {
		return nil, err
	}
	policy := cfg.NeverRetrying(http.StatusTooManyRequests)
	pollPolicy := policy
	pollPolicy.Timeout += config.Duration(pollSeconds * time.Second)
	metrics := promauto.With(registry)
	c := &Client{
		url: strings.TrimRight(cfg.URL, "/"), token: token,
		limiter: rate.NewLimiter(rate.Limit(cfg.Rate), 1),
		http:    resilient.NewClient("telegram", policy, logger, registry),
		polls:   resilient.NewClient("telegram polls", pollPolicy, logger, registry),
		calls: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "linktracker_telegram_requests_total", Help: "Calls of the Bot API, by method and result.",
		}, []string{"method", "result"}),
		seconds: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name: "linktracker_telegram_request_seconds", Help: "Time of a call of the Bot API. That of getUpdates includes its wait.",
		}, []string{"method"}),
	}
	c.api, err = bot.New(token, bot.WithSkipGetMe(), bot.WithServerURL(c.url), bot.WithHTTPClient(time.Minute, c.http),
		bot.WithErrorsHandler(func(err error) { logger.Warn("the Telegram client failed", "error", c.explain(err)) }))
	return c, err
}

// Close ends the idle connections.
func (c *Client) Close() {
	c.http.CloseIdleConnections()
	c.polls.CloseIdleConnections()
}

// call measures one call. Its error is nil or an *Error.
func (c *Client) call(method string, do func() error) error {
	began := time.Now()
	err := do()
	c.seconds.WithLabelValues(method).Observe(time.Since(began).Seconds())
	if err == nil {
		c.calls.WithLabelValues(method, "ok").Inc()
		return nil
	}
	failure := c.explain(fmt.Errorf("telegram %s: %w", method, err))
	c.calls.WithLabelValues(method, string(failure.Cause)).Inc()
	return failure
}

// Introduce checks the token, removes any webhook, which would bar polling, and
// returns the bot's user name.
func (c *Client) Introduce(ctx context.Context) (name string, err error) {
	err = c.call("getMe", func() error {
		me, err := c.api.GetMe(ctx)
		if err == nil {
			name = me.Username
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return name, c.call("deleteWebhook", func() error {
		_, err := c.api.DeleteWebhook(ctx, &bot.DeleteWebhookParams{})
		return err
	})
}

// Command is one line of the menu.
type Command = models.BotCommand

// SetCommands sets the menu for one language, or for all others if that is "".
func (c *Client) SetCommands(ctx context.Context, language string, menu []Command) error {
	return c.call("setMyCommands", func() error {
		_, err := c.api.SetMyCommands(ctx, &bot.SetMyCommandsParams{Commands: menu, LanguageCode: language})
		return err
	})
}
