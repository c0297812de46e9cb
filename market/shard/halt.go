package shard

import (
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// diskReason is also how the hold is known again after a restart.
const diskReason = "the disk is nearly full: free some room or lower retention, and this hold lifts by itself"

// setHalt stops the feeds, or with nil resumes them. Any goroutine may call it.
func (s *Shard) setHalt(cause error) {
	s.haltChanged.Store(true)
	signal(s.queue.wake)
	s.queue.halt(cause)
}

// diskHold returns the ID of the hold that stands for a halt, or "". Only the writer may call it.
func (s *Shard) diskHold() string {
	holds := s.engine.Holds()
	if i := slices.IndexFunc(holds, func(h market.Hold) bool { return h.By == engine.SelfOperator && h.Reason == diskReason }); i >= 0 {
		return holds[i].ID
	}
	return ""
}

// followHalt places or lifts that hold. A recorded feed only pauses when it is halted, and its
// markets would stay open.
func (s *Shard) followHalt() {
	if !s.haltChanged.Swap(false) {
		return
	}
	var refusal error
	switch id, halted := s.diskHold(), s.Maintainer.Disk.Halted(); {
	case halted && id == "":
		refusal = s.holdEverything(diskReason)
	case !halted && id != "":
		refusal = s.orderAsSelf(engine.Command{Release: &engine.Release{ID: id}})
	}
	if refusal != nil {
		s.cfg.Logger.Error("could not place or lift the hold for a full disk", "cause", refusal)
	}
}

func (s *Shard) holdEverything(reason string) error {
	return s.orderAsSelf(engine.Command{Hold: &engine.Hold{Scope: market.Scope{Everything: true}, Reason: reason}})
}

func (s *Shard) orderAsSelf(command engine.Command) error {
	command.By = engine.SelfOperator
	in := engine.Input{Kind: engine.Order, Command: &command}
	in.Time, in.Uptime = s.clock.read()
	return s.step(&in)
}
