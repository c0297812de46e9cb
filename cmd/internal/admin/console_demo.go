package admin

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market/engine"
)

// demoStall is long enough to outlast a demo feed's TTL, and to be watched.
const demoStall = 8 * time.Second

// Demo lets the console make simulated providers misbehave.
type Demo struct {
	// Providers are by the name of their feed, and do not change once the service has started.
	Providers map[string]*simfeed.Server
	// Board is the board's address, once that is known.
	Board atomic.Pointer[string]
}

type demoState struct {
	Board     *string                      `json:"board,omitempty"`
	Providers map[string]simfeed.Condition `json:"providers"`
}

// demoOrder is the body of POST /admin/demo.
type demoOrder struct {
	Feed   string `json:"feed"`
	Action string `json:"action"`
	By     string `json:"by,omitempty"`
}

var demoActions = map[string]func(*simfeed.Server){
	"drop":   (*simfeed.Server).DropNext,
	"stall":  func(s *simfeed.Server) { s.Stall(demoStall) },
	"kill":   (*simfeed.Server).Kill,
	"revive": (*simfeed.Server).Revive,
}

func (d *Demo) state() *demoState {
	if d == nil {
		return nil
	}
	state := &demoState{d.Board.Load(), map[string]simfeed.Condition{}}
	for name, provider := range d.Providers {
		state.Providers[name] = provider.Condition()
	}
	return state
}

func (c Config) misbehave(r *http.Request, order *demoOrder) (*demoState, error) {
	provider := c.Demo.Providers[order.Feed]
	act := demoActions[order.Action]
	switch {
	case act == nil:
		return nil, badinput.Errorf("unknown action %.40q: use drop, stall, kill or revive", order.Action)
	case provider == nil:
		return nil, fmt.Errorf("%w: %.40q has no simulated provider", engine.ErrUnknownFeed, order.Feed)
	}
	if err := c.Shard.Note(r.Context(), caller(r, order.By), "demo", order.Action+" feed "+order.Feed); err != nil {
		return nil, err
	}
	act(provider)
	return c.Demo.state(), nil
}
