// Package rest calls providers' HTTP APIs with a timeout, a rate limit, retries with
// jitter and a circuit breaker. No error of its own holds a secret.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/feed/internal/link"
)

const (
	defaultTimeout = 15 * time.Second
	attempts       = 3
	firstRetry     = 200 * time.Millisecond
	// maxRetryAfter is the longest that a Retry-After header holds a call up.
	maxRetryAfter = time.Minute
	// After breakAfter failures in a row, calls fail at once for breakFor.
	breakAfter = 6
	breakFor   = 3 * time.Second
)

// Config describes one API.
type Config struct {
	Base link.Target
	// PerSecond bounds the rate of attempts, and must be above 0.
	PerSecond float64
	// MaxBodyBytes bounds a reply.
	MaxBodyBytes int
	// Timeout bounds one attempt. 0 means 15 s.
	Timeout time.Duration
	// TLS may be nil, and so may Secrets.
	TLS     *tls.Config
	Secrets *link.Secrets
}

// Client calls one API. It is safe for concurrent use.
type Client struct {
	cfg     Config
	http    *http.Client
	limiter *rate.Limiter
	retry   retrypolicy.RetryPolicy[*Reply]
	breaker circuitbreaker.CircuitBreaker[*Reply]
}

// Request is one call.
type Request struct {
	// Method is GET if empty.
	Method string
	// Path follows the base's. Its elements are taken as text, not as URL syntax.
	Path   []string
	Query  url.Values
	Header http.Header
	Body   []byte
	// Sign, if set, completes each attempt.
	Sign func(*http.Request) error
	// Once forbids a retry, for a call that costs credits or quota.
	Once bool
}

// Reply is an answer of any status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	call   string
}

// Err describes a reply whose status is not 2xx, and is otherwise nil.
func (r *Reply) Err() error {
	if r.Status/100 == 2 {
		return nil
	}
	return fmt.Errorf("%s: HTTP %d %s", r.call, r.Status, http.StatusText(r.Status))
}

// RetryAfter returns how long the provider asks us to wait, up to a minute, or 0.
func (r *Reply) RetryAfter() time.Duration {
	seconds, _ := strconv.Atoi(r.Header.Get("Retry-After"))
	return time.Duration(min(max(seconds, 0), int(maxRetryAfter.Seconds()))) * time.Second
}

// New returns a Client. It follows no redirect, which could carry a key elsewhere.
func New(cfg Config) *Client {
	return &Client{
		cfg: cfg, limiter: rate.NewLimiter(rate.Limit(cfg.PerSecond), max(int(cfg.PerSecond), 1)),
		http: &http.Client{
			Timeout: cmp.Or(cfg.Timeout, defaultTimeout),
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment, TLSClientConfig: cfg.TLS.Clone(), ForceAttemptHTTP2: true,
				IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 4,
			},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		retry: retrypolicy.NewBuilder[*Reply]().HandleIf(transient).AbortOnErrors(circuitbreaker.ErrOpen).
			WithMaxAttempts(attempts).WithDelayFunc(retryDelay).WithJitterFactor(0.25).ReturnLastFailure().Build(),
		breaker: circuitbreaker.NewBuilder[*Reply]().HandleIf(transient).
			WithFailureThreshold(breakAfter).WithDelay(breakFor).Build(),
	}
}

func transient(r *Reply, err error) bool {
	return err != nil || r.Status == http.StatusTooManyRequests || r.Status >= http.StatusInternalServerError
}

func retryDelay(attempt failsafe.ExecutionAttempt[*Reply]) time.Duration {
	delay := firstRetry << (attempt.Attempts() - 1)
	if r := attempt.LastResult(); r != nil {
		delay += r.RetryAfter() * 4 / 3 // Jitter must not bring it below what was asked.
	}
	return delay
}

// Do makes a call, and tries again after a network error, a 429 or a 5xx. It returns
// the last reply, or an error if there was none.
func (c *Client) Do(ctx context.Context, r Request) (*Reply, error) {
	address := c.cfg.Base.Resolve(r.Path, r.Query)
	call := cmp.Or(r.Method, http.MethodGet) + " " + c.cfg.Secrets.Redact(c.cfg.Base.Address(r.Path))
	policies := []failsafe.Policy[*Reply]{c.retry, c.breaker}
	if r.Once {
		policies = policies[1:]
	}
	reply, err := failsafe.With(policies...).WithContext(ctx).Get(func() (*Reply, error) { return c.attempt(ctx, &r, address) })
	if errors.Is(err, circuitbreaker.ErrOpen) {
		return nil, fmt.Errorf("%s: not tried, as the last %d calls failed", call, breakAfter)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", call, c.cfg.Secrets.Redact(c.cfg.Base.Cause(err)))
	}
	reply.call = call
	return reply, nil
}

// Get is Do for a call that needs nothing but a 2xx reply's body.
func (c *Client) Get(ctx context.Context, r Request) ([]byte, error) {
	reply, err := c.Do(ctx, r)
	if err != nil {
		return nil, err
	}
	return reply.Body, reply.Err()
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) attempt(ctx context.Context, r *Request, address *url.URL) (*Reply, error) {
	if err := c.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, address.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	if r.Header != nil {
		request.Header = r.Header.Clone()
	}
	if r.Sign != nil {
		if err := r.Sign(request); err != nil {
			return nil, err
		}
	}
	response, err := c.http.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, withURL.Err
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(c.cfg.MaxBodyBytes)+1))
	if err == nil && len(body) > c.cfg.MaxBodyBytes {
		err = fmt.Errorf("the reply is longer than the limit of %d bytes", c.cfg.MaxBodyBytes)
	}
	if err != nil {
		return nil, err
	}
	return &Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}
