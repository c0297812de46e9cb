package reconcile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/cutfile"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// silence is how long a gateway may send nothing. It waits 5 s for a marker.
	silence       = 15 * time.Second
	maxReplyBytes = 64 << 10
	// The pause between two looks at a gateway that reloads doubles between these.
	firstLook, longestLook = 5 * time.Millisecond, 500 * time.Millisecond
)

var errSilent = fmt.Errorf("the gateway sent nothing for %v", silence)

// Gateway is where one gateway answers.
type Gateway struct {
	base *url.URL
	// Token, if set, is sent as a Bearer token.
	Token string
	// HTTP makes the requests. Nil means http.DefaultClient.
	HTTP *http.Client
}

// NewGateway takes a URL such as http://127.0.0.1:7410, or just its host and port. It must
// lead to one gateway, not to a load balancer.
func NewGateway(address string) (*Gateway, error) {
	base, ok := parseBase(address)
	if !ok {
		// The address is not repeated, since it may hold a password.
		return nil, errors.New("a gateway's URL is written like http://127.0.0.1:7410")
	}
	return &Gateway{base: base}, nil
}

func parseBase(address string) (base *url.URL, ok bool) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	return base, err == nil && base.Hostname() != "" && (base.Scheme == "http" || base.Scheme == "https") && base.RawQuery == ""
}

// String returns the URL, without any user or password.
func (g *Gateway) String() string {
	shown := *g.base
	shown.User = nil
	return shown.String()
}

// Open starts the download of the gateway's side of a cut.
func (g *Gateway) Open(ctx context.Context, cut Cut) (io.ReadCloser, error) {
	return g.get(ctx, cut.Shard, strconv.FormatUint(cut.Position, 10))
}

// awaitReload waits until the replica has passed the marker of a reload, and loaded.
func (g *Gateway) awaitReload(ctx context.Context, marker Cut) error {
	err := backoff.Poll(ctx, firstLook, longestLook, func() (bool, error) {
		s, err := g.standing(ctx, marker.Shard)
		return s.Position >= marker.Position && !s.Loading, err
	})
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("the gateway has not finished reloading: %w", err)
	}
	return err
}

func (g *Gateway) standing(ctx context.Context, shard string) (s cutfile.Standing, err error) {
	body, err := g.get(ctx, shard)
	if err != nil {
		return s, err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxReplyBytes)).Decode(&s); err != nil {
		return s, fmt.Errorf("unreadable reply from the gateway: %w", err)
	}
	return s, nil
}

// get makes every request to a gateway, and returns the body of a success.
func (g *Gateway) get(ctx context.Context, path ...string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.base.JoinPath("v1", "cuts").JoinPath(path...).String(), nil)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if g.Token != "" {
		request.Header.Set("Authorization", "Bearer "+g.Token)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{cancel: cancel, alarm: time.AfterFunc(silence, func() { cancel(errSilent) })}
	response, err := cmp.Or(g.HTTP, http.DefaultClient).Do(request.WithContext(ctx)) //nolint:bodyclose // watchedBody closes it.
	body.alarm.Stop()
	if err != nil {
		cancel(nil)
		return nil, fmt.Errorf("the gateway does not answer: %w", errors.Unwrap(err))
	}
	body.ReadCloser = response.Body
	if response.StatusCode == http.StatusOK {
		return body, nil
	}
	defer body.Close()
	return nil, refusal(response.StatusCode, body, "/v1/cuts", "a gateway's port")
}

// refusal words a reply that is no success. One that names the route is from a port that lacks it.
func refusal(status int, body io.Reader, route, port string) error {
	var problem struct {
		Detail string `json:"detail"`
	}
	if json.NewDecoder(io.LimitReader(body, maxReplyBytes)).Decode(&problem) != nil || problem.Detail == "" || strings.Contains(problem.Detail, route) {
		return fmt.Errorf("it answers %d: is that %s?", status, port)
	}
	return errors.New(clip(problem.Detail))
}

// watchedBody gives up on a gateway that has fallen silent.
type watchedBody struct {
	io.ReadCloser
	alarm  *time.Timer
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(into []byte) (int, error) {
	b.alarm.Reset(silence)
	defer b.alarm.Stop()
	return b.ReadCloser.Read(into)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
