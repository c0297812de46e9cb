package endtoend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/standin/github"
	"github.com/oddspine/oddspine/tracker/internal/standin/stackexchange"
)

func TestNewsFromBeforeTheFirstGoodPollIsReported(t *testing.T) {
	t.Parallel()
	for _, access := range []string{"SQL", "ORM"} {
		t.Run(access, func(t *testing.T) {
			s := startSite(t, layout{access: access, transport: "HTTP"})
			chat := s.telegram.Chat(42, "en")
			past := time.Now().Add(-time.Minute)
			s.github.Add(repository, github.Item{Title: "old news", CreatedAt: past})
			old := s.stack.Answer(soSite, question, stackexchange.Post{Body: "old news", CreatedAt: past})
			s.stack.Comment(soSite, old, stackexchange.Post{Body: "old news", CreatedAt: past})
			s.github.SetQuota(0, time.Hour)
			s.stack.SetQuota(0, time.Hour)
			chat.Ask("/track github.com/" + repository + " -")
			chat.Ask(fmt.Sprintf("/track stackoverflow.com/q/%d -", question))
			s.scrapper.awaitCount(`polls_total.*result="paused"`, 2)

			// A restart ends the scrapper's pause, and the database is told that the hour is over.
			s.scrapper.terminate()
			s.github.Add(repository, github.Item{Title: "an early issue"})
			s.stack.Answer(soSite, question, stackexchange.Post{Body: "an early answer"})
			s.stack.Comment(soSite, old, stackexchange.Post{Body: "an early comment"})
			s.github.SetQuota(100_000, time.Hour)
			s.stack.SetQuota(100_000, time.Hour)
			s.makeLinksDue()
			s.scrapper.start()
			eventually(t, "all has come", func() bool { return strings.Count(transcript(chat), "an early") == 3 })
			if strings.Contains(transcript(chat), "old news") {
				t.Errorf("old news was sent:\n%s", transcript(chat))
			}
		})
	}
}

func TestAQuestionAndItsAnswersAreOneLink(t *testing.T) {
	s := startSite(t, layout{access: "SQL", transport: "HTTP"})
	s.stack.Ask(soSite, 5, "Another")
	answerTo := func(id int64) string {
		return fmt.Sprint("a/", s.stack.Answer(soSite, id, stackexchange.Post{CreatedAt: time.Now().Add(-time.Hour)}))
	}
	chat := s.telegram.Chat(42, "en")
	for _, c := range [][2]string{
		{"questions/5", "Now tracking"}, {answerTo(5), "already"},
		{answerTo(question), "Now tracking"}, {answerTo(question), "already"}, {fmt.Sprint("q/", question), "already"},
	} {
		if m := chat.Ask("/track stackoverflow.com/" + c[0] + " -"); !strings.Contains(m.Text, c[1]) {
			t.Errorf("%s: want %q, got %q", c[0], c[1], m.Text)
		}
	}
}

func TestASuspensionBetweenTwoPollsIsReported(t *testing.T) {
	s := startSite(t, layout{access: "SQL", transport: "HTTP", markets: true, env: []string{"MARKET_INTERVAL=2s"}})
	chat := s.telegram.Chat(42, "ru")
	chat.Ask("/track " + s.desk.link() + " -")
	s.scrapper.awaitCount(`polls_total.*result="ok",type="oddspine"`, 2)
	s.desk.change(`"status":"suspended"`)
	eventually(t, "the market is suspended", func() bool { return strings.Contains(fetch(t, s.desk.link()), `"status":"suspended"`) })
	<-time.After(500 * time.Millisecond) // This is how long the suspension lasts.
	s.desk.change(`"status":"open"`)
	hears(t, chat, "Рынок приостановлен", "решение поставщика")
	hears(t, chat, "Рынок снова открыт", "York 1.8; Bath 2.1")
	if n := strings.Count(transcript(chat), "Рынок приостановлен"); n != 1 {
		t.Errorf("the suspension was reported %d times", n)
	}
}
