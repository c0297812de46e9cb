package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/market"
)

// History returns a page of a market's line movement, or market.ErrNoHistory. For the
// next page, ask again with After set to its Next.
func (c *Client) History(ctx context.Context, q market.HistoryQuery) (*market.History, error) {
	if q.Market == "" {
		return nil, fmt.Errorf("%w of a market with no ID", market.ErrNoHistory)
	}
	query := c.pointParameters(q)
	query["selection"] = q.Selections
	var h *market.History
	err := c.readHistory(ctx, "/v1/markets/"+url.PathEscape(q.Market)+"/history?"+query.Encode(), func(reply []byte) (err error) {
		h, err = market.ParseHistory(reply, c.options.View.Format)
		return err
	})
	return h, err
}

func (c *Client) pointParameters(q market.HistoryQuery) url.Values {
	query := url.Values{"format": {c.options.View.Format.String()}}
	for name, n := range map[string]int64{"from": q.From, "to": q.To, "every": q.EveryMS, "limit": int64(q.Limit), "after": int64(q.After)} {
		if n != 0 {
			query.Set(name, strconv.FormatInt(n, 10))
		}
	}
	if q.Newest {
		query.Set("last", cmp.Or(query.Get("limit"), "1000"))
		query.Del("limit")
	}
	return query
}

func (c *Client) readHistory(ctx context.Context, path string, read func(reply []byte) error) error {
	err := c.call(ctx, request{method: http.MethodGet, path: path, timeout: readTimeout, read: read})
	if r, refused := errors.AsType[*Refusal](err); refused && r.Status == http.StatusNotFound {
		if what, ok := strings.CutPrefix(r.Detail, market.ErrNoHistory.Error()); ok {
			return fmt.Errorf("%w%s", market.ErrNoHistory, what)
		}
	}
	return err
}
