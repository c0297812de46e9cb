package client

import (
	"context"
	"fmt"
	"net/url"

	"github.com/oddspine/oddspine/market"
)

// Lines returns how each bookmaker's main moneyline, spread and total of an event moved, or market.ErrNoHistory. For
// more of a line whose Next is set, ask again with that as Points.After.
func (c *Client) Lines(ctx context.Context, q market.LinesQuery) (*market.Lines, error) {
	if q.Event == "" {
		return nil, fmt.Errorf("%w of an event with no ID", market.ErrNoHistory)
	}
	query := c.pointParameters(q.Points)
	query["bookmaker"] = q.Bookmakers
	query["market_type"] = q.MarketTypes
	var lines *market.Lines
	err := c.readHistory(ctx, "/v1/events/"+url.PathEscape(q.Event)+"/lines?"+query.Encode(), func(reply []byte) (err error) {
		lines, err = market.ParseLines(reply, c.options.View.Format)
		return err
	})
	return lines, err
}
