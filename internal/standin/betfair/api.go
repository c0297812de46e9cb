package betfair

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/login", s.login)
	mux.HandleFunc("POST /api/certlogin", s.certLogin)
	mux.HandleFunc("POST /api/keepAlive", s.keepAlive)
	mux.HandleFunc("POST /exchange/betting/rest/v1.0/listMarketCatalogue/{$}", s.catalogue)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Application") == "" || r.Header.Get("Accept") != "application/json" {
			http.Error(w, "<html>Bad request</html>", http.StatusBadRequest)
			return
		}
		s.With(func(*State) { mux.ServeHTTP(w, r) })
	})
}

func encode[T any](message T) []byte {
	text, _ := json.Marshal(message) // The types are our own.
	return text
}

func respond[T any](w http.ResponseWriter, body T) {
	_, _ = w.Write(encode(body)) // The caller may have gone.
}

// admit returns a new session, or the code that refuses one.
func (s *State) admit(r *http.Request) (token, code string) {
	code = s.LoginError
	if r.PostFormValue("username") != Username || r.PostFormValue("password") != Password {
		code = "INVALID_USERNAME_OR_PASSWORD"
	}
	if code != "" {
		s.Refusals++
		return "", code
	}
	token = rand.Text() + "+/="
	s.Logins++
	s.Tokens = append(s.Tokens, token)
	s.sessions[token] = true
	return token, ""
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	if token, code := s.state.admit(r); code != "" {
		respond(w, map[string]string{"status": "FAIL", "error": code})
	} else {
		respond(w, map[string]string{"status": "SUCCESS", "token": token, "error": ""})
	}
}

func (s *Server) certLogin(w http.ResponseWriter, r *http.Request) {
	if peers := r.TLS.PeerCertificates; len(peers) == 0 || !bytes.Equal(peers[0].Raw, s.API.Certificate().Raw) {
		respond(w, map[string]string{"loginStatus": "CERT_AUTH_REQUIRED"})
	} else if token, code := s.state.admit(r); code != "" {
		respond(w, map[string]string{"loginStatus": code})
	} else {
		s.state.CertLogins++
		respond(w, map[string]string{"loginStatus": "SUCCESS", "sessionToken": token})
	}
}

func (s *Server) keepAlive(w http.ResponseWriter, r *http.Request) {
	if token := r.Header.Get("X-Authentication"); s.state.sessions[token] {
		s.state.KeepAlives++
		respond(w, map[string]string{"status": "SUCCESS", "token": token, "error": ""})
	} else {
		respond(w, map[string]string{"status": "FAIL", "error": "NO_SESSION"})
	}
}

type named struct {
	Name string `json:"name"`
}

type catalogueRunner struct {
	ID       int     `json:"selectionId"`
	Name     string  `json:"runnerName"`
	Handicap float64 `json:"handicap"`
}

type catalogueEntry struct {
	ID          string            `json:"marketId"`
	Name        string            `json:"marketName"`
	Event       *named            `json:"event,omitempty"`
	Competition *named            `json:"competition,omitempty"`
	Runners     []catalogueRunner `json:"runners,omitempty"`
}

func (s *Server) catalogue(w http.ResponseWriter, r *http.Request) {
	var query struct {
		Filter     filter   `json:"filter"`
		Projection []string `json:"marketProjection"`
		MaxResults int      `json:"maxResults"`
	}
	switch err := json.NewDecoder(r.Body).Decode(&query); {
	case s.state.CatalogueDown:
		s.state.Refusals++
		w.WriteHeader(http.StatusServiceUnavailable)
	case !s.state.sessions[r.Header.Get("X-Authentication")]:
		exception(w, "INVALID_SESSION_INFORMATION")
	case err != nil || r.Header.Get("Content-Type") != "application/json" || query.MaxResults < 1 || query.MaxResults > 1000:
		exception(w, "INVALID_INPUT_DATA")
	default:
		entries := []catalogueEntry{}
		for _, m := range s.state.Markets {
			if query.Filter.matches(&m) && len(entries) < query.MaxResults {
				entries = append(entries, m.entry(query.Projection))
			}
		}
		respond(w, entries)
	}
}

func exception(w http.ResponseWriter, code string) {
	w.WriteHeader(http.StatusBadRequest)
	respond(w, map[string]map[string]map[string]string{"detail": {"APINGException": {"errorCode": code}}})
}

func (m *Market) entry(projection []string) catalogueEntry {
	e := catalogueEntry{ID: m.ID, Name: m.Name}
	if slices.Contains(projection, "EVENT") {
		e.Event = &named{m.Event}
	}
	if slices.Contains(projection, "COMPETITION") {
		e.Competition = &named{m.Competition}
	}
	for _, r := range m.Runners {
		if slices.Contains(projection, "RUNNER_DESCRIPTION") {
			e.Runners = append(e.Runners, catalogueRunner{ID: r.ID, Name: r.Name})
		}
	}
	return e
}
