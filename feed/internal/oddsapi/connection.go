package oddsapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

// receiptWait bounds the wait for a charge to reach the disk.
const receiptWait = 30 * time.Second

// connection implements feed.Connection. It takes no notice of requests for a snapshot:
// every poll is one, and an early one would cost credits.
type connection struct {
	adapter.Inbox
	config
	api    api
	ttl    time.Duration
	topic  string
	logger *slog.Logger
	sink   feed.Sink
	ticket uint64
	// credits is what the provider last said is left.
	credits string
}

// Run implements feed.Connection. A link lasts for as long as the API's free calls work.
func (c *connection) Run(ctx context.Context, sink feed.Sink) error {
	defer c.api.client.Close()
	c.sink = sink
	c.logger.Info("polling", "interval", c.interval, "ttl", c.ttl, "monthly_credits", c.budget.Credits)
	if c.ttl <= c.interval {
		c.logger.Warn("the ttl is no longer than the interval, so markets will go stale between polls")
	}
	if c.limits.game > 0 && c.limits.game < c.interval+sourceRefresh {
		c.logger.Warn("polls are too far apart to keep markets fresh, so they will go stale in between: "+
			"poll more often (monthly_credits, interval), or raise max_age to accept older prices",
			"interval", c.interval, "max_age", c.limits.game)
	}
	if c.limits.inPlay > 0 && c.limits.inPlay <= c.interval {
		c.logger.Warn("markets in play will be stale for part of each interval: poll more often (monthly_credits, interval)",
			"interval", c.interval, "in_play_max_age", c.limits.inPlay)
	}
	return link.Reconnect(ctx, c.logger, c.runLink, func(cause string) { sink.Down("", cause) })
}

func (c *connection) runLink(ctx context.Context, up func()) error {
	listed, reply, err := c.api.sports(ctx)
	if err != nil {
		return err
	}
	sports, unknown := c.offeredSports(listed)
	if len(sports) == 0 {
		return link.Permanent(errors.New(unknown.Omissions[0].Example))
	}
	up()
	p := &poller{connection: c, offered: sports}
	for _, sport := range sports {
		c.sink.Up(sport.key)
		p.scopes = append(p.scopes, &scope{name: sport.key, sport: sport, up: true})
	}
	c.credits = "" // A report of them may have been discarded with the link before.
	if err := cmp.Or(c.deliver(unknown.Payload()), c.reportCredits(reply)); err != nil {
		return err
	}
	r, err := c.charge(ctx, 0)
	if err != nil {
		return err
	}
	if err := p.inherit(r.Scopes); err != nil {
		return err
	}
	return p.run(ctx)
}

// offeredSports returns those of the feed's sports that the provider lists, and a report of the others.
func (c *connection) offeredSports(listed []listedSport) (sports []sport, unknown feed.Report) {
	listed = append(listed, listedSport{Key: upcoming})
	for _, s := range c.sports {
		if i := slices.IndexFunc(listed, func(l listedSport) bool { return l.Key == s.key }); i >= 0 {
			sports = append(sports, s.fitted(listed[i].HasOutrights))
			continue
		}
		problem := fmt.Sprintf("the provider has no sport %.60q: check sports", s.key)
		c.logger.Warn("a sport is left out", "cause", problem)
		unknown.Omit("unknown_sport", problem)
	}
	return sports, unknown
}

// reportCredits passes on what a reply, which may be nil, says of the plan's credits.
func (c *connection) reportCredits(reply *rest.Reply) error {
	if reply == nil {
		return nil
	}
	left := reply.Header.Get("X-Requests-Remaining")
	if left == c.credits {
		return nil
	}
	c.credits = left
	var report feed.Report
	state := func(name, text string) {
		if credits, err := strconv.ParseFloat(text, 64); err == nil {
			report.State(name, strconv.FormatFloat(credits, 'f', -1, 64))
		}
	}
	state("credits_left", left)
	state("credits_used", reply.Header.Get("X-Requests-Used"))
	return c.deliver(report.Payload())
}

func (c *connection) omit(cause, example string) error {
	var report feed.Report
	report.Omit(cause, example)
	return c.deliver(report.Payload())
}

func (c *connection) deliver(p *feed.Payload) error {
	if err := c.sink.Deliver(p); err != nil {
		return fmt.Errorf("stopped polling: %w", err)
	}
	return nil
}

// book enters a cost in the decoder's account, or with a negative one a refund.
func (c *connection) book(cost int) error {
	c.ticket++
	data, _ := json.Marshal(charge{c.budget, c.ticket, int64(cost)}) // It has only numbers.
	return c.deliver(&feed.Payload{Topic: creditTopic, Data: data})
}

// charge books a cost, and waits until the outcome is on disk.
func (c *connection) charge(ctx context.Context, cost int) (receipt, error) {
	if err := c.book(cost); err != nil {
		return receipt{}, err
	}
	for deadline := time.After(receiptWait); ; {
		select {
		case <-ctx.Done():
			return receipt{}, ctx.Err()
		case <-deadline:
			return receipt{}, errors.New("the writer has not recorded the credits for a poll")
		case <-c.Ready():
		}
		for _, request := range c.Take() {
			var r receipt
			if request.Topic == creditTopic && json.Unmarshal(request.Resume, &r) == nil && r.Ticket == c.ticket {
				return r, nil
			}
		}
	}
}
