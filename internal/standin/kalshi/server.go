// Package kalshi is a stand-in for Kalshi's Trade API, for tests. It verifies
// signatures, pages its listings and refuses malformed requests.
package kalshi

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	restPath   = "/trade-api/v2"
	socketPath = "/trade-api/ws/v2"
	maxSkew    = 30 * time.Second
)

// Market is one binary market.
type Market struct {
	Ticker, Team, Status, Result string
	// Value is what a yes contract pays, in dollars, once there is a result.
	Value string
	Close time.Time
	// Strike, unless 0, is the line above which it pays.
	Strike float64
	// Yes and No hold the bids for each side, as contracts by cents.
	Yes, No map[int]int
}

// Event is a group of markets. Its ticker starts with that of its series.
type Event struct {
	Ticker, Title string
	// Competition is the league in its metadata.
	Competition string
	// Start, if set, gives the event a milestone.
	Start   time.Time
	Markets []*Market
}

// Config describes the one account.
type Config struct {
	KeyID string
	// Key is an *rsa.PublicKey or an ed25519.PublicKey.
	Key       crypto.PublicKey
	PingEvery time.Duration
}

// Server is the exchange. It is safe for concurrent use.
type Server struct {
	cfg  Config
	http *httptest.Server

	mu       sync.Mutex
	events   []*Event
	links    map[*link]bool
	silent   bool
	paused   bool
	refusal  int
	refusals int
	// counts holds how often each command and action has come.
	counts map[string]int
	// replies has the last answer to each URL, which a cache gives instead while cached is set.
	replies map[string]cachedReply
	cached  string
	// failures holds how many more calls fail whose URL has the key in it.
	failures map[string]int
}

// Start listens on loopback.
func Start(cfg Config, events ...*Event) *Server {
	s := &Server{cfg: cfg, events: events, links: map[*link]bool{}, counts: map[string]int{}, replies: map[string]cachedReply{}, failures: map[string]int{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+socketPath, s.serveSocket)
	s.routeREST(mux)
	s.http = httptest.NewServer(mux)
	return s
}

// Close cuts the links and stops listening.
func (s *Server) Close() {
	s.Refuse(http.StatusServiceUnavailable)
	s.Disconnect()
	s.http.Close()
}

// SocketURL returns the WebSocket's address.
func (s *Server) SocketURL() string {
	return "ws" + strings.TrimPrefix(s.http.URL, "http") + socketPath
}

// RESTURL returns the base of the REST API.
func (s *Server) RESTURL() string { return s.http.URL + restPath }

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Add lists another event.
func (s *Server) Add(e *Event) { s.locked(func() { s.events = append(s.events, e) }) }

// Silence holds back all frames and pings, or lets them go.
func (s *Server) Silence(on bool) { s.locked(func() { s.silent = on }) }

// Pause stops or restarts trading, which only the exchange's status shows.
func (s *Server) Pause(on bool) { s.locked(func() { s.paused = on }) }

// Refuse answers handshakes and calls with an HTTP status, or with 0 accepts them.
func (s *Server) Refuse(status int) { s.locked(func() { s.refusal = status }) }

// Cache makes a cache repeat the last answer to each URL that has some text in it. An empty text ends that.
func (s *Server) Cache(text string) { s.locked(func() { s.cached = text }) }

// Fail answers the next calls whose URL has some text in it with a 500.
func (s *Server) Fail(text string, calls int) { s.locked(func() { s.failures[text] = calls }) }

// Refusals counts those given.
func (s *Server) Refusals() (n int) {
	s.locked(func() { n = s.refusals })
	return n
}

// Count returns how often a command or an action of update_subscription has come, or for "cached"
// how often the cache has answered.
func (s *Server) Count(name string) (n int) {
	s.locked(func() { n = s.counts[name] })
	return n
}

// Disconnect cuts every link.
func (s *Server) Disconnect() {
	s.locked(func() {
		for l := range s.links {
			l.conn.Close()
		}
	})
}

// Active returns copies of the markets that are trading.
func (s *Server) Active() (markets []Market) {
	s.locked(func() {
		for _, e := range s.events {
			for _, m := range e.Markets {
				if clone := *m; m.status() == "active" {
					clone.Yes = maps.Clone(m.Yes)
					clone.No = maps.Clone(m.No)
					markets = append(markets, clone)
				}
			}
		}
	})
	return markets
}

func (m *Market) status() string {
	if m.Status == "active" && time.Now().After(m.Close) {
		return "closed"
	}
	return m.Status
}

func (s *Server) find(ticker string) (*Event, *Market) {
	for _, e := range s.events {
		if i := slices.IndexFunc(e.Markets, func(m *Market) bool { return m.Ticker == ticker }); i >= 0 {
			return e, e.Markets[i]
		}
	}
	return nil, nil
}

func (s *Server) signed(r *http.Request) bool {
	stamp := r.Header.Get("KALSHI-ACCESS-TIMESTAMP")
	ms, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || time.Since(time.UnixMilli(ms)).Abs() > maxSkew || r.Header.Get("KALSHI-ACCESS-KEY") != s.cfg.KeyID {
		return false
	}
	signature, err := base64.StdEncoding.DecodeString(r.Header.Get("KALSHI-ACCESS-SIGNATURE"))
	if err != nil {
		return false
	}
	text := []byte(stamp + r.Method + r.URL.Path)
	switch key := s.cfg.Key.(type) {
	case *rsa.PublicKey:
		digest := sha256.Sum256(text)
		return rsa.VerifyPSS(key, crypto.SHA256, digest[:], signature, &rsa.PSSOptions{SaltLength: sha256.Size}) == nil
	case ed25519.PublicKey:
		return ed25519.Verify(key, text, signature)
	}
	return false
}
