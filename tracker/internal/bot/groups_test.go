package bot

import (
	"strings"
	"testing"

	"github.com/oddspine/oddspine/tracker/internal/standin/telegram"
)

func TestAlertsOutlastARestriction(t *testing.T) {
	r := newRig(t).start()
	group := r.telegram.Chat(-5, "en")
	group.Ask("/track " + repository + " work")
	group.Restrict(true)
	r.post(issue(1, group.ID))
	r.awaitLog("not enough rights")
	r.setClock(noon.AddDate(0, 0, 31))
	r.post(issue(2, group.ID))
	group.Restrict(false)
	group.Await(title(2))
	if !strings.Contains(transcript(group), title(1)) {
		t.Errorf("the first alert is lost:\n%s", transcript(group))
	}
	says(t, group.Ask("/list"), repository)
}

func inTopic(t *testing.T, m telegram.Message, topic int, text string) {
	t.Helper()
	says(t, m, text)
	if m.Topic != topic {
		t.Fatalf("want topic %d, got %d for:\n%s", topic, m.Topic, m.Text)
	}
}

func TestAlertsGoToTheTopicOfTheirLink(t *testing.T) {
	const other = "https://github.com/golang/tools"
	r := newRig(t).start()
	forum := r.telegram.Chat(-1005, "en")
	inTopic(t, forum.In(7).Ask("/track "+repository+" -"), 7, "Now tracking")
	forum.In(8).Ask("/track " + other + " -")
	postOther := func(n int) {
		update := issue(n, forum.ID)
		update.URL = other
		r.post(update)
	}
	r.restart()
	r.post(issue(1, forum.ID))
	postOther(2)
	inTopic(t, forum.Next(), 7, title(1))
	inTopic(t, forum.Next(), 8, title(2))

	forum.In(7).CloseTopic()
	r.post(issue(3, forum.ID))
	inTopic(t, forum.Next(), 0, title(3))

	// With the general topic closed too, an alert waits, and holds up no other topic.
	forum.CloseTopic()
	forum.Say("/help")
	r.post(issue(4, forum.ID))
	postOther(5)
	inTopic(t, forum.Next(), 8, title(5))
	r.telegram.AwaitAcknowledged()
	forum.In(8).Ask("/cancel")
	forum.In(7).ReopenTopic()
	inTopic(t, forum.Next(), 7, title(4))

	forum.ReopenTopic()
	forum.In(8).DeleteTopic()
	postOther(6)
	inTopic(t, forum.Next(), 0, title(6))
	inTopic(t, forum.In(9).Ask("/track "+other), 9, "this topic")
	postOther(7)
	inTopic(t, forum.Next(), 9, title(7))
}
