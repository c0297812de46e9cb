package endtoend

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/tracker/internal/standin/github"
	"github.com/oddspine/oddspine/tracker/internal/standin/stackexchange"
)

func TestFromAMessageToANotificationOfEachSource(t *testing.T) {
	t.Parallel()
	for _, access := range []string{"SQL", "ORM"} {
		for _, transport := range []string{"HTTP", "Kafka"} {
			t.Run(access+"_"+transport, func(t *testing.T) {
				s := startSite(t, layout{access: access, transport: transport, markets: true})
				s.tour()
				if s.scrapper.sum(`transport_sends_total.*result="sent",transport="`+transport) == 0 {
					t.Errorf("nothing went by %s", transport)
				}
				for _, p := range []*process{s.scrapper, s.bot} {
					if status := p.terminate(); status != 0 {
						t.Errorf("%s ended with %d", p.argv[1], status)
					}
				}
			})
		}
	}
}

// tour follows a link of each kind, and sees each kind of news.
func (s *site) tour() {
	t, chat := s.t, s.telegram.Chat(42, "en")
	s.github.Add(repository, github.Item{Title: "old news", User: "gopher", CreatedAt: time.Now().Add(-time.Hour)})
	chat.Say("/start")
	s.trackRepository(chat)
	s.trackQuestion(chat)
	s.track(chat, "oddspine", s.desk.link())
	chat.Say("/list work")
	hears(t, chat, "github.com/golang/go", "stackoverflow.com/questions/231767", "#market=desk:final")

	now, text := time.Now().UTC(), strings.Repeat("я", 200)
	s.github.Add(repository, github.Item{Title: "buy pills", User: "spammer"},
		github.Item{Title: "runtime: a stall", User: "gopher", Body: text + "ю", CreatedAt: now})
	hears(t, chat, "New issue: runtime: a stall", "gopher", now.Format("2 Jan 2006, 15:04"), text[:2*199])
	s.github.Add(repository, github.Item{Title: "runtime: no stall", User: "mender", PullRequest: true})
	hears(t, chat, "New pull request: runtime: no stall", "mender")

	answer := s.stack.Answer(soSite, question, stackexchange.Post{User: "Zoë", Body: "<p>It makes a <code>generator</code>.</p>"})
	hears(t, chat, `New answer: What does "yield" do?`, "Zoë", "It makes a generator.")
	s.stack.Comment(soSite, answer, stackexchange.Post{User: "reader", Body: "Thanks &amp; well put"})
	hears(t, chat, "New comment", "reader", "Thanks & well put")

	s.desk.change(`"selections":[{"id":"h","price":"2.5"}]`)
	hears(t, chat, "York 1.8 → 2.5", "York v Bath: Winner")
	s.desk.change(`"status":"suspended"`)
	hears(t, chat, "Market suspended")
	s.desk.change(`"status":"open"`)
	hears(t, chat, "Market reopened", "York 2.5; Bath 2.1")
	s.desk.change(`"status":"closed","selections":[{"id":"h","status":"won"},{"id":"a","status":"lost"}]`)
	hears(t, chat, "Market settled", "York: won")

	for _, unwanted := range []string{"old news", "buy pills", "ю"} {
		if strings.Contains(transcript(chat), unwanted) {
			t.Errorf("%q was sent:\n%s", unwanted, transcript(chat))
		}
	}
}

func TestABurstWithMarkupArrivesOnceThroughEveryLimit(t *testing.T) {
	s := startSite(t, layout{access: "SQL", transport: "Kafka"})
	chat, leaver := s.telegram.Chat(42, "en"), s.telegram.Chat(43, "en")
	s.trackRepository(chat)
	s.trackRepository(leaver)
	s.trackQuestion(chat)

	leaver.Forbid()
	s.telegram.Limit(1)
	s.github.SetQuota(0, time.Second)
	s.stack.Backoff(stackexchange.QuestionAnswers, 1)
	eventually(t, "GitHub refuses a request", func() bool {
		return slices.ContainsFunc(s.github.Requests(), func(r github.Request) bool { return r.Status == http.StatusForbidden }) ||
			s.scrapper.sum(`polls_total.*result="paused",type="github"`) > 0
	})
	var burst []github.Item
	for i := range 200 {
		burst = append(burst, github.Item{Title: fmt.Sprintf("[%d] <b>Vec<T> & *co*", i), User: "gopher", Body: strings.Repeat("long ", 20_000)})
	}
	s.github.Add(repository, burst...)
	s.stack.Answer(soSite, question, stackexchange.Post{User: "patient", Body: "Worth the wait"})

	eventually(t, "all has come", func() bool {
		return strings.Count(transcript(chat), "Vec<T>") >= len(burst) && strings.Contains(transcript(chat), "Worth the wait")
	})
	for _, item := range burst {
		if n := strings.Count(transcript(chat), item.Title); n != 1 {
			t.Errorf("%q came %d times", item.Title, n)
		}
	}
	if n := leaver.Forbidden(); n != 1 {
		t.Errorf("a chat that blocked the bot was written to %d times", n)
	}
	if slices.ContainsFunc(s.stack.Requests(), func(r stackexchange.Request) bool { return r.ErrorID != 0 }) {
		t.Error("Stack Exchange was called during its backoff")
	}
	if s.bot.sum(`messages_refused_total`) > 0 {
		t.Error("Telegram refused a message")
	}
}
