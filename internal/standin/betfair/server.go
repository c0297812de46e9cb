// Package betfair stands in for Betfair in tests: its log-in, its market catalogue and
// its Exchange Stream, all over TLS on loopback ports.
package betfair

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"slices"
	"sync"
	"time"
)

// The credentials of the one account.
const (
	AppKey   = "liveAppKey7Qx2LmN"
	Username = "punter"
	Password = "pass&word=with+signs"
)

// Market is an open football market.
type Market struct {
	ID, Name, Event, Competition string
	Runners                      []Runner
}

// Runner has one level on each side.
type Runner struct {
	ID        int
	Name      string
	Back, Lay Level
	// VirtualBack, unless zero, is a better level that comes of matching across runners.
	VirtualBack Level
}

// Level is a price and a size.
type Level [2]float64

// State is what a test may read and change.
type State struct {
	Markets []Market
	// Silent holds back all that the stream would send, Lagging adds status 503 to it,
	// and Delayed conflates as for a delayed key.
	Silent, Lagging, Delayed bool
	// LoginError, AuthError and ClockError, unless empty, are the codes that refuse
	// each log-in, authentication and resumed subscription.
	LoginError, AuthError, ClockError string
	// CatalogueDown answers the catalogue with HTTP 503.
	CatalogueDown bool
	// MarketLimit bounds a subscription.
	MarketLimit int
	// LimitEndsSubscription makes a subscription that is over the limit end the one before it.
	LimitEndsSubscription bool
	// Tokens lists every session that was issued.
	Tokens []string
	Counts

	sessions map[string]bool
	links    map[*stream]bool
	// history has the market of each change. A clock is an index into it.
	history []string
}

// Counts says how often each thing has happened.
type Counts struct {
	Logins, CertLogins, KeepAlives, Links, Images, Resumes, Refusals int
}

// Server is the three services.
type Server struct {
	// API serves the log-in and the catalogue.
	API *httptest.Server
	// CertPEM and KeyPEM are the server's certificate, its own authority, and the one
	// that the account's certificate log-in takes.
	CertPEM, KeyPEM []byte

	listener net.Listener
	running  sync.WaitGroup
	mu       sync.Mutex
	state    State
}

// Start returns a running server.
func Start(markets ...Market) (*Server, error) {
	s := &Server{state: State{Markets: markets, MarketLimit: 200, sessions: map[string]bool{}, links: map[*stream]bool{}}}
	certificate, err := s.certify()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequestClientCert}
	if s.listener, err = tls.Listen("tcp", "127.0.0.1:0", config); err != nil {
		return nil, err
	}
	s.API = httptest.NewUnstartedServer(s.routes())
	s.API.TLS = config
	s.API.StartTLS()
	s.running.Go(s.accept)
	return s, nil
}

func (s *Server) certify() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return tls.Certificate{}, err
	}
	s.CertPEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	s.KeyPEM = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	return tls.X509KeyPair(s.CertPEM, s.KeyPEM)
}

// StreamURL returns where the stream listens.
func (s *Server) StreamURL() string { return "tls://" + s.listener.Addr().String() }

// Close stops the server.
func (s *Server) Close() {
	s.listener.Close()
	s.With((*State).Disconnect)
	s.API.Close()
	s.running.Wait()
}

// With runs f while nothing else is being done.
func (s *Server) With(f func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(&s.state)
}

// Disconnect cuts every link.
func (s *State) Disconnect() {
	for l := range s.links {
		l.cut()
	}
}

// ExpireSessions ends every session. Links that are up carry on.
func (s *State) ExpireSessions() { clear(s.sessions) }

// Fail sends each link an error for each code, and closes it.
func (s *State) Fail(codes ...string) {
	for l := range s.links {
		for _, code := range codes {
			l.fail(s, 0, code)
		}
	}
}

// SetBack changes a runner's back level, and sends each subscriber the lines that
// spoil makes of the message.
func (s *State) SetBack(market, runner int, level Level, spoil func(line []byte) [][]byte) {
	m := &s.Markets[market]
	r := &m.Runners[runner]
	cells := []Level{level}
	if r.Back[0] != level[0] {
		cells = append(cells, Level{r.Back[0], 0})
	}
	r.Back = level
	s.history = append(s.history, m.ID)
	for l := range s.links {
		if l.wants(m) {
			change := marketChange{ID: m.ID, Runners: []runnerChange{{ID: r.ID, Back: cells, Display: r.display(l.subscription)}}}
			l.queue = append(l.queue, spoil(l.encode(s, changeMessage{Clock: s.clock(), Markets: []marketChange{change}}))...)
		}
	}
}

// Evict drops a market as Betfair does some time after it has closed: no catch-up mentions it.
func (s *State) Evict(id string) {
	s.Markets = slices.DeleteFunc(s.Markets, func(m Market) bool { return m.ID == id })
}

// Add lists a market, and sends its image to each subscriber whose filter it matches.
func (s *State) Add(m Market) {
	s.Markets = append(s.Markets, m)
	s.history = append(s.history, m.ID)
	for l := range s.links {
		if l.wants(&m) {
			l.queue = append(l.queue, l.encode(s, changeMessage{Clock: s.clock(), Markets: []marketChange{m.image(l.subscription)}}))
		}
	}
}
