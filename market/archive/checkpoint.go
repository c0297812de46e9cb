package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
)

const (
	// A checkpoint is due after this much journal or time, or after a step's worth of a limit.
	checkpointBytes = 256 << 20
	checkpointEvery = time.Hour
	// steps is how many parts a limit is trimmed in.
	steps = 8
	// journalPerCheckpoint is how many times its own size must be journaled after a
	// checkpoint, before the next.
	journalPerCheckpoint = 2
)

// Checkpoint is a state from which a replay can start: that after the input at Position,
// which ends a commit. Position 0 is the empty state before a store's first input.
// The store holds it as JSON.
type Checkpoint struct {
	Position uint64 `json:"position"`
	Time     int64  `json:"time"`
	// Version is that of the engine that wrote it.
	Version int `json:"version"`
	// Chunks and Bytes are its size, before compression.
	Chunks uint32 `json:"chunks"`
	Bytes  int64  `json:"bytes"`
}

func listCheckpoints(view *store.View, durable uint64) (found []Checkpoint, err error) {
	err = view.Checkpoints(durable, func(_ uint64, description []byte) error {
		found = append(found, Checkpoint{})
		return json.Unmarshal(description, &found[len(found)-1])
	})
	return found, err
}

// checkpointer takes checkpoints. The writer begins each one, and another goroutine copies it.
type checkpointer struct {
	store *store.Store
	limit Limit
	// journaled and lastTimeMS measure from the last that was begun. Only the writer uses them.
	journaled, lastTimeMS int64
	lastBytes             atomic.Int64
	pending               atomic.Pointer[pendingCheckpoint]
}

type pendingCheckpoint struct {
	Checkpoint
	state *store.Copy
}

// resume carries on from the last checkpoint, so that restarts do not put the next off for ever.
func (c *checkpointer) resume(position uint64, now time.Time) error {
	view := c.store.View()
	made, err := listCheckpoints(view, position)
	if err = errors.Join(err, view.Close()); err != nil {
		return err
	}
	var last Checkpoint
	// After an upgrade one is due at once, because verification can only start from one of this version.
	if len(made) > 0 && made[len(made)-1].Version == engine.Version {
		last = made[len(made)-1]
	} else if position == 0 {
		last.Time = now.UnixMilli()
	}
	c.lastBytes.Store(last.Bytes)
	c.lastTimeMS = last.Time
	c.journaled, err = c.store.JournalBytes(last.Position)
	return err
}

func (c *checkpointer) due(nowMS int64) bool {
	elapsed := (time.Duration(nowMS-c.lastTimeMS) * time.Millisecond).Abs() // The clock may have been set back.
	due := c.journaled >= stepOf(c.limit.Bytes, checkpointBytes) || elapsed >= stepOf(c.limit.Age, checkpointEvery)
	return due && c.pending.Load() == nil && c.journaled > journalPerCheckpoint*c.lastBytes.Load()
}

// begin runs right after a commit, and costs the writer a snapshot and a few rows.
func (c *checkpointer) begin(e *engine.Engine, position uint64, nowMS int64) error {
	c.journaled = 0
	c.lastTimeMS = nowMS
	overlay := map[string][]byte{}
	err := e.Supplement(func(key, value []byte) error {
		overlay[string(key)] = bytes.Clone(value)
		return nil
	})
	if err != nil {
		return err
	}
	c.pending.Store(&pendingCheckpoint{
		Checkpoint: Checkpoint{Position: position, Time: nowMS, Version: engine.Version},
		state:      c.store.BeginCheckpoint(position, overlay),
	})
	return nil
}

// copyChunk takes a checkpoint one step on, and reports whether it is now complete.
func (c *checkpointer) copyChunk(p *pendingCheckpoint) (complete bool, err error) {
	done, err := p.state.Step()
	if !done || err != nil {
		return false, err
	}
	p.Chunks = p.state.Chunks
	p.Bytes = p.state.Bytes
	description, err := json.Marshal(p.Checkpoint)
	if err != nil {
		return false, err
	}
	if err := p.state.Finish(description); err != nil {
		return false, err
	}
	c.lastBytes.Store(p.Bytes)
	return true, nil
}

// end releases the pending checkpoint, complete or not.
func (c *checkpointer) end() error {
	if p := c.pending.Swap(nil); p != nil {
		return p.state.Close()
	}
	return nil
}

func stepOf[T int64 | time.Duration](limit, most T) T {
	if limit == 0 {
		return most
	}
	return min(limit/steps, most)
}
