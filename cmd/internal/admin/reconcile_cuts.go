package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	// A cut is kept for keepCut, unless it is released or maxCuts later ones are kept.
	keepCut = 5 * time.Minute
	maxCuts = 4
	// cutWriteTimeout is how long a download may wait for its reader.
	cutWriteTimeout = 30 * time.Second
	// maxCutting bounds the copies that are being made.
	maxCutting                     = 2
	maxInstances, maxInstanceBytes = 256, 64
)

var errNoCut = errors.New("the writer made no cut at that position, or no longer keeps it")

// cuts holds the writer's side of the cuts that are kept.
type cuts struct {
	name    string
	shard   *shard.Shard
	cutting chan struct{}

	mu   sync.Mutex
	kept []keptCut
}

type keptCut struct {
	position uint64
	state    *engine.Copy
}

func (c *cuts) Cut(ctx context.Context) (reconcile.Cut, error) {
	select {
	case c.cutting <- struct{}{}:
		defer func() { <-c.cutting }()
	case <-ctx.Done():
		return reconcile.Cut{}, ctx.Err()
	}
	position, state, err := c.shard.Cut(ctx, keepCut)
	if err != nil {
		return reconcile.Cut{}, err
	}
	time.AfterFunc(keepCut, func() { c.forget(position) })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept = slices.Delete(append(c.kept, keptCut{position, state}), 0, max(len(c.kept)+1-maxCuts, 0))
	return reconcile.Cut{Shard: c.name, Position: position}, nil
}

func (c *cuts) forget(position uint64) (wasKept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := len(c.kept)
	c.kept = slices.DeleteFunc(c.kept, func(k keptCut) bool { return k.position == position })
	return len(c.kept) < before
}

// find returns what writes the writer's side of a cut.
func (c *cuts) find(position uint64) (write func(io.Writer) error, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.kept {
		if k.position == position {
			return func(w io.Writer) error {
				return reconcile.Cut{Shard: c.name, Position: position}.Write(w, k.state.Read)
			}, nil
		}
	}
	return nil, errNoCut
}

func (c *cuts) Open(_ context.Context, cut reconcile.Cut) (io.ReadCloser, error) {
	write, err := c.find(cut.Position)
	if err != nil {
		return nil, err
	}
	out, in := io.Pipe()
	go func() { in.CloseWithError(write(in)) }()
	return out, nil
}

func (c *cuts) Release(ctx context.Context, cut reconcile.Cut) error {
	if !c.forget(cut.Position) {
		return errNoCut
	}
	_, err := c.shard.Mark(ctx, record.Marker{Release: cut.Position})
	return err
}

// cutsFor is the reconcile.Writer of someone whose reloads go on the audit list.
type cutsFor struct {
	*cuts
	by string
}

func (c cutsFor) Reload(ctx context.Context, instances []string) (position uint64, err error) {
	malformed := func(id string) bool { return id == "" || len(id) > maxInstanceBytes }
	if len(instances) == 0 || len(instances) > maxInstances || slices.ContainsFunc(instances, malformed) {
		return 0, Mistake{fmt.Errorf("instances: give 1 to %d IDs, each from the header of a gateway's cut", maxInstances)}
	}
	detail := fmt.Sprintf("reload %.500s", strings.Join(instances, ", "))
	if err := (Config{Shard: c.shard}).note(ctx, c.by, "reconcile --fix", detail); err != nil {
		return 0, err
	}
	return c.shard.Mark(ctx, record.Marker{Reload: instances})
}
