// Package client reads quotes from Oddspine gateways and checks prices.
//
// A Subscription keeps a local view of the markets that a Filter picks, through
// lost connections and restarts, and says which prices may be used now. It
// judges expiry on the gateway's clock, so the local one may be wrong or jump.
//
// A Client and its subscriptions are safe for concurrent use. The quotes that
// they hand out share memory: call Clone before changing one.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/odds"
)

// AllLevels is the Depth that asks for every level that the writer serves.
const AllLevels = -1

// maxReplyBytes bounds a frame or an HTTP reply.
const maxReplyBytes = 64 << 20

// Config says which gateways a Client talks to, and how it wants its quotes.
// Only URLs must be set.
type Config struct {
	// URLs are gateways of one service, tried in order. Each is host:port, or
	// an http, https, ws or wss URL, which may have a path prefix.
	URLs []string
	// Format is the one in which prices will be shown. They travel in it, so
	// Price.Text gives the very text that passes a check in that format.
	Format odds.Format
	// Depth is the most levels on each side, or AllLevels. 0 leaves it to the
	// gateway.
	Depth int
	// Interval lets a change wait this long for newer ones to replace it. A
	// suspension never waits. 0 sends each change at once.
	Interval time.Duration
	// EveryRevision makes a subscription yield every revision from each Synced
	// event to the next Disconnected. Otherwise a slow reader gets the newest.
	EveryRevision bool
	// TLS is for https and wss. Nil trusts the system's authorities.
	TLS *tls.Config
	// HTTPClient, unless nil, makes the calls. If its Transport is an
	// *http.Transport, streams take their dialer and proxy from that, and their
	// TLS settings unless TLS is set.
	HTTPClient *http.Client
	// Token is an API key or a JWT. Empty means none.
	Token string
	// TokenFunc, in place of Token, gives a fresh one. It is called at first, ahead
	// of each expiry and after a refusal, one call at a time, and has 10 seconds.
	TokenFunc func(context.Context) (string, error)
}

// Client calls the gateways of one service.
type Client struct {
	gateways []string
	// preferred is the index of the gateway that last answered.
	preferred atomic.Int64
	options   protocol.Options
	// query holds the format and the depth.
	query  url.Values
	http   *http.Client
	dialer *websocket.Dialer
	tokens *tokens
	now    func() instant
}

// New checks cfg and returns a Client. It does no I/O.
func New(cfg Config) (*Client, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	c := &Client{query: url.Values{"format": {cfg.Format.String()}}, tokens: newTokens(&cfg), now: localNow}
	c.options.View.Format = cfg.Format
	c.options.Interval = cfg.Interval
	c.options.Lossless = cfg.EveryRevision
	if cfg.Depth == AllLevels {
		c.query.Set("depth", "all")
	} else if cfg.Depth > 0 {
		c.query.Set("depth", strconv.Itoa(cfg.Depth))
	}
	for _, text := range cfg.URLs {
		base, err := parseGateway(text)
		if err != nil {
			return nil, err
		}
		c.gateways = append(c.gateways, base)
	}
	c.http, c.dialer = cfg.transports()
	return c, nil
}

func (cfg *Config) transports() (*http.Client, *websocket.Dialer) {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSClientConfig: cfg.TLS.Clone(), MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
	}
	calls := http.Client{Transport: transport}
	if cfg.HTTPClient != nil {
		calls = *cfg.HTTPClient
		if theirs, ok := calls.Transport.(*http.Transport); ok {
			transport = theirs.Clone()
		}
	}
	// A redirect would turn a check into a GET.
	calls.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	secure := cmp.Or(cfg.TLS, transport.TLSClientConfig).Clone()
	if secure != nil {
		secure.NextProtos = nil // An upgrade needs HTTP/1.1.
	}
	return &calls, &websocket.Dialer{
		Proxy: transport.Proxy, NetDialContext: transport.DialContext, TLSClientConfig: secure, Jar: calls.Jar,
		HandshakeTimeout: dialTimeout, ReadBufferSize: 32 << 10,
	}
}

func (cfg *Config) validate() error {
	const longestInterval = protocol.MaxIntervalMS * time.Millisecond
	switch {
	case len(cfg.URLs) == 0:
		return errors.New("no gateway URL is given")
	case cfg.Depth < AllLevels || cfg.Depth > protocol.MaxDepth:
		return fmt.Errorf("the depth %d is not from 1 to %d", cfg.Depth, protocol.MaxDepth)
	case cfg.Interval < 0 || cfg.Interval > longestInterval:
		return fmt.Errorf("the interval %v is not from 0 to %v", cfg.Interval, longestInterval)
	case cfg.Interval > 0 && cfg.EveryRevision:
		return errors.New("an interval skips revisions, so it cannot go with every revision")
	case cfg.Token != "" && cfg.TokenFunc != nil:
		return errors.New("give a token or a token function, not both")
	case cfg.Token != "":
		return checkToken(cfg.Token)
	}
	return nil
}

// parseGateway returns an http or https URL with no slash at its end.
func parseGateway(text string) (string, error) {
	if strings.ContainsAny(text, "@?#") {
		// The text is left out, as it may hold a secret.
		return "", errors.New("a gateway URL takes no user, password, query or fragment")
	}
	whole := text
	if !strings.Contains(text, "://") {
		whole = "http://" + text
	}
	u, err := url.Parse(whole)
	if err != nil || u.Hostname() == "" {
		return "", fmt.Errorf("invalid gateway URL %.200q: use one like http://127.0.0.1:7410", text)
	}
	switch u.Scheme {
	case "http", "ws":
		u.Scheme = "http"
	case "https", "wss":
		u.Scheme = "https"
	default:
		return "", fmt.Errorf("invalid gateway URL %.200q: use http, https, ws or wss", text)
	}
	// The stream's own URL is what people have at hand for a WebSocket.
	return strings.TrimSuffix(strings.TrimRight(u.String(), "/"), streamPath), nil
}

// tryEach calls try on each gateway in turn, starting with the one that last
// answered, until one succeeds or its error is final. A refused token gets one
// more try, with a fresh one.
func (c *Client) tryEach(try func(gateway int) (final bool, err error)) error {
	var failures []error
	first := int(c.preferred.Load())
	for n := range c.gateways {
		i := (first + n) % len(c.gateways)
		final, err := try(i)
		if isUnauthorized(err) && c.tokens.renewable() {
			final, err = try(i)
		}
		if err == nil {
			c.preferred.Store(int64(i))
		}
		if err == nil || final || errors.Is(err, errTokenFunc) {
			return err
		}
		failures = append(failures, err)
	}
	if len(failures) == 1 {
		return fmt.Errorf("no answer from %w", failures[0])
	}
	return fmt.Errorf("no answer from any of %d gateways:\n%w", len(failures), errors.Join(failures...))
}
