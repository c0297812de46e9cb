package oddsapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/internal/backoff"
)

// firstRetry is the wait after a scope's first failed poll. It doubles up to the interval.
const firstRetry = 2 * time.Second

// scope is a sport, or with an event that event's props.
type scope struct {
	name, sport, event string
	up, polled         bool
	due                time.Time
	retry              time.Duration
}

// poller polls the scopes of one link, one at a time and the longest due first.
type poller struct {
	*connection
	scopes []*scope
	// discoverAt is when the events with props are next chosen.
	discoverAt time.Time
}

// inherit takes over the scopes of an earlier link, and ends those that are no longer wanted.
func (p *poller) inherit(names []string) error {
	for _, name := range names {
		sport, event, _ := strings.Cut(name, "/")
		s := &scope{name: name, sport: sport, event: event}
		if !slices.Contains(p.sports, sport) || event != "" && len(p.props) == 0 {
			if err := p.end(s); err != nil {
				return err
			}
		} else if event != "" {
			p.scopes = append(p.scopes, s)
		}
	}
	return nil
}

func (p *poller) run(ctx context.Context) (err error) {
	for err == nil {
		next := slices.MinFunc(p.scopes, func(a, b *scope) int { return a.due.Compare(b.due) })
		if len(p.props) > 0 && !p.discoverAt.After(next.due) {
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
	for _, sport := range p.sports {
		events, err := p.api.fixtures(ctx, sport, now.Add(p.propWindow))
		if _, all := errors.AsType[feedWide](err); all || ctx.Err() != nil {
			return err
		} else if err != nil {
			p.logger.Warn("the events for props could not be listed", "sport", sport, "cause", err)
			continue
		}
		if err := p.choose(sport, events[:min(len(events), p.propEvents)]); err != nil {
			return err
		}
	}
	return nil
}

func (p *poller) choose(sport string, events []fixture) error {
	for _, s := range slices.Clone(p.scopes) {
		if s.sport == sport && s.event != "" && !slices.ContainsFunc(events, func(f fixture) bool { return f.ID == s.event }) {
			if err := p.end(s); err != nil {
				return err
			}
		}
	}
	for _, f := range events {
		name := propsScope(sport, f.ID)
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
	markets := p.markets
	path := []string{s.sport, "odds"}
	if s.event != "" {
		markets = p.props
		path = []string{s.sport, "events", s.event, "odds"}
	}
	cost := p.cost(markets)
	if err := p.pay(ctx, s, cost); err != nil {
		return err
	}
	s.due = time.Now().Add(p.interval)
	reply, err := p.api.get(ctx, p.query(markets), path...)
	if refund := cost - billed(reply, cost); refund > 0 {
		if err := p.book(-refund); err != nil {
			return err
		}
	}
	switch _, all := errors.AsType[feedWide](err); {
	case all || ctx.Err() != nil:
		return err
	case errors.Is(err, errEventGone) && s.event != "":
		return p.end(s)
	case err != nil:
		p.suspend(s, err.Error())
		s.retrySoon(p.interval, reply)
		return p.api.checkSports(ctx, p.sports) // An outage is waited out on free calls.
	case json.Valid(reply.Body):
		s.retry = 0
		p.noteMissing(s, reply.Body)
	default:
		s.retrySoon(p.interval, reply)
	}
	return p.deliverTo(s, p.topic, reply.Body)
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
func (p *poller) noteMissing(s *scope, body []byte) {
	if !s.polled && s.event == "" {
		for _, key := range p.bookmakers {
			if !bytes.Contains(body, []byte(`"`+key+`"`)) {
				p.logger.Warn("a bookmaker has no odds on a sport: check bookmakers", "bookmaker", key, "sport", s.sport)
			}
		}
	}
	s.polled = true
}
