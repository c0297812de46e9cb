package betfair

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	catalogueBatch = 200
	// catalogueEvery gathers the markets for a call. After a failure it doubles, up to
	// refetchAfter.
	catalogueEvery = 250 * time.Millisecond
	// refetchAfter spaces the calls about one market, which in play is defined anew at
	// every suspension.
	refetchAfter = time.Minute
	// catalogueTries bounds the calls for a market that the catalogue does not have.
	catalogueTries = 3
)

// nameFetcher fetches names for one link, beside its reader. No failure here stops prices.
type nameFetcher struct {
	adapter.Inbox
	session *session
	client  *rest.Client
	sink    feed.Sink
	logger  *slog.Logger
	markets map[string]fetch
}

// fetch is a market that wants names, or that has had them within refetchAfter.
type fetch struct {
	triesLeft int
	notBefore time.Time
}

// run returns why the link must end.
func (n *nameFetcher) run(ctx context.Context) error {
	n.markets = map[string]fetch{}
	for failures := 0; backoff.Sleep(ctx, backoff.Delay(catalogueEvery, refetchAfter, failures)); {
		ids := n.due(time.Now())
		if len(ids) == 0 {
			continue
		}
		body, err := n.call(ctx, ids)
		if err != nil {
			failures++
			if err := n.reportFailure(ctx, err); err != nil {
				return err
			}
			continue
		}
		failures = 0
		err = deliver(n.sink, &feed.Payload{Topic: catalogueTopic, Data: body})
		if report := n.noteFetched(ids, body); err == nil && !report.IsZero() {
			err = deliver(n.sink, report.Payload())
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// reportFailure returns an error only for what ends the link.
func (n *nameFetcher) reportFailure(ctx context.Context, failure error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	cause := n.session.secrets.Redact(failure.Error())
	n.logger.Warn("markets are without names for now", "cause", cause)
	return omit(n.sink, "catalogue_failed", cause)
}

func (n *nameFetcher) due(now time.Time) (ids []string) {
	for _, r := range n.Take() {
		for _, id := range r.IDs {
			if f, known := n.markets[id]; known || len(n.markets) < maxUnnamed {
				n.markets[id] = fetch{catalogueTries, f.notBefore}
			}
		}
	}
	for id, f := range n.markets {
		switch {
		case now.Before(f.notBefore):
		case f.triesLeft == 0:
			delete(n.markets, id)
		case len(ids) < catalogueBatch:
			ids = append(ids, id)
		}
	}
	return ids
}

// noteFetched returns a report of the markets that it gives up on.
func (n *nameFetcher) noteFetched(ids []string, body []byte) (report feed.Report) {
	for _, id := range ids {
		f := fetch{n.markets[id].triesLeft - 1, time.Now().Add(refetchAfter)}
		if bytes.Contains(body, []byte(`"`+id+`"`)) {
			f.triesLeft = 0
		} else if f.triesLeft == 0 {
			report.Omit("market_without_names", id)
		}
		n.markets[id] = f
	}
	return report
}

func (n *nameFetcher) call(ctx context.Context, ids []string) ([]byte, error) {
	token, err := n.session.token(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := n.client.Do(ctx, rest.Request{
		Method: http.MethodPost, Header: n.session.header(token, "application/json"), Once: true,
		Body: encode(struct {
			Filter     marketFilter `json:"filter"`
			Projection []string     `json:"marketProjection"`
			MaxResults int          `json:"maxResults"`
		}{marketFilter{MarketIDs: ids}, []string{"EVENT", "COMPETITION", "RUNNER_DESCRIPTION"}, len(ids)}),
	})
	if err != nil {
		return nil, err
	}
	if reply.Err() == nil {
		return reply.Body, nil
	}
	code := wire.Find(wire.Find(wire.Find(reply.Body, "detail").Text, "APINGException").Text, "errorCode")
	if code.Is("INVALID_SESSION_INFORMATION") || code.Is("NO_SESSION") {
		n.session.expire(token)
	}
	return nil, fmt.Errorf("%w %.60s", reply.Err(), code.Text)
}
