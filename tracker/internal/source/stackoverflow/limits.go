package stackoverflow

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/internal/httpretry"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// maxBackoffWait is the longest backoff that a poll sits out. If polls always gave up,
// a backoff on every first page would keep them from the second for good.
const maxBackoffWait = 30 * time.Second

var namedWait = regexp.MustCompile(`(\d{1,9}) seconds`)

// limits is what the API has asked of all polls.
type limits struct {
	pace     *rate.Limiter
	throttle source.Pause
	backoffs map[method]*source.Pause
	setQuota func(remaining int)
	logger   *slog.Logger
}

func newLimits(cfg Config, logger *slog.Logger, registry prometheus.Registerer) *limits {
	return &limits{
		pace:     rate.NewLimiter(rate.Limit(cfg.Rate), 1),
		backoffs: map[method]*source.Pause{questionsByID: {}, answersByID: {}, answersToQuestions: {}, commentsOnPosts: {}},
		setQuota: source.NewQuotaGauge(link.StackOverflow, registry), logger: logger,
	}
}

// anyPause returns a pause of the whole API, or of a method that every poll needs.
func (l *limits) anyPause() error {
	for _, p := range []*source.Pause{&l.throttle, l.backoffs[questionsByID], l.backoffs[answersToQuestions], l.backoffs[commentsOnPosts]} {
		if err := p.Err(); err != nil {
			return err
		}
	}
	return nil
}

// enter waits until a method may be called, unless that is too far off.
func (l *limits) enter(ctx context.Context, m method) error {
	for giveUp := time.Now().Add(maxBackoffWait); ; {
		if err := l.pace.Wait(ctx); err != nil {
			return err
		}
		if err := l.throttle.Err(); err != nil {
			return err
		}
		paused, ok := errors.AsType[*source.Paused](l.backoffs[m].Err())
		if !ok {
			return nil
		}
		if paused.Wait > time.Until(giveUp) {
			return paused
		}
		if !backoff.Sleep(ctx, paused.Wait) {
			return paused
		}
	}
}

func (l *limits) observe(m method, reply *wrapper) {
	if reply.BackoffSeconds > 0 {
		l.log(l.backoffs[m].Extend(time.Duration(reply.BackoffSeconds)*time.Second, "the API asked for a backoff from "+string(m)))
	}
	if reply.QuotaRemaining == nil {
		return
	}
	l.setQuota(*reply.QuotaRemaining)
	if *reply.QuotaRemaining <= 0 {
		// If the quota is not back by midnight UTC, the next refusal names the time.
		const day = 24 * time.Hour
		l.log(l.throttle.Extend(reply.date.Truncate(day).Add(day).Sub(reply.date), "the daily quota is spent"))
	}
}

// throttled pauses all methods for as long as a refusal says, or else a minute.
func (l *limits) throttled(message string, header http.Header) error {
	wait := httpretry.RetryAfter(header)
	if named := namedWait.FindStringSubmatch(message); named != nil {
		seconds, _ := strconv.Atoi(named[1])
		wait = time.Duration(seconds) * time.Second
	}
	if wait == 0 {
		wait = time.Minute
	}
	paused := l.throttle.Extend(wait, "the API is throttling this address")
	l.log(paused)
	return paused
}

func (l *limits) log(p *source.Paused) {
	l.logger.Warn("Stack Exchange is left alone for a time", "reason", p.Reason, "for", p.Wait.String())
}
