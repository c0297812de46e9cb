package github

import (
	"context"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/internal/httpretry"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

var namesLimit = regexp.MustCompile(`(?i)rate limit|abuse`)

// limits is the one door through which all requests with a token pass.
type limits struct {
	slots chan struct{}
	pace  *rate.Limiter
	pause source.Pause
	// strikes counts the refusals in a row that named no time to wait.
	strikes  atomic.Int64
	setQuota func(remaining int)
	logger   *slog.Logger
}

func newLimits(cfg Config, logger *slog.Logger, registry prometheus.Registerer) *limits {
	return &limits{
		slots: make(chan struct{}, cfg.Concurrency), pace: rate.NewLimiter(rate.Limit(cfg.Rate), int(cfg.Rate)),
		setQuota: source.NewQuotaGauge(link.GitHub, registry), logger: logger,
	}
}

// enter waits for a request's turn, but never for a pause to end.
func (l *limits) enter(ctx context.Context) (leave func(), err error) {
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	leave = func() { <-l.slots }
	// The request before this one may have met a limit.
	if err = l.pause.Err(); err == nil {
		err = l.pace.Wait(ctx)
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// observe starts any pause that a reply calls for, and returns it if the request
// was itself refused.
func (l *limits) observe(r reply) error {
	remaining, err := strconv.Atoi(r.header.Get("X-RateLimit-Remaining"))
	if err == nil {
		l.setQuota(remaining)
	}
	spent := err == nil && remaining == 0
	asked := httpretry.RetryAfter(r.header)
	refused := r.status == http.StatusTooManyRequests ||
		r.status == http.StatusForbidden && (spent || asked > 0 || namesLimit.MatchString(r.message))
	if r.status < http.StatusBadRequest {
		l.strikes.Store(0)
	}
	var paused *source.Paused
	switch {
	case refused && asked > 0:
		paused = l.pause.Extend(asked, "a rate limit is reached")
	case spent:
		paused = l.pause.Extend(untilReset(r.header), "the hourly quota is spent")
	case refused:
		paused = l.pause.Extend(backoff.Delay(time.Minute, 64*time.Minute, int(l.strikes.Add(1)-1)), "a secondary rate limit is reached")
	default:
		return nil
	}
	l.logger.Warn("GitHub is left alone for a time", "reason", paused.Reason, "for", paused.Wait.String())
	if refused {
		return paused
	}
	return nil
}

// untilReset counts on GitHub's clock, and adds a second since that is rounded.
func untilReset(header http.Header) time.Duration {
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil {
		return time.Minute
	}
	return min(time.Unix(reset, 0).Sub(httpretry.Date(header)), time.Hour) + time.Second
}
