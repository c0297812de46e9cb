// Package oddsapi stands in for The Odds API v4 in tests. It checks the key and the
// parameters, bills each call, and can be made to fail.
package oddsapi

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Key is the one API key that the server takes.
const Key = "5f1c0ddba11ad0c5e7a9b3c4d2e8f601"

// Futures is the one sport that has outrights, and nothing else.
const Futures = "baseball_mlb_world_series_winner"

// Sports lists the sports that the server has.
var Sports = []string{"baseball_mlb", "soccer_epl", Futures}

// UnknownProp is a market key that the server refuses.
const UnknownProp = "player_nonsense"

var featured = []string{"h2h", "spreads", "totals", "outrights"}

// State is what a test may read and change.
type State struct {
	Events []Event
	// Status, unless 0, refuses every call, with Code as the error_code.
	Status int
	Code   string
	// Silent holds every call until it is cleared.
	Silent bool
	// Cut and Garble spoil the next reply that costs credits.
	Cut, Garble bool
	// Credits is the plan's allowance, of which Used are gone.
	Credits, Used int
	// Polls counts the calls for odds that were answered, and Refusals those of any
	// kind that were not.
	Polls, Refusals int
	// CacheNext, unless nil, is what a cache has held for a minute. After one more call for a
	// sport's odds, the cache answers those. CacheHits counts its answers.
	CacheNext []Event
	cached    []Event
	CacheHits int
	// ScorePolls counts the calls for scores, which fail while ScoresDown is set.
	ScorePolls int
	ScoresDown bool
}

// Server is the API on a loopback port.
type Server struct {
	*httptest.Server
	mu    sync.Mutex
	state State
}

// Start returns a running server.
func Start(events ...Event) *Server {
	s := &Server{state: State{Events: events, Credits: 1 << 30}}
	mux := http.NewServeMux()
	mux.Handle("GET /v4/sports", s.route(listSports))
	mux.Handle("GET /v4/sports/{sport}/events", s.route(listEvents))
	mux.Handle("GET /v4/sports/{sport}/odds", s.route(sportOdds))
	mux.Handle("GET /v4/sports/{sport}/events/{event}/odds", s.route(eventOdds))
	mux.Handle("GET /v4/sports/{sport}/scores", s.route(listScores))
	s.Server = httptest.NewServer(mux)
	return s
}

// With runs f while no call is being answered.
func (s *Server) With(f func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(&s.state)
}

type answer struct {
	status, cost int
	body         []byte
	cached       bool
}

func reply[T any](cost int, body T) answer {
	text, _ := json.Marshal(body) // The types are our own.
	return answer{status: http.StatusOK, cost: cost, body: text}
}

func refusal(status int, code string) answer {
	a := reply(0, map[string]string{"message": "The request was refused.", "error_code": code})
	a.status = status
	return a
}

func (s *Server) route(handle func(*State, *http.Request) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for s.state.Silent && r.Context().Err() == nil {
			s.mu.Unlock()
			time.Sleep(5 * time.Millisecond)
			s.mu.Lock()
		}
		s.state.send(w, s.state.answer(r, handle))
	}
}

func (s *State) answer(r *http.Request, handle func(*State, *http.Request) answer) answer {
	switch key, sport := r.URL.Query().Get("apiKey"), r.PathValue("sport"); {
	case s.Status != 0:
		return refusal(s.Status, s.Code)
	case key == "":
		return refusal(http.StatusUnauthorized, "MISSING_KEY")
	case key != Key:
		return refusal(http.StatusUnauthorized, "INVALID_KEY")
	case sport != "" && !slices.Contains(Sports, sport):
		return refusal(http.StatusNotFound, "UNKNOWN_SPORT")
	}
	a := handle(s, r)
	if s.Used+a.cost > s.Credits {
		return refusal(http.StatusUnauthorized, "OUT_OF_USAGE_CREDITS")
	}
	return a
}

func (s *State) send(w http.ResponseWriter, a answer) {
	s.Used += a.cost
	if a.status != http.StatusOK {
		s.Refusals++
	}
	if a.cost > 0 {
		s.Polls++
		if s.Cut {
			w.Header().Set("Content-Length", strconv.Itoa(len(a.body)))
		}
		if s.Cut || s.Garble {
			a.body = a.body[:len(a.body)/2]
			s.Cut = false
			s.Garble = false
		}
	}
	if a.cached {
		s.CacheHits++
		w.Header().Set("Age", "60")
	}
	w.Header().Set("X-Requests-Used", strconv.Itoa(s.Used))
	w.Header().Set("X-Requests-Remaining", strconv.Itoa(s.Credits-s.Used))
	w.Header().Set("X-Requests-Last", strconv.Itoa(a.cost))
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body) // The caller may have gone.
}

func listSports(*State, *http.Request) answer {
	var sports []map[string]any
	for _, key := range Sports {
		sports = append(sports, map[string]any{"key": key, "has_outrights": key == Futures})
	}
	return reply(0, sports)
}

func listEvents(s *State, r *http.Request) answer {
	events := []Event{}
	for _, e := range s.Events {
		e.Bookmakers = nil
		if e.Sport == r.PathValue("sport") {
			events = append(events, e)
		}
	}
	return reply(0, events)
}

func listScores(s *State, r *http.Request) answer {
	s.ScorePolls++
	if s.ScoresDown {
		return refusal(http.StatusInternalServerError, "")
	}
	games := []map[string]any{}
	for _, e := range s.Events {
		game := map[string]any{"id": e.ID, "home_team": e.Home, "away_team": e.Away, "completed": false, "scores": nil}
		if e.HomeScore != "" {
			game["scores"] = []map[string]string{{"name": e.Away, "score": e.AwayScore}, {"name": e.Home, "score": e.HomeScore}}
		}
		if e.Sport == r.PathValue("sport") {
			games = append(games, game)
		}
	}
	return reply(1, games)
}

// query is what a call for odds asks for.
type query struct {
	markets, bookmakers []string
	regions             int
	links, limits       bool
}

func readQuery(r *http.Request) (q query, code string) {
	list := func(key string) []string {
		return strings.FieldsFunc(r.URL.Query().Get(key), func(c rune) bool { return c == ',' })
	}
	q = query{markets: list("markets"), bookmakers: list("bookmakers"), regions: len(list("regions"))}
	q.links = r.URL.Query().Get("includeLinks") == "true"
	q.limits = r.URL.Query().Get("includeBetLimits") == "true"
	if len(q.markets) == 0 {
		q.markets = []string{"h2h"}
	}
	if len(q.bookmakers) > 0 {
		q.regions = (len(q.bookmakers) + 9) / 10
	}
	isFutures := r.PathValue("sport") == Futures
	if slices.ContainsFunc(q.markets, func(key string) bool { return (key == "outrights") != isFutures }) {
		return q, "INVALID_MARKET_COMBO"
	}
	if slices.Contains(q.markets, UnknownProp) {
		return q, "INVALID_MARKET"
	}
	if q.regions == 0 {
		return q, "MISSING_REGION"
	}
	for _, region := range list("regions") {
		if !slices.Contains([]string{"us", "us2", "uk", "eu", "au"}, region) {
			return q, "INVALID_REGION"
		}
	}
	if format := r.URL.Query().Get("oddsFormat"); format != "" && format != "decimal" {
		return q, "INVALID_ODDS_FORMAT" // The stand-in has decimal prices only.
	}
	return q, ""
}

func sportOdds(s *State, r *http.Request) answer {
	q, code := readQuery(r)
	if slices.ContainsFunc(q.markets, func(key string) bool { return !slices.Contains(featured, key) }) {
		code = "INVALID_MARKET"
	}
	if code != "" {
		return refusal(http.StatusUnprocessableEntity, code)
	}
	events := []Event{}
	cost := 0
	held := s.Events
	if s.cached != nil {
		held = s.cached
	}
	for _, e := range held {
		if e.Sport == r.PathValue("sport") {
			view, _ := e.view(q)
			events = append(events, view)
			cost = len(q.markets) * q.regions
		}
	}
	a := reply(cost, events)
	a.cached = s.cached != nil
	s.cached = s.CacheNext
	return a
}

func eventOdds(s *State, r *http.Request) answer {
	q, code := readQuery(r)
	if code != "" {
		return refusal(http.StatusUnprocessableEntity, code)
	}
	for _, e := range s.Events {
		if e.ID == r.PathValue("event") {
			view, keys := e.view(q)
			return reply(keys*q.regions, view)
		}
	}
	return refusal(http.StatusNotFound, "EVENT_NOT_FOUND")
}
