package node

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/oddspine/oddspine/feed"
)

// StoppedPrefix starts the cause of a feed that has given up, because retrying cannot help.
const StoppedPrefix = "stopped: "

// feeds runs the connections, which come and go with reloads.
type feeds struct {
	mu      sync.Mutex
	running map[string]*connection
}

type connection struct {
	source
	cancel context.CancelFunc
	done   chan struct{}
}

// ask passes on a request, or drops it for a feed that is being replaced: the new
// connection asks for all that it needs when its link comes up.
func (f *feeds) ask(name string, r feed.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if c := f.running[name]; c != nil {
		c.Connection.Ask(r)
	}
}

func (f *feeds) cancelAll() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range f.running {
		c.cancel()
	}
}

func (n *Node) startFeeds() error {
	n.reloading.Lock()
	defer n.reloading.Unlock()
	n.onClose(func() {
		n.reloading.Lock()
		defer n.reloading.Unlock()
		n.feeds.cancelAll()
		n.shard.Drain()
		for _, s := range n.sources {
			n.stopFeed(s.settings.Name)
		}
		n.sources = nil
	})
	for _, s := range n.sources {
		if err := n.startFeed(s); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) startFeed(s source) error {
	sink, err := n.shard.Sink(s.settings.Name)
	if err != nil {
		return fmt.Errorf("start feed: %w", err)
	}
	logger := n.logger.With("feed", s.settings.Name)
	logger.Info("starting", "kind", s.settings.Kind, "target", s.Target)
	ctx, cancel := context.WithCancel(context.Background())
	c := &connection{s, cancel, make(chan struct{})}
	n.feeds.mu.Lock()
	n.feeds.running[s.settings.Name] = c
	n.feeds.mu.Unlock()
	go func() {
		defer close(c.done)
		s.run(ctx, sink, logger)
	}()
	return nil
}

func (n *Node) stopFeed(name string) {
	n.feeds.mu.Lock()
	c := n.feeds.running[name]
	delete(n.feeds.running, name)
	n.feeds.mu.Unlock()
	if c != nil {
		c.cancel()
		<-c.done
	}
}

// run keeps a feed's failure to that feed.
func (s source) run(ctx context.Context, sink feed.Sink, logger *slog.Logger) {
	switch err := s.Connection.Run(ctx, sink); {
	case ctx.Err() != nil:
	case err != nil:
		logger.Error("the feed has stopped", "cause", err)
		sink.Down("", StoppedPrefix+err.Error())
	default:
		logger.Info("the recording has ended: its last quotes are still served")
	}
}
