// Package probe runs one live feed through the whole service for a while, and says in words how it did.
package probe

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/engine"
)

const statusTimeout = 15 * time.Second

// Config says what to probe. Only Save may be nil.
type Config struct {
	Feed   node.Feed
	Limits node.Limits
	// Duration is how long to listen, unless the feed stops or the context ends first.
	Duration time.Duration
	// Save takes a recording of the feed.
	Save   io.Writer
	Logger *slog.Logger
}

// Run returns a report however the feed did. An error means that the probe itself failed.
func Run(ctx context.Context, cfg Config) (*Report, error) {
	data, err := os.MkdirTemp("", "oddspine-probe-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(data) }() // The system clears it in the end.

	listening, stop := context.WithTimeout(ctx, cfg.Duration)
	defer stop()
	inputs := newInputs(cfg.Feed.Kind, cfg.Save, stop)
	service := node.Defaults()
	service.Data = data
	service.Listen = "127.0.0.1:0"
	service.OpsListen = "127.0.0.1:0"
	service.Feeds = []node.Feed{cfg.Feed}
	service.Limits = node.Limits{Message: cfg.Limits.Message, Queue: cfg.Limits.Queue}
	service.Observe = inputs.observe
	began := time.Now()
	n, err := node.Start(ctx, service, cfg.Logger)
	if err != nil {
		return nil, err
	}
	seen := &evidence{kind: cfg.Feed.Kind, inputs: inputs, markets: markets{}}
	err = seen.gather(ctx, n, listening.Done(), cfg.Logger)
	seen.elapsed = time.Since(began)
	if err := errors.Join(err, n.Close(), inputs.saveErr); err != nil {
		return nil, err
	}
	return seen.report(), nil
}

// evidence is all that a report is made from.
type evidence struct {
	kind    string
	elapsed time.Duration
	inputs  *inputs
	markets markets
	status  engine.FeedStatus
}

// gather watches the service as a client and an operator would, until done closes.
func (e *evidence) gather(ctx context.Context, n *node.Node, done <-chan struct{}, logger *slog.Logger) error {
	defer e.inputs.close()           // What follows is our own shutdown, and no fault of the feed.
	ctx = context.WithoutCancel(ctx) // An interrupted probe still reports.
	if err := e.readStatus(ctx, n); err != nil {
		return err
	}
	if e.status.Recorded {
		return badinput.Errorf("feed %s plays a recording, and probe is for a live feed: read it with 'oddspine normalize'", e.status.Name)
	}
	c, err := client.New(client.Config{URLs: []string{n.URL()}, Depth: 1, EveryRevision: true})
	if err != nil {
		return err
	}
	sub, err := c.Subscribe(ctx, client.Filter{Canonical: new(false)})
	if err != nil {
		return err
	}
	var watching sync.WaitGroup
	watching.Go(func() { e.markets.watch(sub.Events(), logger) })
	<-done
	err = e.readStatus(ctx, n)
	sub.Close()
	watching.Wait()
	return err
}

func (e *evidence) readStatus(ctx context.Context, n *node.Node) error {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	ops, err := admin.NewClient(n.OpsURL())
	if err != nil {
		return err
	}
	status, err := ops.Status(ctx)
	if err == nil {
		e.status = status.Feeds[0]
	}
	return err
}
