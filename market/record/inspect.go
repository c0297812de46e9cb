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
	id, _ := textAt(*r.description, 0)
	return id
}

// Deactivates reports whether a selection that is active in an earlier Record of the same roster is not in r.
func (r Record) Deactivates(earlier Record) bool {
	const active = byte(market.SelectionActive)
	now, was := bytesOf(r.body), bytesOf(earlier.body)
	for nowAt, wasAt := r.pricesAt(), earlier.pricesAt(); nowAt < len(now) && wasAt < len(was); {
		if was[wasAt]&^ProjectedSPFlag == active && now[nowAt]&^ProjectedSPFlag != active {
			return true
		}
		nowAt = afterPrices(now, nowAt)
		wasAt = afterPrices(was, wasAt)
	}
	return false
}
