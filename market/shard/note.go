package shard

import (
	"cmp"
	"context"
	"time"

	"github.com/oddspine/oddspine/market/engine"
)

// OrderTimeout is how long an operator's request waits for its turn at the writer.
const OrderTimeout = 10 * time.Second

// Begun reports whether the shard has begun a term. That of a standby has not.
func (s *Shard) Begun() bool { return s.Watermark().Term != 0 }

// Note puts on the audit list an action that is no command to the engine. A standby has no
// journal to write to, and logs it instead.
func (s *Shard) Note(ctx context.Context, by, action, detail string) error {
	if !s.Begun() {
		s.cfg.Logger.Info("an operator used the standby's store", "by", by, "action", action, "detail", detail)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, OrderTimeout)
	defer cancel()
	_, err := s.Order(ctx, "", engine.Command{By: cmp.Or(by, "unknown"), Note: &engine.Note{Action: action, Detail: detail}})
	return err
}
