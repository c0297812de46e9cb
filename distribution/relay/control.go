package relay

import (
	"context"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

// A new base is written once the changes outweigh the last, or a reader would need many more calls for them.
const (
	minChangeBytes = 64 << 10
	minChanges     = 256
	// bytesPerChange is what one more call costs a reader, in bytes of a base.
	bytesPerChange = 4 << 10
)

// control is how far the log has the control state.
type control struct {
	// sent is a position, or 0 while the log has no base of ours.
	sent uint64
	// The changes are those since the last base.
	baseBytes, changeBytes, changes int
	// needsBase is set after an error, which may have hidden the loss of a message.
	needsBase bool
	// base is one that is being written.
	base *base
}

type base struct {
	position uint64
	messages [][]byte
	bytes    int
	// first is the sequence of its first message.
	first uint64
}

// publishControl brings the log's control state up to a position. It goes ahead of the records, so
// a hold that a client has seen is one that a standby will have.
func (r *Relay) publishControl(ctx context.Context, upTo uint64) error {
	c := &r.control
	if upTo <= c.sent {
		return nil
	}
	rows, ok := r.cfg.Shard.Control.Changes(c.sent, upTo)
	if !ok || c.sent == 0 {
		err := r.startBase(ctx)
		for err == nil && c.base != nil {
			err = r.continueBase(ctx)
		}
		return err
	}
	change := log.Record{Term: r.lease.Term, Prev: c.sent, Position: upTo, Updates: rows}
	for _, message := range change.Messages() {
		if err := r.append(ctx, log.ControlChanges, message); err != nil {
			return err
		}
	}
	c.sent = upTo
	c.changeBytes += len(rows)
	c.changes++
	r.cfg.Shard.Control.SetLogged(c.sent)
	return nil
}

// compactControl writes one message of a new base, if one is due, so that a large one holds no
// record up for long.
func (r *Relay) compactControl(ctx context.Context) (worked bool, err error) {
	c := &r.control
	if c.base == nil {
		if !c.needsBase && c.changeBytes <= max(c.baseBytes, minChangeBytes) && c.changes <= minChanges+c.baseBytes/bytesPerChange {
			return false, nil
		}
		if err := r.startBase(ctx); err != nil {
			return false, err
		}
	}
	return true, r.continueBase(ctx)
}

func (r *Relay) startBase(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	rows, position, err := r.cfg.Shard.Control.Rows(ctx)
	if err == nil {
		record := log.Record{Term: r.lease.Term, Position: position, Updates: rows}
		r.control.base = &base{position: position, messages: record.Messages(), bytes: len(rows)}
	}
	return err
}

func (r *Relay) continueBase(ctx context.Context) error {
	b := r.control.base
	if err := r.append(ctx, log.ControlBases, b.messages[0]); err != nil {
		return err
	}
	if b.first == 0 {
		b.first = r.sequence
	}
	if b.messages = b.messages[1:]; len(b.messages) == 0 {
		r.control = control{sent: max(r.control.sent, b.position), baseBytes: b.bytes}
		r.cfg.Shard.Control.SetLogged(r.control.sent)
		r.trimmer.ask(log.ControlBases, b.first)
		r.trimmer.ask(log.ControlChanges, b.first)
	}
	return nil
}
