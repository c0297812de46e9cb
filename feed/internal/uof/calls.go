package uof

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	describeEvery = 6 * time.Hour
	parallelCalls = 8
)

func (s *session) requestRecoveries(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.recoveries.Ready():
		}
		for _, r := range s.recoveries.Take() {
			for _, query := range r.IDs {
				if err := s.requestRecovery(ctx, r.Stream, query); err != nil {
					return err
				}
			}
		}
	}
}

// requestRecovery calls once, and tells the decoder if that started nothing.
func (s *session) requestRecovery(ctx context.Context, producer, query string) error {
	call := s.request(s.folders[producer], "recovery", "initiate_request")
	call.Method = http.MethodPost
	call.Once = true
	call.Query, _ = url.ParseQuery(query) // The decoder wrote it.
	if urn := call.Query.Get("event"); urn != "" {
		call.Path = []string{s.folders[producer], "odds", "events", urn, "initiate_request"}
		call.Query.Del("event")
	}
	if s.node != 0 {
		call.Query.Set("node_id", fmt.Sprint(s.node))
	}
	var sent atomic.Bool
	answer, err := s.controlAPI.Do(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }}), call)
	if err != nil {
		return s.reportRefusal(producer, query, sent.Load(), err)
	}
	if err := answer.Err(); err != nil {
		return s.reportRefusal(producer, query, false, err)
	}
	s.cfg.Logger.Info("asked for a recovery", "producer", producer, "query", query)
	return nil
}

// decline gives back the quota of requests that were meant for an earlier link.
func (s *session) decline(requests []feed.Request) error {
	for _, r := range requests {
		for _, query := range r.IDs {
			if err := s.reportRefusal(r.Stream, query, false, errors.New("the link was lost first")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) reportRefusal(producer, query string, unsure bool, cause error) error {
	topic := topicRefused + "?" + query + "&producer=" + producer
	if unsure {
		topic += "&unsure"
	}
	return s.deliver(&feed.Payload{Topic: topic, Data: []byte(cause.Error())})
}

// fetchDescriptions takes the variants first, so that none is asked for by itself in vain.
func (s *session) fetchDescriptions(ctx context.Context) error {
	for ctx.Err() == nil {
		wait := describeEvery
		for _, file := range []string{"variants.xml", "markets.xml"} {
			again, err := s.fetch(ctx, "descriptions", s.language, file)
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

func (s *session) fetchNames(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.names.Ready():
		}
		var failed atomic.Bool
		calls, callCtx := errgroup.WithContext(ctx)
		calls.SetLimit(parallelCalls)
		for _, r := range s.names.Take() {
			for _, resource := range r.IDs {
				calls.Go(func() error {
					again, err := s.fetch(callCtx, s.pathOf(resource)...)
					if again {
						failed.Store(true)
						s.names.Ask(feed.Request{Topic: askNames, IDs: []string{resource}})
					}
					return err
				})
			}
		}
		if err := calls.Wait(); err != nil {
			return err
		}
		if failed.Load() {
			backoff.Sleep(ctx, s.alive)
		}
	}
}

func (c *connection) pathOf(resource string) []string {
	switch kind, id, _ := strings.Cut(resource, " "); kind {
	case ofProfile:
		return []string{"sports", c.language, profileFolder(id), id, "profile.xml"}
	case ofVariant:
		number, variant, _ := strings.Cut(id, "/")
		return []string{"descriptions", c.language, "markets", number, "variants", variant}
	default:
		return []string{"sports", c.language, "sport_events", id, "fixture.xml"}
	}
}

// fetch delivers names. It reports whether a failure may pass, and its error ends the link.
func (s *session) fetch(ctx context.Context, path ...string) (again bool, err error) {
	if ctx.Err() != nil {
		return false, nil // The decoder asks again on the next link.
	}
	answer, err := s.namesAPI.Do(ctx, s.request(path...))
	if err == nil {
		if err = answer.Err(); err == nil {
			return false, s.deliver(&feed.Payload{Topic: topicReply, Data: answer.Body})
		}
	}
	if ctx.Err() != nil {
		return false, nil
	}
	again = answer == nil || answer.Status == http.StatusTooManyRequests || answer.Status >= http.StatusInternalServerError
	s.cfg.Logger.Warn("some names are missing, and odds flow without them", "cause", err, "retrying", again)
	return again, nil
}
