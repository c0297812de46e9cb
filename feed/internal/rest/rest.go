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
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/internal/httpretry"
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

// ErrTooLarge is wrapped by the error of a call whose reply is over MaxBodyBytes. Such a call is not tried again.
var ErrTooLarge = httpretry.ErrTooLarge

// Config describes one API.
type Config struct {
	Base link.Target
	// PerSecond bounds the rate of attempts, and must be above 0.
	PerSecond float64
	// MaxBodyBytes bounds a reply.
	MaxBodyBytes int
	// Timeout bounds one attempt. 0 means 15 s.
	Timeout time.Duration
	// FollowRedirects lets a GET follow up to three redirects, on the base's own scheme, host and
	// port. Any other redirect is returned as the reply, since it could carry a key elsewhere.
	FollowRedirects bool
	// TLS may be nil, and so may Secrets.
	TLS     *tls.Config
	Secrets *link.Secrets
}

// Client calls one API. It is safe for concurrent use.
type Client struct {
	cfg       Config
	transport httpretry.Transport
	limiter   *rate.Limiter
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

// New returns a Client.
//
//nolint:bodyclose // The reply is only a type argument here.
func New(cfg Config) *Client {
	retry := retrypolicy.NewBuilder[*http.Response]().HandleIf(transient).AbortOnErrors(circuitbreaker.ErrOpen).
		WithMaxAttempts(attempts).WithDelayFunc(retryDelay).WithJitterFactor(0.25).ReturnLastFailure().Build()
	breaker := circuitbreaker.NewBuilder[*http.Response]().HandleIf(transient).WithFailureThreshold(breakAfter).WithDelay(breakFor).Build()
	return &Client{
		cfg: cfg, limiter: rate.NewLimiter(rate.Limit(cfg.PerSecond), max(int(cfg.PerSecond), 1)),
		transport: httpretry.Transport{
			Next: &http.Transport{
				Proxy: http.ProxyFromEnvironment, TLSClientConfig: cfg.TLS.Clone(), ForceAttemptHTTP2: true,
				IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 4,
			},
			Timeout: cmp.Or(cfg.Timeout, defaultTimeout), MaxReplyBytes: cfg.MaxBodyBytes,
			Policies: []failsafe.Policy[*http.Response]{retry, breaker},
		},
	}
}

func transient(r *http.Response, err error) bool {
	if err != nil {
		return !errors.Is(err, ErrTooLarge)
	}
	return r.StatusCode == http.StatusTooManyRequests || r.StatusCode >= http.StatusInternalServerError
}

func retryDelay(attempt failsafe.ExecutionAttempt[*http.Response]) time.Duration {
	delay := backoff.Delay(firstRetry, maxRetryAfter, attempt.Attempts()-1)
	if r := attempt.LastResult(); r != nil { //nolint:bodyclose // It has been read whole.
		delay += min(httpretry.RetryAfter(r.Header), maxRetryAfter) * 4 / 3 // Jitter must not bring it below what was asked.
	}
	return delay
}

// Do makes a call, and tries again after a network error, a 429 or a 5xx. It returns
// the last reply, or an error if there was none.
func (c *Client) Do(ctx context.Context, r Request) (*Reply, error) {
	call := cmp.Or(r.Method, http.MethodGet) + " " + c.cfg.Secrets.Redact(c.cfg.Base.Address(r.Path))
	reply, err := c.follow(ctx, &r)
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w of %d bytes", call, ErrTooLarge, c.cfg.MaxBodyBytes)
	}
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
func (c *Client) Close() { c.transport.CloseIdleConnections() }

func (c *Client) send(ctx context.Context, r *Request, address *url.URL) (*Reply, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, address.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	maps.Copy(request.Header, r.Header)
	if address.User != nil && request.Header.Get("Authorization") == "" {
		password, _ := address.User.Password()
		request.SetBasicAuth(address.User.Username(), password)
	}
	transport := c.transport
	if r.Once {
		transport.Policies = transport.Policies[1:]
	}
	var asked time.Time
	transport.Prepare = func(attempt *http.Request) error {
		err := c.limiter.Wait(ctx)
		asked = time.Now()
		if err != nil || r.Sign == nil {
			return err
		}
		return r.Sign(attempt)
	}
	response, body, err := transport.Send(request) //nolint:bodyclose // It has been read whole.
	if err != nil {
		return nil, err
	}
	return &Reply{Status: response.StatusCode, Header: response.Header, Body: body, Asked: asked}, nil
}
