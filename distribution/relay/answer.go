package relay

import (
	"context"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// answerer implements log.Writer. Without the lease it says nothing at all: a refusal could
// overtake the answer of a writer that has taken over.
type answerer struct{ *Relay }

// Check looks at the lease when the verdict is ready, however long that took.
func (a answerer) Check(check market.Check, reply func(market.Verdict, error)) {
	if !a.Leads() {
		return
	}
	a.cfg.Shard.Check(check, func(verdict market.Verdict, err error) {
		if a.Leads() {
			reply(verdict, err)
		}
	})
}

// Page is the exception, so that a replica can load while the writer answers no checks. It carries its
// term, which the replica checks.
func (a answerer) Page(token uint64, reply func(*record.Page, error)) {
	a.cfg.Shard.Page(token, func(page record.Page, err error) { reply(&page, err) })
}

// historyTimeout is a little under the time for which a gateway waits.
const historyTimeout = 4 * time.Second

// History is left to the writer that leads, whose store has the latest. The shard bounds how many are under way.
func (a answerer) History(query market.HistoryQuery, reply func(*market.History, error)) {
	a.readHistory(func(ctx context.Context) { reply(a.cfg.Shard.History.Query(ctx, query)) })
}

// Lines is answered as History is.
func (a answerer) Lines(request log.LinesRequest, reply func(*market.Lines, error)) {
	a.readHistory(func(ctx context.Context) {
		reply(a.cfg.Shard.History.Lines(ctx, request.Query, request.Feeds, request.Sports))
	})
}

func (a answerer) readHistory(read func(context.Context)) {
	if !a.Leads() {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), historyTimeout)
		defer cancel()
		read(ctx)
	}()
}
