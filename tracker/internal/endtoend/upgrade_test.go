package endtoend

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/tracker/internal/standin/stackexchange"
)

func TestWhatTheLastReleaseStoredWorksAfterMigrate(t *testing.T) {
	testenv.SkipUnderRace(t)
	t.Parallel()
	released := testenv.Build(t, testenv.ReleaseSource(t), "./cmd/linktracker")
	s := newSite(t, layout{access: "SQL", transport: "HTTP", markets: true, program: released})
	n := &news{site: s, chat: s.telegram.Chat(42, "en")}
	s.trackRepository(n.chat)
	s.trackQuestion(n.chat)
	s.track(n.chat, "oddspine", s.desk.link())
	n.add(1)
	n.arrives("the start")

	// It leaves a digest and an open dialogue in Redis, and a link with a full stop and an update in PostgreSQL.
	const dotted = "https://github.com/" + repository + "."
	reader := s.telegram.Chat(43, "ru")
	reader.Ask("/digest " + time.Now().UTC().Add(-time.Hour).Format("15:04"))
	reader.Ask("/track github.com/" + repository + " -")
	reader.Ask("/track " + dotted + " -")
	n.add(1)
	n.arrives("a second chat joined")
	reader.Ask("/track github.com/golang/tools")
	s.bot.terminate()
	s.httpCut.Store(true)
	s.kafka.Close()
	n.add(1)
	s.scrapper.awaitCount("outbox_depth", 1)
	s.scrapper.terminate()

	n.add(1)
	s.stack.Answer(soSite, question, stackexchange.Post{Body: "during the upgrade"})
	s.desk.change(`"status":"suspended"`)
	for _, p := range []*process{s.migration, s.scrapper, s.bot} {
		p.program = filepath.Join(binFolder, "linktracker")
	}
	if status := s.migration.start().wait(); status != 0 {
		t.Fatalf("migrate ended with %d", status)
	}
	s.startKafka()
	s.httpCut.Store(false)
	s.scrapper.start()
	s.bot.start()

	if most := n.arrives("the upgrade"); most > 1 {
		t.Errorf("an issue came %d times", most)
	}
	for _, text := range []string{"during the upgrade", "Market suspended"} {
		eventually(t, text+" arrives", func() bool { return strings.Contains(transcript(n.chat), text) })
	}
	reader.Say("tools type:pr")
	hears(t, reader, "Теперь отслеживается https://github.com/golang/tools", "Теги: tools")
	reader.Say("/untrack " + dotted)
	hears(t, reader, "Больше не отслеживается", dotted)
	reader.Say("/instant")
	hears(t, reader, title(1))
}
