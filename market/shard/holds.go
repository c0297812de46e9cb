package shard

import (
	"context"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// HoldReceipt says what a hold or a release did, and where the journal has it.
type HoldReceipt struct {
	Position uint64 `json:"position"`
	engine.HoldOutcome
}

// OrderHold is Order for a command whose action is Hold or Release.
func (s *Shard) OrderHold(ctx context.Context, command engine.Command) (HoldReceipt, error) {
	return order(ctx, s, engine.Input{Kind: engine.Order, Command: &command}, func() HoldReceipt {
		return HoldReceipt{s.position, s.engine.HoldOutcome()}
	})
}

// Holds waits its turn, and lists the holds that bear on a market, or with "" all.
func (s *Shard) Holds(ctx context.Context, marketID string) ([]market.Hold, error) {
	return readInTurn(ctx, s, func(int64) []market.Hold {
		if marketID == "" {
			return s.engine.Holds()
		}
		return s.engine.HoldsOver(marketID)
	})
}

// Stops waits its turn, and lists the holds on everything.
func (s *Shard) Stops(ctx context.Context) ([]market.Hold, error) {
	return readInTurn(ctx, s, func(int64) []market.Hold { return s.engine.Stops() })
}

// Coverage waits its turn, and says what a hold on a market, a selection or an event covers, or would.
func (s *Shard) Coverage(ctx context.Context, scope market.Scope) (engine.Coverage, error) {
	return readInTurn(ctx, s, func(int64) engine.Coverage { return s.engine.Coverage(scope) })
}

// searchTurn is how many markets the writer looks at between two commits.
const searchTurn = 512

// Find returns the first events, markets and selections whose names have the words of a text.
func (s *Shard) Find(ctx context.Context, text string) ([]engine.Found, error) {
	search := engine.NewSearch(text)
	for {
		complete, err := readInTurn(ctx, s, func(int64) bool { return s.engine.Search(search, searchTurn) })
		if err != nil {
			return nil, err
		}
		if complete {
			return search.Found, nil
		}
	}
}
