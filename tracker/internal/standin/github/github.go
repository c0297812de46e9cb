// Package github stands in for the issue list of GitHub's REST API in tests.
//
// It keeps the habits that a client must cope with: pull requests among the
// issues, closed items hidden by default, ETags, Link headers that lead to
// /repositories/ID, redirects after a rename, and both kinds of rate limit.
package github

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const hourlyQuota = 5000

// Item is an issue or a pull request.
type Item struct {
	// An empty User or Body is sent as null.
	Title, User, Body   string
	PullRequest, Closed bool
	// CreatedAt is the present if it is zero.
	CreatedAt time.Time
}

// Request is one that the Server has answered.
type Request struct {
	// URI is the path with the query.
	URI    string
	Header http.Header
	Status int
}

// Server is an http.Handler for the root of the API. It is safe for concurrent use.
type Server struct {
	mu sync.Mutex
	// repositories is by owner/name in lower case, with former names too.
	repositories map[string]*repository
	lastID       int64
	remaining    int
	reset        time.Time
	// next has the replies that come before any ordinary one.
	next     []func(http.Header) (status int, message string)
	linkRoot string
	requests []Request
}

type repository struct {
	id    int64
	name  string
	items []numbered
}

type numbered struct {
	Item
	id     int64
	number int
}

// New returns a Server with some empty repositories, each named as owner/name.
func New(repositories ...string) *Server {
	s := &Server{repositories: map[string]*repository{}}
	for _, name := range repositories {
		s.Add(name)
	}
	return s
}

// Add numbers some items and adds them to a repository, which it makes if need be.
func (s *Server) Add(name string, items ...Item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.repositories[strings.ToLower(name)]
	if r == nil {
		s.lastID++
		r = &repository{id: s.lastID, name: name}
		s.repositories[strings.ToLower(name)] = r
	}
	for _, item := range items {
		if item.CreatedAt.IsZero() {
			item.CreatedAt = time.Now()
		}
		s.lastID++
		r.items = append(r.items, numbered{item, s.lastID, len(r.items) + 1})
	}
}

// Rename leaves a permanent redirect at a repository's old name.
func (s *Server) Rename(from, to string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.repositories[strings.ToLower(from)]
	r.name = to
	s.repositories[strings.ToLower(to)] = r
}

// Delete removes a repository under all its names.
func (s *Server) Delete(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gone := s.repositories[strings.ToLower(name)]
	for name, r := range s.repositories {
		if r == gone {
			delete(s.repositories, name)
		}
	}
}

// Requests returns all those answered so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
