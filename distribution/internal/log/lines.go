package log

import (
	"context"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// LinesRequest asks for an event's main lines, on behalf of a caller who may see only some feeds and sports.
type LinesRequest struct {
	Query market.LinesQuery `json:"query"`
	// An empty list sets no limit.
	Feeds  []string `json:"feeds,omitempty"`
	Sports []string `json:"sports,omitempty"`
}

// Lines asks the writer for a market.Lines as JSON, or fails with market.ErrNoHistory.
func (s *Shard) Lines(ctx context.Context, request LinesRequest, format odds.Format) ([]byte, error) {
	return s.askForHistory(ctx, historyRequest{Lines: &request, Format: format})
}
