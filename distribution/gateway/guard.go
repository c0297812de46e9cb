package gateway

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/httpx"
)

// A browser's WebSocket can set no header but its subprotocols.
const (
	subprotocol       = "oddspine.v1"
	bearerSubprotocol = "oddspine.bearer."
)

// Why a request was refused, as the metrics name it.
const (
	refusedToken       = "unauthorized"
	refusedRight       = "forbidden"
	refusedRate        = "rate"
	refusedConnections = "connections"
)

// isOpen names the routes that need no token. It goes by a route's pattern, which no
// spelling of a path can imitate.
func isOpen(pattern string) bool {
	switch pattern {
	case "GET /{$}", "GET /openapi.yaml", "GET /asyncapi.yaml":
		return true
	case "":
		return true // There is no such route, and the mux says no more than that.
	}
	return strings.HasPrefix(pattern, "GET /assets/") || strings.HasPrefix(pattern, "GET /favicon")
}

type grantKey struct{}

// guard stands before every route, so that a new one is closed until it is opened.
func (g *Gateway) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A meter outside then counts a refusal under its route too.
		_, r.Pattern = g.mux.Handler(r)
		caller := g.throttle.Caller(r)
		if !g.throttle.Admit(w, caller) {
			g.metrics.refusals.WithLabelValues(refusedRate).Inc()
			return
		}
		if !g.answersTo(r) {
			g.forbid(w, "a gateway with no auth does not answer under this host name: allowed_hosts lists others")
			return
		}
		if isOpen(r.Pattern) {
			next.ServeHTTP(w, r)
			return
		}
		token := tokenOf(r)
		grant, err := g.verify(r.Context(), token, caller)
		switch {
		case err == nil:
			g.markRecorded(w.Header(), grant.Scope)
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), grantKey{}, grant)))
		case errors.Is(err, auth.ErrUnavailable):
			unavailable(w, err.Error())
		default:
			challenge := `Bearer realm="oddspine"`
			if token != "" {
				challenge += `, error="invalid_token"`
			}
			w.Header().Set("WWW-Authenticate", challenge)
			httpx.Problem(w, http.StatusUnauthorized, err.Error())
		}
	})
}

// answersTo keeps web pages from a gateway that only loopback protects. A page that has
// given its own name to our address passes for our own origin.
func (g *Gateway) answersTo(r *http.Request) bool {
	hosts := httpx.Hosts(g.cfg.AllowedHosts)
	return g.authority.Load() != nil || !httpx.ArrivedOnLoopback(r) || hosts.Allow(r.Host) || slices.Contains(hosts, "*")
}

func (g *Gateway) verify(ctx context.Context, token string, caller httpx.Caller) (*auth.Grant, error) {
	grant, err := g.authority.Load().Verify(ctx, token)
	if err != nil && !errors.Is(err, auth.ErrUnavailable) {
		g.metrics.refusals.WithLabelValues(refusedToken).Inc()
		g.throttle.Failed(caller)
	}
	return grant, err
}

func tokenOf(r *http.Request) string {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		bearer = ""
	}
	token := cmp.Or(strings.TrimSpace(bearer), r.Header.Get("X-API-Key"))
	if token != "" || r.URL.Path != "/v1/stream" {
		return token
	}
	for _, offered := range websocket.Subprotocols(r) {
		if encoded, ok := strings.CutPrefix(offered, bearerSubprotocol); ok {
			if token, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
				return string(token)
			}
		}
	}
	return r.URL.Query().Get("access_token")
}

// grantOf gives every right to a request that met no guard, which is one from within the process.
func grantOf(r *http.Request) *auth.Grant {
	grant, _ := r.Context().Value(grantKey{}).(*auth.Grant)
	return cmp.Or(grant, auth.Anonymous)
}

func scopeOf(r *http.Request) *protocol.Scope { return grantOf(r).Scope }

func (g *Gateway) forbid(w http.ResponseWriter, detail string) {
	g.metrics.refusals.WithLabelValues(refusedRight).Inc()
	httpx.Problem(w, http.StatusForbidden, detail)
}

// access is the reply of GET /v1/access.
type access struct {
	Required  bool     `json:"required"`
	Subject   string   `json:"subject"`
	Feeds     []string `json:"feeds"`
	Sports    []string `json:"sports"`
	Check     bool     `json:"check"`
	ExpiresAt int64    `json:"expires_at,omitempty"`
}

func (g *Gateway) serveAccess(w http.ResponseWriter, r *http.Request) {
	grant := grantOf(r)
	reply := access{
		Required: grant != auth.Anonymous, Subject: grant.Subject, Feeds: []string{}, Sports: []string{}, Check: grant.Check && !g.replaying(),
	}
	if scope := grant.Scope; scope != nil {
		reply.Feeds = append(reply.Feeds, scope.Feeds...)
		reply.Sports = append(reply.Sports, scope.Sports...)
	}
	if !grant.Expires.IsZero() {
		reply.ExpiresAt = grant.Expires.UnixMilli()
	}
	replyWith(g, w, reply)
}
