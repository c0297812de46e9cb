// Package polymarket stands in for Polymarket's market channel and its Gamma API, on
// loopback. It is as strict as they are known to be, and misbehaves when told to.
package polymarket

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// Event is a group of markets in Gamma.
type Event struct {
	Slug, Title string
	Tags        []string
	Markets     []*Market
	// Away, Home and Start are set for a game.
	Away, Home string
	Start      time.Time
	// Description is prose that makes a page larger.
	Description string
	id          int
}

// Market is a question with two tokens. Change it through Server.Edit.
type Market struct {
	ID, Slug, Question string
	Tokens, Outcomes   [2]string
	// Type is set for a market on a game.
	Type string
	// Bids and Asks are the first token's, from a price in thousandths to a size.
	Bids, Asks map[int]int
	// Payouts is set once the market has resolved.
	Payouts        []string
	Paused, Closed bool
	// Unlisted hides the market from Gamma, and Bookless from the market channel.
	Unlisted, Bookless bool
	// V2 makes Tokens its position IDs. Gamma then has other token IDs too, and drops the ID's last byte, which is zero.
	V2 bool

	changes int
}

// NewMarket returns an open market whose IDs are made from n.
func NewMarket(n int) *Market {
	return &Market{
		ID: fmt.Sprintf("0x%064x", n), Slug: fmt.Sprint("question-", n), Question: fmt.Sprintf("Question %d?", n),
		Tokens: [2]string{fmt.Sprintf("1%076d", n), fmt.Sprintf("2%076d", n)}, Outcomes: [2]string{"Yes", "No"},
		Bids: map[int]int{400: 10, 250: 20}, Asks: map[int]int{500: 30, 800: 40},
	}
}

// Faults are the ways in which the server misbehaves until told otherwise.
type Faults struct {
	// SocketStatus and GammaStatus, unless 0, answer every handshake and call.
	SocketStatus, GammaStatus int
	// Silent holds back all that the links would carry.
	Silent bool
	// NoSecondBook gives no book for a token that a link has subscribed to before.
	NoSecondBook bool
	// StrictQuery makes Gamma refuse a parameter that it does not know.
	StrictQuery bool
	// CacheIgnoresBuster makes the cache take URLs for the same if they differ only in such a parameter.
	CacheIgnoresBuster bool
}

// Counts says what clients have done.
type Counts struct {
	// Links counts the handshakes accepted, Books the subscriptions to a token that
	// were answered, and Pongs the pings.
	Links, Books, Pongs int
	// Refusals counts the answers that Faults asked for, and Malformed the requests
	// that made no sense.
	Refusals, Malformed int
	// Cached counts the replies that Gamma's cache gave.
	Cached int
}

// Server is safe for concurrent use.
type Server struct {
	http *httptest.Server

	mu        sync.Mutex
	numbering Numbering
	// changes counts those to all markets.
	changes int
	// cache has Gamma's replies by URL, and lastReplies by their known parameters.
	cache, lastReplies map[string]cachedReply
	events             []*Event
	links              map[*link]bool
	faults             Faults
	counts             Counts
}

// Start listens on loopback.
func Start(numbering Numbering) *Server {
	s := &Server{numbering: numbering, links: map[*link]bool{}, cache: map[string]cachedReply{}, lastReplies: map[string]cachedReply{}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /ws/market", s.serveSocket)
	routes.HandleFunc("GET /events/keyset", s.gamma("events", s.listEvents))
	routes.HandleFunc("GET /markets/keyset", s.gamma("markets", s.listMarkets))
	routes.HandleFunc("GET /sports", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, sports) })
	s.http = httptest.NewServer(routes)
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.Disconnect()
	s.http.Close()
}

// GammaURL returns the base of the Gamma API.
func (s *Server) GammaURL() string { return s.http.URL }

// SocketURL returns the address of the market channel.
func (s *Server) SocketURL() string {
	return "ws" + strings.TrimPrefix(s.http.URL, "http") + "/ws/market"
}

// Add lists an event.
func (s *Server) Add(e *Event) {
	s.Edit(func() {
		s.events = append(s.events, e)
		e.id = len(s.events)
	})
}

// Edit runs a change to markets of which the market channel says nothing.
func (s *Server) Edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// Misbehave alters the faults.
func (s *Server) Misbehave(change func(*Faults)) {
	s.Edit(func() {
		change(&s.faults)
		for l := range s.links {
			s.flush(l)
		}
	})
}

// Counts returns the counts so far.
func (s *Server) Counts() (c Counts) {
	s.Edit(func() { c = s.counts })
	return c
}

// Tradable returns a copy of each market that has a book and takes orders.
func (s *Server) Tradable() (markets []Market) {
	s.Edit(func() {
		for _, e := range s.events {
			for _, m := range e.Markets {
				if !m.Paused && !m.Closed && !m.Unlisted && !m.Bookless {
					clone := *m
					clone.Bids = maps.Clone(m.Bids)
					clone.Asks = maps.Clone(m.Asks)
					markets = append(markets, clone)
				}
			}
		}
	})
	return markets
}

// refused answers with status, unless that is 0.
func (s *Server) refused(w http.ResponseWriter, status int) bool {
	if status != 0 {
		s.counts.Refusals++
		http.Error(w, http.StatusText(status), status)
	}
	return status != 0
}
