package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// How long each gateway has to answer.
const (
	readTimeout  = 10 * time.Second
	checkTimeout = 3 * time.Second
)

const pageLimit = "500"

var missing = regexp.MustCompile(`^there is no (market|event|history)`)

// Market returns a market's quote, or ErrNotFound. Nothing renews its ExpiresAt.
func (c *Client) Market(ctx context.Context, id string) (*market.Quote, error) {
	if id == "" {
		return nil, fmt.Errorf("market %w: the ID is empty", ErrNotFound)
	}
	var q *market.Quote
	err := c.call(ctx, request{
		method: http.MethodGet, path: "/v1/markets/" + url.PathEscape(id) + "?" + c.query.Encode(), timeout: readTimeout,
		read: func(reply []byte) (err error) {
			q, err = market.ParseQuote(reply, c.options.View.Format)
			return err
		},
	})
	if isMissing(err) {
		return nil, fmt.Errorf("market %w: %.200q", ErrNotFound, id)
	}
	return q, err
}

// isMissing tells what the gateway does not have from the 404 of a wrong URL.
func isMissing(err error) bool {
	r, refused := errors.AsType[*Refusal](err)
	return refused && r.Status == http.StatusNotFound && missing.MatchString(r.Detail)
}

// Markets yields the quotes that a filter picks, in order of ID, and fetches
// pages as it goes. An error is the last thing that it yields.
func (c *Client) Markets(ctx context.Context, filter Filter) iter.Seq2[*market.Quote, error] {
	m := filter.matcher()
	candidates := c.listed(ctx, &m)
	if len(m.Markets) > 0 && len(m.Events)+len(m.Sports)+len(m.Feeds) == 0 {
		candidates = c.named(ctx, m.Markets)
	}
	return func(yield func(*market.Quote, error) bool) {
		for q, err := range candidates {
			if err != nil {
				yield(nil, err)
				return
			}
			if traits := record.TraitsOf(q); m.Matches(&traits) && !yield(q, nil) {
				return
			}
		}
	}
}

func (c *Client) named(ctx context.Context, ids []string) iter.Seq2[*market.Quote, error] {
	return func(yield func(*market.Quote, error) bool) {
		for _, id := range ids {
			if q, err := c.Market(ctx, id); !errors.Is(err, ErrNotFound) && !yield(q, err) {
				return
			}
		}
	}
}

func (c *Client) listed(ctx context.Context, m *protocol.Matcher) iter.Seq2[*market.Quote, error] {
	query := maps.Clone(c.query)
	narrow(query, m)
	return paged(ctx, c, "/v1/markets", query, c.parseMarkets)
}

// pageParser reads the reply to a request for the page after an ID.
type pageParser[T any] func(reply []byte, after string) (items []T, next string, err error)

// paged yields the items of one page after another. An error is the last thing that it yields.
func paged[T any](ctx context.Context, c *Client, path string, first url.Values, parse pageParser[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := maps.Clone(first)
		query.Set("limit", pageLimit)
		var items []T
		var next string
		read := func(reply []byte) (err error) {
			items, next, err = parse(reply, query.Get("after"))
			return err
		}
		for {
			if err := c.call(ctx, request{method: http.MethodGet, path: path + "?" + query.Encode(), timeout: readTimeout, read: read}); err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			query.Set("after", next)
		}
	}
}

func (c *Client) parseMarkets(reply []byte, after string) (quotes []*market.Quote, next string, err error) {
	var page struct {
		Markets []json.RawMessage `json:"markets"`
		Next    string            `json:"next"`
	}
	if json.Unmarshal(reply, &page) != nil || page.Markets == nil || page.Next != "" && page.Next == after {
		return nil, "", errors.New("the reply is not the next page of markets")
	}
	quotes = make([]*market.Quote, len(page.Markets))
	for i := 0; i < len(quotes) && err == nil; i++ {
		quotes[i], err = market.ParseQuote(page.Markets[i], c.options.View.Format)
	}
	return quotes, page.Next, err
}

// Check asks the writer whether a bet can be struck now. An error means no bet,
// and comes with a Verdict that is not accepted. The price is read in the
// check's own Format, whatever the Client's is.
func (c *Client) Check(ctx context.Context, check market.Check) (market.Verdict, error) {
	if err := check.Validate(); err != nil {
		return market.Verdict{}, err
	}
	body, err := json.Marshal(check)
	if err != nil {
		return market.Verdict{}, err
	}
	var verdict market.Verdict
	read := func(reply []byte) error {
		var v market.Verdict
		if json.Unmarshal(reply, &v) != nil || v.Reason == "" {
			return errors.New("the reply is not a verdict")
		}
		refused := func(leg market.Verdict) bool { return !leg.Accepted }
		if v.Accepted && (v.Reason != market.OK || len(v.Legs) != len(check.Legs) || slices.ContainsFunc(v.Legs, refused)) {
			return errors.New("the verdict contradicts itself")
		}
		verdict = v
		return nil
	}
	timeout := checkTimeout
	if check.Wait {
		timeout += market.MaxCheckWait
	}
	// A check strikes no bet, so it is safe to put to one gateway after another.
	err = c.call(ctx, request{method: http.MethodPost, path: "/v1/check", body: body, timeout: timeout, read: read})
	return verdict, err
}

type request struct {
	method, path string
	body         []byte
	timeout      time.Duration
	// read takes the body of a 200.
	read func(reply []byte) error
}

func (c *Client) call(ctx context.Context, r request) error {
	return c.tryEach(func(i int) (final bool, err error) {
		if err = c.callOne(ctx, c.gateways[i], &r); err == nil {
			return true, nil
		}
		return ctx.Err() != nil || isPermanent(err) || isMissing(err), atGateway(c.gateways[i], err)
	})
}

func (c *Client) callOne(ctx context.Context, gateway string, r *request) error {
	token, err := c.tokens.get(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, r.timeout, fmt.Errorf("timed out after %v", r.timeout))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, r.method, gateway+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	req.Header = bearer(token)
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	reply, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return c.tokens.afterFailure(token, readRefusal(reply))
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes+1))
	if err != nil {
		return err
	}
	if len(body) > maxReplyBytes {
		return fmt.Errorf("the reply is larger than %d MiB: ask for less depth", maxReplyBytes>>20)
	}
	return r.read(body)
}
