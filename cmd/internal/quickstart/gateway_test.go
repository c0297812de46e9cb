package quickstart

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/internal/testenv"
)

var access = auth.Config{Secret: strings.Repeat("quickstart", 4)}

type grant struct {
	Token     string `json:"token"`
	ExpiresAt int64  `json:"expires_at"`
}

// mint makes a token that lasts two to three seconds.
func mint() (grant, error) {
	expires := time.Now().Truncate(time.Second).Add(3 * time.Second)
	token, err := access.Mint(auth.Rights{Subject: "test", Check: true}, expires)
	return grant{token, expires.UnixMilli()}, err
}

func issue(w http.ResponseWriter, _ *http.Request) {
	g, _ := mint() // The client refuses an empty token.
	_ = json.NewEncoder(w).Encode(g)
}

// guarded is a gateway that asks for tokens, and can restart while the writer goes on.
type guarded struct {
	t       *testing.T
	cfg     gateway.Config
	address string
	stop    func()
}

func startGuarded(t *testing.T, origins ...string) *guarded {
	s := newService(t)
	s.cfg.NATSListen = "127.0.0.1:" + testenv.Port(t)
	s.start()
	conn, err := nats.Connect(s.cfg.NATSListen)
	must(t, err)
	t.Cleanup(conn.Close)
	cfg := gateway.Config{NATS: conn, Shards: []string{s.cfg.Shard}, Auth: &access, AllowedOrigins: origins}
	g := &guarded{t: t, cfg: cfg, address: "127.0.0.1:" + testenv.Port(t)}
	g.start()
	return g
}

func (g *guarded) start() {
	gw, err := gateway.New(g.cfg)
	must(g.t, err)
	listener, err := new(net.ListenConfig).Listen(g.t.Context(), "tcp", g.address)
	must(g.t, err)
	server := &http.Server{Handler: gw, ReadHeaderTimeout: waitTimeout}
	go func() { _ = server.Serve(listener) }()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- gw.Run(ctx) }()
	g.stop = sync.OnceFunc(func() {
		cancel()
		must(g.t, <-done)
		// What is left of the replies is sent before their connections close.
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
		server.Close()
	})
	g.t.Cleanup(g.stop)
}
