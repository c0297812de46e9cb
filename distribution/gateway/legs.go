package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
)

// judgeWithin answers for a market outside a scope as the writer does for one that it lacks.
func (g *Gateway) judgeWithin(ctx context.Context, scope *protocol.Scope, check market.Check) (market.Verdict, error) {
	if scope == nil {
		return g.judge(ctx, check)
	}
	if len(check.Legs) == 0 {
		sighting, seen := g.view.Sight(check.Market, scope)
		if !seen {
			return unknownMarket, g.doubt(ctx, scope, check.Market)
		}
		verdict, err := g.judge(ctx, check)
		if err != nil {
			return verdict, err
		}
		return g.confirm(ctx, sighting, verdict)
	}
	var places []int
	var sightings []view.Sighting
	part := market.Check{Ref: check.Ref, Meta: check.Meta, Wait: check.Wait}
	for i, leg := range check.Legs {
		if sighting, seen := g.view.Sight(leg.Market, scope); seen {
			places = append(places, i)
			sightings = append(sightings, sighting)
			part.Legs = append(part.Legs, leg)
		} else if err := g.doubt(ctx, scope, leg.Market); err != nil {
			return market.Verdict{}, err
		}
	}
	verdicts := slices.Repeat([]market.Verdict{unknownMarket}, len(check.Legs))
	if len(places) == 0 {
		return market.Combine(verdicts), nil
	}
	if len(places) < len(check.Legs) {
		part.Ref = "" // The record would say that a multiple was accepted which was not.
	}
	judged, err := g.judge(ctx, part)
	for n := 0; n < len(places) && err == nil; n++ {
		verdicts[places[n]], err = g.confirm(ctx, sightings[n], judged.Legs[n])
	}
	return market.Combine(verdicts), err
}

var unknownMarket = market.Verdict{Reason: market.UnknownMarket}

// confirm withholds a verdict on a market that had left the scope by the time that it was
// judged. The writer can be ahead of the replica by a failover.
func (g *Gateway) confirm(ctx context.Context, sighting view.Sighting, verdict market.Verdict) (market.Verdict, error) {
	var stayed, known bool
	err := poll(ctx, func() bool {
		stayed, known = sighting.Stayed(verdict.Revision)
		return known
	})
	switch {
	case err != nil:
		return market.Verdict{}, errors.New("the gateway is too far behind the writer to apply the token's limits")
	case !stayed:
		return unknownMarket, nil
	}
	return verdict, nil
}

// judge puts a check to the writer that owns its market. A multiple goes to each writer that
// owns a leg, which judges all of its own at one position.
func (g *Gateway) judge(ctx context.Context, check market.Check) (market.Verdict, error) {
	if len(check.Legs) == 0 {
		shard, err := g.writerOf(ctx, check.Market)
		if err != nil {
			return market.Verdict{}, err
		}
		return shard.Check(ctx, check)
	}
	places := map[*log.Shard][]int{}
	for i := range check.Legs {
		shard, err := g.writerOf(ctx, check.Legs[i].Market)
		if err != nil {
			return market.Verdict{}, err
		}
		places[shard] = append(places[shard], i)
	}
	verdicts := make([]market.Verdict, len(check.Legs))
	group, ctx := errgroup.WithContext(ctx)
	for shard, legs := range places {
		part := market.Check{Ref: check.Ref, Meta: check.Meta, Wait: check.Wait}
		for _, i := range legs {
			part.Legs = append(part.Legs, check.Legs[i])
		}
		group.Go(func() error {
			verdict, err := shard.Check(ctx, part)
			if err != nil {
				return err
			}
			if len(verdict.Legs) != len(legs) {
				return fmt.Errorf("a writer judged %d of %d legs", len(verdict.Legs), len(legs))
			}
			for n, i := range legs {
				verdicts[i] = verdict.Legs[n]
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return market.Verdict{}, err
	}
	return market.Combine(verdicts), nil
}
