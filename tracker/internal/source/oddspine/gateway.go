package oddspine

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// requestsPerSecond is half of what a gateway allows one address by default.
const requestsPerSecond = 100

type gateway struct {
	client *client.Client
	pace   *rate.Limiter
	pause  source.Pause
	stream *stream
}

func newGateway(g Gateway, calls *http.Client, debounce time.Duration, logger *slog.Logger) (*gateway, error) {
	c, err := client.New(client.Config{
		URLs: []string{g.APIURL}, Token: g.Token, Depth: 1, EveryRevision: true,
		HTTPClient: &http.Client{Transport: dated{calls.Transport}},
	})
	return &gateway{
		client: c, pace: rate.NewLimiter(requestsPerSecond, requestsPerSecond),
		stream: &stream{client: c, journal: &journal{shortest: debounce, pages: map[string]*page{}}, logger: logger.With("gateway", g.URL)},
	}, err
}

func (g *gateway) fetch(ctx context.Context, id string) (observation, error) {
	if err := g.pause.Err(); err != nil {
		return observation{}, err
	}
	if err := g.pace.Wait(ctx); err != nil {
		return observation{}, err
	}
	var date time.Time
	quote, err := g.client.Market(context.WithValue(ctx, dateKey{}, &date), id)
	if errors.Is(err, client.ErrNotFound) {
		return observation{phase: missing, title: id, at: time.Now()}, nil
	}
	if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.RetryAfter > 0 {
		return observation{}, g.pause.Extend(refusal.RetryAfter, err.Error())
	}
	if err != nil {
		return observation{}, err
	}
	if date.IsZero() {
		return observation{}, errors.New("the gateway's reply has no Date header, so the expiry of its prices cannot be judged")
	}
	return observe(quote, date), nil
}

type dateKey struct{}

// dated hands a reply's Date to the caller of the client, which has no other way
// to learn the gateway's time.
type dated struct{ next http.RoundTripper }

func (d dated) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := d.next.RoundTrip(request)
	if date, wanted := request.Context().Value(dateKey{}).(*time.Time); wanted && err == nil {
		*date, _ = http.ParseTime(reply.Header.Get("Date"))
	}
	return reply, err
}
