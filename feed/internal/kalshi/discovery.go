package kalshi

import (
	"cmp"
	"context"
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
	seriesDue   map[string]time.Time

	// Of the poll under way: each market that it has found, and whether that is yet
	// to be final; and when the next of them opens, of which Kalshi gives no sign.
	listed   map[string]bool
	nextOpen time.Time
}

func newCatalogue(s *session) *catalogue {
	return &catalogue{session: s, polled: make(chan map[string]bool), named: map[string]bool{}, done: map[string]bool{}, seriesDue: map[string]time.Time{}}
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
	if failed || s.filter.isUnsettled() {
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
			var err error
			switch r.Topic {
			case topicPoll:
				wait = min(wait, pollPause)
			case topicPollSoon:
				wait = min(wait, pollRetry)
			case topicLateResults:
				_, err = c.getWithEvents(ctx, r.IDs, topicResults, (*restMarket).hasResult)
			default:
				err = c.lookUp(ctx, r.IDs, topicResults, func(*reply) {})
			}
			if err != nil && ctx.Err() == nil {
				s.logger.Warn("cannot fetch Kalshi's results", "cause", err) // A later poll asks again.
			}
		}
	}
}

// poll returns the tickers to subscribe to.
func (c *catalogue) poll(ctx context.Context) (map[string]bool, error) {
	s := c.session
	c.listed = map[string]bool{}
	c.nextOpen = time.Time{}
	s.deliver(&feed.Payload{Topic: topicPoll})
	c.listSeries(ctx)
	c.listEvents(ctx)
	c.listTickers(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// An event leaves its series' listing when it pauses or closes, before its result. This also
	// keeps up with the markets of a listing that failed.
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
	end := feed.Payload{Topic: topicPolled}
	if s.filter.hasFailure() {
		end.Data = []byte(partialPoll)
	}
	s.deliver(&end)
	c.followed = c.listed
	c.report()
	return c.followed, nil
}

func (c *catalogue) report() {
	s := c.session
	var report feed.Report
	for _, problem := range s.filter.newProblems() {
		s.logger.Warn("a part of the feed is left out", "cause", problem)
		report.Omit("failed_filter", problem)
	}
	report.State("login", "the key was accepted")
	report.State("discovery", strings.TrimSuffix(fmt.Sprintf("following %d markets; %s", len(c.followed), s.filter.describeProblems()), "; "))
	s.deliver(report.Payload())
}

// list reports whether any of the markets is yet to be final.
func (c *catalogue) list(markets []restMarket) (live bool) {
	for i := range markets {
		m := &markets[i]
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

func (c *catalogue) listSeries(ctx context.Context) {
	f := c.session.filter
	for _, series := range f.series {
		known := f.knows("series", series)
		err := c.pages(ctx, "events", url.Values{
			"series_ticker": {series}, "status": {"open"}, "with_nested_markets": {"true"}, "with_milestones": {"true"}, "limit": {"200"},
		}, topicListing, func(r *reply) {
			for i := range r.Events {
				known = true
				c.list(r.Events[i].Markets)
			}
		})
		if err == nil && !known {
			// A series that is out of season and one that is misspelt list alike.
			_, err = c.get(ctx, []string{"series", series}, nil, "")
		}
		f.note("series", series, err)
	}
}

func (c *catalogue) listEvents(ctx context.Context) {
	for _, event := range c.session.filter.events {
		if c.done[event] {
			continue
		}
		markets, err := c.getEvent(ctx, event, topicReply)
		c.done[event] = !c.list(markets) && len(markets) > 0
		c.session.filter.note("events", event, err)
	}
}

// listTickers fetches each ticker's event once, for its names. From then on the
// ticker is looked up with the others that no listing has.
func (c *catalogue) listTickers(ctx context.Context) {
	f := c.session.filter
	unnamed := slices.DeleteFunc(slices.Clone(f.tickers), func(ticker string) bool { return c.named[ticker] })
	markets, err := c.getWithEvents(ctx, unnamed, topicReply, func(*restMarket) bool { return true })
	c.list(markets)
	for _, ticker := range unnamed {
		if _, listed := c.listed[ticker]; listed {
			f.note("tickers", ticker, nil)
		} else {
			f.note("tickers", ticker, cmp.Or(err, errNotFound))
		}
	}
}
