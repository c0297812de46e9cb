package engine

import (
	"iter"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/step"
)

// Trading is what one message says was matched on one selection.
type Trading = step.Trading

// NoteTrading makes every later Step work out what was matched. That changes no quote.
func (e *Engine) NoteTrading() { e.feeds.NotesTrading = true }

// Traded yields what was matched in the last Step, each with its market's quote, which is valid until the next.
func (e *Engine) Traded() iter.Seq2[*market.Quote, *Trading] {
	return func(yield func(*market.Quote, *Trading) bool) {
		for i := range e.step.Trading {
			t := &e.step.Trading[i]
			if c, s := e.lookUp(t.Market); c != nil && !yield(e.revised.Served(c, &s.Shared), t) {
				return
			}
		}
	}
}

// FeedSettings returns those of a feed, if there is one of that name.
func (e *Engine) FeedSettings(name string) (settings FeedSettings, found bool) {
	f := e.feeds.Get(name)
	if f == nil {
		return settings, false
	}
	return f.Settings, true
}
