package shard

import (
	"encoding/json"
	"errors"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/ledger"
	"github.com/oddspine/oddspine/market/record"
)

// maxQuotesBytes bounds the quotes kept with one check. Past it, each has only its best prices.
const maxQuotesBytes = 512 << 10

var errNotOnRecord = errors.New("JetStream has not confirmed that the check is on record")

// durable returns the position of the last commit whose sync has ended, even before Begin.
func (s *Shard) durable() uint64 { return max(s.Watermark().Position, s.opened) }

func (s *Shard) openLedgers() (err error) {
	keep := s.cfg.Retention
	s.Checks = ledger.OpenChecks(ledger.Config{Store: s.store, Durable: s.durable, Keep: keep.Checks})
	if s.Results, err = ledger.OpenResults(ledger.Config{Store: s.store, Durable: s.durable, Keep: keep.Results}); err != nil {
		return err
	}
	s.engine.LastResult = s.lastResult
	return ledger.Upgrade(s.engine, s.Results, s.Checks)
}

// lastResult rides out a damaged file, which must not stop live traffic.
func (s *Shard) lastResult(marketID string) *market.Result {
	result, err := s.Results.Of(marketID)
	if err != nil {
		s.cfg.Logger.Error("cannot read a market's last result", "market", marketID, "cause", err)
	}
	return result
}

// keepEvidence adds an input's results or its check to their ledgers, within its own commit.
func (s *Shard) keepEvidence(in *engine.Input, out *engine.Output) error {
	if in.Kind != engine.Checked {
		return s.Results.Note(s.engine, out, s.clock.wall)
	}
	quotes, bytes := s.judgedQuotes(in, 0)
	if bytes > maxQuotesBytes {
		quotes, _ = s.judgedQuotes(in, 1)
	}
	return s.Checks.Put(in, quotes)
}

// judgedQuotes returns the quote of each of a check's bets, in the bet's format, or null if it has none.
func (s *Shard) judgedQuotes(in *engine.Input, depth int) (quotes []json.RawMessage, bytes int) {
	bets := in.Record.Check.Legs
	if len(bets) == 0 {
		bets = []market.Check{in.Record.Check}
	}
	quotes = make([]json.RawMessage, len(bets))
	for i := range bets {
		if q := s.engine.Served(bets[i].Market); q != nil {
			q.ExpiresAt = in.Time + min(s.engine.ValidUntil(q.Feed)-in.Uptime, record.ValidityMS)
			quotes[i] = q.AppendJSON(nil, market.View{Format: bets[i].Format, Depth: depth})
			bytes += len(quotes[i])
		}
	}
	return quotes, bytes
}

// onceOnRecord holds back the verdict on a check that is journaled at *position until JetStream has it too.
func (s *Shard) onceOnRecord(position *uint64, reply func(market.Verdict, error)) func(market.Verdict, error) {
	return func(verdict market.Verdict, err error) {
		if err != nil {
			reply(verdict, err)
			return
		}
		judged := s.clock.uptime()
		s.Checks.AfterCopy(*position, func(confirmed bool) {
			if !confirmed || s.clock.uptime()-judged > maxRecordWaitMS {
				reply(market.Verdict{}, errNotOnRecord)
				return
			}
			reply(verdict, nil)
		})
	}
}

// maxRecordWaitMS is how long a verdict stays good while it waits for JetStream. A gateway waits no longer.
const maxRecordWaitMS = 1000
