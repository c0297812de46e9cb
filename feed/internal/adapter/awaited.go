package adapter

const (
	maxAwaited = 100_000
	// awaitForMS is how long a dropped market's result is looked for.
	awaitForMS       = 90 * 24 * 3600_000
	longestLookupGap = 3600_000
)

// Awaited remembers the markets that the engine dropped before they had a result, each with what
// the decoder needs to look it up.
type Awaited struct{ rows *Table[awaitedRow] }

type awaitedRow struct {
	Lookup string `json:"lookup"`
	// Since is 0 until the first call of Due.
	Since   int64 `json:"since,omitempty"`
	AskedAt int64 `json:"asked_at,omitempty"`
}

// NewAwaited adds its table to m.
func NewAwaited(m *Memory) Awaited { return Awaited{NewTable[awaitedRow](m, "awaited")} }

// Add does nothing once 100,000 markets wait.
func (a Awaited) Add(id, lookup string) {
	if a.rows.Len() < maxAwaited {
		*a.rows.Edit(id) = awaitedRow{Lookup: lookup}
	}
}

// Has reports whether a market waits.
func (a Awaited) Has(id string) bool { return a.rows.Get(id) != nil }

// Remove ends a market's wait, if it has one.
func (a Awaited) Remove(id string) { a.rows.Delete(id) }

// Due returns the lookups to make now. Their intervals grow to an hour. After 90 days it gives up on
// a market, and passes it to abandon.
func (a Awaited) Due(now int64, abandon func(id string)) (lookups []string) {
	for id := range a.rows.Keys() {
		row := a.rows.Get(id)
		if row.Since == 0 {
			a.rows.Edit(id).Since = now
		}
		switch waited := now - row.Since; {
		case waited > awaitForMS:
			a.rows.Delete(id)
			abandon(id)
		case now-row.AskedAt >= min(waited/8, longestLookupGap):
			a.rows.Edit(id).AskedAt = now
			lookups = append(lookups, row.Lookup)
		}
	}
	return lookups
}
