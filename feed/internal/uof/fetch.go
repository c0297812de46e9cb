package uof

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	describeEvery = 6 * time.Hour
	parallelCalls = 8
	// A schedule is read when more than scheduleFrom fixtures are wanted at once, and at most once in scheduleEvery.
	scheduleFrom  = 40
	scheduleEvery = 10 * time.Minute
	// pageEvents is half of what the API allows, so that a page holds the writer up for less.
	pageEvents = 500
	maxPages   = 400
)

// fetchDescriptions takes the variants first, so that none is asked for by itself in vain.
func (s *session) fetchDescriptions(ctx context.Context) error {
	for ctx.Err() == nil {
		wait := describeEvery
		for _, file := range []string{"variants.xml", "markets.xml"} {
			_, again, err := s.fetch(ctx, topicReply, s.request("descriptions", s.language, file))
			if err != nil {
				return err
			}
			if again {
				wait = s.pace
			}
		}
		backoff.Sleep(ctx, wait)
	}
	return nil
}

// schedule delivers the fixtures of many events, and returns their resources.
type schedule func(ctx context.Context) (covered map[string]bool, err error)

// fetchNames serves one inbox, so that live events wait behind no others.
func (s *session) fetchNames(ctx context.Context, inbox *adapter.Inbox, readSchedule schedule) error {
	for scheduledAt := (time.Time{}); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-inbox.Ready():
		}
		wanted := takeIDs(inbox)
		if countFixtures(wanted) > scheduleFrom && time.Since(scheduledAt) > scheduleEvery {
			scheduledAt = time.Now()
			covered, err := readSchedule(ctx)
			if err != nil {
				return err
			}
			wanted = slices.DeleteFunc(append(wanted, takeIDs(inbox)...), func(resource string) bool { return covered[resource] })
		}
		if err := s.fetchEach(ctx, inbox, wanted); err != nil {
			return err
		}
	}
}

func takeIDs(inbox *adapter.Inbox) (ids []string) {
	for _, r := range inbox.Take() {
		ids = append(ids, r.IDs...)
	}
	return ids
}

func countFixtures(resources []string) (count int) {
	for _, resource := range resources {
		if strings.HasPrefix(resource, resourceOf(ofFixture, "")) {
			count++
		}
	}
	return count
}

// fetchEach puts back in the inbox what may come at another try.
func (s *session) fetchEach(ctx context.Context, inbox *adapter.Inbox, resources []string) error {
	var failed atomic.Bool
	calls, callCtx := errgroup.WithContext(ctx)
	calls.SetLimit(parallelCalls)
	for _, resource := range resources {
		calls.Go(func() error {
			again, err := s.fetchResource(callCtx, resource)
			if again {
				failed.Store(true)
				inbox.Ask(feed.Request{IDs: []string{resource}})
			}
			return err
		})
	}
	err := calls.Wait()
	if err == nil && failed.Load() {
		backoff.Sleep(ctx, s.alive)
	}
	return err
}

// fetchResource makes do with the cached fixture of an event that has no other.
func (s *session) fetchResource(ctx context.Context, resource string) (again bool, err error) {
	topic := topicReply + "?" + url.Values{"for": {resource}}.Encode()
	body, again, err := s.fetch(ctx, topic, s.request(s.pathOf(resource)...))
	if urn, changed := strings.CutPrefix(resource, resourceOf(ofChangedFixture, "")); changed && body == nil && !again && err == nil {
		return s.fetchResource(ctx, resourceOf(ofFixture, urn))
	}
	return again, err
}

func (c *connection) pathOf(resource string) []string {
	switch kind, id, _ := strings.Cut(resource, " "); {
	case kind == ofProfile:
		return []string{"sports", c.language, profileFolder(id), id, "profile.xml"}
	case kind == ofVariant:
		number, variant, _ := strings.Cut(id, "/")
		return []string{"descriptions", c.language, "markets", number, "variants", variant}
	case kind == ofChangedFixture && !c.replay:
		return []string{"sports", c.language, "sport_events", id, "fixture_change_fixture.xml"}
	default:
		return []string{"sports", c.language, "sport_events", id, "fixture.xml"}
	}
}

func (s *session) readLiveSchedule(ctx context.Context) (covered map[string]bool, err error) {
	covered = map[string]bool{}
	page, _, err := s.fetch(ctx, topicReply, s.request("sports", s.language, "schedules", "live", "schedule.xml"))
	noteScheduled(page, covered)
	return covered, err
}

// readPrematchSchedule stops at a page that fails or brings nothing new. What it leaves is fetched singly.
func (s *session) readPrematchSchedule(ctx context.Context) (covered map[string]bool, err error) {
	covered = map[string]bool{}
	call := s.request("sports", s.language, "schedules", "pre", "schedule.xml")
	for i := range maxPages {
		call.Query = url.Values{"start": {fmt.Sprint(i * pageEvents)}, "limit": {fmt.Sprint(pageEvents)}}
		page, _, err := s.fetch(ctx, topicReply, call)
		before := len(covered)
		noteScheduled(page, covered)
		if err != nil || len(covered) == before {
			return covered, err
		}
	}
	return covered, nil
}

// noteScheduled adds the fixtures of a page, unless that is unreadable.
func noteScheduled(page []byte, covered map[string]bool) {
	var p parser
	var urns []string
	p.scanner.Reset(page)
	for p.scanner.Next() {
		if string(p.scanner.Name) == "sport_event" {
			urns = append(urns, string(p.attribute("id")))
		}
	}
	if p.scanner.Err() != nil {
		return
	}
	for _, urn := range urns {
		covered[resourceOf(ofFixture, urn)] = true
	}
}

// fetch delivers names, and returns them. It reports whether a failure may pass, and its error ends the link.
func (s *session) fetch(ctx context.Context, topic string, call rest.Request) (body []byte, again bool, err error) {
	if ctx.Err() != nil {
		return nil, false, nil // The decoder asks again on the next link.
	}
	answer, err := s.namesAPI.Do(ctx, call)
	if err == nil {
		err = answer.Err()
	}
	if err == nil {
		return answer.Body, false, s.deliver(&feed.Payload{Topic: topic, Data: answer.Body})
	}
	if ctx.Err() != nil {
		return nil, false, nil
	}
	again = answer == nil || answer.Status == http.StatusTooManyRequests || answer.Status >= http.StatusInternalServerError
	if !again && call.Path[0] == "descriptions" && len(call.Path) == 3 {
		err = fmt.Errorf("check language, which is %q: %w", s.language, err)
	}
	s.cfg.Logger.Warn("some names are missing, and odds flow without them", "cause", err, "retrying", again)
	return nil, again, s.omit(unavailableNames, err.Error())
}
