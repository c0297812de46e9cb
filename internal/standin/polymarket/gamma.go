package polymarket

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// pageSize is far below Gamma's, so that a few events need several pages.
const pageSize = 2

var parameters = map[string][]string{
	"events":  {"limit", "after_cursor", "closed", "slug", "tag_slug"},
	"markets": {"limit", "after_cursor", "closed", "slug", "condition_ids"},
}

type gammaEvent struct {
	ID      string        `json:"id"`
	Slug    string        `json:"slug"`
	Title   string        `json:"title"`
	Tags    []gammaTag    `json:"tags"`
	Markets []gammaMarket `json:"markets,omitempty"`
	Teams   []gammaTeam   `json:"teams,omitempty"`
	Start   time.Time     `json:"startTime,omitzero"`
}

type gammaTeam struct {
	Name     string `json:"name"`
	Ordering string `json:"ordering"`
}

type gammaTag struct {
	Slug string `json:"slug"`
}

type gammaMarket struct {
	ConditionID     string       `json:"conditionId"`
	Slug            string       `json:"slug"`
	Question        string       `json:"question"`
	Type            string       `json:"sportsMarketType,omitempty"`
	Outcomes        string       `json:"outcomes"`
	OutcomePrices   string       `json:"outcomePrices"`
	Tokens          string       `json:"clobTokenIds"`
	Active          bool         `json:"active"`
	Closed          bool         `json:"closed"`
	AcceptingOrders bool         `json:"acceptingOrders"`
	EnableOrderBook bool         `json:"enableOrderBook"`
	Resolution      string       `json:"umaResolutionStatus,omitempty"`
	Events          []gammaEvent `json:"events,omitempty"`
}

// gamma serves a keyset route, one page at a time.
func (s *Server) gamma(key string, list func(url.Values) []json.RawMessage) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.refused(w, s.faults.GammaStatus) {
			return
		}
		query := r.URL.Query()
		from, limit, valid := paging(key, query)
		if !valid {
			s.counts.Malformed++
			http.Error(w, `{"error":"validation error"}`, http.StatusUnprocessableEntity)
			return
		}
		all := list(query)
		to := min(from+min(limit, pageSize), len(all))
		reply := map[string]json.RawMessage{key: encode(append([]json.RawMessage{}, all[min(from, to):to]...))}
		if to < len(all) {
			reply["next_cursor"] = encode("at=" + strconv.Itoa(to))
		}
		_, _ = w.Write(encode(reply)) // A client that has gone is no fault of ours.
	}
}

func paging(key string, query url.Values) (from, limit int, valid bool) {
	for name := range query {
		if !slices.Contains(parameters[key], name) {
			return 0, 0, false
		}
	}
	limit, err := strconv.Atoi(query.Get("limit"))
	if err == nil && query.Has("after_cursor") {
		from, err = strconv.Atoi(strings.TrimPrefix(query.Get("after_cursor"), "at="))
	}
	return from, limit, err == nil && from >= 0 && limit >= 1 && limit <= 100
}

func passes(query url.Values, filter string, values ...string) bool {
	return !query.Has(filter) || slices.ContainsFunc(values, func(v string) bool { return slices.Contains(query[filter], v) })
}

func (s *Server) listEvents(query url.Values) (found []json.RawMessage) {
	for _, e := range s.events {
		event := e.describe()
		closed := true
		for _, m := range e.Markets {
			closed = closed && m.Closed
			if !m.Unlisted {
				event.Markets = append(event.Markets, m.describe())
			}
		}
		if passes(query, "slug", e.Slug) && passes(query, "tag_slug", e.Tags...) && passes(query, "closed", strconv.FormatBool(closed)) {
			found = append(found, encode(event))
		}
	}
	return found
}

// listMarkets leaves out the closed ones unless it is asked for them.
func (s *Server) listMarkets(query url.Values) (found []json.RawMessage) {
	for _, e := range s.events {
		for _, m := range e.Markets {
			if !m.Unlisted && m.Closed == (query.Get("closed") == "true") && passes(query, "slug", m.Slug) && passes(query, "condition_ids", m.ID) {
				market := m.describe()
				market.Events = []gammaEvent{e.describe()}
				found = append(found, encode(market))
			}
		}
	}
	return found
}

func (e *Event) describe() gammaEvent {
	event := gammaEvent{ID: strconv.Itoa(e.id), Slug: e.Slug, Title: e.Title, Start: e.Start}
	if e.Home != "" {
		event.Teams = []gammaTeam{{e.Away, "away"}, {e.Home, "home"}}
	}
	for _, tag := range e.Tags {
		event.Tags = append(event.Tags, gammaTag{tag})
	}
	return event
}

func (m *Market) describe() gammaMarket {
	market := gammaMarket{
		ConditionID: m.ID, Slug: m.Slug, Question: m.Question, Type: m.Type, Outcomes: string(encode(m.Outcomes)),
		OutcomePrices: `["0.45", "0.55"]`, Tokens: string(encode(m.Tokens)),
		Active: true, Closed: m.Closed, AcceptingOrders: !m.Paused && !m.Closed, EnableOrderBook: true,
	}
	if m.Payouts != nil {
		market.OutcomePrices = string(encode(m.Payouts))
		market.Resolution = "resolved"
	}
	return market
}

func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value) // Every value here is made of strings, numbers and lists.
	return text
}
