package kalshi

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

func (s *Server) routeREST(mux *http.ServeMux) {
	for path, answer := range map[string]func(*http.Request) (int, object){
		"/exchange/status": s.getStatus, "/series/{ticker}": s.getSeries, "/events": s.getEvents,
		"/events/{ticker}": s.getEvent, "/markets": s.getMarkets, "/milestones": s.getMilestones,
	} {
		mux.HandleFunc("GET "+restPath+path, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			reply, held := s.replies[r.URL.String()]
			if held && s.cached != "" && strings.Contains(r.URL.String(), s.cached) {
				s.counts["cached"]++
				w.Header().Set("Age", strconv.Itoa(int(time.Since(reply.at).Seconds())))
			} else if status := s.refusalOf(r); status != 0 {
				s.refusals++
				reply.status, reply.body = problem(status)
			} else {
				reply.status, reply.body = answer(r)
				reply.at = time.Now()
				s.replies[r.URL.String()] = reply
			}
			w.WriteHeader(reply.status)
			_ = json.NewEncoder(w).Encode(reply.body) // The client has gone.
		})
	}
}

type cachedReply struct {
	status int
	body   object
	at     time.Time
}

// refusalOf gives an unsigned call no share of the rate limit.
func (s *Server) refusalOf(r *http.Request) int {
	switch {
	case r.Header.Get("KALSHI-ACCESS-SIGNATURE") == "":
		return http.StatusTooManyRequests
	case !s.signed(r):
		return http.StatusUnauthorized
	}
	for text, calls := range s.failures {
		if calls > 0 && strings.Contains(r.URL.String(), text) {
			s.failures[text]--
			return http.StatusInternalServerError
		}
	}
	return s.refusal
}

func problem(status int) (int, object) {
	return status, object{"error": strings.ToLower(http.StatusText(status))}
}

func (s *Server) getStatus(*http.Request) (int, object) {
	return http.StatusOK, object{"exchange_active": true, "trading_active": !s.paused}
}

func (e *Event) series() string {
	series, _, _ := strings.Cut(e.Ticker, "-")
	return series
}

func (s *Server) getSeries(r *http.Request) (int, object) {
	ticker := r.PathValue("ticker")
	if !slices.ContainsFunc(s.events, func(e *Event) bool { return e.series() == ticker }) {
		return problem(http.StatusNotFound)
	}
	return http.StatusOK, object{"series": object{
		"ticker": ticker, "title": "Baseball Game", "tags": []string{"Baseball"}, "fee_type": "quadratic_with_maker_fees", "fee_multiplier": 0.5,
	}}
}

func validLimit(r *http.Request, highest int) bool {
	n, err := strconv.Atoi(r.FormValue("limit"))
	return err == nil && n >= 1 && n <= highest
}

// page gives one item at a time, whatever the limit, so that a client must follow
// the cursor.
func page[T any](r *http.Request, items []T) (part []T, cursor string) {
	at, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("cursor"), "at+"))
	if at < 0 || at >= len(items) {
		return nil, ""
	}
	if at+1 < len(items) {
		cursor = "at+" + strconv.Itoa(at+1)
	}
	return items[at : at+1], cursor
}

func (s *Server) getEvents(r *http.Request) (int, object) {
	if !validLimit(r, 200) || r.FormValue("status") != "open" {
		return problem(http.StatusBadRequest)
	}
	open := slices.DeleteFunc(slices.Clone(s.events), func(e *Event) bool {
		return e.series() != r.FormValue("series_ticker") ||
			!slices.ContainsFunc(e.Markets, func(m *Market) bool { return m.status() == "active" })
	})
	part, cursor := page(r, open)
	events := []object{}
	milestones := []object{}
	for _, e := range part {
		events = append(events, e.describe(r))
		if r.FormValue("with_milestones") == "true" {
			milestones = e.milestones()
		}
	}
	return http.StatusOK, object{"events": events, "milestones": milestones, "cursor": cursor}
}

func (s *Server) getEvent(r *http.Request) (int, object) {
	for _, e := range s.events {
		if e.Ticker == r.PathValue("ticker") {
			return http.StatusOK, object{"event": e.describe(r)}
		}
	}
	return problem(http.StatusNotFound)
}

func (s *Server) getMarkets(r *http.Request) (int, object) {
	if !validLimit(r, 1000) {
		return problem(http.StatusBadRequest)
	}
	var markets []object
	for ticker := range strings.SplitSeq(r.FormValue("tickers"), ",") {
		if e, m := s.find(ticker); m != nil {
			markets = append(markets, m.describe(e))
		}
	}
	part, cursor := page(r, markets)
	return http.StatusOK, object{"markets": append([]object{}, part...), "cursor": cursor}
}

func (s *Server) getMilestones(r *http.Request) (int, object) {
	if !validLimit(r, 500) {
		return problem(http.StatusBadRequest)
	}
	milestones := []object{}
	for _, e := range s.events {
		if e.Ticker == r.FormValue("related_event_ticker") {
			milestones = e.milestones()
		}
	}
	return http.StatusOK, object{"milestones": milestones}
}

func (e *Event) milestones() []object {
	if e.Start.IsZero() {
		return []object{}
	}
	return []object{{"start_date": e.Start, "related_event_tickers": []string{e.Ticker}}}
}

func (e *Event) describe(r *http.Request) object {
	event := object{"event_ticker": e.Ticker, "series_ticker": e.series(), "title": e.Title, "category": "Sports"}
	event["product_metadata"] = object{"competition": e.Competition}
	if r.FormValue("with_nested_markets") == "true" {
		var markets []object
		for _, m := range e.Markets {
			markets = append(markets, m.describe(e))
		}
		event["markets"] = markets
	}
	return event
}

func (m *Market) describe(e *Event) object {
	market := object{
		"ticker": m.Ticker, "event_ticker": e.Ticker, "title": e.Title + " Winner?", "yes_sub_title": m.Team,
		"no_sub_title": m.Team, "status": m.status(), "result": m.Result, "close_time": m.Close,
		"last_price_dollars": "0.4000", "volume_fp": "12.50",
	}
	if m.Strike != 0 {
		market["strike_type"] = "greater"
		market["floor_strike"] = m.Strike
	}
	if m.Value != "" {
		market["settlement_value_dollars"] = m.Value
	}
	return market
}
