package shard

import (
	"cmp"
	"context"
	"time"

	"github.com/oddspine/oddspine/market/engine"
)

// OrderTimeout is how long an operator's request waits for its turn at the writer.
const OrderTimeout = 10 * time.Second

// Note puts on the audit list an action that is no command to the engine.
func (s *Shard) Note(ctx context.Context, by, action, detail string) error {
	ctx, cancel := context.WithTimeout(ctx, OrderTimeout)
	defer cancel()
	_, err := s.Order(ctx, "", engine.Command{By: cmp.Or(by, "unknown"), Note: &engine.Note{Action: action, Detail: detail}})
	return err
}
