package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market"
)

// cached is a provider whose HTTP API may stand behind a cache.
type cached interface {
	// pauseBehindCache pauses a market and returns its ID in the service. From then on a cache
	// answers every call, whatever its query, with what it held before and an Age header.
	pauseBehindCache() string
	// cachedReplies counts the cache's answers that show the market.
	cachedReplies() int
}

// divisible is a provider whose feed has parts, such as sports or tags, that fail singly.
type divisible interface {
	// addBadPart adds a part that the provider refuses to what feed returns. It returns what
	// an operator must be told, in the log or the feed's status.
	addBadPart() string
}

// conformWhereItApplies runs the scenarios whose hooks the provider has.
func conformWhereItApplies(t *testing.T, start func(*testing.T) provider) {
	t.Run("cached reply", func(t *testing.T) {
		t.Parallel()
		p := start(t)
		cache, ok := p.(cached)
		if !ok {
			t.Skip("the provider has no cache")
		}
		pausedBehindCache(serve(t, p), cache)
	})
	t.Run("one bad part", func(t *testing.T) {
		t.Parallel()
		p := start(t)
		parts, ok := p.(divisible)
		if !ok {
			t.Skip("the feed has no parts")
		}
		message := parts.addBadPart()
		carriesOnWithoutPart(serve(t, p), message)
	})
}

func pausedBehindCache(s *service, cache cached) {
	s.awaitRight()
	var id string
	s.alter(func() { id = cache.pauseBehindCache() })
	s.await("the paused market suspended", func() bool { return s.sub.Quote(id).Status == market.Suspended })
	enough := cache.cachedReplies() + 4
	s.await("more replies from the cache", func() bool {
		if s.sub.Quote(id).Status == market.Open {
			s.t.Errorf("a cached reply reopened %s", id)
		}
		return cache.cachedReplies() >= enough
	})
}

func carriesOnWithoutPart(s *service, message string) {
	s.awaitRight()
	s.await("a report of "+message, func() bool {
		// The log escapes quotation marks.
		told := strings.ReplaceAll(s.logged(), `\"`, `"`) + fmt.Sprintf("%+v", s.status())
		return strings.Contains(told, message)
	})
	s.change(delivered)
	s.awaitRight()
	s.wantUsable()
	s.wantNoSecret()
}
