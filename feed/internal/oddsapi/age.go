package oddsapi

import (
	"math"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
)

const (
	// How often the provider itself refreshes a market, at the slowest.
	sourceRefresh, outrightRefresh = time.Minute, 5 * time.Minute
	// longestUnpolled caps the default maximum age: a small budget makes no price fresher.
	longestUnpolled = 4 * time.Minute
	// defaultInPlayMaxAge is a little over two of the provider's refreshes in play. A market that
	// its bookmaker has suspended stays listed for many minutes, and only its age shows that.
	defaultInPlayMaxAge = 90 * time.Second
	longestMaxAge       = 365 * 24 * time.Hour

	never = math.MaxInt64
)

// ageLimits say how long after its last_update a price stays open. 0 is no limit.
type ageLimits struct {
	game, outright time.Duration
	// inPlay applies as well once the event has started.
	inPlay time.Duration
}

func defaultAgeLimits(ttl time.Duration) ageLimits {
	unpolled := min(ttl, longestUnpolled)
	return ageLimits{game: unpolled + sourceRefresh, outright: unpolled + outrightRefresh, inPlay: defaultInPlayMaxAge}
}

func readAgeLimits(o *adapter.Options, defaults ageLimits) ageLimits {
	limits := defaults
	if o.Text("max_age", "") != "" {
		limits.game = o.Duration("max_age", 0, 0, longestMaxAge)
		limits.outright = limits.game
	}
	if limits.game == 0 {
		limits.inPlay = 0
	}
	limits.inPlay = o.Duration("in_play_max_age", limits.inPlay, 0, longestMaxAge)
	return limits
}

// staleAt returns when a price goes stale, or never. A price from before the start does not
// outlast it, since bookmakers withdraw theirs then and the API is slow to show that.
func (l ageLimits) staleAt(updatedMS, startMS int64, isOutright bool) int64 {
	maxAge := l.game
	if isOutright {
		maxAge = l.outright
	}
	at := expiry(updatedMS, maxAge)
	switch {
	case startMS == 0 || maxAge <= 0 && l.inPlay <= 0:
		return at
	case updatedMS < startMS:
		return min(at, startMS)
	}
	return min(at, expiry(updatedMS, l.inPlay))
}

func expiry(updatedMS int64, maxAge time.Duration) int64 {
	if maxAge <= 0 {
		return never
	}
	return updatedMS + maxAge.Milliseconds() + 1
}
