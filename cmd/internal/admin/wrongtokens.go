package admin

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/internal/httpx"
)

const (
	// An address may send one wrong token a second, after wrongTokenBurst at once.
	wrongTokenBurst = 10
	// The pause after a report doubles between these for as long as wrong tokens keep coming,
	// so that they cannot push operators' actions off the audit list.
	firstReportPause, longestReportPause = time.Minute, time.Hour
)

// WrongTokens throttles and reports the requests that bring a wrong admin token. It never sees
// one with the right token, which therefore cannot be locked out.
type WrongTokens struct {
	throttle *httpx.Throttle
	// waiting holds a signal while count is above 0.
	waiting chan struct{}

	mu sync.Mutex
	// count is the number since the last report, and last the address of the newest.
	count int
	last  string
}

// NewWrongTokens returns a WrongTokens that has seen none.
func NewWrongTokens() *WrongTokens {
	limit := httpx.ThrottleConfig{Rate: 1, Burst: wrongTokenBurst * time.Second, Loopback: true, Now: time.Now}
	return &WrongTokens{throttle: httpx.NewThrottle(limit), waiting: make(chan struct{}, 1)}
}

// admit counts a wrong token, and answers with a 429 if its address has sent too many.
func (t *WrongTokens) admit(w http.ResponseWriter, r *http.Request) bool {
	t.add(httpx.HostOf(r.RemoteAddr))
	wait := t.throttle.Count(t.throttle.Caller(r))
	if wait <= 0 {
		return true
	}
	w.Header().Set("Connection", "close") // Each further guess then costs a handshake.
	httpx.TooMany(w, wait, "the admin token is wrong, and this address has sent too many wrong ones")
	return false
}

func (t *WrongTokens) add(address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count++
	t.last = address
	if t.count == 1 {
		t.waiting <- struct{}{}
	}
}

func (t *WrongTokens) take() (address, detail string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	detail = fmt.Sprintf("%d since the last report, the latest from %s", t.count, t.last)
	t.count = 0
	return t.last, detail
}

// Report passes on the first wrong token at once, and later ones as a count after each pause,
// until ctx is done. The tokens themselves are never kept.
func (t *WrongTokens) Report(ctx context.Context, report func(address, detail string)) {
	reports := 0
	for {
		select {
		case <-t.waiting:
			report(t.take())
		case <-ctx.Done():
			return
		}
		backoff.Sleep(ctx, backoff.Delay(firstReportPause, longestReportPause, reports))
		reports++
		if len(t.waiting) == 0 {
			reports = 0
		}
	}
}
