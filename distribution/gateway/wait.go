package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/market"
)

// maxWaitingChecks bounds the checks that sit out a bet delay on one gateway.
const maxWaitingChecks = 4096

// judgeAndWait judges a check once, or with Wait twice. It waits here, so the writer knows nothing of it.
func (g *Gateway) judgeAndWait(ctx context.Context, scope *protocol.Scope, check market.Check) (market.Verdict, error) {
	if !check.Wait {
		return g.judgeInTime(ctx, scope, check)
	}
	defer g.waitingChecks.Add(-1)
	if g.waitingChecks.Add(1) > maxWaitingChecks {
		return market.Verdict{}, errors.New("too many checks are waiting out a bet delay")
	}
	verdict, err := g.judgeInTime(ctx, scope, check)
	if err != nil || !verdict.Accepted {
		return verdict, err
	}
	if verdict.BetDelayMS > market.MaxCheckWait.Milliseconds() {
		return market.Verdict{}, fmt.Errorf("the bet delay is %d ms, and a check waits at most %v", verdict.BetDelayMS, market.MaxCheckWait)
	}
	if !backoff.Sleep(ctx, time.Duration(verdict.BetDelayMS)*time.Millisecond) {
		return market.Verdict{}, ctx.Err()
	}
	check.Wait = false // On record, that tells the final verdict from the first.
	return g.judgeInTime(ctx, scope, check)
}

func (g *Gateway) judgeInTime(ctx context.Context, scope *protocol.Scope, check market.Check) (market.Verdict, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	return g.judgeWithin(ctx, scope, check)
}
