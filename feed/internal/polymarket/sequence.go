package polymarket

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// book says how far a market's ladders have got on one link.
type book struct {
	// Link is the epoch of the market's stream for which the rest holds.
	Link uint64 `json:"link"`
	// Lead is the token whose book came last. Of a mirrored pair, its entry applies.
	Lead    int       `json:"lead,omitempty"`
	Cursors [2]cursor `json:"cursors"`
}

// cursor follows one token's numbers. Without an epoch it has none to follow.
type cursor struct {
	Epoch string `json:"epoch,omitempty"`
	// Seq is the highest seen in the epoch, applied or not, unless a far lower one has followed.
	Seq uint64 `json:"seq,omitempty"`
	// Based is set from the token's book until a change to the market goes missing.
	Based bool `json:"based,omitempty"`
}

func (b *book) based() bool { return b.Cursors[0].Based || b.Cursors[1].Based }

func (b *book) lose() {
	b.Cursors[0].Based = false
	b.Cursors[1].Based = false
}

// position is a message's place among its token's. The zero position is unsequenced.
type position struct {
	epoch []byte
	seq   uint64
}

func (d *decoder) position(e *entry) (position, error) {
	if e.epoch.Null() || len(e.epoch.Text) == 0 || d.payload.Topic == topicUnchecked {
		return position{}, nil
	}
	if e.epoch.Type != wire.String || !isID(e.epoch.Text) {
		return position{}, errors.New("its epoch is not a short text")
	}
	seq, err := e.seq.Uint()
	if err != nil {
		return position{}, fmt.Errorf("its seq: %w", err)
	}
	return position{e.epoch.Text, seq}, nil
}

// ahead is false after a wild number, which would otherwise have all that follows it dropped.
func (c *cursor) ahead(at position) bool {
	return c.Epoch == string(at.epoch) && at.seq < c.Seq && !adapter.Renumbered(at.seq, c.Seq)
}

// leadsTo takes a seq equal to the last, too: entries may share one, and as sizes are
// absolute a repeat does no harm.
func (c *cursor) leadsTo(at position) bool {
	return c.Epoch == string(at.epoch) && (at.seq == c.Seq || at.seq == c.Seq+1)
}

func (c *cursor) at(at position) bool { return c.Epoch == string(at.epoch) && at.seq == c.Seq }

func (c *cursor) moveTo(at position) {
	c.Seq = at.seq
	if c.Epoch != string(at.epoch) {
		c.Epoch = string(at.epoch)
	}
}

func (c *cursor) describeGap(at position) string {
	if c.Epoch != string(at.epoch) {
		return fmt.Sprintf("epoch %q came after %q", at.epoch, c.Epoch)
	}
	return fmt.Sprintf("seq %d came after %d", at.seq, c.Seq)
}
