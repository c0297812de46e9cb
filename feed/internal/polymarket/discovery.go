package polymarket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/link"
)

var errUnknown = errors.New("correct or remove it")

// part is one slug or tag. Each succeeds or fails by itself.
type part struct {
	name  string
	isTag bool
	// pageSize shrinks until a page fits in a message.
	pageSize int
	// known is set once Gamma has had it, and listed once it has answered at all.
	known, listed bool
	// held is its newest list, which stands in for one that fails until its statuses run out.
	held catalogue
	// problem is the last one that was reported.
	problem string
}

func newParts(slugs, tags []string) (parts []*part) {
	for i, name := range slices.Concat(slugs, tags) {
		parts = append(parts, &part{name: name, isTag: i >= len(slugs), pageSize: pageSize})
	}
	return parts
}

// refresh lists the part's markets again.
func (p *part) refresh(ctx context.Context, g *gamma) error {
	fetch := g.named
	unknown := "slugs: Gamma has no event or market"
	if p.isTag {
		fetch = g.tagged
		unknown = "tags: Gamma has no event with the tag"
	}
	found, err := fetch(ctx, p.name, &p.pageSize)
	p.known = p.known || len(found.listings) > 0
	if err == nil && !p.known && p.isTag {
		p.known, err = g.hasTag(ctx, p.name)
	}
	if err != nil {
		return fmt.Errorf("cannot list the markets of %.200q: %w", p.name, err)
	}
	p.listed = true
	if !p.known {
		return fmt.Errorf("%s %.200q: %w", unknown, p.name, errUnknown)
	}
	// A cache may answer with an older list than the one that we hold.
	if !found.asOf.Before(p.held.asOf) {
		p.held = found
	}
	return nil
}

// discover polls Gamma until ctx is done, or it knows none of the slugs and tags.
func (c *connection) discover(ctx context.Context) error {
	first := true
	attempt := func(attemptCtx context.Context, up func()) error {
		for {
			var report feed.Report
			if err := c.refresh(attemptCtx, &report); err != nil {
				return err
			}
			up()
			first = false
			c.publish(ctx, c.newest(), &report)
			select {
			case <-time.After(c.pollInterval):
			case <-c.pollNow:
			case <-ctx.Done():
				return nil
			}
		}
	}
	return link.Reconnect(ctx, c.logger, attempt, func(cause string) {
		if first {
			c.sink.Down("", cause)
		} else {
			c.logger.Warn("markets go stale unless Gamma answers within gamma_max_age", "cause", cause)
		}
	})
}

// refresh fails only if every part does.
func (c *connection) refresh(ctx context.Context, report *feed.Report) error {
	if err := c.gamma.refreshLeagues(ctx); err != nil && ctx.Err() == nil {
		c.logger.Warn("cannot read Gamma's list of sports, so some games may lack a sport or sides", "cause", err)
	}
	problems := make([]error, len(c.parts))
	var passing error
	for i, p := range c.parts {
		problems[i] = p.refresh(ctx, c.gamma)
		if !errors.Is(problems[i], errUnknown) {
			passing = cmp.Or(passing, problems[i])
		}
	}
	if !slices.Contains(problems, nil) {
		return cmp.Or(passing, link.Permanent(problems[0]))
	}
	for i, p := range c.parts {
		was := p.problem
		p.problem = ""
		if problems[i] != nil {
			p.problem = problems[i].Error()
		}
		if p.problem != was && p.problem != "" {
			c.logger.Warn("a part of the feed is left out", "cause", p.problem)
			report.Omit("failed_filter", p.problem)
		}
	}
	return nil
}

// newest returns all the parts' markets in order, each as of its latest reply.
func (c *connection) newest() (all []listing) {
	latest := map[string]listing{}
	for _, p := range c.parts {
		for _, l := range p.held.listings {
			key := l.key()
			best, seen := latest[key]
			if !seen {
				all = append(all, l)
				best = c.latest[key]
			}
			if !l.asOf.Before(best.asOf) {
				best = l
			}
			latest[key] = best
		}
	}
	for i := range all {
		all[i] = latest[all[i].key()]
	}
	c.latest = latest
	return all
}

// problems describes the parts that fail, for the feed's status.
func (c *connection) problems() string {
	var text strings.Builder
	for _, p := range c.parts {
		if p.problem != "" && text.Len() < maxNameBytes {
			text.WriteString("; " + p.problem)
		}
	}
	return text.String()
}

// fetchResults looks up the markets that the decoder misses. It misses them again at
// each poll until the engine drops them, which also brings corrections.
func (c *connection) fetchResults(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.results.Ready():
		}
		for _, request := range c.results.Take() {
			found, err := c.gamma.closed(ctx, request.IDs)
			c.mu.Lock()
			err = errors.Join(err, c.deliverListings("", found))
			c.mu.Unlock()
			if err != nil && ctx.Err() == nil {
				c.logger.Warn("cannot look up the results of closed markets", "cause", err)
			}
		}
	}
}
