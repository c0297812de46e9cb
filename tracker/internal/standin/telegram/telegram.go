// Package telegram stands in for the Telegram Bot API in tests. It holds a bot
// to the rules that the real service does (offsets, the length and the markup
// of a message, the form of a command), and a test plays the users and scripts
// the refusals.
package telegram

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// The one bot that the stand-in knows.
const (
	Token    = "7000000001:stand-in_secret-of-no-real-bot"
	Username = "LinkTrackerBot"
	botID    = 7000000001
)

// waitTimeout bounds a test's wait for the bot.
const waitTimeout = 60 * time.Second

// Server is a running stand-in. It is safe for concurrent use.
type Server struct {
	// URL takes the place of https://api.telegram.org.
	URL string

	t testing.TB

	mu         sync.Mutex
	changed    chan struct{} // closed and replaced at every change
	closed     bool
	webhook    bool
	poll       int // the number of the latest getUpdates
	updates    []update
	lastUpdate int64
	lastID     int
	chats      map[int64]*chatState
	commands   map[string][]Command
	script     []*refusal
	limited    time.Time
	early      int
	// faults has the replies, by method, that come before any ordinary one.
	faults map[string][]*refusal
	// quietUntil is when each method that was given a 429 may be called again.
	quietUntil map[string]time.Time
}

// Start serves the API on a loopback port until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{t: t, changed: make(chan struct{}), chats: map[int64]*chatState{}, commands: map[string][]Command{}}
	s.faults = map[string][]*refusal{}
	s.quietUntil = map[string]time.Time{}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = listener.URL
	t.Cleanup(func() {
		s.change(func() { s.closed = true })
		listener.Close()
	})
	return s
}

// refusal is the body of a call that failed.
type refusal struct {
	OK          bool       `json:"ok"`
	Code        int        `json:"error_code"`
	Description string     `json:"description"`
	Parameters  parameters `json:"parameters,omitzero"`
}

type parameters struct {
	RetryAfter int   `json:"retry_after,omitempty"`
	MovedTo    int64 `json:"migrate_to_chat_id,omitempty"`
}

func badRequest(why string) *refusal {
	return &refusal{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	result, refused := s.call(r)
	w.Header().Set("Content-Type", "application/json")
	if refused != nil {
		w.WriteHeader(refused.Code)
		_, _ = w.Write(s.encode(refused))
		return
	}
	_, _ = w.Write([]byte(`{"ok":true,"result":` + string(result) + `}`))
}

func (s *Server) call(r *http.Request) (json.RawMessage, *refusal) {
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	if !known {
		return nil, &refusal{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	}
	if refused := s.fault(method); refused != nil {
		return nil, refused
	}
	switch strings.ToLower(method) {
	case "getme":
		return s.encode(me), nil
	case "deletewebhook":
		s.change(func() { s.webhook = false })
		return json.RawMessage("true"), nil
	case "setmycommands":
		return json.RawMessage("true"), s.setCommands(r)
	case "getupdates":
		return s.getUpdates(r)
	case "sendmessage":
		return s.sendMessage(r)
	}
	return nil, &refusal{Code: http.StatusNotFound, Description: "Not Found"}
}

func (s *Server) encode(v any) json.RawMessage {
	body, err := json.Marshal(v)
	if err != nil {
		s.t.Errorf("the Telegram stand-in cannot encode its answer: %v", err)
	}
	return body
}

// change runs f under the lock and wakes whoever waits.
func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

// wait reports whether done, which runs under the lock, came true in time.
func (s *Server) wait(limit time.Duration, cancelled <-chan struct{}, done func() bool) bool {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		s.mu.Lock()
		ok := done()
		changed := s.changed
		s.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-timer.C:
			return false
		case <-cancelled:
			return false
		}
	}
}
