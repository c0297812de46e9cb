package canonical

import (
	"github.com/oddspine/oddspine/internal/prefetch"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/market/record"
)

// Prefetch brings the canonical markets of those that p has found into the processor's cache.
func (set *Set) Prefetch(p *stream.Prefetcher) {
	const usual = 64
	sources := make([]*source, 0, usual)
	for _, m := range p.Markets {
		if s := set.Events.placeOf(m).source; s != nil {
			sources = append(sources, s)
		}
	}
	for _, s := range sources {
		prefetch.Slice(&p.Toucher, s.picks)
		prefetch.Value(&p.Toucher, s.canonical)
	}
	packed := make([]record.Record, 0, usual)
	followed := make([]*working, 0, usual)
	for _, s := range sources {
		switch c := s.canonical; {
		case c.current != s:
		case c.working == nil:
			packed = append(packed, c.Stored())
		default:
			followed = append(followed, c.working)
			prefetch.Value(&p.Toucher, c.working)
		}
	}
	record.Prefetch(&p.Toucher, packed)
	for _, w := range followed {
		w.Prefetch(&p.Toucher)
	}
}
