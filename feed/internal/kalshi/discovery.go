package kalshi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
)

const (
	maxFollowed = 50_000
	// pollPause is the least time between polls, and pollRetry the most before one
	// that failed or missed something is repeated.
	pollPause = 500 * time.Millisecond
	pollRetry = 5 * time.Second
)

// filter is the markets that the user asked for.
type filter struct {
	series, events, tickers []string
	// unknownTimeout is how long a name may stay unknown: a new market is not served at once.
	unknownTimeout time.Duration
	// found holds each "OPTION: NAME" that Kalshi has ever known. One that goes
	// later has merely been archived.
	found map[string]bool
	// missing lists the others, as of the last poll.
	missing []string
	since   time.Time
}

func (f *filter) note(option, name string, known bool) {
	if key := option + ": " + name; known {
		f.found[key] = true
	} else if !f.found[key] {
		f.missing = append(f.missing, key)
	}
}

// verdict ends the feed once a name has been unknown for too long.
func (f *filter) verdict() error {
	if f.since.IsZero() {
		f.since = time.Now()
	}
	if len(f.missing) == 0 || time.Since(f.since) < f.unknownTimeout {
		return nil
	}
	return link.Permanent(fmt.Errorf("%.500s: not known to Kalshi after %s: correct or remove it", strings.Join(f.missing, ", "), f.unknownTimeout))
}

// catalogue finds the markets to follow on one link, and delivers all that it reads.
type catalogue struct {
	adapter.Inbox
	session *session
	polled  chan map[string]bool
	// followed holds the tickers that the last poll found and that are not yet final.
	followed map[string]bool
	// named holds the option's tickers whose event has been delivered by a poll that
	// succeeded, and done the option's events whose markets are all final.
	named, done map[string]bool

	// Of the poll under way: each market that it has found, and whether that is yet
	// to be final; and when the next of them opens, of which Kalshi gives no sign.
	listed   map[string]bool
	nextOpen time.Time
}

func newCatalogue(s *session) *catalogue {
	return &catalogue{session: s, polled: make(chan map[string]bool), named: map[string]bool{}, done: map[string]bool{}}
}

// keep polls until the link ends. A failure leaves the last poll in force.
func (c *catalogue) keep(ctx context.Context) error {
	s := c.session
	for failed := false; c.idle(ctx, failed); {
		tickers, err := c.poll(ctx)
		if failed = err != nil; failed {
			if ctx.Err() == nil {
				s.logger.Warn("cannot refresh Kalshi's markets", "cause", err)
			}
			continue
		}
		if err := s.filter.verdict(); err != nil {
			return err
		}
		select {
		case c.polled <- tickers:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// idle answers the decoder's requests until a poll is due, or the link has ended.
func (c *catalogue) idle(ctx context.Context, failed bool) (due bool) {
	s := c.session
	began := time.Now()
	wait := s.pollEvery
	if failed || len(s.filter.missing) > 0 {
		wait = min(wait, pollRetry)
	}
	if !c.nextOpen.IsZero() {
		wait = min(wait, time.Until(c.nextOpen)+time.Second)
	}
	for {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(time.Until(began.Add(wait))):
			return true
		case <-c.Ready():
		}
		for _, r := range c.Take() {
			if r.Topic == topicPoll {
				wait = min(wait, pollPause)
			} else if err := c.lookUp(ctx, r.IDs, topicResults, func(*reply) {}); err != nil && ctx.Err() == nil {
				s.logger.Warn("cannot fetch Kalshi's results", "cause", err) // The next poll asks again.
			}
		}
	}
}

// poll returns the tickers to subscribe to.
func (c *catalogue) poll(ctx context.Context) (map[string]bool, error) {
	s := c.session
	c.listed = map[string]bool{}
	c.nextOpen = time.Time{}
	s.filter.missing = nil
	s.deliver(&feed.Payload{Topic: topicPoll})
	for _, step := range []func(context.Context) error{c.listSeries, c.listEvents, c.listTickers} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	// An event leaves its series' listing when it pauses or closes, before its result.
	unlisted := slices.DeleteFunc(slices.Sorted(maps.Keys(c.followed)), func(ticker string) bool {
		_, listed := c.listed[ticker]
		return listed
	})
	if err := c.lookUp(ctx, unlisted, topicReply, func(r *reply) { c.list(r.Markets) }); err != nil {
		return nil, err
	}
	for _, ticker := range s.filter.tickers {
		if _, listed := c.listed[ticker]; listed {
			c.named[ticker] = true
		}
	}
	maps.DeleteFunc(c.listed, func(_ string, live bool) bool { return !live })
	if len(c.listed) > maxFollowed {
		return nil, link.Permanent(fmt.Errorf("series, events and tickers give more than %d markets: split them among feeds", maxFollowed))
	}
	if len(s.filter.missing) > 0 {
		s.logger.Warn("not known to Kalshi", "names", s.filter.missing)
	}
	s.deliver(&feed.Payload{Topic: topicPolled})
	c.followed = c.listed
	return c.followed, nil
}

// list reports whether any of the markets is yet to be final.
func (c *catalogue) list(markets []restMarket) (live bool) {
	for _, m := range markets {
		if !validTicker(m.Ticker) {
			continue
		}
		c.listed[m.Ticker] = m.Status != finalized
		live = live || m.Status != finalized
		if opens := time.UnixMilli(millis(m.OpenTime)); time.Until(opens) > 0 && (c.nextOpen.IsZero() || opens.Before(c.nextOpen)) {
			c.nextOpen = opens
		}
	}
	return live
}

func (c *catalogue) listSeries(ctx context.Context) error {
	f := c.session.filter
	for _, series := range f.series {
		known := f.found["series: "+series]
		err := c.pages(ctx, "events", url.Values{
			"series_ticker": {series}, "status": {"open"}, "with_nested_markets": {"true"}, "with_milestones": {"true"}, "limit": {"200"},
		}, topicListing, func(r *reply) {
			for _, e := range r.Events {
				known = true
				c.list(e.Markets)
			}
		})
		if err == nil && !known {
			// A series that is out of season and one that is misspelt list alike.
			_, err = c.get(ctx, []string{"series", series}, nil, "")
			known = err == nil
			if errors.Is(err, errNotFound) {
				err = nil
			}
		}
		if err != nil {
			return err
		}
		f.note("series", series, known)
	}
	return nil
}

func (c *catalogue) listEvents(ctx context.Context) error {
	for _, event := range c.session.filter.events {
		if c.done[event] {
			continue
		}
		markets, err := c.getEvent(ctx, event, topicReply)
		if err != nil && !errors.Is(err, errNotFound) {
			return err
		}
		c.done[event] = !c.list(markets) && len(markets) > 0
		c.session.filter.note("events", event, err == nil)
	}
	return nil
}

// listTickers fetches each ticker's event once, for its names. From then on the
// ticker is looked up with the others that no listing has.
func (c *catalogue) listTickers(ctx context.Context) error {
	f := c.session.filter
	unnamed := slices.DeleteFunc(slices.Clone(f.tickers), func(ticker string) bool { return c.named[ticker] })
	byEvent := map[string][]string{}
	err := c.lookUp(ctx, unnamed, "", func(r *reply) {
		for _, m := range r.Markets {
			if slices.Contains(unnamed, m.Ticker) {
				byEvent[m.Event] = append(byEvent[m.Event], m.Ticker)
			}
		}
	})
	if err != nil {
		return err
	}
	for event, tickers := range byEvent {
		markets, err := c.getEvent(ctx, event, topicReply+" "+strings.Join(tickers, ","))
		if err != nil && !errors.Is(err, errNotFound) {
			return err
		}
		c.list(slices.DeleteFunc(markets, func(m restMarket) bool { return !slices.Contains(tickers, m.Ticker) }))
	}
	for _, ticker := range unnamed {
		_, listed := c.listed[ticker]
		f.note("tickers", ticker, listed)
	}
	return nil
}
