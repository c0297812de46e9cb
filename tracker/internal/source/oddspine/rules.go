package oddspine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/merge"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// state is a market as its followers last heard of it.
type state struct {
	source.Life
	// Revision is the highest that any poll has seen.
	Revision uint64 `json:"revision,omitempty"`
	// Adopted is the revision up to which changes of phase have been dealt with.
	Adopted uint64 `json:"adopted,omitempty"`
	// Phase is empty before the baseline.
	Phase phase  `json:"phase,omitempty"`
	Title string `json:"title,omitempty"`
	// Result is a digest of the results, to tell a correction.
	Result string `json:"result,omitempty"`
	// Prices are what moves are measured from, by selection. They are for Line.
	Prices map[string]odds.Price `json:"prices,omitempty"`
	Line   string                `json:"line,omitempty"`
	// Pending is the type of an event that has been due since some time.
	Pending    string    `json:"pending,omitempty"`
	Since      time.Time `json:"since,omitzero"`
	PriceAlert time.Time `json:"price_alert,omitzero"`
}

// rules decide what is news.
type rules struct {
	threshold          *big.Rat
	debounce, cooldown time.Duration
}

func newRules(cfg Config) rules {
	return rules{big.NewRat(int64(cfg.MovePercent), 100), time.Duration(cfg.Debounce), time.Duration(cfg.Cooldown)}
}

// advance applies an observation to a state, and returns at most one event.
func (r rules) advance(st *state, address link.Address, s observation) []link.Event {
	if s.phase == unsure || s.quote != nil && !st.isNewest(s.quote) {
		return nil
	}
	if s.phase != missing {
		st.Seen()
		st.Title = link.Line(s.title, link.MaxTitle)
		if st.Phase == "" {
			st.adopt(s)
		}
	}
	st.trackOffers(s)
	due, details := r.news(st, s)
	if due != st.Pending {
		st.Pending = due
		st.Since = s.at
	}
	if due == "" || s.at.Sub(st.Since) < r.debounce || due == link.TypePrice && s.at.Sub(st.PriceAlert) < r.cooldown {
		return nil
	}
	st.Pending = ""
	st.Since = time.Time{}
	switch due {
	case link.TypeGone:
		st.Phase = missing
		return st.Lost(address, cmp.Or(st.Title, s.title))
	case link.TypePrice:
		st.PriceAlert = s.at
		for _, o := range r.moved(st, s) {
			st.Prices[o.id] = o.price
		}
	default:
		st.adopt(s)
	}
	return []link.Event{st.event(address, due, s, details)}
}

// replay reports the spells that no poll has. They are over, and have lasted long enough.
func (r rules) replay(st *state, address link.Address, spells []spell) (events []link.Event) {
	for _, s := range spells {
		if st.Phase == "" || s.revision <= st.Adopted {
			continue
		}
		st.Revision = max(st.Revision, s.ended)
		st.Adopted = s.revision
		st.Pending = ""
		if due, details := r.news(st, s.observation); due != "" {
			st.adopt(s.observation)
			events = append(events, st.event(address, due, s.observation, details))
		}
	}
	return events
}

func (st *state) event(address link.Address, eventType string, s observation, details []string) link.Event {
	return address.Stamp(link.Event{
		ID: st.NextID(), Type: eventType, Title: s.title, Author: s.feed, Preview: preview(details), URL: address.URL, CreatedAt: s.at,
	})
}

// isNewest merges a quote's revision. Behind a load balancer a poll may meet a gateway that lags,
// and its older quote is no news. An equal revision counts, because a change must be seen to last.
func (st *state) isNewest(q *market.Quote) bool {
	var newest merge.Newest[uint64, *market.Quote]
	newest.Merge(q.Revision, q)
	newest.Merge(st.Revision, nil)
	st.Revision = newest.Version()
	return newest.Value() == q
}

// news returns the type and the details of the event that an observation calls for.
func (r rules) news(st *state, s observation) (eventType string, details []string) {
	switch {
	// A settled market leaves the gateway in due course, which is no news.
	case s.phase == missing && !st.Gone && st.Phase != settled:
		return link.TypeGone, nil
	case s.phase == settled && (st.Phase != settled || st.Result != digest(s.details)):
		return link.TypeSettled, s.details
	case s.phase == suspended && st.Phase != suspended:
		return link.TypeSuspended, s.details
	case s.phase == open && st.Phase != open:
		return link.TypeReopened, s.details
	}
	for _, o := range r.moved(st, s) {
		eventType = link.TypePrice
		details = append(details, fmt.Sprintf("%s %s → %s", o.name, st.Prices[o.id], o.price))
	}
	return eventType, details
}

func (r rules) moved(st *state, s observation) []offer {
	return slices.DeleteFunc(slices.Clone(s.offers), func(o offer) bool {
		change := new(big.Rat).Quo(exact(o.price), exact(st.Prices[o.id]))
		return change.Sub(change, big.NewRat(1, 1)).Abs(change).Cmp(r.threshold) < 0
	})
}

func exact(p odds.Price) *big.Rat {
	num, den := p.Ratio()
	return new(big.Rat).SetFrac(new(big.Int).SetUint64(num), new(big.Int).SetUint64(den))
}

// adopt makes an observation the one that later ones are compared with.
func (st *state) adopt(s observation) {
	st.Phase = s.phase
	st.Adopted = s.revision
	st.Prices = nil
	st.Result = ""
	if s.phase == settled {
		st.Result = digest(s.details)
	}
	st.trackOffers(s)
}

// trackOffers gives each offer a price to be measured from. Those for another
// line are prices of another bet, so they start afresh.
func (st *state) trackOffers(s observation) {
	if s.phase != open || s.quote == nil {
		return
	}
	if st.Prices == nil || st.Line != s.line {
		st.Prices = map[string]odds.Price{}
		st.Line = s.line
	}
	maps.DeleteFunc(st.Prices, func(id string, _ odds.Price) bool { return s.quote.Selection(id) == nil })
	for _, o := range s.offers {
		if st.Prices[o.id].IsZero() {
			st.Prices[o.id] = o.price
		}
	}
}

func digest(results []string) string {
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(results)), "\n")))
	return fmt.Sprintf("%x", sum[:8])
}
