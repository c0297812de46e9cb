package client

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/market"
)

// resultsPause is how long FollowResults waits at the end of the log, or after a failure.
const resultsPause = 500 * time.Millisecond

// ErrCursorExpired means that results which follow a cursor are past the retention.
var ErrCursorExpired = errors.New("results that follow the cursor are past the retention, and have been deleted")

// Results returns the page of the results log that follows a cursor, or with "" the oldest kept.
// The log's end has been reached when a page is empty and its Next is the cursor given.
func (c *Client) Results(ctx context.Context, after string) (market.ResultsPage, error) {
	query := url.Values{"limit": {pageLimit}}
	if after != "" {
		query.Set("after", after)
	}
	var page market.ResultsPage
	read := func(reply []byte) error {
		var got market.ResultsPage
		if json.Unmarshal(reply, &got) != nil || got.Results == nil || got.Next == "" {
			return errors.New("the reply is not a page of results")
		}
		page = got
		return nil
	}
	err := c.call(ctx, request{method: http.MethodGet, path: "/v1/results?" + query.Encode(), timeout: readTimeout, read: read})
	if r, refused := errors.AsType[*Refusal](err); refused && r.Status == http.StatusGone {
		return page, ErrCursorExpired
	}
	return page, err
}

// FollowResults yields each page that moves the cursor on, and waits for more until ctx is done.
// Store a page's Next in the transaction that settles its results, and each is settled exactly once.
//
// It yields each failure too, and tries again from the same cursor unless the caller breaks. It
// ends after one that trying again cannot mend, such as ErrCursorExpired or a refused token.
func (c *Client) FollowResults(ctx context.Context, after string) iter.Seq2[market.ResultsPage, error] {
	return func(yield func(market.ResultsPage, error) bool) {
		for cursor := after; ; {
			page, err := c.Results(ctx, cursor)
			moved := err == nil && page.Next != cursor
			switch {
			case ctx.Err() != nil:
				return
			case moved:
				cursor = page.Next
				if !yield(page, nil) {
					return
				}
				continue
			case err != nil && (!yield(page, err) || isPermanent(err) || errors.Is(err, ErrCursorExpired)):
				return
			}
			backoff.Sleep(ctx, pauseAfter(err))
		}
	}
}

func pauseAfter(err error) time.Duration {
	if r, refused := errors.AsType[*Refusal](err); refused {
		return max(r.RetryAfter, resultsPause)
	}
	return resultsPause
}
