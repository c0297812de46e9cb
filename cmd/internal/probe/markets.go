package probe

import (
	"iter"
	"log/slog"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/market"
)

// markets is what a client has seen of each of the feed's markets.
type markets map[string]*marketLife

type marketLife struct {
	event, sport   string
	opened, priced bool
	// reasons are its latest, and interruptions all for which it was suspended after it had opened.
	reasons, interruptions market.Reasons
	status                 market.Status
}

func (m markets) watch(events iter.Seq[client.Event], logger *slog.Logger) {
	announced := false
	for event := range events {
		if event.Kind != client.Changed {
			continue
		}
		life := m[event.Market]
		if life == nil {
			life = &marketLife{}
			m[event.Market] = life
		}
		life.revise(event.Quote)
		if life.opened && !announced {
			announced = true
			logger.Info("the first market has opened", "market", event.Market)
		}
	}
}

func (l *marketLife) revise(q *market.Quote) {
	l.event = q.Event.ProviderID
	l.sport = q.Event.Sport
	l.status = q.Status
	l.reasons = q.Reasons
	if q.Status == market.Suspended && l.opened {
		l.interruptions |= q.Reasons
	}
	if q.Status != market.Open {
		return
	}
	l.opened = true
	for _, s := range q.Selections {
		l.priced = l.priced || len(s.Back)+len(s.Lay) > 0
	}
}

// count returns how many markets pass a test, and the first of them by ID.
func (m markets) count(passes func(*marketLife) bool) tally {
	var t tally
	for id, life := range m {
		if !passes(life) {
			continue
		}
		t.count++
		if t.example == "" || id < t.example {
			t.example = id
		}
	}
	return t
}

// distinct returns the values that markets have, leaving out the empty one.
func (m markets) distinct(value func(*marketLife) string) map[string]bool {
	values := map[string]bool{}
	for _, life := range m {
		values[value(life)] = true
	}
	delete(values, "")
	return values
}
