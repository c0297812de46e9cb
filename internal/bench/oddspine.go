package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"
)

// A server is a running system with its provider, and what a client must know to subscribe to it.
type server struct {
	*process
	*provider
	address string
	path    string
	// subscribe returns the request for some markets, and how many times the replies will have ack.
	subscribe func(markets []int) (request []byte, acks int)
	ack       string
	// secure is set if it asks for TLS and a token.
	secure bool
}

// url returns that of a path at one of the server's addresses.
func (s *server) url(scheme, address, path string) string {
	if s.secure {
		scheme += "s"
	}
	return scheme + "://" + address + path
}

// A service is `oddspine serve`, with one native feed for each book. The first is f, and the second g.
type service struct {
	server
	config    string
	ops       string // The address of its operators' port.
	feeds     []*provider
	listeners []*net.TCPListener
}

var (
	gatewayAddress = regexp.MustCompile(`serving url=https?://(127\.0\.0\.1:\d+)`)
	opsAddress     = regexp.MustCompile(`serving .*ops=https?://(127\.0\.0\.1:\d+)`)
)

// A setup says how a service differs from the default, and what its feeds are like.
type setup struct {
	settings    string // In YAML.
	sideMarkets int
	secure      bool
}

// serve starts a service, and waits for its markets to open.
func (r *rig) serve(with setup, books ...book) (*service, error) {
	s, err := r.configure(with, books...)
	if err != nil {
		return nil, err
	}
	return s, s.openAll(r)
}

// configure starts a service whose feeds have sent nothing yet.
func (r *rig) configure(with setup, books ...book) (*service, error) {
	dir, err := os.MkdirTemp(r.dir, "data-")
	if err != nil {
		return nil, err
	}
	r.onClear(func() { _ = os.RemoveAll(dir) }) // Its parent goes at the end in any case.
	if with.secure {
		with.settings, err = secured(with.settings, dir)
		if err != nil {
			return nil, err
		}
	}
	s := &service{config: filepath.Join(dir, "oddspine.yaml")}
	config := fmt.Appendf(nil, "data: %q\nlisten: 127.0.0.1:0\nops_listen: 127.0.0.1:0\n%s\nfeeds:\n", filepath.Join(dir, "data"), with.settings)
	for i, b := range books {
		listener, err := r.listen()
		if err != nil {
			return nil, err
		}
		s.feeds, s.listeners = append(s.feeds, &provider{book: b, sideMarkets: with.sideMarkets, encode: b.appendDelta}), append(s.listeners, listener)
		config = fmt.Appendf(config, "  - {name: %c, kind: native, target: \"tcp://%s\"}\n", 'f'+i, listener.Addr())
	}
	if err := os.WriteFile(s.config, config, 0o600); err != nil {
		return nil, err
	}
	s.server = server{provider: s.feeds[0], path: "/v1/stream?conflate=false", subscribe: subscribeOddspine, ack: `"type":"synced"`, secure: with.secure}
	return s, s.start(r)
}

func (s *service) start(r *rig) (err error) {
	if s.process, err = r.spawn(exec.CommandContext(r.ctx, r.binary, "serve", "--config", s.config)); err != nil {
		return err
	}
	if s.address, err = r.said(s.process, gatewayAddress); err == nil {
		s.ops, err = r.said(s.process, opsAddress)
	}
	return err
}

func (s *service) openAll(r *rig) error {
	for i := range s.feeds {
		if err := s.answer(r, i); err != nil {
			return err
		}
	}
	for i := range s.feeds {
		if err := s.await(r, i, `"status":"open"`); err != nil {
			return err
		}
	}
	return nil
}

// open answers a feed's call with a snapshot, and waits for its markets to open.
func (s *service) open(r *rig, i int) error {
	if err := s.answer(r, i); err != nil {
		return err
	}
	return s.await(r, i, `"status":"open"`)
}

func (s *service) answer(r *rig, i int) error {
	feed := s.feeds[i]
	if err := feed.accept(r, s.listeners[i]); err != nil {
		return err
	}
	if err := feed.snapshot(); err != nil {
		return err
	}
	feed.keepAlive()
	return nil
}

// reconcile compares the gateway with the writer, as the service does every five minutes.
func (s *service) reconcile(r *rig) error {
	return r.until("a reconciliation to agree", time.Second, func() (bool, error) {
		// It fails while the one that follows a start is running.
		return exec.CommandContext(r.ctx, r.binary, "reconcile", "--ops", s.ops).Run() == nil, nil
	})
}

// await waits for the quote of a feed's last market to have some text.
func (s *service) await(r *rig, feed int, text string) error {
	market := fmt.Sprintf("%c:m%d", 'f'+feed, s.feeds[feed].book-1)
	return r.until(market+" to have "+text, 20*time.Millisecond, func() (bool, error) {
		quote, err := call(r, http.MethodGet, s.url("http", s.address, "/v1/markets/"+market), nil)
		return bytes.Contains(quote, []byte(text)), err
	})
}

// settle waits for the reconciliation that follows a start. The next is five minutes away, so one
// in a measurement of seconds would weigh a hundred times what it does in service.
func (s *service) settle(r *rig) error {
	return r.until("the first reconciliation to agree", 100*time.Millisecond, func() (bool, error) {
		metrics, err := call(r, http.MethodGet, s.url("http", s.ops, "/metrics"), nil)
		return bytes.Contains(metrics, []byte(`oddspine_reconcile_runs_total{outcome="agreed"} 1`)), err
	})
}

var api = &http.Client{Timeout: waitTimeout, Transport: &http.Transport{MaxIdleConnsPerHost: 64, TLSClientConfig: trustOwn()}}

func call(r *rig, method, url string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(r.ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set(keyHeader, apiKey)
	response, err := api.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// subscribeOddspine takes no markets to mean all of the provider's own.
func subscribeOddspine(markets []int) (request []byte, acks int) {
	if len(markets) == 0 {
		return []byte(`{"op":"subscribe","id":"s","feeds":["f"],"where":{"canonical":false}}`), 1
	}
	request = []byte(`{"op":"subscribe","id":"s","markets":[`)
	for _, market := range markets {
		request = fmt.Appendf(request, `"f:m%d",`, market)
	}
	return append(request[:len(request)-1], "]}"...), 1
}
