package client

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/oddspine/oddspine/market"
)

// A link is dead after this long without a frame. Heartbeats come every second
// once it is synced; before that, the gateway may still be loading.
const (
	longestSilence     = 3 * time.Second
	longestSyncSilence = 10 * time.Second
)

var errSlept = errors.New("the machine slept, or its clock was set forward")

// fault says why a link cannot be trusted now, if so. It goes by the clocks alone,
// because timers are late in a process that was stopped, and old frames may be
// waiting there.
func (l *link) fault(now instant) error {
	timeout := longestSyncSilence
	if l.clock.known() {
		timeout = longestSilence
	}
	switch {
	case now.sleptSince(l.heard):
		return errSlept
	case now.steady.Sub(l.heard.steady) >= timeout:
		return fmt.Errorf("silent for %v", timeout)
	}
	return nil
}

// renewal is what the last heartbeat to name a feed said of it. It is laid over
// a quote when that is read, so a heartbeat costs nothing per market.
type renewal struct {
	expiresAt int64
	step      uint64
	// told is the kind of the last event about the feed.
	told Kind
}

// quote returns a market's quote with its latest expiry, or nil.
func (v *view) quote(id string) *market.Quote {
	h, ok := v.markets[id]
	if !ok {
		return nil
	}
	expiresAt := h.quote.ExpiresAt
	if r := v.link.feeds[h.quote.Feed]; r.step > h.step {
		expiresAt = r.expiresAt
	} else if h.step <= v.link.since {
		// It was set on an earlier connection, perhaps by another clock.
		expiresAt = 0
	}
	if expiresAt == h.quote.ExpiresAt {
		return h.quote
	}
	renewed := *h.quote
	renewed.ExpiresAt = expiresAt
	return &renewed
}

// usable lets no quote outlast its feed, though its own expiry may be later, because
// no event would tell of its end.
func (v *view) usable(id, selection string, now time.Time) (*market.Quote, bool) {
	q := v.quote(id)
	if q == nil || !v.link.clock.known() || v.link.halted {
		return q, false
	}
	at := v.link.clock.at(now)
	r, named := v.link.feeds[q.Feed]
	return q, q.Usable(selection, at) && (!named || at.UnixMilli() < r.expiresAt)
}

// reviewFeeds reports the feeds that have expired or been renewed, and returns
// how long it is until the next one runs out, or 0 if none will.
func (v *view) reviewFeeds(now time.Time) (next time.Duration) {
	for _, feed := range slices.Sorted(maps.Keys(v.link.feeds)) {
		r := v.link.feeds[feed]
		state := Expired
		if left := time.UnixMilli(r.expiresAt).Sub(v.link.clock.at(now)); left > 0 {
			state = Renewed
			if next == 0 || left < next {
				next = left
			}
		}
		if state != r.told {
			r.told = state
			v.link.feeds[feed] = r
			v.emit(Event{Kind: state, Feed: feed})
		}
	}
	return next
}
