package telegram

import (
	"net/http"
	"time"
)

// FailMethod answers the next calls of a method, so many of them, with an HTTP status.
func (s *Server) FailMethod(method string, calls, status int) {
	s.change(func() {
		for range calls {
			s.faults[method] = append(s.faults[method], &refusal{Code: status, Description: http.StatusText(status)})
		}
	})
}

// LimitMethod answers the next call of a method with a 429. Early counts the calls that do not wait.
func (s *Server) LimitMethod(method string, seconds int) {
	s.change(func() { s.faults[method] = append(s.faults[method], tooManyRequests(seconds)) })
}

func (s *Server) fault(method string) *refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.quietUntil[method]) {
		s.early++
	}
	if len(s.faults[method]) == 0 {
		return nil
	}
	next := s.faults[method][0]
	s.faults[method] = s.faults[method][1:]
	s.quietUntil[method] = time.Now().Add(time.Duration(next.Parameters.RetryAfter) * time.Second)
	return next
}
