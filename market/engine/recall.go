package engine

import (
	"encoding/json"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// recalledFlag, on a packed input's kind, says that the results which it recalled follow it.
const recalledFlag = 0x80

// recall returns the last result of a market that the engine no longer has, or nil. What a writer
// finds is journaled with the input, so that a replay needs no results log.
func (e *Engine) recall(marketID string) *market.Result {
	if e.LastResult == nil {
		for i := range e.recalled {
			if e.recalled[i].Market == marketID {
				return &e.recalled[i]
			}
		}
		return nil
	}
	result := e.LastResult(marketID)
	if result != nil {
		e.step.Recalled = append(e.step.Recalled, *result)
	}
	return result
}

// AppendRecalled adds an Output's Recalled to the input that is packed from an offset to the end of dst.
func AppendRecalled(dst []byte, offset int, recalled []market.Result) ([]byte, error) {
	if len(recalled) == 0 {
		return dst, nil
	}
	body, err := json.Marshal(recalled)
	dst[offset] |= recalledFlag
	return pack.Text(dst, body), err
}

// Served returns a market as it is served, with no expiry, or nil. It is valid until the next call.
func (e *Engine) Served(marketID string) *market.Quote {
	cell, s := e.lookUp(marketID)
	if cell == nil {
		return nil
	}
	return e.revised.Served(cell, &s.Shared)
}
