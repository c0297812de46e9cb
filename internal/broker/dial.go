package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// dialTries, half a second apart, cover servers that start at the same time as we do.
	dialTries = 60
	// A server that has stopped answering is left after this many pings, one a second.
	lostPings = 2
)

var schemes = []string{"nats", "tls", "ws", "wss"}

// Remote says how to reach servers that run elsewhere.
type Remote struct {
	// URL lists servers, separated by commas. It may hold a user and password, or a token.
	URL string
	// Credentials is a file with a JWT and a seed, and NKey one with a seed alone.
	Credentials, NKey string
	Token             string
	// CA, Cert and Key are PEM files.
	CA, Cert, Key string
}

// Hosts returns the servers' addresses, which hold no secret.
func (r *Remote) Hosts() (hosts []string, err error) {
	for i, entry := range strings.Split(r.URL, ",") {
		if entry = strings.TrimSpace(entry); !strings.Contains(entry, "://") {
			entry = "nats://" + entry
		}
		u, err := url.Parse(entry)
		// An @ after the host means that a password ended it early, and would be dialled and logged as one.
		if err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return nil, fmt.Errorf("NATS URL number %d is not like nats://HOST:4222 or tls://HOST:4222 (percent-encode any password)", i+1)
		}
		hosts = append(hosts, u.Host)
	}
	return hosts, nil
}

// Check says what is wrong with the URL or the files, and does not connect.
func (r *Remote) Check() error {
	_, err := r.options()
	return err
}

func (r *Remote) options() (nats.Options, error) {
	o := nats.GetDefaultOptions()
	// Nothing waits in a buffer for a link to come back: a beat or a check would be old by then.
	o.MaxReconnect = -1
	o.ReconnectWait = 250 * time.Millisecond
	o.ReconnectBufSize = -1
	o.IgnoreAuthErrorAbort = true
	o.PingInterval = time.Second
	o.MaxPingsOut = lostPings
	o.Timeout = time.Second
	o.FlusherTimeout = 3 * time.Second
	o.Token = r.Token
	for entry := range strings.SplitSeq(r.URL, ",") {
		o.Servers = append(o.Servers, strings.TrimSpace(entry))
	}
	_, err := r.Hosts()
	apply := func(given, what string, option nats.Option) {
		if given != "" && err == nil {
			if err = option(&o); err != nil {
				err = fmt.Errorf("the NATS %s: %w", what, err)
			}
		}
	}
	apply(r.Credentials, "credentials", nats.UserCredentials(r.Credentials))
	apply(r.CA, "CA", nats.RootCAs(r.CA))
	apply(r.Cert+r.Key, "client certificate", nats.ClientCert(r.Cert, r.Key))
	apply(r.NKey, "nkey", func(o *nats.Options) error {
		option, err := nats.NkeyOptionFromSeed(r.NKey)
		if err != nil {
			return err
		}
		return option(o)
	})
	return o, err
}

// Connect returns a connection that comes back by itself for as long as it is open. It waits half a
// minute for servers that do not answer, and not at all for one that refuses us.
func (r *Remote) Connect(ctx context.Context, name string, logger *slog.Logger) (*nats.Conn, error) {
	o, err := r.options()
	if err != nil {
		return nil, err
	}
	hosts, _ := r.Hosts()
	o.Name = "oddspine " + name
	logger = logger.With("connection", name)
	o.DisconnectedErrCB = func(conn *nats.Conn, cause error) {
		if !conn.IsClosed() {
			logger.Warn("lost the link to NATS", "cause", cause)
		}
	}
	o.ReconnectedCB = func(conn *nats.Conn) { logger.Info("the link to NATS is back", "server", conn.ConnectedAddr()) }
	o.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, cause error) {
		// Each failed try to come back is reported here, and the loss of the link has been logged.
		if !unanswered(cause) {
			logger.Warn("NATS reports an error", "cause", cause)
		}
	}
	for try := 1; ; try++ {
		conn, err := o.Connect()
		if err == nil {
			return conn, nil
		}
		if try < dialTries && unanswered(err) {
			if try == 2 {
				logger.Warn("NATS does not answer; still trying", "servers", hosts, "cause", err)
			}
			if backoff.Sleep(ctx, 500*time.Millisecond) {
				continue
			}
		}
		return nil, fmt.Errorf("connect to NATS at %s: %w", strings.Join(hosts, ", "), err)
	}
}

// unanswered tells a server that may yet come up from one that has refused us.
func unanswered(err error) bool {
	cause, network := errors.AsType[net.Error](err)
	if network && cause.Timeout() {
		return true
	}
	// A TLS alert comes as a network error.
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" || errors.Is(err, nats.ErrTLS) {
		return false
	}
	// A proxy or load balancer with no server behind it accepts, and then hangs up.
	return network || errors.Is(err, io.EOF) || errors.Is(err, nats.ErrNoServers)
}
