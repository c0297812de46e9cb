package hold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/internal/textfold"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// maxFound bounds what a Search gives.
const maxFound = 30

// Subject gives a scope its name, such as "York in Match odds, York v Bath".
func (k *Keeper) Subject(scope market.Scope) Subject {
	markets := k.marketsIn(scope)
	if len(markets) == 0 {
		return Subject{Scope: scope}
	}
	q := k.asNamedBy(scope, k.served(markets[0]))
	if scope.Event != "" {
		return Subject{scope, eventName(q)}
	}
	name := marketName(q)
	if event := eventName(q); event != "" {
		name += ", " + event
	}
	if scope.Selection == "" {
		return Subject{scope, name}
	}
	if s := q.Selection(scope.Selection); s != nil {
		return Subject{scope, cmp.Or(s.Name, s.ID) + " in " + name}
	}
	return Subject{Scope: scope}
}

// Changed returns the scopes of the holds that the last step placed or lifted, each once.
func (k *Keeper) Changed() (scopes []market.Scope) {
	for _, h := range k.changed {
		if len(scopes) < maxListed && !slices.Contains(scopes, h.Scope) {
			scopes = append(scopes, h.Scope)
		}
	}
	return scopes
}

func eventName(q *market.Quote) string {
	return cmp.Or(q.Event.Name, normalizer.EventName(q.Event.Home, q.Event.Away))
}

func marketName(q *market.Quote) string { return cmp.Or(q.Name, q.MarketType, q.Market) }

// Search finds events, markets and selections by their names, a part at a time, so that a million
// markets hold no input up.
type Search struct {
	// Found has events first. Each has our ID where there is one, so a hold on it covers every provider.
	Found []Found

	words []string
	next  uint64
}

// Found is a Subject with what tells it from its namesakes.
type Found struct {
	Subject
	League string `json:"league,omitempty"`
	Start  int64  `json:"start,omitempty"`
}

// NewSearch looks for names in which each word of the text starts a word.
func NewSearch(text string) *Search {
	words := slices.DeleteFunc(textfold.Words(text), func(word string) bool { return word == "v" || word == "vs" })
	return &Search{Found: []Found{}, words: words}
}

// Search takes a search on by at most so many markets, and reports whether it is complete.
func (k *Keeper) Search(s *Search, most int) (complete bool) {
	if len(s.words) == 0 {
		return true
	}
	for slot, m := range k.Feeds.Markets.From(s.next) {
		if len(s.Found) >= maxFound {
			break
		}
		if slot >= s.next+uint64(most) {
			s.next = slot
			return false
		}
		q := k.served(m)
		found := Found{League: q.Event.League, Start: q.Event.Start}
		for _, scope := range s.scopesIn(q) {
			if len(s.Found) < maxFound && !slices.ContainsFunc(s.Found, func(f Found) bool { return f.Scope == scope }) {
				found.Subject = k.Subject(scope)
				s.Found = append(s.Found, found)
			}
		}
	}
	slices.SortStableFunc(s.Found, func(a, b Found) int { return cmp.Compare(depth(a.Scope), depth(b.Scope)) })
	return true
}

func depth(scope market.Scope) int { return min(len(scope.Market), 1) + min(len(scope.Selection), 1) }

// scopesIn returns the widest of a quote's event, market and selections whose names have all the words.
func (s *Search) scopesIn(q *market.Quote) (scopes []market.Scope) {
	e := &q.Event
	missing := unmatched(s.words, e.Name, e.Home, e.Away, e.League, e.Venue)
	if len(missing) == 0 && e.ID != "" {
		return []market.Scope{{Event: e.ID}}
	}
	missing = unmatched(missing, q.Name, q.Participant)
	if len(missing) == 0 {
		return []market.Scope{{Market: cmp.Or(q.Canonical, q.Market)}}
	}
	for _, selection := range q.Selections {
		switch {
		case len(unmatched(missing, selection.Name)) > 0:
		case selection.Key != "":
			scopes = append(scopes, market.Scope{Market: q.Canonical, Selection: selection.Key})
		default:
			scopes = append(scopes, market.Scope{Market: q.Market, Selection: selection.ID})
		}
	}
	return scopes
}

// unmatched returns the words that start no word of the names.
func unmatched(words []string, names ...string) (missing []string) {
	present := textfold.Words(strings.Join(names, " "))
	for _, word := range words {
		if !slices.ContainsFunc(present, func(p string) bool { return strings.HasPrefix(p, word) }) {
			missing = append(missing, word)
		}
	}
	return missing
}
