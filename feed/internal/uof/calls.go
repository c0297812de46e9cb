package uof

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	"github.com/oddspine/oddspine/feed"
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
	} else {
		s.intake.expect(producer, number(call.Query, "request_id"))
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
