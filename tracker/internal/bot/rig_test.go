package bot

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
	"github.com/oddspine/oddspine/tracker/internal/api/endpoint"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/routes"
	"github.com/oddspine/oddspine/tracker/internal/standin/telegram"
	"github.com/oddspine/oddspine/tracker/internal/store/postgres"
	"github.com/oddspine/oddspine/tracker/internal/testdb"
)

const repository = "https://github.com/golang/go"

var (
	quiet = slog.New(slog.DiscardHandler)
	// noon is where the bot's clock starts: the day before Europe's clocks go forward.
	noon = time.Date(2026, 3, 28, 12, 0, 0, 0, time.UTC)
)

// rig is a bot between the Telegram stand-in, a real Redis and the scrapper's real routes.
type rig struct {
	t        *testing.T
	cfg      Config
	telegram *telegram.Server
	registry *prometheus.Registry
	log      journal
	stop     func()
	// skew is how far the bot's clock is from the real one.
	skew         atomic.Int64
	scrapperDown atomic.Bool
	listings     atomic.Int64
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, cfg: Defaults(), telegram: telegram.Start(t)}
	r.setClock(noon)
	const instant = config.Duration(time.Millisecond)
	c := &r.cfg
	c.Listen, c.Gateways, c.Backoff = "127.0.0.1:"+testenv.Port(t), []string{"http://odds.test"}, 20*instant
	c.API.Token, c.API.RateLimit = "shared", 100_000
	c.Redis.Address = testdb.Redis(t)
	c.Telegram.URL, c.Telegram.TokenFile, c.Telegram.Rate = r.telegram.URL, tokenFile(t, telegram.Token+"\n"), 10_000
	c.Delivery.Gather, c.Delivery.ChatInterval, c.Delivery.GroupInterval = instant, instant, instant
	c.Scrapper.URL, c.Scrapper.Client.Retry.Attempts = r.scrapper(), 1
	c.Scrapper.Client.Breaker.Window, c.Scrapper.Client.Timeout = 10_000, 30_000*instant
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	return r
}

func tokenFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (r *rig) scrapper() (url string) {
	database := postgres.Defaults()
	database.URL = testdb.Postgres(r.t)
	must(r.t, postgres.Migrate(r.t.Context(), database, quiet))
	st, err := postgres.Open(r.t.Context(), database)
	must(r.t, err)
	r.t.Cleanup(st.Close)
	parser, err := link.NewParser(r.cfg.Gateways)
	must(r.t, err)
	handler, err := api.Guard(r.cfg.API, routes.New(st, parser, nil, func(link.Kind) {}, quiet), quiet, nil)
	must(r.t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.scrapperDown.Load() {
			panic(http.ErrAbortHandler)
		}
		if request.Method == http.MethodGet && request.URL.Path == "/links" {
			r.listings.Add(1)
		}
		handler.ServeHTTP(w, request)
	}))
	r.t.Cleanup(server.Close)
	return server.URL
}

func (r *rig) setClock(to time.Time) { r.skew.Store(int64(time.Until(to))) }

func (r *rig) now() time.Time { return time.Now().Add(time.Duration(r.skew.Load())) }

func (r *rig) start() *rig {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	r.registry = prometheus.NewRegistry()
	go func() { done <- run(ctx, r.cfg, r.now, r.log.logger(), r.registry) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			r.t.Error(err)
		}
	})
	r.t.Cleanup(r.stop)
	return r
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

// offer posts an update once, and returns the status, or 0 if the bot is not there.
func (r *rig) offer(update botapi.LinkUpdate) int {
	client := botapi.Client{Endpoint: endpoint.Endpoint{URL: "http://" + r.cfg.Listen, Token: r.cfg.API.Token, HTTP: http.DefaultClient}}
	reply, err := client.PostUpdate(r.t.Context(), update)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

// post offers an update until the bot has it, as the scrapper does.
func (r *rig) post(update botapi.LinkUpdate) {
	r.t.Helper()
	eventually(r.t, "the bot takes an update", func() bool { return r.offer(update) == http.StatusOK })
}

// count adds up a counter's series: those with a label value, or all for "".
func (r *rig) count(name, value string) (sum int) {
	families, err := r.registry.Gather()
	must(r.t, err)
	for _, family := range families {
		for _, m := range family.GetMetric() {
			matches := value == ""
			for _, label := range m.GetLabel() {
				matches = matches || label.GetValue() == value
			}
			if matches && family.GetName() == "linktracker_"+name+"_total" {
				sum += int(m.GetCounter().GetValue())
			}
		}
	}
	return sum
}

func (r *rig) awaitLog(text string) {
	r.t.Helper()
	eventually(r.t, "the log says "+text, func() bool { return strings.Contains(r.log.String(), text) })
}

func issue(n int, chats ...int64) botapi.LinkUpdate {
	return botapi.LinkUpdate{
		ID: 1, URL: repository, TgChatIds: chats, Description: "A new issue", EventID: fmt.Sprint("issue-", n), Kind: link.TypeIssue,
		Title: title(n), Author: "gopher", CreatedAt: noon, Preview: strings.Repeat("Lorem ipsum. ", 16)[:200],
		ItemURL: fmt.Sprint(repository, "/issues/", n),
	}
}

func title(n int) string { return fmt.Sprintf("[%d] runtime: the scheduler stalls under load", n) }

// journal is a log that a test can read.
type journal struct {
	mu    sync.Mutex
	lines bytes.Buffer
}

func (j *journal) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(j, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lines.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.lines.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline, tick := time.Now().Add(time.Minute), time.Tick(5*time.Millisecond); !done(); <-tick {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func says(t *testing.T, m telegram.Message, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(m.Text, text) {
			t.Fatalf("want %q in:\n%s", text, m.Text)
		}
	}
}

func transcript(chat *telegram.Chat) (all string) {
	for _, m := range chat.Messages() {
		all += m.Text + "\n"
	}
	return all
}
