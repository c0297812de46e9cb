package record

import (
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// SearchKey returns a stand-in for a market's Record, with which to search a sorted set. Only ID may be called on it.
func SearchKey(id string) Record {
	var room [scratchBytes]byte
	return Record{body: string(pack.Text(room[:0], id))}
}

// StreamID names the market's stream.
func (r Record) StreamID() string {
	in := unpackerOf(*r.description)
	return in.word()
}

// Deactivates reports whether a selection that is active in an earlier Record of the same roster is not in r.
func (r Record) Deactivates(earlier Record) bool {
	const active = byte(market.SelectionActive)
	for now, was := r.prices(), earlier.prices(); len(now.Rest()) > 0; {
		statusNow, statusWas := now.skipPrices()[0]&^ProjectedSPFlag, was.skipPrices()[0]&^ProjectedSPFlag
		if statusWas == active && statusNow != active {
			return true
		}
	}
	return false
}
