// Package stackexchange stands in for version 2.3 of the Stack Exchange API in tests.
//
// It keeps the habits that a client must cope with: replies compressed unasked,
// entities in titles and names, bodies only by filter, pages, backoff, a daily
// quota, and errors that all come as status 400.
package stackexchange

import (
	"html"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Post is an answer or a comment.
type Post struct {
	// User is plain text. With none, the owner is one that was deleted.
	User string
	// Body is HTML.
	Body string
	// CreatedAt is the present if it is zero.
	CreatedAt time.Time
}

// Request is one that the Server has answered.
type Request struct {
	// Method is the route, such as /posts/{ids}/comments.
	Method string
	IDs    []int64
	Query  url.Values
	// ErrorID is 0 for a success.
	ErrorID int
}

// Server is an http.Handler for the root of the API. It is safe for concurrent use.
// Its sites are named as in the API: stackoverflow, ru.stackoverflow and so on.
type Server struct {
	mu        sync.Mutex
	items     []item
	lastID    int64
	remaining int
	reset     time.Time
	// backoffs are to be sent, and quietUntil has those that were. Both are by method.
	backoffs   map[string][]int
	quietUntil map[string]time.Time
	failures   []wrapper
	requests   []Request
}

type owner struct {
	Name string `json:"display_name,omitempty"`
	Type string `json:"user_type"`
}

type item struct {
	site       string
	QuestionID int64  `json:"question_id,omitempty"`
	AnswerID   int64  `json:"answer_id,omitempty"`
	CommentID  int64  `json:"comment_id,omitempty"`
	PostID     int64  `json:"post_id,omitempty"`
	Created    int64  `json:"creation_date"`
	Title      string `json:"title,omitempty"`
	Body       string `json:"body,omitempty"`
	Owner      owner  `json:"owner"`
}

// New returns a Server with no questions.
func New() *Server {
	return &Server{lastID: 900_000_000, backoffs: map[string][]int{}, quietUntil: map[string]time.Time{}}
}

// Ask adds a question, whose title is plain text.
func (s *Server) Ask(site string, id int64, title string) {
	s.add(site, Post{User: "asker"}, func(i *item, _ int64) {
		i.QuestionID = id
		i.Title = html.EscapeString(title)
	})
}

// Answer adds an answer to a question, and returns its ID.
func (s *Server) Answer(site string, question int64, p Post) int64 {
	return s.add(site, p, func(i *item, id int64) {
		i.QuestionID = question
		i.AnswerID = id
	})
}

// Comment adds a comment on a question or an answer, and returns its ID.
func (s *Server) Comment(site string, post int64, p Post) int64 {
	return s.add(site, p, func(i *item, id int64) {
		i.PostID = post
		i.CommentID = id
	})
}

func (s *Server) add(site string, p Post, place func(i *item, id int64)) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.CreatedAt.IsZero() {
		p.CreatedAt = time.Now()
	}
	i := item{site: site, Created: p.CreatedAt.Unix(), Body: p.Body, Owner: owner{html.EscapeString(p.User), "registered"}}
	if p.User == "" {
		i.Owner.Type = "does_not_exist"
	}
	s.lastID++
	place(&i, s.lastID)
	s.items = append(s.items, i)
	return s.lastID
}

// Delete removes an answer, or a question with its answers.
func (s *Server) Delete(site string, post int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items = slices.DeleteFunc(s.items, func(i item) bool {
		return i.site == site && (i.QuestionID == post || i.AnswerID == post || i.PostID == post)
	})
}

// Backoff puts a backoff in one more reply of a method, such as Comments. A call
// of that method that comes too soon after it gets the error 502.
func (s *Server) Backoff(method string, seconds int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.backoffs[method] = append(s.backoffs[method], seconds)
}

// SetQuota leaves so many requests until the quota resets.
func (s *Server) SetQuota(remaining int, resetIn time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remaining = remaining
	s.reset = time.Now().Add(resetIn)
}

// Fail answers one more request with an error, such as 503 temporarily_unavailable.
func (s *Server) Fail(id int, name, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = append(s.failures, failure(id, name, message))
}

// Requests returns all those answered so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
