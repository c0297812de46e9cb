package github

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var listRoute = regexp.MustCompile(`^/(?:repos/([^/]+/[^/]+)|repositories/(\d+))/issues$`)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	if now := time.Now(); !now.Before(s.reset) {
		s.remaining = hourlyQuota
		s.reset = now.Add(time.Hour)
	}
	status, body := s.answer(w.Header(), r)
	if free := status == http.StatusNotModified && r.Header.Get("Authorization") != ""; !free {
		s.remaining = max(s.remaining-1, 0)
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("X-RateLimit-Limit", strconv.Itoa(hourlyQuota))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(s.remaining))
	w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(s.reset.Unix(), 10))
	s.requests = append(s.requests, Request{r.URL.RequestURI(), r.Header.Clone(), status})
	s.mu.Unlock()
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (s *Server) answer(header http.Header, r *http.Request) (status int, body []byte) {
	if len(s.next) > 0 {
		reply := s.next[0]
		s.next = s.next[1:]
		return failure(reply(header))
	}
	repo, renamed := s.find(r.URL.Path)
	switch {
	case r.UserAgent() == "":
		return failure(http.StatusForbidden, "A User-Agent header is required.")
	case s.remaining == 0:
		return failure(http.StatusForbidden, "API rate limit exceeded.")
	case repo == nil || r.Method != http.MethodGet:
		return failure(http.StatusNotFound, "Not Found")
	case renamed:
		header.Set("Location", fmt.Sprintf("http://%s/repositories/%d/issues?%s", r.Host, repo.id, r.URL.RawQuery))
		return failure(http.StatusMovedPermanently, "Moved Permanently")
	}
	body = s.page(header, r, repo)
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
	header.Set("ETag", etag)
	if r.Header.Get("If-None-Match") == etag {
		return http.StatusNotModified, nil
	}
	return http.StatusOK, body
}

func (s *Server) find(path string) (repo *repository, renamed bool) {
	route := listRoute.FindStringSubmatch(path)
	if route == nil {
		return nil, false
	}
	if repo = s.repositories[strings.ToLower(route[1])]; repo != nil {
		return repo, !strings.EqualFold(repo.name, route[1])
	}
	for _, repo := range s.repositories {
		if strconv.FormatInt(repo.id, 10) == route[2] {
			return repo, false
		}
	}
	return nil, false
}

func (s *Server) page(header http.Header, r *http.Request, repo *repository) []byte {
	query := r.URL.Query()
	items := slices.DeleteFunc(slices.Clone(repo.items), func(i numbered) bool { return i.Closed && query.Get("state") != "all" })
	slices.SortStableFunc(items, func(a, b numbered) int { return a.CreatedAt.Compare(b.CreatedAt) })
	if query.Get("direction") != "asc" {
		slices.Reverse(items)
	}
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size = min(cmp.Or(max(size, 0), 30), 100)
	page = max(page, 1)
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		header.Set("Link", fmt.Sprintf(`<%s/repositories/%d/issues?%s>; rel="next"`, cmp.Or(s.linkRoot, "http://"+r.Host), repo.id, query.Encode()))
	}
	list := []issue{}
	for _, item := range items[min((page-1)*size, len(items)):min(page*size, len(items))] {
		list = append(list, item.wire(repo.name))
	}
	body, _ := json.Marshal(list)
	return body
}

type issue struct {
	ID          int64             `json:"id"`
	Number      int               `json:"number"`
	Title       string            `json:"title"`
	URL         string            `json:"html_url"`
	CreatedAt   string            `json:"created_at"`
	Body        *string           `json:"body"`
	User        map[string]string `json:"user"`
	PullRequest map[string]string `json:"pull_request,omitempty"`
}

func (n numbered) wire(repository string) issue {
	i := issue{ID: n.id, Number: n.number, Title: n.Title, CreatedAt: n.CreatedAt.UTC().Format(time.RFC3339)}
	i.URL = fmt.Sprintf("https://github.com/%s/issues/%d", repository, n.number)
	if n.PullRequest {
		i.URL = fmt.Sprintf("https://github.com/%s/pull/%d", repository, n.number)
		i.PullRequest = map[string]string{"html_url": i.URL}
	}
	if n.Body != "" {
		i.Body = &n.Body
	}
	if n.User != "" {
		i.User = map[string]string{"login": n.User}
	}
	return i
}

func failure(status int, message string) (int, []byte) {
	body, _ := json.Marshal(map[string]string{"message": message})
	return status, body
}
