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

const (
	// pageSize is far below Gamma's, so that a few events need several pages.
	pageSize  = 2
	cacheTime = 300 * time.Second
	// cacheBuster is the one parameter that may come although Gamma has no use for it.
	cacheBuster = "_"
	sports      = `[{"sport":"nba","ordering":"away","tags":"1,745,100639"},{"sport":"xsl","ordering":"home","tags":"1,100350,100639"}]`
)

var parameters = map[string][]string{
	"events":  {"limit", "after_cursor", "closed", "slug", "tag_slug"},
	"markets": {"limit", "after_cursor", "closed", "slug", "condition_ids"},
}

type gammaEvent struct {
	ID          string        `json:"id"`
	Slug        string        `json:"slug"`
	Title       string        `json:"title"`
	Description string        `json:"description,omitempty"`
	Tags        []gammaTag    `json:"tags,omitempty"`
	Markets     []gammaMarket `json:"markets,omitempty"`
	Teams       []gammaTeam   `json:"teams,omitempty"`
	Start       time.Time     `json:"startTime,omitzero"`
}

type gammaTeam struct {
	Name     string `json:"name"`
	Ordering string `json:"ordering"`
}

type gammaTag struct {
	Slug string `json:"slug"`
}

type gammaMarket struct {
	ConditionID     string          `json:"conditionId"`
	Slug            string          `json:"slug"`
	Question        string          `json:"question"`
	Type            string          `json:"sportsMarketType,omitempty"`
	Outcomes        string          `json:"outcomes"`
	OutcomePrices   string          `json:"outcomePrices"`
	Tokens          string          `json:"clobTokenIds"`
	Active          bool            `json:"active"`
	Closed          bool            `json:"closed"`
	AcceptingOrders bool            `json:"acceptingOrders"`
	EnableOrderBook bool            `json:"enableOrderBook"`
	Resolution      string          `json:"umaResolutionStatus,omitempty"`
	Version         string          `json:"version,omitempty"`
	Positions       []string        `json:"positionIds,omitempty"`
	ResolutionV2    string          `json:"resolutionStatus,omitempty"`
	Fees            json.RawMessage `json:"feeSchedule"`
	Events          []gammaEvent    `json:"events,omitempty"`
}

type cachedReply struct {
	body []byte
	at   time.Time
}

// gamma serves a keyset route, one page at a time, from behind a cache.
func (s *Server) gamma(key string, list func(url.Values) []json.RawMessage) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.refused(w, s.faults.GammaStatus) {
			return
		}
		query := r.URL.Query()
		query.Del(cacheBuster)
		if s.faults.StrictQuery && r.URL.Query().Has(cacheBuster) {
			s.refused(w, http.StatusUnprocessableEntity)
			return
		}
		from, limit, valid := paging(key, query)
		if !valid {
			s.counts.Malformed++
			http.Error(w, `{"error":"validation error"}`, http.StatusUnprocessableEntity)
			return
		}
		reply := s.cache[r.URL.String()]
		if s.faults.CacheIgnoresBuster {
			reply = s.lastReplies[key+query.Encode()]
		}
		if age := time.Since(reply.at); age < cacheTime {
			s.counts.Cached++
			w.Header().Set("Age", strconv.Itoa(int(age.Seconds())))
		} else {
			reply = cachedReply{page(key, list(query), from, limit), time.Now()}
			s.cache[r.URL.String()] = reply
			s.lastReplies[key+query.Encode()] = reply
		}
		_, _ = w.Write(reply.body) // A client that has gone is no fault of ours.
	}
}

func page(key string, all []json.RawMessage, from, limit int) []byte {
	to := min(from+min(limit, pageSize), len(all))
	reply := map[string]json.RawMessage{key: encode(append([]json.RawMessage{}, all[min(from, to):to]...))}
	if to < len(all) {
		reply["next_cursor"] = encode("at=" + strconv.Itoa(to))
	}
	return encode(reply)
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
			market := m.describe()
			if !m.Unlisted && m.Closed == (query.Get("closed") == "true") && passes(query, "slug", m.Slug) && passes(query, "condition_ids", market.ConditionID) {
				// A market's copy of its event has no tags and no teams.
				market.Events = []gammaEvent{{ID: strconv.Itoa(e.id), Slug: e.Slug, Title: e.Title}}
				found = append(found, encode(market))
			}
		}
	}
	return found
}

func (e *Event) describe() gammaEvent {
	event := gammaEvent{ID: strconv.Itoa(e.id), Slug: e.Slug, Title: e.Title, Description: e.Description, Start: e.Start}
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
		Fees: json.RawMessage(`{"rate":0.05,"exponent":1}`),
	}
	if m.Payouts != nil {
		market.OutcomePrices = string(encode(m.Payouts))
		market.Resolution = "resolved"
	}
	if m.V2 {
		market.Version = "v2"
		market.ConditionID = strings.TrimSuffix(m.ID, "00")
		market.Positions = m.Tokens[:]
		market.Tokens = `["8", "9"]`
		market.ResolutionV2 = market.Resolution
		market.Resolution = ""
	}
	return market
}

func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value) // Every value here is made of strings, numbers and lists.
	return text
}
