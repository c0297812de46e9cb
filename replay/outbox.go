package replay

import (
	"bytes"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/market/record"
)

// outbox compares the updates of one commit with those rebuilt, input by input.
type outbox struct {
	// rest is what has yet to be matched, for as long as the bytes agree.
	rest []byte
	// Once they have not, unpacked holds it instead: packed updates by revision and subject.
	unpacked map[uint64]map[string][]byte
	reader   record.Reader
	rebuilt  []byte
}

func (o *outbox) reset(updates []byte) {
	o.rest = updates
	o.unpacked = nil
}

// match takes the updates that the input at a position made.
func (o *outbox) match(position uint64, updates []record.Update, found func(Difference, *record.Update)) {
	if o.unpacked == nil {
		o.rebuilt = o.rebuilt[:0]
		for i := range updates {
			o.rebuilt = updates[i].Pack(o.rebuilt)
		}
		var agree bool
		if o.rest, agree = bytes.CutPrefix(o.rest, o.rebuilt); agree {
			return
		}
		o.unpack(found)
		o.surplusUpTo(position-1, found)
	}
	stored := o.unpacked[position]
	for i := range updates {
		u := &updates[i]
		packed, there := stored[subject(u)]
		delete(stored, subject(u))
		if !there {
			found(differ("update", nothing, kindOf(u)).about(u), u)
		} else if o.rebuilt = u.Pack(o.rebuilt[:0]); !bytes.Equal(packed, o.rebuilt) {
			found(compareUpdates(o.read(packed), u), u)
		}
	}
	o.surplus(position, found)
}

func (o *outbox) unpack(found func(Difference, *record.Update)) {
	o.unpacked = map[uint64]map[string][]byte{}
	o.reader.Reset(o.rest)
	for u := o.reader.Next(); u != nil; u = o.reader.Next() {
		if o.unpacked[u.Revision()] == nil {
			o.unpacked[u.Revision()] = map[string][]byte{}
		}
		if _, twice := o.unpacked[u.Revision()][subject(u)]; twice {
			found(differ("update", "a second one, "+kindOf(u), nothing).about(u), u)
		}
		o.unpacked[u.Revision()][subject(u)] = u.Pack(nil)
	}
	o.rest = nil
	if o.reader.Err() != nil {
		found(differ("updates", o.reader.Err().Error(), "readable"), nil)
	}
}

// finish reports the updates up to a position that no input has made.
func (o *outbox) finish(position uint64, found func(Difference, *record.Update)) {
	if len(o.rest) > 0 {
		o.unpack(found)
	}
	if len(o.unpacked) > 0 {
		o.surplusUpTo(position, found)
	}
}

func (o *outbox) surplusUpTo(position uint64, found func(Difference, *record.Update)) {
	for _, revision := range slices.Sorted(maps.Keys(o.unpacked)) {
		if revision <= position {
			o.surplus(revision, found)
		}
	}
}

func (o *outbox) surplus(revision uint64, found func(Difference, *record.Update)) {
	for _, key := range slices.Sorted(maps.Keys(o.unpacked[revision])) {
		u := o.read(o.unpacked[revision][key])
		found(differ("update", kindOf(u), nothing).about(u), u)
	}
	delete(o.unpacked, revision)
}

func (o *outbox) read(packed []byte) *record.Update {
	o.reader.Reset(packed)
	return o.reader.Next()
}
