package oddsapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// firstRetry is the wait after a scope's first failed poll. It doubles up to the interval.
	firstRetry = 2 * time.Second
	// mistakeWait is the wait after the provider has refused what a scope asks for.
	mistakeWait = 10 * time.Minute
)

// scope is a sport, or with an event that event's props.
type scope struct {
	name, event string
	sport       sport
	up, polled  bool
	due         time.Time
	retry       time.Duration
	// asOf is when the provider wrote the last reply that was used, at the earliest.
	asOf time.Time
}

// poller polls the scopes of one link, one at a time and the longest due first.
type poller struct {
	*connection
	offered []sport
	scopes  []*scope
	// discoverAt is when the events with props are next chosen.
	discoverAt time.Time
}

// inherit takes over the scopes of an earlier link, and ends those that are no longer wanted.
func (p *poller) inherit(names []string) error {
	for _, name := range names {
		key, event, _ := strings.Cut(name, "/")
		s := &scope{name: name, event: event}
		i := slices.IndexFunc(p.offered, func(offered sport) bool { return offered.key == key })
		if i < 0 || event != "" && len(p.offered[i].props) == 0 {
			if err := p.end(s); err != nil {
				return err
			}
		} else if event != "" {
			s.sport = p.offered[i]
			p.scopes = append(p.scopes, s)
		}
	}
	return nil
}

func (p *poller) run(ctx context.Context) (err error) {
	for err == nil {
		next := slices.MinFunc(p.scopes, func(a, b *scope) int { return a.due.Compare(b.due) })
		if !p.discoverAt.After(next.due) {
			if err = sleepUntil(ctx, p.discoverAt); err == nil {
				err = p.discover(ctx)
			}
		} else if err = sleepUntil(ctx, next.due); err == nil {
			err = p.poll(ctx, next)
		}
	}
	return err
}

func sleepUntil(ctx context.Context, t time.Time) error {
	backoff.Sleep(ctx, time.Until(t))
	return ctx.Err()
}

// discover gives each sport's earliest events a scope for their props, and ends the rest.
func (p *poller) discover(ctx context.Context) error {
	now := time.Now()
	p.discoverAt = now.Add(p.interval)
	for _, sport := range p.offered {
		if len(sport.props) == 0 {
			continue
		}
		events, err := p.api.fixtures(ctx, sport.key, now.Add(p.propWindow))
		if err == nil {
			err = p.choose(sport, events[:min(len(events), p.propEvents)])
		} else if !endsLink(ctx, err) {
			p.logger.Warn("the events for props could not be listed", "sport", sport.key, "cause", err)
			err = p.omit("events_not_listed", err.Error())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *poller) choose(sport sport, events []fixture) error {
	for _, s := range slices.Clone(p.scopes) {
		if s.sport.key == sport.key && s.event != "" && !slices.ContainsFunc(events, func(f fixture) bool { return f.ID == s.event }) {
			if err := p.end(s); err != nil {
				return err
			}
		}
	}
	for _, f := range events {
		name := propsScope(sport.key, f.ID)
		if !slices.ContainsFunc(p.scopes, func(s *scope) bool { return s.name == name }) {
			p.scopes = append(p.scopes, &scope{name: name, sport: sport, event: f.ID, due: time.Now()})
		}
	}
	return nil
}

// end makes a scope's markets absent, so that they close and its stream can be dropped.
func (p *poller) end(s *scope) error {
	p.scopes = slices.DeleteFunc(p.scopes, func(other *scope) bool { return other == s })
	if err := p.deliverTo(s, endTopic, nil); err != nil {
		return err
	}
	p.sink.Down(s.name, s.name+" is polled no more")
	if first := p.scopes[0]; first.up {
		p.sink.Up(first.name) // Or operators would go on seeing that cause as the feed's.
	}
	return nil
}

func (p *poller) deliverTo(s *scope, topic string, data []byte) error {
	if !s.up {
		s.up = true
		p.sink.Up(s.name)
	}
	return p.deliver(&feed.Payload{Stream: s.name, Topic: topic, Data: data})
}

func (p *poller) suspend(s *scope, cause string) {
	s.up = false
	p.sink.Down(s.name, cause)
}

// poll returns an error only for what ends the link.
func (p *poller) poll(ctx context.Context, s *scope) error {
	markets := s.sport.markets
	path := []string{s.sport.key, "odds"}
	if s.event != "" {
		markets = s.sport.props
		path = []string{s.sport.key, "events", s.event, "odds"}
	} else if err := p.pollScores(ctx, s); err != nil {
		return err
	}
	cost := p.cost(markets)
	if err := p.pay(ctx, s, cost); err != nil {
		return err
	}
	s.due = time.Now().Add(p.interval)
	reply, err := p.call(ctx, cost, p.query(markets), path...)
	if err != nil {
		return p.fail(ctx, s, reply, err)
	}
	if reply.Age() > 0 && reply.AsOf().Before(s.asOf) {
		return p.omit("cached_reply", fmt.Sprintf("%s: a cache gave a reply that is older than the last one, by its age of %s", s.name, reply.Age()))
	}
	s.asOf = reply.AsOf()
	if !json.Valid(reply.Body) {
		s.retrySoon(p.interval, reply)
		return p.deliverTo(s, p.topic, reply.Body)
	}
	s.retry = 0
	if err := p.noteMissing(s, reply.Body); err != nil {
		return err
	}
	return p.deliverTo(s, p.topic, reply.Body)
}

// call makes one that has been paid for, and gives back what the provider does not bill.
func (p *poller) call(ctx context.Context, cost int, query url.Values, path ...string) (*rest.Reply, error) {
	reply, refused := p.api.get(ctx, query, path...)
	err := p.reportCredits(reply)
	if refund := cost - billed(reply, cost); refund > 0 && err == nil {
		err = p.book(-refund)
	}
	if err != nil {
		return nil, feedWide{err}
	}
	return reply, refused
}

func endsLink(ctx context.Context, err error) bool {
	_, all := errors.AsType[feedWide](err)
	return all || ctx.Err() != nil
}

// fail deals with a poll that brought no odds. Its reply may be nil.
func (p *poller) fail(ctx context.Context, s *scope, reply *rest.Reply, err error) error {
	if endsLink(ctx, err) {
		return err
	}
	if errors.Is(err, errEventGone) && s.event != "" {
		return p.end(s)
	}
	p.suspend(s, err.Error())
	if mistake, is := errors.AsType[scopeMistake](err); is {
		s.due = time.Now().Add(max(mistakeWait, p.interval))
		p.logger.Warn("the provider refuses a poll", "scope", s.name, "cause", mistake)
		return p.omit("refused_poll", s.name+": "+mistake.advice)
	}
	s.retrySoon(p.interval, reply)
	_, _, err = p.api.sports(ctx) // An outage is waited out on free calls.
	return err
}

// pollScores fetches a sport's scores ahead of its odds, if a game has started. A failure leaves the odds alone.
func (p *poller) pollScores(ctx context.Context, s *scope) error {
	if !s.sport.scores || s.retry > 0 {
		return nil
	}
	started, err := p.api.fixtures(ctx, s.sport.key, time.Now())
	if len(started) > 0 {
		if err := p.pay(ctx, s, scoresCost); err != nil {
			return err
		}
		var reply *rest.Reply
		reply, err = p.call(ctx, scoresCost, url.Values{}, s.sport.key, "scores")
		if err == nil {
			return p.deliver(&feed.Payload{Stream: s.name, Topic: scoresTopic, Data: reply.Body})
		}
	}
	if err == nil || endsLink(ctx, err) {
		return err
	}
	return p.omit("scores_failed", err.Error())
}

// retrySoon schedules the next poll after a failed one, whose reply may be nil.
func (s *scope) retrySoon(interval time.Duration, reply *rest.Reply) {
	s.retry = backoff.Delay(max(s.retry, firstRetry/2), interval, 1)
	wait := s.retry
	if reply != nil {
		wait = max(wait, reply.RetryAfter())
	}
	s.due = time.Now().Add(wait)
}

// pay waits until the budget has covered a cost.
func (p *poller) pay(ctx context.Context, s *scope, cost int) error {
	for {
		r, err := p.charge(ctx, cost)
		if err != nil || r.WaitMS == 0 {
			return err
		}
		wait := time.Duration(r.WaitMS) * time.Millisecond
		if wait > p.ttl-p.interval || !s.polled && wait > time.Second {
			p.suspend(s, fmt.Sprintf("monthly_credits allows the next poll in %s", wait.Round(time.Second)))
		}
		if err := sleepUntil(ctx, time.Now().Add(wait)); err != nil {
			return err
		}
	}
}

// noteMissing reports the bookmakers that a sport's first reply lacks, since the API
// takes one that it does not know in silence.
func (p *poller) noteMissing(s *scope, body []byte) error {
	isFirst := !s.polled && s.event == ""
	s.polled = true
	if !isFirst {
		return nil
	}
	for _, key := range p.bookmakers {
		if bytes.Contains(body, []byte(`"`+key+`"`)) {
			continue
		}
		p.logger.Warn("a bookmaker has no odds on a sport: check bookmakers", "bookmaker", key, "sport", s.name)
		if err := p.omit("bookmaker_without_odds", fmt.Sprintf("%s has none on %s: check bookmakers", key, s.name)); err != nil {
			return err
		}
	}
	return nil
}
