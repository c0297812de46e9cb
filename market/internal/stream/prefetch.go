package stream

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/prefetch"
	"github.com/oddspine/oddspine/market/record"
)

// Prefetcher brings the markets of the next few payloads into the processor's cache. It changes nothing.
type Prefetcher struct {
	prefetch.Toucher
	// Markets are those that it has found.
	Markets []*Market

	unpacked []*Working
	packed   []record.Record
}

// Fetch does nothing for a feed whose decoder cannot tell what a payload is about.
func (p *Prefetcher) Fetch(f *Feed, payloads [][]byte) {
	clear(p.Markets)
	p.Markets = p.Markets[:0]
	previewer, can := f.decoder.(feed.Previewer)
	if !can {
		return
	}
	t := &f.set.Markets
	for _, data := range payloads {
		if m := t.index.Likely(t.idOf(f, previewer.LikelyMarket(data))); m != nil {
			p.Markets = append(p.Markets, m)
		}
	}
	for _, m := range p.Markets {
		prefetch.Value(&p.Toucher, m)
	}
	for _, m := range p.Markets {
		if m.working == nil {
			p.packed = append(p.packed, m.Stored())
		} else {
			p.unpacked = append(p.unpacked, m.working)
			prefetch.Value(&p.Toucher, m.working)
		}
	}
	record.Prefetch(&p.Toucher, p.packed)
	for _, w := range p.unpacked {
		w.Prefetch(&p.Toucher)
	}
	for _, w := range p.unpacked {
		w.PrefetchLadders(&p.Toucher)
	}
	clear(p.packed)
	clear(p.unpacked)
	p.packed = p.packed[:0]
	p.unpacked = p.unpacked[:0]
}
