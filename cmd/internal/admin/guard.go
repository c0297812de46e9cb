package admin

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market/shard"
)

// Access says who may use the admin routes. The zero Access admits programs on this machine.
type Access struct {
	// Token, if set, is asked of every caller, on loopback too: a proxy would look local.
	Token string
	// Hosts are the names under which the port may be called, besides localhost and IP addresses.
	Hosts []string
	// WrongTokens hears of each wrong token. Nil means that nothing does.
	WrongTokens *WrongTokens
}

// router adds routes behind the guard.
type router struct {
	mux    *http.ServeMux
	access Access
}

// handle adds a route that waits for the writer, and so has shard.OrderTimeout.
func (r router) handle(pattern string, route http.HandlerFunc, parameters ...string) {
	r.stream(pattern, func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), shard.OrderTimeout)
		defer cancel()
		route(w, request.WithContext(ctx))
	}, parameters...)
}

// stream adds a route that runs for as long as its caller listens. It takes no query
// parameters but those named.
func (r router) stream(pattern string, route http.HandlerFunc, parameters ...string) {
	r.mux.Handle(pattern, r.access.guard(httpx.StrictQuery(route, parameters...)))
}

// guard refuses web pages of other sites whatever they present: they run on an operator's
// machine too, and may give their own name to our address.
func (a Access) guard(route http.HandlerFunc) http.Handler {
	return httpx.Origins{}.Guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch site := r.Header.Get("Sec-Fetch-Site"); {
		case site == "cross-site" || site == "same-site":
			httpx.Problem(w, http.StatusForbidden, "admin routes refuse requests from other sites")
		case !a.knowsHost(r.Host):
			httpx.Problem(w, http.StatusForbidden, "admin routes do not answer under this host name: admin.hosts lists others")
		case a.Token == "" && (!httpx.IsLoopback(r.RemoteAddr) || wasForwarded(r)):
			httpx.Problem(w, http.StatusForbidden, "admin routes answer only on loopback, and not through a proxy, until admin.token is set")
		case a.Token != "" && !a.presented(r):
			a.refuseToken(w, r)
		default:
			route(w, r)
		}
	}))
}

// refuseToken does not count a request with no token, which is how the console learns that it needs one.
func (a Access) refuseToken(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="oddspine admin"`)
	guessed := r.Header.Get("Authorization") != ""
	if guessed && a.WrongTokens != nil && !a.WrongTokens.admit(w, r) {
		return
	}
	httpx.Problem(w, http.StatusUnauthorized, "admin routes need the token: set ODDSPINE_ADMIN_TOKEN, or send it as a Bearer token")
}

func (a Access) knowsHost(address string) bool {
	_, err := netip.ParseAddr(httpx.HostOf(address))
	return httpx.Hosts(a.Hosts).Allow(address) || err == nil && a.Token != ""
}

func (a Access) presented(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(a.Token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], want[:]) == 1
}

// proxyHeaders start the names, in lower case, of the headers that proxies add.
var proxyHeaders = []string{
	"forwarded", "via", "x-forwarded", "x-real-ip", "x-original-", "x-client-ip", "x-cluster-client-ip", "x-envoy-",
	"client-ip", "true-client-ip", "cf-connecting-ip", "fastly-client-ip", "cdn-loop",
}

func wasForwarded(r *http.Request) bool {
	for name := range r.Header {
		name = strings.ToLower(name)
		if slices.ContainsFunc(proxyHeaders, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return true
		}
	}
	return false
}
