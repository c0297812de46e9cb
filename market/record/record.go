// Package record owns the packed form of a published quote. The outbox, the log and pages carry it
// as entries. The engine, the replica and cuts keep those same bytes as a Record, and decode a
// market.Quote only for whoever asks.
//
// It is public only so that other folders of this module can import it, and may change.
package record

import (
	"fmt"

	"github.com/oddspine/oddspine/internal/intern"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// Record is one market's own quote at one revision, before its stream covers it. It never changes,
// so a copy of it is a snapshot that any goroutine may read. The zero Record has no quote, and only
// IsZero may be called on it.
type Record struct {
	// body is what a price can change: the head, the keeper's note, and each selection's prices.
	body string
	// These are shared with other markets that have the same. The roster has each selection's ID, name and key.
	description, roster, event *string
}

// Head is a market's own stamp and state.
type Head struct {
	market.Stamp
	market.State
	market.Activity
	// Synced is the argument of that name to Stream.Cover.
	Synced uint64
}

// scratchBytes of stack hold most parts while they are put together.
const scratchBytes = 512

// New returns the Record of a QuoteReplaced.
func New(e *Entry) Record {
	var bodyRoom, descriptionRoom, rosterRoom [scratchBytes]byte
	in := e.body()
	body := pack.Text(append(bodyRoom[:0], in.skipHead()...), "")
	description := append(descriptionRoom[:0], in.skipDescription()...)
	event := in.skipEvent()
	description = append(description, in.skipResult()...)
	roster := rosterRoom[:0]
	for range in.Count() {
		roster = append(roster, in.skipNames()...)
		body = append(body, in.skipPrices()...)
	}
	description = append(description, in.Rest()...)
	return Record{string(body), intern.Pointer(description), intern.Pointer(roster), intern.Pointer(event)}
}

// Parse returns the Record of one packed QuoteReplaced.
func Parse(packed []byte) (Record, error) {
	var room [1]Entry
	entries, err := Split(room[:0], packed)
	if err != nil {
		return Record{}, err
	}
	if len(entries) != 1 || entries[0].Kind != QuoteReplaced {
		return Record{}, unreadable(pack.ErrDamaged)
	}
	return New(&entries[0]), nil
}

// Apply returns the Record after a QuoteChanged, with no note.
func (r Record) Apply(e *Entry) (Record, error) {
	var room [scratchBytes]byte
	change, old := e.Packed[entryHeaderBytes:], bytesOf(r.body)
	at, oldAt := afterHead(change), r.pricesAt()
	body := pack.Text(append(room[:0], change[:at]...), "")
	count, at := numberAt(change, at)
	next := 0
	for range count {
		changed, prices := numberAt(change, at)
		kept := oldAt
		for ; next < changed && oldAt < len(old); next++ {
			oldAt = afterPrices(old, oldAt)
		}
		if oldAt == len(old) {
			return r, fmt.Errorf("the log changes selection %d of market %q, which has %d", changed+1, e.ID, next)
		}
		at = afterPrices(change, prices)
		body = append(append(body, old[kept:oldAt]...), change[prices:at]...)
		oldAt = afterPrices(old, oldAt)
		next++
	}
	r.body = string(append(body, old[oldAt:]...))
	return r, nil
}

// AppendBody appends what a price can change of a whole quote, with a note that is the caller's own.
func (u *Update) AppendBody(dst, note []byte) []byte {
	dst = pack.Text(packHead(dst, u.Quote, u.Synced), note)
	for i := range u.Quote.Selections {
		dst = packPrices(dst, &u.Quote.Selections[i])
	}
	return dst
}

// WithBody returns the Record with what AppendBody wrote for a later revision of the same description.
func (r Record) WithBody(body []byte) (Record, error) {
	var in unpacker
	in.Reset(body)
	in.skipHead()
	in.Bytes()
	for roster, at := bytesOf(*r.roster), 0; at < len(roster); at = afterNames(roster, at) {
		in.skipPrices()
	}
	if in.Err() != nil || len(in.Rest()) > 0 {
		return r, unreadable(pack.ErrDamaged)
	}
	r.body = string(body)
	return r, nil
}

// Repriced is WithBody for a body that was never stored, and so needs no check.
func (r Record) Repriced(body []byte) Record {
	r.body = string(body)
	return r
}

// Body returns what WithBody takes.
func (r Record) Body() string { return r.body }

// IsZero reports whether it is the zero Record.
func (r Record) IsZero() bool { return r.body == "" }

// ID returns the market's. It shares the Record's memory, so clone one that is kept for long.
func (r Record) ID() string {
	id, _ := textAt(r.body, 0)
	return id
}

// Head returns the market's own stamp and state.
func (r Record) Head() Head {
	in := unpackerOf(r.body)
	in.Bytes()
	return in.head()
}

// Note returns the one that AppendBody was given. It must not be written to.
func (r Record) Note() []byte {
	note, _ := textAt(r.body, afterHead(bytesOf(r.body)))
	return bytesOf(note)
}

// pricesAt returns where the first selection's start in the body.
func (r Record) pricesAt() int {
	body := bytesOf(r.body)
	return afterText(body, afterHead(body))
}

// Describe fills in all but the head and the selections: u's StreamID and Reclassified, and the
// Description of u.Quote. It allocates nothing but cancels.
func (r Record) Describe(u *Update) {
	d := &u.Quote.Description
	*d = market.Description{}
	in, event := unpackerOf(*r.description), unpackerOf(*r.event)
	in.description(u)
	event.event(&d.Event)
	in.result(d)
	in.tags(d)
}

// SameShape reports whether two Records differ at most in their heads and prices.
func (r Record) SameShape(other Record) bool {
	return r.SameEvent(other) && *r.description == *other.description && r.SameRoster(other)
}

// SameEvent reports whether they say the same of their event.
func (r Record) SameEvent(other Record) bool { return *r.event == *other.event }

// SameRoster reports whether their selections have the same IDs, names and keys.
func (r Record) SameRoster(other Record) bool { return *r.roster == *other.roster }

// SamePrices reports whether their selections have the same statuses, ladders and figures.
func (r Record) SamePrices(other Record) bool {
	return r.body[r.pricesAt():] == other.body[other.pricesAt():]
}

// AppendEntry appends the QuoteReplaced that New would make it from.
func (r Record) AppendEntry(dst []byte) []byte {
	start := len(dst)
	body, description, roster := unpackerOf(r.body), unpackerOf(*r.description), unpackerOf(*r.roster)
	dst = append(beginEntry(dst, QuoteReplaced), body.skipHead()...)
	body.Bytes()
	dst = append(dst, description.skipDescription()...)
	dst = append(dst, *r.event...)
	dst = append(dst, description.skipResult()...)
	selections := 0
	for counted := roster; len(counted.Rest()) > 0; counted.skipNames() {
		selections++
	}
	dst = pack.Count(dst, selections)
	for range selections {
		dst = append(dst, roster.skipNames()...)
		dst = append(dst, body.skipPrices()...)
	}
	return endEntry(append(dst, description.Rest()...), start)
}
