package book

import "github.com/oddspine/oddspine/internal/prefetch"

// Prefetch touches what the Published points to. It should be in the cache itself.
func (p *Published) Prefetch(t *prefetch.Toucher) {
	t.Text(p.Quote.Market)
	prefetch.Slice(t, p.Quote.Selections)
}

// Prefetch touches what the Market points to. It should be in the cache itself.
func (m *Market) Prefetch(t *prefetch.Toucher) {
	m.Published.Prefetch(t)
	prefetch.Slice(t, m.selections)
}

// PrefetchLadders follows Prefetch.
func (m *Market) PrefetchLadders(t *prefetch.Toucher) {
	const most = 4
	for i := range min(len(m.selections), len(m.Quote.Selections), most) {
		t.Text(m.selections[i].id)
		prefetch.Slice(t, m.selections[i].sides[0])
		prefetch.Slice(t, m.Quote.Selections[i].Back)
	}
}
