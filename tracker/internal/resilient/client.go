// Package resilient makes the HTTP clients with which the tracker calls out.
//
// A client times each attempt out, retries at a constant pace, and stops calling
// a service that keeps failing. It follows no redirect, so it fetches only what
// its caller names. Its errors give a URL's host, and never its path or query,
// where tokens and keys travel.
package resilient

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/httpretry"
)

// ErrOpen is wrapped by the error of a request that the circuit breaker refused.
var ErrOpen = circuitbreaker.ErrOpen

// maxReplyBytes bounds a reply after any decompression.
const maxReplyBytes = 32 << 20

// Option changes how a client is built.
type Option func(*httpretry.Transport)

// Through sends each attempt through next, in place of the network.
func Through(next http.RoundTripper) Option { return func(t *httpretry.Transport) { t.Next = next } }

// Reclassify replaces each reply's status before it is judged, for a service
// that gives the real one in the body.
func Reclassify(status func(sent int, body []byte) int) Option {
	return func(t *httpretry.Transport) {
		count := t.Inspect
		t.Inspect = func(reply *http.Response, body []byte) {
			if reply != nil {
				reply.StatusCode = status(reply.StatusCode, body)
			}
			count(reply, body)
		}
	}
}

// NewClient returns a client for one service, given a valid Config. The name
// labels its logs and metrics, and must be unique in the registry, which may be nil.
//
// A reply is read whole, up to 32 MiB, before it is returned. When the attempts
// run out the caller gets the last reply or error. A request that ends in an
// error loses all of its URL but the host, and cannot be sent again.
func NewClient(name string, cfg Config, logger *slog.Logger, registry prometheus.Registerer, options ...Option) *http.Client {
	metrics := promauto.With(registry)
	labels := prometheus.Labels{"client": name}
	open := metrics.NewGauge(prometheus.GaugeOpts{
		Name: "linktracker_http_client_circuit_open", ConstLabels: labels,
		Help: "1 from when a client's circuit opens until a trial call closes it.",
	})
	attempts := metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_http_client_attempts_total", ConstLabels: labels,
		Help: `Attempts at outgoing requests, by status code, or "error" for no reply.`,
	}, []string{"code"})
	t := &httpretry.Transport{
		Next:    &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute},
		Timeout: time.Duration(cfg.Timeout), MaxReplyBytes: maxReplyBytes,
		Policies: []failsafe.Policy[*http.Response]{cfg.Retry.policy(), cfg.Breaker.policy(logger.With("client", name), open)}, //nolint:bodyclose // These are policies.
		Inspect: func(reply *http.Response, _ []byte) {
			code := "error"
			if reply != nil {
				code = strconv.Itoa(reply.StatusCode)
			}
			attempts.WithLabelValues(code).Inc()
		},
	}
	for _, option := range options {
		option(t)
	}
	return &http.Client{
		Transport:     t,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

//nolint:bodyclose // The reply is only a type argument here.
func (r Retry) policy() failsafe.Policy[*http.Response] {
	backoff := time.Duration(r.Backoff)
	return retrypolicy.NewBuilder[*http.Response]().
		HandleIf(func(reply *http.Response, err error) bool {
			return err != nil || slices.Contains(r.Statuses, config.Count(reply.StatusCode)) && httpretry.RetryAfter(reply.Header) <= backoff
		}).
		AbortOnErrors(ErrOpen, httpretry.ErrTooLarge).
		WithMaxAttempts(int(r.Attempts)).WithDelay(backoff).ReturnLastFailure().Build()
}

//nolint:bodyclose // The reply is only a type argument here.
func (b Breaker) policy(logger *slog.Logger, open prometheus.Gauge) failsafe.Policy[*http.Response] {
	failures := (b.Window*b.FailurePercent + 99) / 100
	return circuitbreaker.NewBuilder[*http.Response]().
		HandleIf(isOutage).
		WithFailureThresholdRatio(uint(failures), uint(b.Window)).
		WithDelay(time.Duration(b.OpenFor)).
		WithSuccessThreshold(uint(b.Trials)).
		OnOpen(func(circuitbreaker.StateChangedEvent) {
			open.Set(1)
			logger.Warn("the circuit is open: calls fail at once", "for", b.OpenFor.String())
		}).
		OnClose(func(circuitbreaker.StateChangedEvent) {
			open.Set(0)
			logger.Info("the circuit is closed again")
		}).Build()
}

// isOutage leaves out what says nothing of the service's health.
func isOutage(reply *http.Response, err error) bool {
	if err != nil {
		return !errors.Is(err, context.Canceled) && !errors.Is(err, httpretry.ErrTooLarge)
	}
	return reply.StatusCode >= http.StatusInternalServerError
}
