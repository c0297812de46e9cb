package node

import (
	"context"

	"github.com/oddspine/oddspine/cmd/internal/admin"
)

// record puts an action on the audit list. Only a shard's writer has one, so callers log it too.
func (n *Node) record(ctx context.Context, by, action, detail string) {
	if !n.adminRoutes.Load().leading {
		return
	}
	if err := n.shard.Note(ctx, by, action, detail); err != nil {
		n.logger.Warn("an entry may be missing from the audit list", "action", action, "cause", err)
	}
}

func (n *Node) reportWrongTokens(ctx context.Context) error {
	n.admin.Access.WrongTokens.Report(ctx, func(address, detail string) {
		n.logger.Warn("wrong admin tokens were refused", "detail", detail)
		n.record(ctx, address, admin.ActionWrongToken, detail)
	})
	return nil
}
