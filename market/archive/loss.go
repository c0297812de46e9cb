package archive

import (
	"fmt"

	"github.com/oddspine/oddspine/market/engine"
)

// lossReason is also how a replay knows the hold again, so journals rely on its wording.
const lossReason = "the store had committed up to position %d and came back at %d, so it lacks the checks, holds and mappings between: " +
	"check the disk, make the holds and mappings again, then lift this hold with 'oddspine release'"

// Loss is the end of a journal that was on disk, and was gone when the store was next opened.
type Loss struct {
	// Kept is the last position that the store still had. It had reached at least Committed.
	Kept, Committed uint64
}

// HoldReason returns the reason of the hold that records the loss in the journal.
func (l Loss) HoldReason() string { return fmt.Sprintf(lossReason, l.Committed, l.Kept) }

// LossIn returns the loss that an input of the journal records, if it records one.
func LossIn(in *engine.Input) (loss Loss, found bool) {
	c := in.Command
	if c == nil || c.By != engine.SelfOperator || c.Hold == nil {
		return Loss{}, false
	}
	_, err := fmt.Sscanf(c.Hold.Reason, lossReason, &loss.Committed, &loss.Kept)
	return loss, err == nil
}

// Loss returns what a stopped store has lost since a service last ran on it, if anything.
func (a *Archive) Loss() (loss Loss, found bool) {
	loss = Loss{Kept: a.span.Last, Committed: a.view.SyncedAtOpen()}
	return loss, loss.Committed > loss.Kept
}
