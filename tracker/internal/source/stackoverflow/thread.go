package stackoverflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// maxAnswers bounds the answers to one question whose comments are followed.
// The newest are kept.
const maxAnswers = 1000

type state struct {
	source.Life
	// Question is 0 for a link to an answer that has not been looked up.
	Question int64  `json:"question,omitempty"`
	Title    string `json:"title,omitempty"`
	// From is the Unix time before which all is known, or 0 before the baseline.
	From    int64   `json:"from,omitempty"`
	Answers []int64 `json:"answers,omitempty"`
	// Comments has the times, by ID, of those seen since From.
	Comments map[int64]int64 `json:"comments,omitempty"`
}

// thread is one link during a poll.
type thread struct {
	state
	address link.Address
	post    link.Post
	// exists is set once the API has shown the question.
	exists bool
	// baseline is set for the first poll that finds the question.
	baseline bool
	events   []link.Event
	result   *source.Result
}

func newThread(w source.Watch, result *source.Result) (t *thread, err error) {
	t = &thread{address: w.Address, result: result}
	if t.post, err = w.Address.Post(); err != nil {
		return nil, err
	}
	if t.state, err = source.Load[state](w.Cursor); err != nil {
		return nil, err
	}
	if !t.post.IsAnswer {
		t.Question = t.post.ID
	}
	if t.Comments == nil {
		t.Comments = map[int64]int64{}
	}
	t.Follow(w)
	t.baseline = t.From == 0
	return t, nil
}

func (t *thread) addAnswer(answer item) {
	if !slices.Contains(t.Answers, answer.AnswerID) {
		t.Answers = append(t.Answers, answer.AnswerID)
		t.report(answer, link.TypeAnswer, answer.AnswerID, "a")
	}
}

func (t *thread) addComment(comment item) {
	if _, seen := t.Comments[comment.CommentID]; !seen {
		t.Comments[comment.CommentID] = comment.Created
		t.report(comment, link.TypeComment, comment.CommentID, "posts/comments")
	}
}

func (t *thread) report(i item, eventType string, id int64, route string) {
	if t.baseline && t.Followed == 0 || i.Created < t.From {
		return
	}
	t.events = append(t.events, t.address.Stamp(link.Event{
		ID: fmt.Sprint(id), Type: eventType, Title: t.Title, Author: plain(i.Owner.Name), Preview: i.Body,
		URL: fmt.Sprintf("https://%s/%s/%d", t.post.Host, route, id), CreatedAt: time.Unix(i.Created, 0),
	}))
}

// knownBefore moves From on, and forgets what no query will bring up again.
func (t *thread) knownBefore(unix int64) {
	t.From = max(t.From, unix)
	maps.DeleteFunc(t.Comments, func(_, created int64) bool { return created < t.From })
	t.Answers = t.Answers[max(len(t.Answers)-maxAnswers, 0):]
}

func (t *thread) finish() source.Result {
	if !t.exists {
		title := cmp.Or(t.Title, t.address.URL)
		events := t.Lost(t.address, title)
		result := source.Found(t.state, events)
		result.Reminder = t.Reminder(t.address, title)
		result.Wait = goneWait
		return result
	}
	t.Seen()
	slices.SortStableFunc(t.events, func(a, b link.Event) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return source.Found(t.state, t.events)
}
