package link

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// A dial that is being ignored is given up soon, because the kernel's own
	// retries grow too far apart to notice that the provider is back.
	dialTimeout      = 5 * time.Second
	handshakeTimeout = 10 * time.Second
	writeTimeout     = 10 * time.Second
	readBufferBytes  = 64 << 10
)

// keepAlive finds a peer that has vanished within about 11 s.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3}

// Dialer makes links to a tcp, tls, ws or wss target.
type Dialer struct {
	Target Target
	// MaxMessageBytes bounds a line or a WebSocket message.
	MaxMessageBytes int
	// Silence is how long a link may carry no byte at all. Zero means for ever.
	Silence time.Duration
	// TLS configures tls and wss. Nil trusts the system's authorities.
	TLS *tls.Config
	// Header is added to a WebSocket handshake.
	Header http.Header
	// OnPing, if set, is called from Read for each WebSocket ping, which is answered.
	OnPing func()
}

// Refused is the error for a WebSocket handshake that got another answer.
type Refused struct{ Status int }

func (r Refused) Error() string {
	return fmt.Sprintf("the WebSocket handshake was answered with HTTP %d %s", r.Status, http.StatusText(r.Status))
}

// Dial makes a link, which is closed when ctx ends.
func (d Dialer) Dial(ctx context.Context) (*Conn, error) {
	dial := d.dialWebSocket
	if scheme := d.Target.url.Scheme; scheme == "tcp" || scheme == "tls" {
		dial = d.dialLines
	}
	t, err := dial(ctx)
	if refused, ok := errors.AsType[Refused](err); ok {
		return nil, fmt.Errorf("cannot connect to %s: %w", d.Target, refused)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %s", d.Target, d.Target.Cause(err))
	}
	return &Conn{transport: t, target: d.Target, maxBytes: d.MaxMessageBytes}, nil
}

func (d Dialer) dialLines(ctx context.Context) (transport, error) {
	socket, err := d.dialSocket(ctx, d.Target.url.Host)
	if err != nil {
		return nil, err
	}
	if d.Target.url.Scheme == "tcp" {
		return newLineTransport(socket), nil
	}
	config := cmp.Or(d.TLS.Clone(), &tls.Config{MinVersion: tls.VersionTLS12})
	config.ServerName = d.Target.url.Hostname()
	secure := tls.Client(socket, config)
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	return newLineTransport(secure), secure.HandshakeContext(ctx)
}

func (d Dialer) dialWebSocket(ctx context.Context) (transport, error) {
	address := *d.Target.url
	header := http.Header{}
	maps.Copy(header, d.Header)
	if address.User != nil {
		header.Set("Authorization", "Basic "+basicCredentials(address.User))
	}
	address.User = nil
	address.Fragment = ""

	var socket *watchedConn
	dialer := websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		TLSClientConfig:  d.TLS,
		HandshakeTimeout: handshakeTimeout,
		ReadBufferSize:   readBufferBytes,
		// The library's context ends with the handshake; the socket follows ours.
		NetDialContext: func(_ context.Context, _, host string) (net.Conn, error) {
			var err error
			if socket, err = d.dialSocket(ctx, host); err != nil {
				return nil, err
			}
			socket.silence = 0 // leaves the handshake's deadline in force
			return socket, nil
		},
	}
	conn, response, err := dialer.DialContext(ctx, address.String(), header)
	if response != nil {
		response.Body.Close()
	}
	if err != nil && response != nil {
		return nil, Refused{response.StatusCode}
	}
	if err != nil {
		return nil, err
	}
	socket.silence = d.Silence
	if answer := conn.PingHandler(); d.OnPing != nil {
		conn.SetPingHandler(func(data string) error {
			d.OnPing()
			return answer(data)
		})
	}
	return &webSocketTransport{conn: conn}, nil
}

func (d Dialer) dialSocket(ctx context.Context, host string) (*watchedConn, error) {
	dialer := net.Dialer{Timeout: dialTimeout, KeepAliveConfig: keepAlive}
	conn, err := dialer.DialContext(ctx, "tcp", host)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	return &watchedConn{Conn: conn, silence: d.Silence}, nil
}

func basicCredentials(user *url.Userinfo) string {
	password, _ := user.Password()
	return base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
}

// watchedConn times silence in bytes, not messages, so that neither a large
// message on a slow link nor a run of pings is taken for it.
type watchedConn struct {
	net.Conn
	silence time.Duration
}

func (c *watchedConn) Read(p []byte) (int, error) {
	if c.silence == 0 {
		return c.Conn.Read(p)
	}
	// This fails only once the link is closed, which Read reports better.
	_ = c.SetReadDeadline(time.Now().Add(c.silence))
	n, err := c.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("nothing was received for %s", c.silence)
	}
	return n, err
}
