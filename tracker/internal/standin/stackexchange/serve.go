package stackexchange

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The methods that are served.
const (
	Questions       = "/questions/{ids}"
	Answers         = "/answers/{ids}"
	QuestionAnswers = "/questions/{ids}/answers"
	Comments        = "/posts/{ids}/comments"
)

const dailyQuota = 10_000

var route = regexp.MustCompile(`^/2\.3(/\w+/)([\d;]+)(/\w+)?$`)

// keys gives, for each method, the ID by which it finds an item, or 0.
var keys = map[string]func(item) int64{
	Questions: func(i item) int64 {
		if i.AnswerID != 0 {
			return 0
		}
		return i.QuestionID
	},
	QuestionAnswers: func(i item) int64 {
		if i.AnswerID == 0 {
			return 0
		}
		return i.QuestionID
	},
	Answers:  func(i item) int64 { return i.AnswerID },
	Comments: func(i item) int64 { return i.PostID },
}

type wrapper struct {
	Items          []item `json:"items,omitzero"`
	HasMore        *bool  `json:"has_more,omitempty"`
	QuotaMax       int    `json:"quota_max,omitempty"`
	QuotaRemaining *int   `json:"quota_remaining,omitempty"`
	Backoff        int    `json:"backoff,omitempty"`
	ErrorID        int    `json:"error_id,omitempty"`
	ErrorName      string `json:"error_name,omitempty"`
	ErrorMessage   string `json:"error_message,omitempty"`
}

func failure(id int, name, message string) wrapper {
	return wrapper{ErrorID: id, ErrorName: name, ErrorMessage: message}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := Request{Query: r.URL.Query()}
	if parts := route.FindStringSubmatch(r.URL.Path); parts != nil {
		request.Method = parts[1] + "{ids}" + parts[3]
		for text := range strings.SplitSeq(parts[2], ";") {
			id, _ := strconv.ParseInt(text, 10, 64)
			request.IDs = append(request.IDs, id)
		}
	}
	s.mu.Lock()
	reply := s.answer(request)
	request.ErrorID = reply.ErrorID
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Content-Encoding", "gzip")
	if reply.ErrorID != 0 {
		w.WriteHeader(http.StatusBadRequest)
	}
	zipped, _ := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
	defer zipped.Close()
	_ = json.NewEncoder(zipped).Encode(reply)
}

func (s *Server) answer(r Request) (reply wrapper) {
	now := time.Now()
	if !now.Before(s.reset) {
		s.remaining = dailyQuota
		s.reset = now.Add(24 * time.Hour)
	}
	switch {
	case len(s.failures) > 0:
		reply = s.failures[0]
		s.failures = s.failures[1:]
		return reply
	case keys[r.Method] == nil:
		return failure(404, "no_method", "no method found with this name")
	case r.Query.Get("site") == "":
		return failure(400, "bad_parameter", "site is required")
	case len(r.IDs) > 100 || slices.Contains(r.IDs, 0):
		return failure(400, "bad_parameter", "ids")
	case s.remaining == 0:
		return failure(502, "throttle_violation", fmt.Sprintf("too many requests from this IP, more requests available in %.0f seconds", s.reset.Sub(now).Seconds()))
	case now.Before(s.quietUntil[r.Method]):
		return failure(502, "throttle_violation", "Violation of backoff parameter")
	}
	s.remaining--
	reply = s.page(r)
	reply.QuotaMax = dailyQuota
	reply.QuotaRemaining = new(s.remaining)
	if waiting := s.backoffs[r.Method]; len(waiting) > 0 {
		reply.Backoff = waiting[0]
		s.backoffs[r.Method] = waiting[1:]
		s.quietUntil[r.Method] = now.Add(time.Duration(reply.Backoff) * time.Second)
	}
	return reply
}

func (s *Server) page(r Request) wrapper {
	number := func(name string) int {
		n, _ := strconv.Atoi(r.Query.Get(name))
		return max(n, 0)
	}
	site := strings.TrimSuffix(r.Query.Get("site"), ".com")
	from := int64(number("fromdate"))
	key := keys[r.Method]
	items := []item{}
	for _, i := range s.items {
		if i.site == site && i.Created >= from && slices.Contains(r.IDs, key(i)) {
			if r.Query.Get("filter") != "withbody" {
				i.Body = ""
			}
			items = append(items, i)
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.Created, b.Created) })
	if r.Query.Get("order") != "asc" {
		slices.Reverse(items)
	}
	size := min(cmp.Or(number("pagesize"), 30), 100)
	page := max(number("page"), 1)
	return wrapper{Items: items[min((page-1)*size, len(items)):min(page*size, len(items))], HasMore: new(page*size < len(items))}
}
