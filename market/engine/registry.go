package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/record"
)

// stream returns a feed's stream, which it creates on first sight.
func (f *source) stream(name string) *stream {
	if f.latest != nil && f.latest.name == name {
		return f.latest
	}
	i, found := f.search(name)
	if !found {
		s := &stream{feed: f, name: name, Shared: record.Stream{ID: f.Settings.Name + "/" + name}}
		s.Health, s.TopGeneration = failover.Starting(0), f.FirstGeneration
		s.Detector.RequireHandoff = f.Settings.RequireHandoff
		f.streams = slices.Insert(f.streams, i, s)
	}
	f.latest = f.streams[i]
	return f.latest
}

func (f *source) search(name string) (int, bool) {
	return slices.BinarySearchFunc(f.streams, name, func(s *stream, name string) int { return strings.Compare(s.name, name) })
}

// findStream returns the stream with an ID, or nil.
func (e *Engine) findStream(id string) *stream {
	feedName, name, _ := strings.Cut(id, "/")
	if f := e.feeds[feedName]; f != nil {
		if i, found := f.search(name); found {
			return f.streams[i]
		}
	}
	return nil
}

// named returns the stream with a name, or all of them for the empty name.
func (f *source) named(name string) []*stream {
	if name == "" {
		return f.streams
	}
	return []*stream{f.stream(name)}
}

// touchStream has the stream published and saved after this step.
func (e *Engine) touchStream(s *stream) {
	if !s.step.touched {
		s.step = streamStep{touched: true, eventTime: cmp.Or(e.in.Time, s.feed.Now)}
		e.streams = append(e.streams, s)
		e.unsaved.addStream(s)
	}
}

// touch has the market published and saved after this step.
func (e *Engine) touch(m *entry) {
	if !m.touched {
		m.touched = true
		e.markets = append(e.markets, m)
		e.unsaved.addMarket(m)
	}
}

// revisit is touch for the stages that come after the step's markets have been compared.
func (e *Engine) revisit(m *entry) {
	if !m.touched {
		e.touch(m)
		e.compare(m)
	}
}

func (e *Engine) register(m *entry, s *stream) {
	m.slot = e.slots.add(m)
	s.feed.markets[m.ProviderID()] = m
	s.join(m)
}

func (e *Engine) remove(m *entry) {
	delete(m.stream.feed.markets, m.ProviderID())
	m.stream.feed.schedule(m, 0)
	m.stream.feed.decoder.Forget(m.ProviderID())
	m.stream.leave(m)
	e.slots.remove(m.slot)
	if e.canon != nil {
		e.release(m)
	}
	m.removed = true
	e.unsaved.addMarket(m)
	e.announceRemoval(&m.Quote)
}

func (e *Engine) announceRemoval(q *market.Quote) {
	gone := &market.Quote{Market: q.Market}
	gone.Revision, gone.Feed = e.in.Position, q.Feed
	e.out.Updates = append(e.out.Updates, record.Update{Kind: record.QuoteRemoved, Quote: gone})
}

func (s *stream) join(m *entry) {
	m.stream, m.member = s, len(s.members)
	s.members = append(s.members, m)
}

func (s *stream) leave(m *entry) {
	last := len(s.members) - 1
	s.members[m.member], s.members[last].member = s.members[last], m.member
	s.members[last] = nil
	s.members = s.members[:last]
	s.keyset.Set = false
	s.behind.put(m, false)
	s.faulty.put(m, false)
	s.crossed.put(m, false)
}

// byID sorts markets that were found by walking a stream, whose order depends
// on its past and so would differ after a restore.
func byID(markets []*entry) []*entry {
	slices.SortFunc(markets, func(a, b *entry) int { return strings.Compare(a.Quote.Market, b.Quote.Market) })
	return markets
}
