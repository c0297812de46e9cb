package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/tracker/internal/api/scrapperapi"
)

// Guard serves mux to those whom cfg admits, and measures every request by its route.
// A registry can hold the metrics of one Guard.
func Guard(cfg Config, mux *http.ServeMux, logger *slog.Logger, registry prometheus.Registerer) (http.Handler, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	proxies, _ := httpx.ParseProxies(cfg.TrustedProxies) // Validate has read them.
	g := &guard{
		cfg: cfg, mux: mux, logger: logger, digest: sha256.Sum256([]byte(cfg.Token)),
		throttle: httpx.NewThrottle(httpx.ThrottleConfig{
			Rate: int(cfg.RateLimit), Connections: 1, Loopback: true, Proxies: proxies, Now: time.Now,
		}),
	}
	return meter(mux, g, registry), nil
}

type guard struct {
	cfg      Config
	mux      *http.ServeMux
	logger   *slog.Logger
	throttle *httpx.Throttle
	// Digests are compared, so that the time taken does not tell the token's length either.
	digest [sha256.Size]byte
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller := g.throttle.Caller(r)
	if !g.throttle.Admit(&headersOnly{header: w.Header()}, caller) {
		Error(w, http.StatusTooManyRequests, scrapperapi.CodeRateLimited,
			fmt.Sprintf("one address may make %d requests a second, and fewer with a wrong token", g.cfg.RateLimit))
		return
	}
	if !g.authentic(r) {
		g.throttle.Failed(caller)
		g.logger.Debug("refused a request without the token", "from", r.RemoteAddr)
		w.Header().Set("WWW-Authenticate", "Bearer")
		Error(w, http.StatusUnauthorized, scrapperapi.CodeUnauthorized, "send the shared token as 'Authorization: Bearer TOKEN'")
		return
	}
	if refusal, pattern := g.mux.Handler(r); pattern == "" {
		reply := &headersOnly{header: w.Header()}
		refusal.ServeHTTP(reply, r) // It sets Allow if the path has other methods.
		if reply.status != http.StatusMethodNotAllowed {
			reply.status = http.StatusNotFound
			w.Header().Del("Location") // A tidier spelling of the path has no route either.
		}
		Error(w, reply.status, scrapperapi.CodeNoRoute, fmt.Sprintf("there is no route %.20s %.200q", r.Method, r.URL.Path))
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, int64(g.cfg.MaxBody))
	g.mux.ServeHTTP(w, r)
}

func (g *guard) authentic(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	digest := sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(digest[:], g.digest[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

// headersOnly takes the headers and status of a refusal whose body has the wrong form.
type headersOnly struct {
	header http.Header
	status int
}

func (h *headersOnly) Header() http.Header            { return h.header }
func (h *headersOnly) WriteHeader(status int)         { h.status = status }
func (h *headersOnly) Write(body []byte) (int, error) { return len(body), nil }
