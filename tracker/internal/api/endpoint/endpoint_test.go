package endpoint

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"

	"github.com/oddspine/oddspine/internal/httpx"
)

func TestARequestGoesBelowTheURLWithTheToken(t *testing.T) {
	echo := httpx.Local(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s|%s|%s|%s|%s", r.Method, r.URL.RequestURI(),
			r.Header.Get("Authorization"), r.Header.Get("Tg-Chat-Id"), r.Header.Get("Content-Type"), body)
	}))
	for _, c := range []struct {
		url     string
		request Request
		want    string
	}{
		{"http://service", Request{Method: http.MethodPost, Path: "/tg-chat/-1"}, "POST /tg-chat/-1|Bearer secret|||"},
		{
			"http://service/behind/",
			Request{Method: http.MethodGet, Path: "/links", Query: url.Values{"tag": {"a&b"}}, Header: http.Header{"Tg-Chat-Id": {"7"}}},
			"GET /behind/links?tag=a%26b|Bearer secret|7||",
		},
		{
			"http://service/behind",
			Request{Method: http.MethodDelete, Path: "/tags", Body: map[string]string{"tag": "go"}},
			`DELETE /behind/tags|Bearer secret||application/json|{"tag":"go"}`,
		},
	} {
		reply, err := Endpoint{URL: c.url, Token: "secret", HTTP: echo}.Do(t.Context(), c.request)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(reply.Body)
		reply.Body.Close()
		if err != nil || string(got) != c.want {
			t.Errorf("got %q, %v, want %q", got, err, c.want)
		}
	}
}
