package simfeed

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	maxRate    = 10_000_000
	maxClients = 256
	// batchBytes is how much is generated before it is handed to the clients.
	batchBytes = 64 << 10
	// maxCatchUp is the longest hold-up that is made good afterwards.
	maxCatchUp = time.Second
)

// ServerConfig describes a server and its world.
type ServerConfig struct {
	World  Config
	Faults Faults
	// Rate is deltas per second, at most ten million. With zero, only Step
	// makes deltas.
	Rate float64
	// Heartbeat is the time between heartbeats. Zero means 1 s.
	Heartbeat time.Duration
	// QueueBytes is the backlog beyond which a client is dropped when there is
	// more to send. Zero means 32 MiB.
	QueueBytes int
	// OnFault, if not nil, is told of each injected fault in words. The server
	// is locked meanwhile, so it must be quick and must not call the server.
	OnFault func(what string)
}

// Server sends one feed to up to 256 clients, who all see the same faults. A
// snapshot goes only to the client that asked. It is safe for concurrent use.
type Server struct {
	cfg     ServerConfig
	serving sync.WaitGroup // one for each client

	// mu is shared with a rival, which reads this world.
	mu        *sync.Mutex
	world     *World
	feed      *Feed
	clients   map[*client]struct{}
	batch     []byte
	downUntil time.Time
	killed    bool
	paused    bool
	stopped   bool
}

// NewServer returns a server whose world stands still until Serve is called.
func NewServer(cfg ServerConfig) (*Server, error) {
	world, err := NewWorld(cfg.World, time.Now())
	if err != nil {
		return nil, err
	}
	return newServer(cfg, world, new(sync.Mutex))
}

// Rival returns a server for this one's [World.Rival].
func (s *Server) Rival(cfg ServerConfig) (*Server, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	world, err := s.world.Rival(cfg.World)
	if err != nil {
		return nil, err
	}
	return newServer(cfg, world, s.mu)
}

func newServer(cfg ServerConfig, world *World, mu *sync.Mutex) (*Server, error) {
	cfg.Heartbeat = cmp.Or(cfg.Heartbeat, time.Second)
	cfg.QueueBytes = cmp.Or(cfg.QueueBytes, 32<<20)
	switch validRate := cfg.Rate >= 0 && cfg.Rate <= maxRate; {
	case !validRate:
		return nil, fmt.Errorf("simulated feed: %v deltas a second, want 0 to %d", cfg.Rate, maxRate)
	case cfg.Heartbeat < 0:
		return nil, fmt.Errorf("simulated feed: heartbeat interval %v is negative", cfg.Heartbeat)
	case cfg.QueueBytes < 0:
		return nil, fmt.Errorf("simulated feed: queue size %d is negative", cfg.QueueBytes)
	}
	s := &Server{cfg: cfg, mu: mu, world: world, clients: map[*client]struct{}{}}
	var err error
	if s.feed, err = NewFeed(world, cfg.Faults, s.report); err != nil {
		return nil, err
	}
	return s, nil
}

// report leaves out the faults that nobody could see.
func (s *Server) report(what string) {
	if s.cfg.OnFault != nil && !s.down() {
		s.cfg.OnFault(what)
	}
}

func (s *Server) down() bool { return s.killed || time.Now().Before(s.downUntil) }

// Serve runs the world and serves TCP clients on ln, which may be nil if all
// clients come through ServeHTTP. When ctx ends it closes ln and every
// connection, waits for them and returns nil. Call it once.
func (s *Server) Serve(ctx context.Context, ln net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	if ln != nil {
		group.Go(func() error { return s.accept(ctx, ln) })
	}
	s.run(ctx)

	s.mu.Lock()
	s.stopped = true
	s.dropAll()
	s.mu.Unlock()
	if ln != nil {
		ln.Close()
	}
	err := group.Wait()
	s.serving.Wait()
	return err
}

func (s *Server) accept(ctx context.Context, ln net.Listener) error {
	for {
		conn, err := ln.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return fmt.Errorf("simulated feed: %w", err)
		}
		if c, ok := s.admit(newLineTransport(conn)); ok {
			go s.serveClient(c)
		}
	}
}

// run makes the deltas that the clock says are due. It wakes at most once a
// millisecond, so higher rates go out in batches.
func (s *Server) run(ctx context.Context) {
	const slowestRate, fastestRate = 100, 1000
	ticks := time.NewTicker(time.Second / time.Duration(min(max(s.cfg.Rate, slowestRate), fastestRate)))
	defer ticks.Stop()
	heartbeats := time.NewTicker(s.cfg.Heartbeat)
	defer heartbeats.Stop()

	last := time.Now()
	owed := 0.0
	for {
		select {
		case <-ctx.Done():
			return
		case <-heartbeats.C:
			s.heartbeat()
		case <-ticks.C:
			now := time.Now()
			owed += min(now.Sub(last), maxCatchUp).Seconds() * s.cfg.Rate
			due := int(owed)
			last = now
			owed -= float64(due)
			s.tick(due)
		}
	}
}

func (s *Server) tick(due int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.clients {
		s.answer(c) // requests that came during a stall
	}
	if !s.paused {
		s.sendDeltas(due)
	}
}

func (s *Server) heartbeat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batch = s.feed.AppendHeartbeat(s.batch, time.Now())
	s.flush()
}

// The methods from here to admit need s.mu.

func (s *Server) sendDeltas(n int) {
	now := time.Now()
	for range n {
		s.batch = s.feed.AppendDelta(s.batch, now)
		if s.feed.TakeDisconnect() {
			s.dropAll()
		}
		if len(s.batch) >= batchBytes {
			s.flush()
			now = time.Now()
		}
	}
	s.flush()
}

func (s *Server) flush() {
	if len(s.batch) == 0 {
		return
	}
	if !s.down() {
		for c := range s.clients {
			s.send(c, s.batch)
		}
	}
	s.batch = s.batch[:0]
}

func (s *Server) answer(c *client) {
	if now := time.Now(); c.wantsSnapshot && !s.feed.Stalled(now) && !s.down() {
		c.wantsSnapshot = false
		s.send(c, s.feed.AppendSnapshot(nil, now))
	}
}

func (s *Server) send(c *client, lines []byte) {
	if !c.enqueue(lines, s.cfg.QueueBytes) {
		s.drop(c)
	}
}

func (s *Server) drop(c *client) {
	if _, present := s.clients[c]; present {
		delete(s.clients, c)
		close(c.dropped)
	}
}

func (s *Server) dropAll() {
	for c := range s.clients {
		s.drop(c)
	}
}

// admit registers a connection, which the caller must then pass to serveClient,
// or closes it.
func (s *Server) admit(t transport) (*client, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped || len(s.clients) >= maxClients {
		t.Close()
		return nil, false
	}
	c := &client{transport: t, wake: make(chan struct{}, 1), dropped: make(chan struct{})}
	s.clients[c] = struct{}{}
	s.serving.Add(1)
	return c, true
}
