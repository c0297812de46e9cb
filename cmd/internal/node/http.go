package node

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
)

const (
	// drainTimeout is how long requests in progress may take when the service stops.
	drainTimeout = 2 * time.Second
	// lingerTimeout is how long the last replies then have to leave.
	lingerTimeout = 500 * time.Millisecond
)

func (n *Node) listen(ctx context.Context) (err error) {
	n.registerMetrics()
	if n.cfg.Role.serves() {
		n.public, err = n.bind(ctx, n.cfg.Listen, "--listen")
	}
	if err == nil {
		n.ops, err = n.bind(ctx, n.cfg.OpsListen, "--ops-listen")
	}
	n.onClose(n.closeServers) // They outlast the gateway, whose streams end with the last suspension.
	return err
}

func (n *Node) bind(ctx context.Context, address, flag string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w (%s sets another address)", err, flag)
	}
	n.onClose(func() { _ = listener.Close() }) // Its server may have closed it already.
	return listener, nil
}

func (n *Node) serve(port string, listener net.Listener, handler http.Handler) {
	d := &drainer{next: handler}
	server := httpx.NewServer(httpx.Meter(n.metrics, port, d), n.logger)
	server.TLSConfig = n.tls.Clone()
	n.servers = append(n.servers, server)
	n.spawn(func(ctx context.Context) error {
		served := make(chan error, 1)
		go func() {
			if n.tls != nil {
				served <- server.ServeTLS(listener, "", "")
			} else {
				served <- server.Serve(listener)
			}
		}()
		select {
		case err := <-served:
			return fmt.Errorf("serve %s: %w", listener.Addr(), err)
		case <-ctx.Done():
			d.drain()
			return nil
		}
	})
}

func (n *Node) closeServers() {
	ctx, cancel := context.WithTimeout(context.Background(), lingerTimeout)
	defer cancel()
	for _, server := range n.servers {
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // It could only fail to close the listener again.
		}
	}
}

// drainer turns requests away once the service is stopping, /readyz among them.
type drainer struct {
	next     http.Handler
	mu       sync.RWMutex
	stopping bool
	busy     sync.WaitGroup
}

func (d *drainer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.RLock()
	stopping := d.stopping
	if !stopping && r.URL.Path != "/v1/stream" { // The gateway ends its streams itself.
		d.busy.Add(1)
		defer d.busy.Done()
	}
	d.mu.RUnlock()
	if !stopping || r.URL.Path == "/healthz" {
		d.next.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Connection", "close")
	w.Header().Set("Retry-After", "1")
	httpx.Problem(w, http.StatusServiceUnavailable, "the service is stopping")
}

// drain gives the requests in progress drainTimeout to end.
func (d *drainer) drain() {
	d.mu.Lock()
	d.stopping = true
	d.mu.Unlock()
	idle := make(chan struct{})
	go func() { d.busy.Wait(); close(idle) }()
	select {
	case <-idle:
	case <-time.After(drainTimeout):
	}
}

// localURL returns a URL at which this machine reaches a listener.
func (n *Node) localURL(listener net.Listener) string {
	scheme := "http://"
	if n.tls != nil {
		scheme = "https://"
	}
	address, ok := listener.Addr().(*net.TCPAddr)
	if ok && address.IP.IsUnspecified() {
		return scheme + "127.0.0.1:" + strconv.Itoa(address.Port)
	}
	return scheme + listener.Addr().String()
}
