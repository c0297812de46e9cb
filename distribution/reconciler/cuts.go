package reconciler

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
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	// A cut is kept for keepCut, unless it is released or maxCuts later ones are kept.
	keepCut = 5 * time.Minute
	maxCuts = 4
	// maxCutting bounds the copies that are being made.
	maxCutting                     = 2
	maxInstances, maxInstanceBytes = 256, 64
)

// ErrNoCut means that no cut is kept at a position.
var ErrNoCut = errors.New("the writer made no cut at that position, or no longer keeps it")

// Cuts holds the writer's side of the cuts that are kept.
type Cuts struct {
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

// Cut makes one, and keeps it.
func (c *Cuts) Cut(ctx context.Context) (reconcile.Cut, error) {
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

func (c *Cuts) forget(position uint64) (wasKept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := len(c.kept)
	c.kept = slices.DeleteFunc(c.kept, func(k keptCut) bool { return k.position == position })
	return len(c.kept) < before
}

// Find returns what writes the writer's side of a cut.
func (c *Cuts) Find(position uint64) (write func(io.Writer) error, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.kept {
		if k.position == position {
			return func(w io.Writer) error {
				return reconcile.Cut{Shard: c.name, Position: position}.Write(w, k.state.Read)
			}, nil
		}
	}
	return nil, ErrNoCut
}

// Open streams the writer's side of a cut.
func (c *Cuts) Open(_ context.Context, cut reconcile.Cut) (io.ReadCloser, error) {
	write, err := c.Find(cut.Position)
	if err != nil {
		return nil, err
	}
	out, in := io.Pipe()
	go func() { in.CloseWithError(write(in)) }()
	return out, nil
}

// Release lets go of a cut, here and at the gateways.
func (c *Cuts) Release(ctx context.Context, cut reconcile.Cut) error {
	if !c.forget(cut.Position) {
		return ErrNoCut
	}
	_, err := c.shard.Mark(ctx, record.Marker{Release: cut.Position})
	return err
}

// auditedCuts is the reconcile.Writer of someone whose reloads go on the audit list.
type auditedCuts struct {
	*Cuts
	by string
}

func (c auditedCuts) Reload(ctx context.Context, instances []string) (position uint64, err error) {
	return c.ReloadFor(ctx, c.by, instances)
}

// ReloadFor has some gateways' replicas load afresh, and puts that on the audit list.
func (c *Cuts) ReloadFor(ctx context.Context, by string, instances []string) (position uint64, err error) {
	malformed := func(id string) bool { return id == "" || len(id) > maxInstanceBytes }
	if len(instances) == 0 || len(instances) > maxInstances || slices.ContainsFunc(instances, malformed) {
		return 0, badinput.Errorf("instances: give 1 to %d IDs, each from the header of a gateway's cut", maxInstances)
	}
	detail := fmt.Sprintf("reload %.500s", strings.Join(instances, ", "))
	if err := c.shard.Note(ctx, by, "reconcile --fix", detail); err != nil {
		return 0, err
	}
	return c.shard.Mark(ctx, record.Marker{Reload: instances})
}
