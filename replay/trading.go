package replay

import (
	"cmp"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// Trading is what one message says was matched on one selection.
type Trading struct {
	*engine.Trading
	// Quote is the market's, and is valid only during the call that it is passed to.
	Quote *market.Quote
	// Time is the message's ingest time.
	Time   int64
	Origin Origin
}

// emitTrading hands on what was matched in an engine's last step. An input with no time is dated as its quotes are.
func emitTrading(e *engine.Engine, in *engine.Input, emit func(Trading) error) error {
	for q, t := range e.Traded() {
		if err := emit(Trading{t, q, cmp.Or(in.Time, t.EventTime, q.IngestTime), Origin{in.Payload.File, in.Payload.Line}}); err != nil {
			return err
		}
	}
	return nil
}
