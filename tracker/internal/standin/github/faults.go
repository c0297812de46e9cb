package github

import (
	"net/http"
	"strconv"
	"time"
)

// SetQuota leaves so many requests until the primary limit resets.
func (s *Server) SetQuota(remaining int, resetIn time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remaining = remaining
	s.reset = time.Now().Add(resetIn)
}

// SecondaryLimit refuses the next request with a 403 that shows quota left. It
// has a Retry-After unless retryAfterSeconds is 0.
func (s *Server) SecondaryLimit(retryAfterSeconds int) {
	s.once(func(header http.Header) (int, string) {
		if retryAfterSeconds > 0 {
			header.Set("Retry-After", strconv.Itoa(retryAfterSeconds))
		}
		return http.StatusForbidden, "You have exceeded a secondary rate limit."
	})
}

// Fail answers the next request with a status. Like SecondaryLimit and Redirect,
// each call takes one more request.
func (s *Server) Fail(status int, message string) {
	s.once(func(http.Header) (int, string) { return status, message })
}

// Redirect answers the next request with a status and a Location.
func (s *Server) Redirect(status int, location string) {
	s.once(func(header http.Header) (int, string) {
		header.Set("Location", location)
		return status, http.StatusText(status)
	})
}

// LinkTo makes Link headers point at another root. "" brings them back.
func (s *Server) LinkTo(root string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.linkRoot = root
}

func (s *Server) once(reply func(http.Header) (int, string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = append(s.next, reply)
}
