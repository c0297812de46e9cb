package shard

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

// Check queues a check behind all that its markets' feeds have sent so far. It does
// not block, and reply must not: it is called once, when the state that the
// verdict rests on is durable. A check that has a Ref also waits until it is on record.
func (s *Shard) Check(check market.Check, reply func(market.Verdict, error)) {
	if err := check.Validate(); err != nil {
		reply(market.Verdict{}, err)
		return
	}
	var position uint64
	if check.Ref != "" {
		reply = s.onceOnRecord(&position, reply)
	}
	it := requestFor(func(uptime int64) market.Verdict {
		verdict := s.judge(&check, uptime)
		position = s.position
		return verdict
	}, reply)
	feedName, _ := normalizer.SplitMarketID(check.Market)
	// Only the engine knows which feed a canonical market follows.
	it.request.route = func() []string { return s.feedsOf(&check) }
	s.queue.ask(feedName, it)
}

func (s *Shard) feedsOf(check *market.Check) (feeds []string) {
	if len(check.Legs) == 0 {
		feedName, _ := normalizer.SplitMarketID(check.Market)
		return []string{cmp.Or(s.engine.FeedOf(check.Market), feedName)}
	}
	for i := range check.Legs {
		feeds = append(feeds, s.feedsOf(&check.Legs[i])...)
	}
	slices.Sort(feeds)
	return slices.Compact(feeds)
}

func (s *Shard) judge(check *market.Check, uptime int64) market.Verdict {
	verdict := s.engine.Check(check, uptime)
	if check.Ref != "" {
		in := engine.Input{Kind: engine.Checked, Uptime: uptime, Record: &engine.Record{Check: *check, Verdict: verdict}}
		in.Time, _ = s.clock.read()
		_ = s.step(&in) // The engine refuses no record.
	}
	return verdict
}
