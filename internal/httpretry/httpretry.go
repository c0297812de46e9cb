// Package httpretry sends HTTP requests under policies for retries and circuit breaking. Each
// attempt has a timeout, and reads its reply whole and up to a bound.
package httpretry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/failsafe-go/failsafe-go"
)

// ErrTooLarge is wrapped by the error of a reply that is over the bound.
var ErrTooLarge = errors.New("the reply is longer than the limit")

// Transport is an http.RoundTripper. It follows no redirect.
type Transport struct {
	// Next makes one attempt, which Timeout bounds.
	Next    http.RoundTripper
	Timeout time.Duration
	// MaxReplyBytes bounds a reply after any decompression.
	MaxReplyBytes int
	// Policies apply to the attempts, the first outermost.
	Policies []failsafe.Policy[*http.Response]
	// Prepare, unless nil, may delay or complete each attempt before its timeout starts.
	Prepare func(*http.Request) error
	// Inspect, unless nil, sees each attempt's reply before the policies do, and may change it.
	// The reply is nil if none came.
	Inspect func(reply *http.Response, body []byte)
}

// RoundTrip cuts the URL of a request that fails down to its host, since a path or a query may hold a secret.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	origin := url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host}
	reply, _, err := t.Send(request)
	if err != nil {
		// http.Client goes on to quote this URL in its error, and offers no other
		// way to stop it. The attempts had copies.
		*request.URL = origin
		return nil, err
	}
	// It quotes this one if a Location is malformed.
	reply.Request = &http.Request{Method: request.Method, URL: &origin}
	return reply, nil
}

// Send returns the last attempt's reply and its body, or its error. The reply needs no closing.
func (t *Transport) Send(request *http.Request) (reply *http.Response, body []byte, err error) {
	var sent []byte
	if request.Body != nil {
		defer request.Body.Close()
		if sent, err = io.ReadAll(request.Body); err != nil {
			return nil, nil, err
		}
	}
	reply, err = failsafe.With(t.Policies...).WithContext(request.Context()).Get(func() (reply *http.Response, err error) {
		reply, body, err = t.attempt(request.Clone(request.Context()), sent)
		if t.Inspect != nil {
			t.Inspect(reply, body)
		}
		return reply, err
	})
	return reply, body, err
}

// attempt reads the whole reply, so that one that stalls or breaks off half-way
// is retried like one that never came.
func (t *Transport) attempt(request *http.Request, body []byte) (*http.Response, []byte, error) {
	if t.Prepare != nil {
		if err := t.Prepare(request); err != nil {
			return nil, nil, err
		}
	}
	late := fmt.Errorf("no whole reply within %v: %w", t.Timeout, context.DeadlineExceeded)
	ctx, cancel := context.WithTimeoutCause(request.Context(), t.Timeout, late)
	defer cancel()
	request.Body = http.NoBody
	request.ContentLength = int64(len(body))
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	reply, err := t.Next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, nil, cmp.Or(context.Cause(ctx), err)
	}
	defer reply.Body.Close()
	whole, err := io.ReadAll(io.LimitReader(reply.Body, int64(t.MaxReplyBytes)+1))
	if err != nil {
		return nil, nil, cmp.Or(context.Cause(ctx), err)
	}
	if len(whole) > t.MaxReplyBytes {
		return nil, nil, fmt.Errorf("%w of %d bytes", ErrTooLarge, t.MaxReplyBytes)
	}
	reply.Body = io.NopCloser(bytes.NewReader(whole))
	return reply, whole, nil
}

// CloseIdleConnections is what the method of that name on http.Client calls.
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.Next}).CloseIdleConnections()
}

// RetryAfter returns how long a reply asks to be left alone, or 0.
func RetryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(at.Sub(Date(header)), 0)
	}
	return 0
}

// Date returns the time of a reply on its server's clock, or else on ours.
func Date(header http.Header) time.Time {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		return date
	}
	return time.Now()
}
