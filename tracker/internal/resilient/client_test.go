package resilient

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/internal/httpretry"
	"github.com/oddspine/oddspine/internal/httpx"
)

const secretURL = "http://service.test/botSECRET/send?key=SECRET"

// Replies that are more than a status.
const (
	stalls = iota + 1
	breaksOff
	busyForAMinute
	endless
)

// service gives some replies in turn, and then 200s.
type service struct {
	mu      sync.Mutex
	replies []int
	times   []time.Duration
	began   time.Time
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	reply := http.StatusOK
	if len(s.times) < len(s.replies) {
		reply = s.replies[len(s.times)]
	}
	s.times = append(s.times, time.Since(s.began))
	s.mu.Unlock()
	switch reply {
	case stalls:
		_, _ = io.WriteString(w, "half")
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case breaksOff:
		_, _ = io.WriteString(w, "half")
		panic(http.ErrAbortHandler)
	case busyForAMinute:
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusServiceUnavailable)
	case endless:
		_, _ = w.Write(make([]byte, maxReplyBytes+1))
	default:
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(reply)
		_, _ = io.Copy(w, r.Body)
	}
}

func start(cfg Config, registry prometheus.Registerer, replies ...int) (*service, *http.Client) {
	s := &service{replies: replies, began: time.Now()}
	return s, NewClient("test", cfg, slog.New(slog.DiscardHandler), registry, Through(httpx.Local(s).Transport))
}

func post(t *testing.T, c *http.Client, url string) (int, error) {
	t.Helper()
	reply, err := c.Post(url, "text/plain", strings.NewReader("hello"))
	if err != nil {
		if strings.Contains(err.Error(), "SECRET") {
			t.Errorf("the error holds a secret: %v", err)
		}
		return 0, err
	}
	defer reply.Body.Close()
	if echo, _ := io.ReadAll(reply.Body); reply.StatusCode == http.StatusOK && string(echo) != "hello" {
		t.Errorf("the body came back as %q", echo)
	}
	return reply.StatusCode, nil
}

func TestRetries(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		replies []int
		times   []time.Duration
		status  int
		err     error
	}{
		"listed statuses, at a constant pace": {[]int{503, 500}, []time.Duration{0, 500 * ms, 1000 * ms}, 200, nil},
		"the last reply is handed over":       {[]int{503, 500, 502}, []time.Duration{0, 500 * ms, 1000 * ms}, 502, nil},
		"an unlisted status":                  {[]int{501}, []time.Duration{0}, 501, nil},
		"a redirect is not followed":          {[]int{307}, []time.Duration{0}, 307, nil},
		"a long Retry-After":                  {[]int{busyForAMinute}, []time.Duration{0}, 503, nil},
		"half a reply":                        {[]int{breaksOff, stalls}, []time.Duration{0, 500 * ms, 11000 * ms}, 200, nil},
		"timeouts":                            {[]int{stalls, stalls, stalls}, []time.Duration{0, 10500 * ms, 21000 * ms}, 0, context.DeadlineExceeded},
		"too large a reply":                   {[]int{endless}, []time.Duration{0}, 0, httpretry.ErrTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, client := start(Defaults(), nil, c.replies...)
				if status, err := post(t, client, secretURL); status != c.status || !errors.Is(err, c.err) || !slices.Equal(s.times, c.times) {
					t.Errorf("got %d, %v after attempts at %v", status, err, s.times)
				}
			})
		})
	}
}

func TestBreakerJudgesASlidingWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg, registry := Defaults(), prometheus.NewRegistry()
		cfg.Retry.Attempts, cfg.Breaker.Window = 1, 4
		// The first failure has left the window when the second comes.
		replies := []int{500, 200, 404, 429, 500, 200, 500}
		s, client := start(cfg, registry, append(replies, 500)...)
		want := func(status int, cause error, open float64) {
			t.Helper()
			got, err := post(t, client, secretURL)
			families, _ := registry.Gather()
			if gauge := families[1].Metric[0].Gauge.GetValue(); got != status || !errors.Is(err, cause) || gauge != open {
				t.Fatalf("after %d attempts: got %d, %v, and the gauge is %v", len(s.times), got, err, gauge)
			}
		}
		for _, status := range replies[:6] {
			want(status, nil, 0)
		}
		want(500, nil, 1)
		want(0, ErrOpen, 1)
		time.Sleep(15 * time.Second)
		want(500, nil, 1)
		want(0, ErrOpen, 1)
		time.Sleep(15 * time.Second)
		want(200, nil, 0)
	})
}

func TestNetworkErrorsNameTheHostAlone(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"a dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a malformed Location": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "%zz")
			w.WriteHeader(http.StatusFound)
		},
	} {
		server, cfg := httptest.NewServer(handler), Defaults()
		cfg.Retry.Attempts = 1
		_, err := post(t, NewClient("test", cfg, slog.New(slog.DiscardHandler), nil), server.URL+"/botSECRET?key=SECRET")
		if err == nil || !strings.Contains(err.Error(), server.URL) {
			t.Errorf("%s: got %v", name, err)
		}
		server.Close()
	}
}
