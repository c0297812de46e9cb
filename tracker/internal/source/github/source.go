// Package github reports the new issues and pull requests of repositories.
//
// A quiet repository costs one conditional request a poll. When GitHub says that
// a limit is reached, all polls wait together. The token goes to the configured
// API and nowhere else.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

const (
	// The query never changes, so that an ETag stays good.
	listQuery = "?direction=desc&per_page=100&sort=created&state=all"
	// maxPages bounds one poll. The next one goes on from there.
	maxPages = 10
	// goneWait spares the quota, which every 404 counts against.
	goneWait = time.Hour
)

// Source polls GitHub.
type Source struct{ api *api }

// New checks cfg and returns a Source. It does no I/O.
func New(cfg Config, logger *slog.Logger, registry prometheus.Registerer, options ...resilient.Option) (*Source, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	return &Source{newAPI(cfg, logger, registry, options)}, nil
}

// Batch implements source.Source. The API takes one repository at a time.
func (*Source) Batch() int { return 1 }

// Poll implements source.Source.
func (s *Source) Poll(ctx context.Context, watches []source.Watch) []source.Result {
	results := make([]source.Result, len(watches))
	for i, w := range watches {
		results[i] = s.poll(ctx, w)
	}
	return results
}

type state struct {
	source.Life
	// Newest is nil until the baseline is taken.
	Newest *mark  `json:"newest,omitempty"`
	ETag   string `json:"etag,omitempty"`
	// MovedTo is the route of the list, once the repository has been renamed.
	MovedTo string   `json:"moved_to,omitempty"`
	Backlog *backlog `json:"backlog,omitempty"`
}

// backlog is the older part of a burst that was too long for one poll.
type backlog struct {
	Next  string `json:"next"`
	After mark   `json:"after"`
	// Before is the number of the last item read. Newer items push it, and those
	// above it, on to later pages.
	Before int64 `json:"before"`
}

func (s *Source) poll(ctx context.Context, w source.Watch) source.Result {
	name, err := w.Address.Repository()
	if err != nil {
		return source.Failed(err)
	}
	st, err := source.Load[state](w.Cursor)
	if err != nil {
		return source.Failed(err)
	}
	st.Follow(w)
	fresh, err := s.advance(ctx, name, &st)
	if errors.Is(err, errGone) {
		// Another repository may take the name.
		st.MovedTo = ""
		st.ETag = ""
		st.Backlog = nil
		events := st.Lost(w.Address, name)
		result := source.Found(st, events)
		result.Reminder = st.Reminder(w.Address, name)
		result.Wait = goneWait
		return result
	}
	if err != nil {
		return source.Failed(fmt.Errorf("GitHub: %w", err))
	}
	st.Seen()
	return source.Found(st, events(w.Address, fresh))
}

// advance returns the items that st had not seen, and brings it up to date.
func (s *Source) advance(ctx context.Context, name string, st *state) ([]issue, error) {
	route := cmp.Or(st.MovedTo, "/repos/"+name+"/issues") + listQuery
	if b := st.Backlog; b != nil {
		first, err := s.api.list(ctx, b.Next, "")
		if errors.Is(err, errBadPage) {
			first, err = s.api.list(ctx, route, "")
		}
		if err != nil {
			return nil, err
		}
		return s.gather(ctx, first, *b, st)
	}
	first, err := s.api.list(ctx, route, st.ETag)
	if err != nil {
		return nil, err
	}
	if first.movedTo != "" {
		st.MovedTo = first.movedTo
	}
	if first.unchanged {
		return nil, nil
	}
	before := st.Newest
	st.ETag = first.etag
	st.Newest = newest(before, first.issues)
	if before == nil {
		if st.Followed == 0 {
			return nil, nil
		}
		// No number is known yet, so the time alone decides. GitHub counts in whole seconds.
		before = &mark{Number: math.MaxInt64, CreatedAt: time.Unix(st.Followed-1, 0)}
	}
	return s.gather(ctx, first, backlog{After: *before}, st)
}

// gather reads back from a page until it meets an item that is not new.
func (s *Source) gather(ctx context.Context, p page, span backlog, st *state) (fresh []issue, err error) {
	st.Backlog = nil
	for pages := 1; ; pages++ {
		caughtUp := p.next == "" || len(p.issues) == 0
		for _, item := range p.issues {
			if !item.isAfter(span.After) {
				caughtUp = true
			} else if span.Before == 0 || item.Number < span.Before {
				fresh = append(fresh, item)
			}
		}
		if caughtUp {
			return fresh, nil
		}
		if pages == maxPages {
			span.Next = p.next
			if len(fresh) > 0 {
				span.Before = fresh[len(fresh)-1].Number
			}
			st.Backlog = &span
			return fresh, nil
		}
		if p, err = s.api.list(ctx, p.next, ""); err != nil {
			return nil, err
		}
	}
}
