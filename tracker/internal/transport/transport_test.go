package transport

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
)

var quiet = slog.New(slog.DiscardHandler)

// tray is an Inbox that can be broken.
type tray struct {
	broken            atomic.Bool
	accepted, refused chan botapi.LinkUpdate
}

func newTray() *tray {
	return &tray{accepted: make(chan botapi.LinkUpdate, 100), refused: make(chan botapi.LinkUpdate, 1)}
}

func (b *tray) Accept(_ context.Context, update botapi.LinkUpdate) error {
	if !b.broken.Load() {
		b.accepted <- update
		return nil
	}
	select {
	case b.refused <- update:
	default:
	}
	return errors.New("the inbox is down")
}

func next(t *testing.T, updates chan botapi.LinkUpdate) botapi.LinkUpdate {
	t.Helper()
	select {
	case update := <-updates:
		return update
	case <-time.After(30 * time.Second):
		t.Fatal("no update came")
		panic("unreachable")
	}
}

// rig is both transports, each with an inbox of its own.
type rig struct {
	cfg     Config
	cluster *kfake.Cluster
	by      map[Kind]*tray
}

func newRig(t *testing.T, first Kind) *rig {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(), kfake.DefaultNumPartitions(1))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	r := &rig{cfg: Defaults(), cluster: cluster, by: map[Kind]*tray{HTTP: newTray(), Kafka: newTray()}}
	guard := api.Defaults()
	guard.Token = "shared"
	handler, err := api.Guard(guard, Routes(r.by[HTTP], quiet), quiet, nil)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	r.cfg.First, r.cfg.BotURL, r.cfg.Token, r.cfg.Client.Retry.Attempts = first, server.URL, guard.Token, 1
	r.cfg.Kafka.Brokers, r.cfg.Kafka.Backoff = cluster.ListenAddrs(), config.Duration(5*time.Millisecond)
	r.cfg.Kafka.Topic, r.cfg.Kafka.DeadLetterTopic = "news", "graveyard"
	return r
}

func (r *rig) sender(t *testing.T) *Fallback {
	sender, err := NewSender(r.cfg, quiet, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sender.Close)
	return sender
}

func (r *rig) consume(t *testing.T) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done, cfg := make(chan error), r.cfg.Kafka
	go func() { done <- Consume(ctx, cfg, r.by[Kafka], quiet, nil) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

func event(n int) botapi.LinkUpdate {
	return botapi.LinkUpdate{
		ID: 7, URL: "https://github.com/a/b", Description: "<новое>", TgChatIds: []int64{1, -1001234567890},
		EventID: fmt.Sprint("e", n), CreatedAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
	}
}

func send(t *testing.T, sender Sender, n int) {
	t.Helper()
	if err := sender.Send(t.Context(), event(n)); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, updates chan botapi.LinkUpdate, n int) {
	t.Helper()
	if got := next(t, updates); !reflect.DeepEqual(got, event(n)) {
		t.Fatalf("got %+v, want %+v", got, event(n))
	}
}

func TestUpdatesArriveWholeAndInOrder(t *testing.T) {
	for _, kind := range []Kind{HTTP, Kafka} {
		t.Run(string(kind), func(t *testing.T) {
			r := newRig(t, kind)
			sender := r.sender(t)
			for n := range 20 {
				send(t, sender, n)
			}
			r.consume(t)
			for n := range 20 {
				expect(t, r.by[kind].accepted, n)
			}
		})
	}
}

func TestKafkaStandsInForHTTPForAWhile(t *testing.T) {
	r := newRig(t, HTTP)
	sender, now := r.sender(t), time.Now()
	sender.now = func() time.Time { return now }
	r.by[HTTP].broken.Store(true)
	send(t, sender, 1)
	r.by[HTTP].broken.Store(false)
	send(t, sender, 2)
	now = now.Add(time.Duration(r.cfg.FallbackFor))
	send(t, sender, 3)
	r.consume(t)
	expect(t, r.by[Kafka].accepted, 1)
	expect(t, r.by[Kafka].accepted, 2)
	expect(t, r.by[HTTP].accepted, 3)
}

func TestHTTPStandsInForKafka(t *testing.T) {
	r := newRig(t, Kafka)
	r.cfg.Kafka.Timeout = config.Duration(100 * time.Millisecond)
	r.cluster.Close()
	sender := r.sender(t)
	send(t, sender, 1)
	expect(t, r.by[HTTP].accepted, 1)

	r.by[HTTP].broken.Store(true)
	err := sender.Send(t.Context(), event(2))
	if err == nil || errors.Is(err, ErrRejected) || !strings.Contains(err.Error(), "503") || !strings.Contains(err.Error(), "topic news") {
		t.Errorf("with both down: %v", err)
	}
	r.by[HTTP].broken.Store(false)
	if err := sender.Send(t.Context(), botapi.LinkUpdate{}); err == nil || errors.Is(err, ErrRejected) {
		t.Errorf("an update that Kafka may yet take: %v", err)
	}
}

func TestOnlyAVerdictOnTheUpdateIsFinal(t *testing.T) {
	r := newRig(t, HTTP)
	huge := event(1)
	huge.Description = strings.Repeat("x", 2<<20)
	if err := r.sender(t).Send(t.Context(), huge); !errors.Is(err, ErrRejected) {
		t.Errorf("too large for both: %v", err)
	}
	r.cfg.Kafka.Brokers = nil
	if err := r.sender(t).Send(t.Context(), botapi.LinkUpdate{}); !errors.Is(err, ErrRejected) || !strings.Contains(err.Error(), "url:") {
		t.Errorf("malformed: %v", err)
	}
	r.cfg.Token = "wrong"
	if err := r.sender(t).Send(t.Context(), event(1)); err == nil || errors.Is(err, ErrRejected) {
		t.Errorf("a wrong token: %v", err)
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
	defer proxy.Close()
	r.cfg.BotURL = proxy.URL
	if err := r.sender(t).Send(t.Context(), event(1)); err == nil || errors.Is(err, ErrRejected) {
		t.Errorf("a 400 that is not the bot's: %v", err)
	}
}

func TestAnOffsetWaitsForTheInbox(t *testing.T) {
	r := newRig(t, Kafka)
	sender, inbox := r.sender(t), r.by[Kafka]
	send(t, sender, 1)
	stop := r.consume(t)
	expect(t, inbox.accepted, 1)
	inbox.broken.Store(true)
	send(t, sender, 2)
	expect(t, inbox.refused, 2)
	stop()

	inbox.broken.Store(false)
	r.consume(t)
	expect(t, inbox.accepted, 2)
}

func TestMalformedMessagesBecomeDeadLetters(t *testing.T) {
	r := newRig(t, Kafka)
	client, err := r.cfg.Kafka.connect(kgo.ConsumeTopics("graveyard"), kgo.DefaultProduceTopic("news"))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	bad := []struct{ value, format, reason string }{
		{"{not json", "1", "not a LinkUpdate"},
		{"", "1", "not a LinkUpdate"},
		{`{"url":"https://github.com/a/b","description":"d"}`, "1", "tgChatIds"},
		{`{"url":"javascript:alert(1)","description":"d","tgChatIds":[1]}`, "1", "url"},
		{`{"url":"https://github.com/a/b","description":"d","tgChatIds":[1]}`, "2", "upgrade"},
	}
	for _, m := range bad {
		record := &kgo.Record{Value: []byte(m.value), Headers: []kgo.RecordHeader{{Key: "format", Value: []byte(m.format)}}}
		if err := client.ProduceSync(t.Context(), record).FirstErr(); err != nil {
			t.Fatal(err)
		}
	}
	send(t, r.sender(t), 1)
	r.consume(t)
	expect(t, r.by[Kafka].accepted, 1)

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for i, m := range bad {
		letters := client.PollRecords(ctx, 1).Records()
		if len(letters) == 0 {
			t.Fatalf("dead letter %d is missing", i)
		}
		headers := map[string]string{}
		for _, h := range letters[0].Headers {
			headers[h.Key] = string(h.Value)
		}
		if string(letters[0].Value) != m.value || !strings.Contains(headers["error"], m.reason) || headers["offset"] != fmt.Sprint(i) {
			t.Errorf("dead letter %d: %q with %v", i, letters[0].Value, headers)
		}
	}
}

func TestValidateNamesTheKey(t *testing.T) {
	for key, spoil := range map[string]func(*Config){
		"message-transport:":          func(c *Config) { c.First = "AMQP" },
		"bot-url:":                    func(c *Config) { c.BotURL = "bot:8080" },
		"token:":                      func(c *Config) { c.Token = "" },
		"kafka.brokers:":              func(c *Config) { c.First = Kafka },
		"kafka.tls.ca-file:":          func(c *Config) { c.Kafka.TLS.CAFile = "hunter2" },
		"kafka.tls.cert-file:":        func(c *Config) { c.Kafka.TLS.KeyFile = "hunter2" },
		"kafka.sasl.username:":        func(c *Config) { c.Kafka.SASL.Password = "hunter2" },
		"kafka.sasl.mechanism: want":  func(c *Config) { c.Kafka.SASL = KafkaSASL{"hunter2", "me", "hunter2"} },
		"kafka.sasl.mechanism: PLAIN": func(c *Config) { c.Kafka.SASL = KafkaSASL{"PLAIN", "me", "hunter2"} },
		"kafka.topic:":                func(c *Config) { c.Kafka.Topic = "a b" },
		"kafka.dead-letter-topic:":    func(c *Config) { c.Kafka.DeadLetterTopic = c.Kafka.Topic },
	} {
		cfg := Defaults()
		cfg.BotURL, cfg.Token = "http://127.0.0.1:1", "shared"
		spoil(&cfg)
		if err := cfg.Validate(); err == nil || !strings.HasPrefix(err.Error(), key) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s got %v", key, err)
		}
	}
}

func TestBothEndsWaitForABrokerThatIsLate(t *testing.T) {
	r, port := newRig(t, Kafka), testenv.Port(t)
	r.cfg.BotURL, r.cfg.Kafka.Brokers = "", []string{"127.0.0.1:" + port}
	sender := r.sender(t)
	r.consume(t)
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := sender.Send(brief, event(1)); err == nil {
		t.Fatal("an update was confirmed with no broker")
	}
	number, _ := strconv.Atoi(port)
	cluster, err := kfake.NewCluster(kfake.Ports(number), kfake.SeedTopics(1, "news"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	send(t, sender, 1)
	expect(t, r.by[Kafka].accepted, 1)
}

func TestBothEndsFollowATopicThatIsMadeAnew(t *testing.T) {
	r := newRig(t, Kafka)
	r.cfg.BotURL = ""
	sender := r.sender(t)
	r.consume(t)
	send(t, sender, 1)
	expect(t, r.by[Kafka].accepted, 1)

	admin, err := kgo.NewClient(kgo.SeedBrokers(r.cfg.Kafka.Brokers...))
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Close()
	deletion := kmsg.DeleteTopicsRequest{TimeoutMillis: 10_000, Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: new("news")}}}
	if _, err := deletion.RequestWith(t.Context(), admin); err != nil {
		t.Fatal(err)
	}
	send(t, r.sender(t), 2)
	expect(t, r.by[Kafka].accepted, 2)
	send(t, sender, 3)
	expect(t, r.by[Kafka].accepted, 3)
}
