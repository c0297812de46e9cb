package conformance

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	feedName = "p"
	// bystander is a second feed, which nothing that happens to the first may harm.
	bystander = "other"
	// waitTimeout bounds a test that has hung. No test depends on it to pass.
	waitTimeout = 90 * time.Second
)

// book is a market's active selections by ID.
type book map[string]sides

// sides holds the best three levels of each, as [price, size] in decimal odds and
// as the service writes them. A bookmaker's size is empty.
type sides struct{ back, lay [][2]string }

func (b book) String() (text string) {
	for _, id := range slices.Sorted(maps.Keys(b)) {
		text += fmt.Sprint(id, b[id].back, b[id].lay, " ")
	}
	return text
}

func bookOf(q *market.Quote) book {
	pairs := func(levels []market.Level) (out [][2]string) {
		for _, level := range levels {
			out = append(out, [2]string{level.Price.String(), level.Size.String()})
		}
		return out
	}
	b := book{}
	for _, s := range q.Selections {
		if s.Status == market.SelectionActive {
			b[s.ID] = sides{pairs(s.Back), pairs(s.Lay)}
		}
	}
	return b
}

// service is Oddspine reading a provider, with a client that sees every revision.
type service struct {
	t        *testing.T
	provider provider
	cfg      node.Config
	node     *node.Node
	client   *client.Client
	sub      *client.Subscription
	watching sync.WaitGroup
	// pause makes the writer's clock leap for one reading. interrupted is set once a quote
	// has shown a lost link.
	pause, interrupted atomic.Bool

	mu  sync.Mutex
	log bytes.Buffer
	// history has the books that each market has had, from the one last seen open.
	history map[string][]string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, p provider) *service {
	s := &service{t: t, provider: p, cfg: node.Defaults(), history: map[string][]string{}}
	s.cfg.Data, s.cfg.Listen, s.cfg.OpsListen = t.TempDir(), "127.0.0.1:0", "127.0.0.1:0"
	s.cfg.Feeds = []node.Feed{p.feed(), startBystander(t)}
	s.cfg.WriterClock = func() time.Time {
		if s.pause.Swap(false) {
			return time.Now().Add(1500 * time.Millisecond)
		}
		return time.Now()
	}
	s.remember()
	s.start()
	t.Cleanup(s.stop)
	return s
}

func startBystander(t *testing.T) node.Feed {
	sim, err := simfeed.NewServer(simfeed.ServerConfig{World: simfeed.Config{Markets: 1, Plain: true}, Rate: 10})
	must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	go func() { _ = sim.Serve(t.Context(), listener) }() // A failure shows as a feed that never opens.
	return node.Feed{Name: bystander, Kind: "native", Target: "tcp://" + listener.Addr().String()}
}

// Write takes the service's log.
func (s *service) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

func (s *service) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *service) start() {
	logger := slog.New(slog.NewTextHandler(io.MultiWriter(s, s.t.Output()), &slog.HandlerOptions{Level: slog.LevelDebug}))
	var err error
	s.node, err = node.Start(s.t.Context(), s.cfg, logger)
	must(s.t, err)
	s.client, err = client.New(client.Config{URLs: []string{s.node.URL()}, EveryRevision: true})
	must(s.t, err)
	s.sub, err = s.client.Subscribe(context.Background(), client.Filter{Canonical: new(false)})
	must(s.t, err)
	s.watching.Go(func() {
		for event := range s.sub.Events() {
			if q := event.Quote; q != nil && q.Feed == feedName && q.Status == market.Open {
				s.judge(q)
			} else if q != nil && q.Feed == feedName && q.Reasons.Has(market.ReasonDisconnected) {
				s.interrupted.Store(true)
			}
		}
	})
}

func (s *service) stop() {
	if s.sub != nil {
		s.sub.Close()
	}
	if s.watching.Wait(); s.node != nil {
		must(s.t, s.node.Close())
	}
}

// judge fails on an open quote that the provider never had, or had before the last.
func (s *service) judge(q *market.Quote) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.history[q.Market], bookOf(q).String()); i >= 0 {
		s.history[q.Market] = s.history[q.Market][i:]
	} else {
		s.t.Errorf("%s is open as\n%s\nbut the provider has had only\n%s", q.Market, bookOf(q), strings.Join(s.history[q.Market], "\n"))
	}
}

func (s *service) change(f fate) { s.alter(func() { s.provider.change(f) }) }

// alter runs something that changes the provider's truth, and notes the result.
func (s *service) alter(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.remember()
}

func (s *service) remember() {
	for id, b := range s.provider.truth() {
		s.history[id] = append(s.history[id], b.String())
	}
}

func (s *service) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(waitTimeout); !done(); time.Sleep(10 * time.Millisecond) {
		if s.t.Failed() || time.Now().After(deadline) {
			for _, q := range s.sub.Quotes() {
				s.t.Logf("%s is %s (%s): %s", q.Market, q.Status, q.Reasons, bookOf(q))
			}
			s.t.Fatalf("never saw %s; the provider has %v", what, s.provider.truth())
		}
	}
}

func (s *service) awaitAll(what string, holds func(q *market.Quote, truth book) bool) {
	s.t.Helper()
	s.await(what, func() bool {
		markets := s.provider.truth()
		for id, truth := range markets {
			if q := s.sub.Quote(id); q == nil || !holds(q, truth) {
				return false
			}
		}
		return len(markets) > 0
	})
}

func (s *service) awaitRight() {
	s.t.Helper()
	s.awaitAll("every market open and right", func(q *market.Quote, truth book) bool {
		return q.Status == market.Open && bookOf(q).String() == truth.String()
	})
}

func (s *service) awaitSuspended() {
	s.t.Helper()
	s.awaitAll("every market suspended", func(q *market.Quote, _ book) bool { return q.Status == market.Suspended })
}

// wantUsable shows that the quotes are named, in date and accepted by the writer.
func (s *service) wantUsable() {
	s.t.Helper()
	s.awaitAll("a check accepted on every market", func(q *market.Quote, _ book) bool {
		selection := q.Selections[0]
		verdict, err := s.client.Check(s.t.Context(), market.Check{
			Market: q.Market, Selection: selection.ID, Policy: market.Any, Revision: q.Revision,
		})
		return err == nil && verdict.Accepted && q.Name != "" && q.Event.Name != "" && selection.Name != ""
	})
}

func (s *service) status() engine.FeedStatus {
	ops, err := admin.NewClient(s.node.OpsURL())
	must(s.t, err)
	status, err := ops.Status(s.t.Context())
	must(s.t, err)
	return status.Feeds[slices.IndexFunc(status.Feeds, func(f engine.FeedStatus) bool { return f.Name == feedName })]
}

// wantNoSecret searches the log, the operators' routes, and the data folder, whose
// write-ahead log holds the journal uncompressed.
func (s *service) wantNoSecret() {
	s.t.Helper()
	places := map[string]string{"the log": s.logged()}
	for _, route := range []string{"/metrics", "/admin/status"} {
		request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.node.OpsURL()+route, nil)
		must(s.t, err)
		response, err := http.DefaultClient.Do(request)
		must(s.t, err)
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		must(s.t, err)
		places[route] = string(body)
	}
	must(s.t, filepath.WalkDir(s.cfg.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // One may have gone meanwhile.
			places[path] = string(content)
		}
		return nil
	}))
	for place, text := range places {
		for _, secret := range s.provider.secrets() {
			if strings.Contains(text, secret) {
				s.t.Errorf("%s holds the secret %q", place, secret)
			}
		}
	}
}
