package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
)

// issue is an entry of the issue list, which has pull requests too.
type issue struct {
	ID        int64     `json:"id"`
	Number    int64     `json:"number"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	URL       string    `json:"html_url"`
	CreatedAt time.Time `json:"created_at"`
	User      struct {
		Login string `json:"login"`
	} `json:"user"`
	PullRequest *struct{} `json:"pull_request"`
}

var itemURL = regexp.MustCompile(`^https://github\.com/[\w./-]{1,200}$`)

// Templates open with advice in comments, which GitHub does not show.
var comment = regexp.MustCompile(`(?s)<!--.*?-->`)

func parseIssues(body []byte) ([]issue, error) {
	var issues []issue
	if err := json.Unmarshal(body, &issues); err != nil {
		return nil, fmt.Errorf("the reply is not a list of issues: %w", err)
	}
	if issues == nil || slices.ContainsFunc(issues, func(i issue) bool { return i.Number < 1 || i.CreatedAt.IsZero() }) {
		return nil, errors.New("the reply is not a list of issues, each with a number and a time")
	}
	for i := range issues {
		// Cut at once, so that a poll never holds more than a page of whole bodies.
		issues[i].Body = link.Line(comment.ReplaceAllString(issues[i].Body, " "), link.MaxPreview)
	}
	return issues, nil
}

// mark is how far a repository has been read. Times tie, so the number decides.
// The time is for a repository that was made afresh, and counts from 1 again.
type mark struct {
	Number    int64     `json:"number"`
	CreatedAt time.Time `json:"created_at"`
}

func (i issue) isAfter(m mark) bool { return i.Number > m.Number || i.CreatedAt.After(m.CreatedAt) }

// newest returns the mark after a first page. Deleting an item never moves it back.
func newest(before *mark, issues []issue) *mark {
	var m mark
	if before != nil {
		if !slices.ContainsFunc(issues, func(i issue) bool { return i.isAfter(*before) }) {
			return before
		}
		m.CreatedAt = before.CreatedAt
	}
	for _, i := range issues {
		m.Number = max(m.Number, i.Number)
		if i.CreatedAt.After(m.CreatedAt) {
			m.CreatedAt = i.CreatedAt
		}
	}
	return &m
}

// events drops repeats, which come when a new item shifts the pages mid-poll.
func events(address link.Address, issues []issue) (events []link.Event) {
	slices.SortFunc(issues, func(a, b issue) int { return cmp.Compare(a.Number, b.Number) })
	for _, i := range slices.CompactFunc(issues, func(a, b issue) bool { return a.Number == b.Number }) {
		e := link.Event{
			ID: fmt.Sprint(i.ID), Type: link.TypeIssue, Title: i.Title, Author: cmp.Or(i.User.Login, "ghost"),
			Preview: i.Body, URL: i.URL, CreatedAt: i.CreatedAt,
		}
		if i.PullRequest != nil {
			e.Type = link.TypePR
		}
		if !itemURL.MatchString(e.URL) {
			e.URL = fmt.Sprintf("%s/issues/%d", address.URL, i.Number)
		}
		events = append(events, address.Stamp(e))
	}
	return events
}
