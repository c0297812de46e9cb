package admin

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestWrongTokensAreThrottledAndReportedWithinBounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		access := Access{Token: "0123456789abcdef", WrongTokens: NewWrongTokens()}
		guarded := access.guard(func(http.ResponseWriter, *http.Request) {})
		expect := func(from, token string, want int) {
			t.Helper()
			r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost/admin/status", nil)
			r.RemoteAddr = from + ":50000"
			if token != "" {
				r.Header.Set("Authorization", "Bearer "+token)
			}
			w := httptest.NewRecorder()
			guarded.ServeHTTP(w, r)
			if w.Code != want {
				t.Fatalf("%q from %s gives %d, want %d", token, from, w.Code, want)
			}
		}
		for range wrongTokenBurst {
			expect("127.0.0.1", "wrong", http.StatusUnauthorized)
		}
		expect("127.0.0.1", "wrong", http.StatusTooManyRequests)
		expect("127.0.0.1", access.Token, http.StatusOK)
		expect("127.0.0.1", "", http.StatusUnauthorized)
		expect("192.0.2.7", "wrong", http.StatusUnauthorized)

		ctx, stop := context.WithCancel(t.Context())
		reports := make(chan string, 2000)
		go access.WrongTokens.Report(ctx, func(_, detail string) { reports <- detail })
		if first := <-reports; first != "12 since the last report, the latest from 192.0.2.7" {
			t.Errorf("the first report is %q", first)
		}
		const minutes = 24 * 60
		for range minutes {
			expect("192.0.2.7", "wrong", http.StatusUnauthorized)
			time.Sleep(time.Minute)
		}
		time.Sleep(longestReportPause)
		stop()
		synctest.Wait()
		close(reports)
		made, counted := len(reports), 0
		for detail := range reports {
			var count int
			if _, err := fmt.Sscan(detail, &count); err != nil {
				t.Fatal(err)
			}
			counted += count
		}
		if made > 32 || counted != minutes {
			t.Errorf("a day of wrong tokens made %d reports, which count %d of %d", made, counted, minutes)
		}
	})
}
