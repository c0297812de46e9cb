package polymarket

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// A market gets resyncBurst new books at once, and then one per resyncEvery, so a
	// book that stays crossed or a sequence that we misread cannot cause a storm.
	resyncBurst = 3
	resyncEvery = 5 * time.Second
	// crossingTime is how long after a book a request may still predate it.
	crossingTime = 250 * time.Millisecond
	// maxRetryShift caps the doubling wait for a token that has never had a book.
	maxRetryShift = 3
)

// subscriptions decides what one link subscribes to, and when the link has failed.
// The only way to get a token's book on the link is to subscribe to it anew.
type subscriptions struct {
	*config
	// frame belongs to the reader.
	frame frame

	mu     sync.Mutex
	tokens map[string]*subscription
	// lastPrices is when a book or a price change last came, or else the link was made.
	lastPrices time.Time
	hadBook    bool
}

// target is why a token is wanted.
type target struct {
	market  string
	trading bool
	// second is the other token, whose trades come only to its own subscribers.
	second string
}

type subscription struct {
	target
	// askedAt is zero unless a book is awaited, and bookAt until one has come.
	askedAt, bookAt time.Time
	// misses counts the subscriptions that brought no book.
	misses int
	budget *rate.Limiter
}

// plan lists tokens, and is carried out in this order.
type plan struct{ unsubscribe, subscribe []string }

func (p *plan) renew(token string, sub *subscription, now time.Time) {
	sub.askedAt = now
	p.unsubscribe = append(p.unsubscribe, token, sub.second)
	p.subscribe = append(p.subscribe, token, sub.second)
}

func newSubscriptions(c *config, now time.Time) *subscriptions {
	return &subscriptions{config: c, tokens: map[string]*subscription{}, lastPrices: now}
}

// observe notes a frame. It parses only the few that may hold a book.
func (s *subscriptions) observe(data []byte, now time.Time) {
	var events []event
	if bytes.Contains(data, []byte(`"book"`)) && s.frame.read(data) == nil {
		events = s.frame.events
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes.Contains(data, []byte(`"price_change"`)) {
		s.lastPrices = now
	}
	for i := range events {
		if sub := s.tokens[string(events[i].token.Text)]; sub != nil && events[i].kind.Is("book") {
			sub.askedAt = time.Time{}
			sub.bookAt = now
			sub.misses = 0
			s.lastPrices = now
			s.hadBook = true
		}
	}
}

// follow makes the link's tokens those that are wanted.
func (s *subscriptions) follow(wanted map[string]target, now time.Time) (p plan, err error) {
	if len(wanted) == 0 {
		return p, errEmpty
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for token, sub := range s.tokens {
		if _, ok := wanted[token]; !ok {
			delete(s.tokens, token)
			p.unsubscribe = append(p.unsubscribe, token, sub.second)
		}
	}
	for token, target := range wanted {
		sub := s.tokens[token]
		if sub == nil {
			sub = &subscription{askedAt: now, budget: rate.NewLimiter(rate.Every(resyncEvery), resyncBurst)}
			s.tokens[token] = sub
			p.subscribe = append(p.subscribe, token, target.second)
		} else if target.trading && !sub.trading {
			sub.bookAt = time.Time{}
			sub.misses = 0 // A pause may have emptied its book.
			p.renew(token, sub, now)
		}
		sub.target = target
	}
	return p, nil
}

// resync answers the engine, which asks again for whatever is put off.
func (s *subscriptions) resync(requests []feed.Request, now time.Time) (p plan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range requests {
		for token, sub := range s.tokens {
			_, named := slices.BinarySearch(r.IDs, sub.market)
			if (named || len(r.IDs) == 0) && sub.askedAt.IsZero() && now.Sub(sub.bookAt) >= crossingTime && sub.budget.AllowN(now, 1) {
				p.renew(token, sub, now)
			}
		}
	}
	return p
}

// review deals with books that are overdue, and has a quiet link send them all again:
// that is the only way to tell still markets from a link that is stuck.
func (s *subscriptions) review(now time.Time) (p plan, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var unknown []string
	for token, sub := range s.tokens {
		switch {
		case sub.askedAt.IsZero():
			if now.Sub(s.lastPrices) >= s.maxQuiet {
				p.renew(token, sub, now)
			}
		case !sub.trading || now.Sub(sub.askedAt) < backoff.Delay(s.snapshotTimeout, s.snapshotTimeout<<maxRetryShift, sub.misses):
		case !sub.bookAt.IsZero():
			return p, fmt.Errorf("no new book came within %s of subscribing again", s.snapshotTimeout)
		case !s.hadBook:
			return p, fmt.Errorf("no book came within %s for any of the connection's markets", s.snapshotTimeout)
		default:
			sub.misses++
			if sub.misses == 1 {
				unknown = append(unknown, sub.market)
			}
			p.renew(token, sub, now)
		}
	}
	if len(unknown) > 0 {
		s.logger.Warn("Gamma lists markets for which no book has come; they stay suspended until one does",
			"markets", len(unknown), "first", slices.Min(unknown), "waited", s.snapshotTimeout)
	}
	return p, nil
}
