package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/internal/httpx"
)

// A replay marks every reply with the header, and opens every stream with the frame.
const (
	replayHeader   = "Oddspine-Replay"
	replayGreeting = `[{"type":"replay"}]`
)

// Replay is a gateway that plays the past, for back-tests. It serves quotes as a Gateway
// does, with their original revisions and times, but says that it is a replay and refuses
// every check. Only expiry goes by the present clock.
type Replay struct {
	gateway *Gateway
	shard   *view.Shard

	// mu keeps records in order, whether they play a frame or only renew.
	mu     sync.Mutex
	record log.Record
	status replayStatus
}

// replayStatus is the reply of GET /v1/replay.
type replayStatus struct {
	State    string `json:"state"`
	Position uint64 `json:"position"`
	Time     int64  `json:"time"`
}

// The states of a replay, in order.
const (
	replayLoading = "loading"
	replayWaiting = "waiting"
	replayPlaying = "playing"
	replayEnded   = "ended"
)

// NewReplay returns a Replay with no quotes. It ignores cfg's NATS, Shards, Discover and Metrics.
func NewReplay(cfg Config) (*Replay, error) {
	cfg.NATS = nil
	cfg.Shards = []string{"replay"}
	cfg.Discover = false
	if cfg.Auth != nil {
		return nil, errors.New("gateway: a replay takes no Auth: serve it on loopback")
	}
	g, err := assemble(cfg)
	if err != nil {
		return nil, fmt.Errorf("gateway: %w", err)
	}
	p := &Replay{gateway: g, shard: g.view.Shards()[0], status: replayStatus{State: replayLoading}}
	g.mux.HandleFunc("GET /v1/replay", httpx.StrictQuery(p.serveStatus))
	g.mux.HandleFunc("POST /v1/check", func(w http.ResponseWriter, _ *http.Request) {
		g.forbid(w, "this gateway plays a replay of past prices, and accepts no check")
	})
	return p, nil
}

// ServeHTTP serves the public routes.
func (p *Replay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(replayHeader, "true")
	p.gateway.ServeHTTP(w, r)
}

func (p *Replay) serveStatus(w http.ResponseWriter, _ *http.Request) {
	p.mu.Lock()
	status := p.status
	p.mu.Unlock()
	httpx.JSON(w, http.StatusOK, status)
}

// Run renews the quotes until the last frame has been played, and sends heartbeats until
// ctx is done. It then closes the clients as Gateway.Run does.
func (p *Replay) Run(ctx context.Context) {
	var comparing sync.WaitGroup
	defer comparing.Wait()
	comparing.Go(func() { p.gateway.compareForStreams(ctx) })
	for second := time.Tick(time.Second); ; {
		select {
		case <-second:
			p.renew()
			p.gateway.hub.Beat()
		case <-ctx.Done():
			p.gateway.closeClients()
			return
		}
	}
}
