package endtoend

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/tracker/internal/standin/github"
	"github.com/oddspine/oddspine/tracker/internal/standin/stackexchange"
	"github.com/oddspine/oddspine/tracker/internal/standin/telegram"
	"github.com/oddspine/oddspine/tracker/internal/testdb"
)

const (
	repository    = "golang/go"
	soSite        = "stackoverflow"
	question      = 231767
	usualSettings = "testdata/linktracker.yaml"
	// secret is part of every secret but the bot's token.
	secret = "hunter2"
)

// site is a whole tracker, with the services around it.
type site struct {
	t             *testing.T
	telegram      *telegram.Server
	github        *github.Server
	stack         *stackexchange.Server
	desk          *desk
	bot, scrapper *process
	migration     *process
	database      string

	kafka               *kfake.Cluster
	kafkaPort, kafkaDir string
	// httpCut drops the scrapper's requests on their way to the bot.
	httpCut atomic.Bool
}

type layout struct {
	access, transport string
	markets           bool
	// env replaces some of the variables of the settings.
	env []string
	// settings, unless empty, is the file to use in place of the usual one.
	settings string
	// program, unless empty, is the tracker to run in place of this checkout's.
	program string
}

func startSite(t *testing.T, l layout) *site {
	testenv.SkipUnderRace(t)
	t.Parallel()
	return newSite(t, l)
}

func newSite(t *testing.T, l layout) *site {
	database, redis := testdb.Postgres(t), testdb.Redis(t)
	s := &site{t: t, telegram: telegram.Start(t), github: github.New(repository), stack: stackexchange.New(), database: database}
	s.stack.Ask(soSite, question, `What does "yield" do?`)
	s.kafkaPort, s.kafkaDir = testenv.Port(t), t.TempDir()
	s.startKafka()
	t.Cleanup(func() { s.kafka.Close() })
	gateway := "http://127.0.0.1:" + testenv.Port(t)
	if l.markets {
		s.desk = startDesk(t)
		gateway = s.desk.gateway
	}

	port := func() string { return "127.0.0.1:" + testenv.Port(t) }
	botAddress, botMetrics, scrapperMetrics := port(), port(), port()
	tokenFile := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(tokenFile, []byte(telegram.Token+"\n"), 0o600))
	env := []string{
		"ACCESS=" + l.access, "TRANSPORT=" + l.transport, "SECRET=" + secret, "LINKTRACKER_TOKEN=shared-" + secret,
		"LINKTRACKER_DATABASE_URL=" + strings.Replace(database, "@", ":"+secret+"@", 1), "REDIS=" + redis, "KAFKA=127.0.0.1:" + s.kafkaPort,
		"BOT=" + botAddress, "BOT_URL=" + s.serve(s.wayTo(botAddress)), "BOT_METRICS=" + botMetrics,
		"SCRAPPER=" + port(), "SCRAPPER_METRICS=" + scrapperMetrics, "TELEGRAM=" + s.telegram.URL, "TOKEN_FILE=" + tokenFile,
		"GITHUB=" + s.serve(s.github), "STACK=" + s.serve(s.stack), "GATEWAY=" + gateway,
	}
	role := func(name string) *process {
		p := newProcess(t, append(env, l.env...), "linktracker", name, "--config", cmp.Or(l.settings, usualSettings), "--log-level", "debug", "--log-format", "json")
		p.program = cmp.Or(l.program, p.program)
		return p
	}
	s.migration = role("migrate")
	if status := s.migration.start().wait(); status != 0 {
		t.Fatalf("migrate ended with %d", status)
	}
	s.scrapper, s.bot = role("scrapper").start(), role("bot").start()
	s.scrapper.metrics, s.bot.metrics = scrapperMetrics, botMetrics
	eventually(t, "the scrapper is ready", func() bool { return strings.Contains(s.scrapper.log(), "the scrapper is ready") })
	eventually(t, "the bot is ready", func() bool { return strings.Contains(s.bot.log(), "taking updates") })
	t.Cleanup(s.checkLogs)
	return s
}

func (s *site) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server.URL
}

func (s *site) wayTo(bot string) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: bot})
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.httpCut.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	})
}

// startKafka brings back what the last broker held. Like the deployed one, it makes topics on first use.
func (s *site) startKafka() {
	port, err := strconv.Atoi(s.kafkaPort)
	must(s.t, err)
	s.kafka, err = kfake.NewCluster(kfake.Ports(port), kfake.DataDir(s.kafkaDir), kfake.AllowAutoTopicCreation(), kfake.DefaultNumPartitions(1))
	must(s.t, err)
}

func (s *site) checkLogs() {
	_, tokenSecret, _ := strings.Cut(telegram.Token, ":")
	for line := range strings.Lines(s.bot.log() + s.scrapper.log()) {
		if strings.Contains(line, secret) || strings.Contains(line, tokenSecret) {
			s.t.Errorf("a secret was logged: %s", line)
		}
		if !strings.HasPrefix(line, `{"time":`) {
			s.t.Errorf("a line of the log is not structured: %s", line)
		}
	}
}

// track goes through the dialogue, and waits for the first poll, after which all is news.
func (s *site) track(chat *telegram.Chat, kind, link string) {
	s.t.Helper()
	chat.Say("/track " + link)
	chat.Say("work")
	chat.Say("user:spammer")
	chat.Await("Now tracking")
	s.scrapper.awaitCount(`polls_total.*result="ok",type="`+kind+`"`, 1)
}

func (s *site) trackRepository(chat *telegram.Chat) {
	s.t.Helper()
	s.track(chat, "github", "https://github.com/"+repository)
}

func (s *site) trackQuestion(chat *telegram.Chat) {
	s.t.Helper()
	s.track(chat, "stackoverflow", "https://stackoverflow.com/q/"+strconv.Itoa(question))
}

func transcript(chat *telegram.Chat) string {
	var all strings.Builder
	for _, m := range chat.Messages() {
		all.WriteString(m.Text + "\n")
	}
	return all.String()
}

// hears waits for the message with the first text, which must hold the others too.
func hears(t *testing.T, chat *telegram.Chat, texts ...string) {
	t.Helper()
	m := chat.Await(texts[0])
	for _, text := range texts[1:] {
		if !strings.Contains(m.Text, text) {
			t.Errorf("want %q in:\n%s", text, m.Text)
		}
	}
}

func (s *site) makeLinksDue() {
	conn, err := pgx.Connect(s.t.Context(), s.database)
	must(s.t, err)
	defer conn.Close(s.t.Context())
	_, err = conn.Exec(s.t.Context(), "UPDATE links SET due_at = now()")
	must(s.t, err)
}
