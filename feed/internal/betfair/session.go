package betfair

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// Betfair bans an account that logs in 100 times in a minute. These allow 15, which
	// leaves room for the account's other feeds and programs.
	loginEvery, loginBurst = 5 * time.Second, 3
	// renewRetry is the longest wait after a keep-alive that failed.
	renewRetry = 30 * time.Second

	banCode = "TEMPORARY_BAN_TOO_MANY_REQUESTS"
)

// session is the account's log-in, which the stream, the catalogue and the keep-alive share.
type session struct {
	appKey, username, password string
	login, renewal             *rest.Client
	renewEvery, banWait        time.Duration
	logins                     *rate.Limiter
	secrets                    *link.Secrets
	logger                     *slog.Logger

	// mu is held during a log-in, so that there is one at a time.
	mu      sync.Mutex
	current string
	// refused is a refusal for good. To try again could lock the account.
	refused     error
	bannedUntil time.Time
}

// identityReply has the fields of both ways to log in, and of the keep-alive.
type identityReply struct {
	LoginStatus  string `json:"loginStatus"`
	SessionToken string `json:"sessionToken"`
	Status       string `json:"status"`
	Token        string `json:"token"`
	Error        string `json:"error"`
}

func (r *identityReply) code() string { return cmp.Or(r.LoginStatus, r.Error, r.Status) }

// token returns the session's token, and logs in if there is none.
func (s *session) token(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.current != "" || s.refused != nil:
		return s.current, s.refused
	case time.Now().Before(s.bannedUntil):
		return "", s.banned()
	}
	if err := s.logins.Wait(ctx); err != nil {
		return "", err
	}
	form := url.Values{"username": {s.username}, "password": {s.password}}
	reply, err := call(ctx, s.login, s.header("", "application/x-www-form-urlencoded"), []byte(form.Encode()))
	if err != nil {
		return "", fmt.Errorf("cannot log in: %w", err)
	}
	err = s.take(reply)
	return s.current, err
}

func (s *session) take(reply identityReply) error {
	advice := "check the account on Betfair's site"
	switch code := reply.code(); code {
	case "SUCCESS":
		if s.current = cmp.Or(reply.SessionToken, reply.Token); s.current == "" {
			return errors.New("cannot log in: the reply has no token")
		}
		s.secrets.Add(s.current)
		return nil
	case banCode:
		s.bannedUntil = time.Now().Add(s.banWait)
		return s.banned()
	case "INTERNAL_ERROR", "UNEXPECTED_ERROR":
		return fmt.Errorf("cannot log in: %s", code)
	case "INVALID_USERNAME_OR_PASSWORD", "INPUT_VALIDATION_ERROR":
		advice = "check username and password"
	case "CERT_AUTH_REQUIRED":
		advice = "check cert_file and key_file, and that the account has the certificate"
	}
	s.refused = link.Permanent(fmt.Errorf("the log-in was refused with %.60s: %s", reply.code(), advice))
	return s.refused
}

func (s *session) banned() error {
	return link.Later(errors.New("log-ins are banned for now ("+banCode+")"), time.Until(s.bannedUntil))
}

// expire forgets a token that Betfair has refused. One that has been replaced already
// changes nothing, so any number of errors about it lead to one log-in.
func (s *session) expire(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == token {
		s.current = ""
	}
}

// keepAlive renews the session until ctx is done. Nothing else extends one.
func (s *session) keepAlive(ctx context.Context) {
	for wait := s.renewEvery; backoff.Sleep(ctx, wait); {
		wait = s.renewEvery
		if err := s.renew(ctx); err != nil && ctx.Err() == nil {
			s.logger.Warn("the session was not renewed", "cause", s.secrets.Redact(err.Error()))
			wait = min(wait, renewRetry)
		}
	}
}

func (s *session) renew(ctx context.Context) error {
	s.mu.Lock()
	token := s.current
	s.mu.Unlock()
	if token == "" {
		return nil
	}
	reply, err := call(ctx, s.renewal, s.header(token, ""), nil)
	if err != nil || reply.code() == "SUCCESS" {
		return err
	}
	if reply.code() == "NO_SESSION" {
		s.expire(token)
	}
	return fmt.Errorf("the keep-alive was refused with %.60s", reply.code())
}

func (s *session) header(token, contentType string) http.Header {
	header := http.Header{"X-Application": {s.appKey}, "Accept": {"application/json"}}
	if token != "" {
		header.Set("X-Authentication", token)
	}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	return header
}

func call(ctx context.Context, client *rest.Client, header http.Header, body []byte) (r identityReply, err error) {
	reply, err := client.Do(ctx, rest.Request{Method: http.MethodPost, Header: header, Body: body, Once: true})
	if err != nil {
		return r, err
	}
	passing := reply.Status == http.StatusTooManyRequests || reply.Status >= http.StatusInternalServerError
	if json.Unmarshal(reply.Body, &r) != nil || r.code() == "" || passing && r.code() != banCode {
		return r, cmp.Or(reply.Err(), errors.New("the reply has no status"))
	}
	return r, nil
}
