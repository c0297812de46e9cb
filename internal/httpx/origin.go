package httpx

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Origins says which web pages may call a server, besides its own. The zero
// Origins allows no others.
type Origins struct {
	allowed []string
}

// ParseOrigins reads origins such as https://example.com:8443. A "*" allows all.
func ParseOrigins(origins []string) (Origins, error) {
	var o Origins
	for _, origin := range origins {
		plain := strings.ToLower(strings.TrimSuffix(origin, "/"))
		u, err := url.Parse(plain)
		if plain != "*" && (err != nil || u.Host == "" || plain != u.Scheme+"://"+u.Host || strings.Contains(plain, "*")) {
			return Origins{}, fmt.Errorf("%q is not an origin: write a scheme and a host, as in https://example.com, or * alone", origin)
		}
		o.allowed = append(o.allowed, plain)
	}
	return o, nil
}

// Guard refuses requests from foreign origins with a 403, and gives the allowed
// ones the headers that a browser wants. A request that names no origin passes.
func (o Origins) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if origin == "" || isOwn(origin, r.Host) {
			next.ServeHTTP(w, r)
			return
		}
		h := w.Header()
		h.Add("Vary", "Origin")
		if !slices.Contains(o.allowed, "*") && !slices.Contains(o.allowed, strings.ToLower(origin)) {
			Problem(w, http.StatusForbidden, fmt.Sprintf("the origin %.200q is not among the allowed origins", origin))
			return
		}
		h.Set("Access-Control-Allow-Origin", origin)
		h.Set("Access-Control-Expose-Headers", "Retry-After, WWW-Authenticate")
		if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
			next.ServeHTTP(w, r)
			return
		}
		h.Set("Access-Control-Allow-Methods", "GET, POST")
		h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID, X-API-Key")
		h.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
	})
}

// isOwn leaves the scheme aside, because a proxy in front may have ended TLS.
func isOwn(origin, host string) bool {
	u, err := url.Parse(origin)
	return err == nil && u.Host != "" && strings.EqualFold(u.Host, host)
}
