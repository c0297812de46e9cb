package admin

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestWhoMayUseTheAdminRoutes(t *testing.T) {
	const token, local, remote = "0123456789abcdef", "127.0.0.1:50000", "192.0.2.7:50000"
	open, locked := Access{}, Access{Token: token, Hosts: []string{"ops.example.com"}}
	bearer := []string{"Authorization", "Bearer " + token}
	for name, c := range map[string]struct {
		access     Access
		from, host string
		headers    []string
		want       int
	}{
		"on loopback":                {open, local, "", nil, http.StatusOK},
		"as localhost":               {open, "[::1]:50000", "LocalHost:7411", nil, http.StatusOK},
		"from our own page":          {open, local, "", []string{"Origin", "http://127.0.0.1:7411", "Sec-Fetch-Site", "same-origin"}, http.StatusOK},
		"from afar":                  {open, remote, "", nil, http.StatusForbidden},
		"from afar, with any token":  {open, remote, "", []string{"Authorization", "Bearer "}, http.StatusForbidden},
		"through a proxy":            {open, local, "", []string{"X-Forwarded-For", "192.0.2.7"}, http.StatusForbidden},
		"with X-Real-IP":             {open, local, "", []string{"X-Real-IP", "192.0.2.7"}, http.StatusForbidden},
		"with Via":                   {open, local, "", []string{"Via", "1.1 edge"}, http.StatusForbidden},
		"with X-Forwarded-Proto":     {open, local, "", []string{"X-Forwarded-Proto", "https"}, http.StatusForbidden},
		"with an empty Forwarded":    {open, local, "", []string{"Forwarded", ""}, http.StatusForbidden},
		"under a foreign name":       {open, local, "other.example:7411", nil, http.StatusForbidden},
		"from another origin":        {open, local, "", []string{"Origin", "http://127.0.0.1:7410"}, http.StatusForbidden},
		"from another site's image":  {open, local, "", []string{"Sec-Fetch-Site", "cross-site"}, http.StatusForbidden},
		"with the token, by address": {locked, remote, "192.0.2.1:7411", bearer, http.StatusOK},
		"with the token, by name":    {locked, remote, "ops.example.com:443", bearer, http.StatusOK},
		"with it, as a foreign host": {locked, remote, "other.example", bearer, http.StatusForbidden},
		"with it, from another site": {locked, remote, "", append([]string{"Origin", "https://other.example"}, bearer...), http.StatusForbidden},
		"without it":                 {locked, remote, "ops.example.com", nil, http.StatusUnauthorized},
		"without it, on loopback":    {locked, local, "", nil, http.StatusUnauthorized},
		"with another":               {locked, remote, "", []string{"Authorization", "Bearer " + token[1:]}, http.StatusUnauthorized},
	} {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/admin/hold", nil), httptest.NewRecorder()
		r.RemoteAddr, r.Host = c.from, cmp.Or(c.host, "127.0.0.1:7411")
		for i := 0; i < len(c.headers); i += 2 {
			r.Header.Set(c.headers[i], c.headers[i+1])
		}
		if c.access.guard(func(http.ResponseWriter, *http.Request) {}).ServeHTTP(w, r); w.Code != c.want {
			t.Errorf("%s: %d %s", name, w.Code, w.Body)
		}
	}
}
