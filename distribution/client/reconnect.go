package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// The pause before an attempt is between half and all of a bound, which
	// doubles each time that every gateway has failed.
	shortestPause = 100 * time.Millisecond
	longestPause  = 3 * time.Second
	// steadyAfter is how long a connection must last for the pause to start over.
	steadyAfter = 5 * time.Second
	// behindRounds is how often each gateway may be behind the cursor before it is
	// given up: a service that lost its state may never reach it.
	behindRounds = 2
)

// run follows conn, and then one connection after another.
func (s *Subscription) run(conn *connection) {
	defer close(s.done)
	retry := retry{gateway: conn.gateway, barredUntil: make([]time.Time, len(s.client.gateways))}
	var err error
	for {
		if conn != nil {
			began := time.Now()
			err = conn.follow()
			retry.connected(time.Since(began))
		}
		if s.ctx.Err() != nil || retry.givesUp(err, s.client.tokens.renewable()) {
			break
		}
		pause, keepCursor := retry.failed(err, time.Now())
		s.update(func(v *view) {
			v.disconnect(err)
			if !keepCursor {
				v.cursor = ""
			}
		})
		if !s.wait(pause) {
			break
		}
		conn, err = s.open(retry.gateway)
	}
	s.end(err)
}

// wait also holds back a subscription to every revision until its reader has
// made room. It reports whether to go on.
func (s *Subscription) wait(pause time.Duration) bool {
	backoff.Sleep(s.ctx, pause)
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.view.events.kept > maxRevisions/2 && s.ctx.Err() == nil {
		s.moved.Wait()
	}
	return s.ctx.Err() == nil
}

func (s *Subscription) end(cause error) {
	s.update(func(v *view) {
		if s.ctx.Err() != nil {
			cause = s.ctx.Err()
		}
		v.disconnect(cause)
		s.reviewFeeds(v)
		s.ended = true
		if !errors.Is(context.Cause(s.ctx), errClosed) {
			s.err = cause
		}
	})
	s.cancel(cause)
}

// retry decides where and when to connect next.
type retry struct {
	gateway          int
	failures, behind int
	// barredUntil has the end of each gateway's Retry-After.
	barredUntil []time.Time
	// refusedToken is set if the last attempt got a 401.
	refusedToken bool
}

// givesUp allows a refused token one more try, if a fresh one can be had.
func (r *retry) givesUp(cause error, renewable bool) bool {
	again := r.refusedToken
	r.refusedToken = isUnauthorized(cause)
	return isPermanent(cause) && (again || !r.refusedToken || !renewable)
}

func (r *retry) connected(lasted time.Duration) {
	r.behind = 0
	if lasted >= steadyAfter {
		r.failures = 0
	}
}

// failed moves on to the next of the gateways that may be tried soonest.
func (r *retry) failed(cause error, now time.Time) (pause time.Duration, keepCursor bool) {
	if refusal, ok := errors.AsType[*Refusal](cause); ok {
		r.barredUntil[r.gateway] = now.Add(refusal.RetryAfter)
		if refusal.Code == protocol.CodeBehind {
			r.behind++
		}
	}
	gateways := len(r.barredUntil)
	wait := max(slices.MinFunc(r.barredUntil, time.Time.Compare).Sub(now), 0)
	for r.gateway = (r.gateway + 1) % gateways; r.barredUntil[r.gateway].Sub(now) > wait; {
		r.gateway = (r.gateway + 1) % gateways
	}
	bound := backoff.Delay(shortestPause, longestPause, r.failures/gateways)
	r.failures++
	return wait + backoff.Jitter(bound), r.behind < behindRounds*gateways
}
