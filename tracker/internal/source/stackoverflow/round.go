package stackoverflow

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/link"
)

const (
	// overlap is how late an item may show in the API's caches and still be found.
	overlap = 10 * time.Minute
	// maxPages is as deep as a query may go without a key.
	maxPages = 25
	// baselineIDs keeps all the answers to some questions within maxPages.
	baselineIDs = 25
)

// round is one poll of one site.
type round struct {
	api  *api
	site string
	// horizon is the Unix time before which this round has seen everything.
	horizon int64
}

func (r *round) run(ctx context.Context, threads []*thread) error {
	// A round that cannot finish would spend quota for nothing.
	if err := r.api.limits.anyPause(); err != nil {
		return err
	}
	if err := r.resolveAnswers(ctx, threads); err != nil {
		return err
	}
	if err := r.readQuestions(ctx, threads); err != nil {
		return err
	}
	live := slices.DeleteFunc(slices.Clone(threads), func(t *thread) bool { return !t.exists })
	if err := r.readAnswers(ctx, live); err != nil {
		return err
	}
	if err := r.readComments(ctx, live); err != nil {
		return err
	}
	for _, t := range live {
		t.knownBefore(r.horizon)
	}
	return nil
}

func (r *round) resolveAnswers(ctx context.Context, threads []*thread) error {
	unresolved := index{}
	for _, t := range threads {
		if t.Question == 0 {
			unresolved.add(t.post.ID, t)
		}
	}
	answers, err := r.lookUp(ctx, answersByID, unresolved)
	for _, answer := range answers {
		if answer.QuestionID == 0 {
			return errors.New("the API gave an answer without its question_id")
		}
		for _, t := range unresolved[answer.AnswerID] {
			t.Question = answer.QuestionID
		}
	}
	return err
}

func (r *round) readQuestions(ctx context.Context, threads []*thread) error {
	byQuestion := index{}
	for _, t := range threads {
		if t.Question != 0 {
			byQuestion.add(t.Question, t)
		}
	}
	questions, err := r.lookUp(ctx, questionsByID, byQuestion)
	for _, question := range questions {
		for _, t := range byQuestion[question.QuestionID] {
			t.exists = true
			t.Title = link.Line(plain(question.Title), link.MaxTitle)
			if t.baseline {
				t.From = cmp.Or(t.Followed, r.horizon)
			}
		}
	}
	return err
}

// readAnswers takes every answer for a baseline, since old ones get new comments.
func (r *round) readAnswers(ctx context.Context, threads []*thread) error {
	fresh := index{}
	known := index{}
	for _, t := range threads {
		if t.baseline {
			fresh.add(t.Question, t)
		} else {
			known.add(t.Question, t)
		}
	}
	takeOld := func(answer item) {
		for _, t := range fresh[answer.QuestionID] {
			if t.Followed == 0 || answer.Created < t.From {
				t.addAnswer(answer)
			} else if !slices.Contains(known[t.Question], t) {
				known.add(t.Question, t) // The answer is news, and must be fetched with its body.
			}
		}
	}
	for ids := range fresh.chunks(baselineIDs) {
		if err := r.list(ctx, answersToQuestions, ids, url.Values{}, takeOld); err != nil {
			return err
		}
	}
	return r.listRecent(ctx, answersToQuestions, known, func(answer item) {
		for _, t := range known[answer.QuestionID] {
			t.addAnswer(answer)
		}
	})
}

func (r *round) readComments(ctx context.Context, threads []*thread) error {
	byPost := index{}
	for _, t := range threads {
		byPost.add(t.Question, t)
		for _, id := range t.Answers {
			byPost.add(id, t)
		}
	}
	return r.listRecent(ctx, commentsOnPosts, byPost, func(comment item) {
		for _, t := range byPost[comment.PostID] {
			t.addComment(comment)
		}
	})
}
