package feed

import "slices"

// Kind says how an envelope relates to its stream's sequence.
type Kind uint8

const (
	// Delta takes the next sequence number.
	Delta Kind = iota
	// Snapshot is the whole stream as of the sequence number that it carries.
	Snapshot
	// Heartbeat carries the sequence number of the last delta sent.
	Heartbeat
	// Unreadable stands for a message that made no sense, on a stream whose
	// sequence numbers will show whether it mattered.
	Unreadable
	// Loss declares that changes went missing on a stream that the decoder
	// numbers itself. Each market then waits for a snapshot or for its own Image.
	Loss
	// Begin takes the place of a snapshot on a stream that has none: the sequence
	// goes on from Seq, and every market waits as after a Loss.
	Begin
	// Aside is outside any sequence and no sign of life: names, statuses or results
	// that came by another road. It changes a market wherever that is, and Stream
	// is only where a new one goes.
	Aside
)

// Envelope is one message of one stream, in the engine's terms.
type Envelope struct {
	Kind     Kind
	Provider string
	Stream   string
	Epoch    uint64
	Seq      uint64
	// Time is the provider's time of the message in Unix milliseconds, or 0.
	Time int64
	// Backdated marks a delta whose Time may be from long before it was sent, such as a
	// book or recovery data, so that it never counts as late. Nor does a snapshot.
	Backdated bool
	// Part counts from 1 to Parts in a snapshot that is split. Both are 0 in
	// one that is not.
	Part, Parts int
	// Keyset is the provider's CRC-32 of its active selections, once this
	// message is applied.
	Keyset Optional[uint32]

	// Routine marks a snapshot that is an ordinary change on a stream in sync,
	// such as a poll. It opens a generation only if it ends a fault.
	Routine bool
	// AbsentGraceMS, in a snapshot, keeps a market that it lacks suspended for so
	// long before it closes.
	AbsentGraceMS int64
	// Resumes marks a delta with which all that the stream missed has been made
	// good. Rebuilt makes that open a generation.
	Resumes, Rebuilt bool
	// Lagging means that the provider itself calls its data late.
	Lagging bool
	// OpenByDefault makes new markets open and new selections active until told
	// otherwise. Without it they start suspended.
	OpenByDefault bool
	// KeepNames makes descriptions and names outlast a snapshot or an Image, for a
	// provider that sends them by another road.
	KeepNames bool
	// KeepVolumes makes the volumes of a market that is not open outlast their clearing, for
	// a provider that sets them to 0 as it settles.
	KeepVolumes bool `json:",omitempty"`
	// KnownOnly ignores the markets and selections that the engine does not have.
	KnownOnly bool

	// Inputs are the journal's positions of the payloads that it came in: one, or a snapshot's parts.
	// The engine sets them.
	Inputs []uint64 `json:",omitempty"`

	Markets []MarketChange
	// Trades are for exports. The decoder does not reuse the list.
	Trades []Trade `json:"-"`
	// Requests go to the connection, Remark to the log and Report to the feed's status,
	// whatever becomes of the rest of the envelope.
	Requests []Request
	Remark   string
	Report   Report `json:"-"`
	// HasUnknownKeys is set if the decoder ignored a key that the protocol does not have.
	HasUnknownKeys bool
}

// maxReusedMarkets keeps one huge message from holding its memory for good.
const maxReusedMarkets = 1 << 16

// Reset empties e and keeps its memory for reuse.
func (e *Envelope) Reset() {
	if cap(e.Markets) > maxReusedMarkets {
		e.Markets = nil
	}
	markets := e.Markets[:0]
	*e = Envelope{}
	e.Markets = markets
}

// AddMarket appends an empty change, valid until the next call.
func (e *Envelope) AddMarket() *MarketChange {
	m := extend(&e.Markets)
	id, selections := m.ID[:0], m.Selections[:0]
	*m = MarketChange{} // Clearing in place is quicker than copying a literal.
	m.ID = id
	m.Selections = selections
	return m
}

// Clone returns a copy that outlives the decoder's next call.
func (e *Envelope) Clone() *Envelope {
	clone := *e
	clone.Requests = nil
	clone.Remark = ""
	clone.Report = Report{}
	clone.Inputs = cloneList(e.Inputs)
	clone.Markets = cloneList(e.Markets)
	for i := range clone.Markets {
		m := &clone.Markets[i]
		m.ID = cloneList(m.ID)
		if m.Details != nil {
			m.Details = new(*m.Details)
		}
		m.Selections = cloneList(m.Selections)
		for j := range m.Selections {
			s := &m.Selections[j]
			s.ID = cloneList(s.ID)
			s.Levels = cloneList(s.Levels)
		}
	}
	return &clone
}

// cloneList makes every empty list nil, so that equal messages have equal clones.
func cloneList[T any](list []T) []T { return append([]T(nil), list...) }

// extend lengthens a list by one, leaving in the new item whatever an earlier
// use put there, so that its buffers can be used again.
func extend[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = slices.Grow(*list, 1)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// Optional is a value that a message may leave out.
type Optional[T any] struct {
	Value T
	Set   bool
}

// Some returns an Optional that is set to value.
func Some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// CopyTo stores the value in dst if it is set.
func (o Optional[T]) CopyTo(dst *T) {
	if o.Set {
		*dst = o.Value
	}
}
