package betfair

import (
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
)

// quietPeriod is longer than the engine leaves between requests for one fault.
const quietPeriod = 10 * time.Second

// subscriptionLimiter spaces the subscriptions for one kind of fault, ever wider while it lasts.
type subscriptionLimiter struct {
	first, longest time.Duration
	wait           time.Duration
	last           time.Time
}

func (p *subscriptionLimiter) allow(now time.Time) bool {
	since := now.Sub(p.last)
	switch {
	case since < p.wait:
		return false
	case since-p.wait > quietPeriod:
		p.wait = p.first
	default:
		p.wait = backoff.Delay(p.wait, p.longest, 1)
	}
	p.last = now
	return true
}
