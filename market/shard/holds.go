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
