package log

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// The control state travels in Records too, whose Updates are then its packed rows. A base has
// them all as of its Position, and a change those that changed above its Prev.

// Entry is a message of a topic.
type Entry struct {
	Topic Topic
	Data  []byte
}

// ControlEntries returns the messages of both control topics, in order.
func (s *Shard) ControlEntries(ctx context.Context) (entries []Entry, err error) {
	stream, err := s.stream(ctx)
	for next := uint64(1); err == nil; {
		var m *jetstream.RawStreamMsg
		if m, err = stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(s.subject("control.*"))); err == nil {
			entries = append(entries, Entry{Topic(m.Subject[len(s.subject("")):]), m.Data})
			next = m.Sequence + 1
		}
	}
	if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, fmt.Errorf("read the control state of shard %s: %w", s.name, err)
	}
	return entries, nil
}

// FoldControl joins the newest base and the changes that follow it. The result is zero if there is
// no base, and it is whole unless that or a change is missing.
func FoldControl(entries []Entry) (state Record, whole bool, err error) {
	var (
		assemblers = map[Topic]*Assembler{ControlBases: {}, ControlChanges: {}}
		changes    []*Record
	)
	for _, entry := range entries {
		if assemblers[entry.Topic] == nil {
			continue
		}
		switch r, err := assemblers[entry.Topic].Add(entry.Data); {
		case err != nil:
			return Record{}, false, err
		case r == nil:
		case entry.Topic == ControlChanges:
			changes = append(changes, r)
		case r.Term > state.Term || r.Term == state.Term && r.Position >= state.Position:
			state = *r
		}
	}
	whole = state.Term != 0
	state.Updates = state.Updates[:len(state.Updates):len(state.Updates)]
	for _, r := range changes {
		switch {
		case r.Term > state.Term:
			whole = false
		case r.Term == state.Term && r.Position > state.Position:
			// One that overlaps what we have ends with the newer rows all the same.
			whole = whole && r.Prev <= state.Position
			state.Position = r.Position
			state.Updates = append(state.Updates, r.Updates...)
		}
	}
	return state, whole, nil
}
