package oddsapi

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Event is a game, in the shape that the API gives it.
type Event struct {
	ID         string      `json:"id"`
	Sport      string      `json:"sport_key"`
	League     string      `json:"sport_title"`
	Start      time.Time   `json:"commence_time"`
	Home       string      `json:"home_team"`
	Away       string      `json:"away_team"`
	Bookmakers []Bookmaker `json:"bookmakers,omitzero"`
	// HomeScore and AwayScore are empty before the game starts.
	HomeScore string `json:"-"`
	AwayScore string `json:"-"`
}

// Bookmaker is one bookmaker's markets on an event.
type Bookmaker struct {
	Key     string   `json:"key"`
	Title   string   `json:"title"`
	Link    string   `json:"link,omitempty"`
	Markets []Market `json:"markets"`
}

// Market is the outcomes under one key.
type Market struct {
	Key string `json:"key"`
	// LastUpdate is the time of the call if it is zero.
	LastUpdate time.Time `json:"last_update"`
	Outcomes   []Outcome `json:"outcomes"`
}

// Outcome is one price, in decimal odds.
type Outcome struct {
	Name        string      `json:"name"`
	Description string      `json:"description,omitempty"`
	Price       json.Number `json:"price"`
	Point       json.Number `json:"point,omitempty"`
	BetLimit    json.Number `json:"bet_limit,omitempty"`
}

// view returns the part of e that q asks for, and how many market keys that has.
func (e Event) view(q query) (view Event, keys int) {
	view = e
	found := map[string]bool{}
	view.Bookmakers = []Bookmaker{}
	for _, b := range e.Bookmakers {
		if len(q.bookmakers) > 0 && !slices.Contains(q.bookmakers, b.Key) {
			continue
		}
		var markets []Market
		for _, m := range b.Markets {
			if m.LastUpdate.IsZero() {
				m.LastUpdate = time.Now().UTC().Truncate(time.Second)
			}
			m.Outcomes = slices.Clone(m.Outcomes)
			for i := range m.Outcomes {
				if !q.limits {
					m.Outcomes[i].BetLimit = ""
				}
			}
			if key := strings.TrimSuffix(m.Key, "_lay"); slices.Contains(q.markets, key) {
				markets = append(markets, m)
				found[key] = true
			}
		}
		b.Markets = markets
		if !q.links {
			b.Link = ""
		}
		if markets != nil {
			view.Bookmakers = append(view.Bookmakers, b)
		}
	}
	return view, len(found)
}
