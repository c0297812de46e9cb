// Package book keeps one source's market: all that the provider has said about
// it, and the quote last published from that.
//
// Changes go to the working state. Compare then sets that against the quote,
// so any number of changes make one revision, and changes that cancel out or
// lie too deep to be seen make none.
package book

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// The bounds on one market. One that passes any is suspended as invalid.
const (
	maxSelections = 2048
	maxLevels     = 10_000
	maxTextBytes  = 1024
	maxCancels    = 256
)

// scanLimit is the most selections that are searched without an index.
const scanLimit = 24

// Market is one provider's market.
type Market struct {
	Published
	// ConfirmedAt is when the provider last showed that it stands by the prices, in Unix
	// milliseconds, or 0: by changing one, or by dating them in a poll.
	ConfirmedAt int64

	status      feed.Status
	inPlay      bool
	playByClock bool
	betDelayMS  int64
	activity    market.Activity
	absent      bool
	// faults are the reasons that only an image lifts.
	faults   market.Reasons
	deadline feed.Deadline
	lapsed   bool
	notOdds  bool
	mirrored bool
	// preferDisplay serves a side from its display ladder before its full one.
	preferDisplay bool
	selections    []selection
	index         map[string]int
	crossed       int
	// impossible is set while the prices add up to too little. twoWay is set once two
	// selections have made a whole book, which shows that no draw is missing. Until then,
	// lacksDraw is set once they have left room for one.
	impossible, twoWay, lacksDraw bool

	// Since the last Compare:
	draft *market.Description
	// updatedAt is the provider's own date on the prices, or 0.
	updatedAt         int64
	reshaped, cleared bool
	// keepsNames gives a selection that comes back the name that the quote shows.
	keepsNames bool
}

// Name is for a market that has not been published. Clear it before use.
func (m *Market) Name(feedName, providerID string) {
	m.Quote.Market = normalizer.MarketID(feedName, providerID)
	m.Quote.Feed = feedName
}

// ProviderID returns the provider's ID of the market.
func (m *Market) ProviderID() string { return m.Quote.Market[len(m.Quote.Feed)+1:] }

// Closed reports whether the market is closed. One that is absent is, unless it
// has a deadline still to come.
func (m *Market) Closed() bool {
	return m.status == feed.Closed || m.lapsed && m.deadline.Then == feed.Closes || m.absent && m.deadline.At == 0
}

// Faulty reports whether the market waits for an image because of a fault of its
// own. A closed one does too: a bad value may have been a new result, or its
// reopening.
func (m *Market) Faulty() bool { return m.faults != 0 && !m.absent }

// Lapse tells the market the time, in Unix milliseconds, and returns the deadline
// that is still to come, or 0.
func (m *Market) Lapse(now int64) (next int64) {
	m.lapsed = m.lapsed || m.deadline.At != 0 && now >= m.deadline.At
	return m.Deadline()
}

// Deadline returns the one that is still to come, or 0.
func (m *Market) Deadline() int64 {
	if m.lapsed {
		return 0
	}
	return m.deadline.At
}

// Crossed reports whether the published prices contradict each other: a back price has
// reached its lay price, or the book is impossible.
func (m *Market) Crossed() bool { return (m.crossed > 0 || m.impossible) && !m.Closed() }

// AfterDeadline returns the outcome of a check once the deadline that is to come has passed.
func (m *Market) AfterDeadline() market.Outcome {
	if m.deadline.Then == feed.Closes {
		return market.MarketClosed
	}
	return market.MarketSuspended
}

// Clear forgets all that the provider has said, and takes its defaults from env.
func (m *Market) Clear(env *feed.Envelope) {
	m.status, m.inPlay, m.betDelayMS = feed.Suspended, false, 0
	m.playByClock = false
	m.preferDisplay = false
	m.activity = market.Activity{}
	m.cleared = true
	if env.OpenByDefault {
		m.status = feed.Open
	}
	m.absent, m.faults, m.notOdds, m.mirrored = false, 0, false, false
	m.deadline, m.lapsed = feed.Deadline{}, false
	m.selections, m.index, m.crossed = m.selections[:0], nil, 0
	if m.reshaped, m.keepsNames = true, env.KeepNames; !env.KeepNames {
		m.draft = &market.Description{Feed: m.Quote.Feed}
	}
}

// Absent reports whether a snapshot has lacked the market.
func (m *Market) Absent() bool { return m.absent }

// MarkAbsent notes that a snapshot lacks the market. It closes at the given time, or at once if that is 0.
func (m *Market) MarkAbsent(closesAt int64) {
	m.absent = true
	m.deadline = feed.Deadline{At: closesAt, Then: feed.Closes}
	m.lapsed = false
}

// StartsAnew reports whether c brings back a market that a snapshot lacked, so
// that nothing held for it is true any more. Snapshots often leave out settled
// markets, so a change that keeps one closed is a correction instead.
func (m *Market) StartsAnew(c *feed.MarketChange) bool {
	return m.absent && (m.status != feed.Closed || c.Status.Set && c.Status.Value != feed.Closed)
}

// find returns the index of a selection, or -1.
func (m *Market) find(id []byte) int {
	if len(m.selections) <= scanLimit {
		// A provider's IDs mostly have one length, and differ in their last byte.
		last := len(id) - 1
		for i := range m.selections {
			known := m.selections[i].id
			if len(known) == len(id) && (last < 0 || known[last] == id[last]) && known == string(id) {
				return i
			}
		}
		return -1
	}
	if m.index == nil {
		m.index = make(map[string]int, len(m.selections))
		for i := range m.selections {
			m.index[m.selections[i].id] = i
		}
	}
	if i, ok := m.index[string(id)]; ok {
		return i
	}
	return -1
}

// arrange moves the selections of a roster to the front, in its order, and
// suspends the rest.
func (m *Market) arrange(roster []feed.SelectionChange) {
	placed := 0
	for c := range roster {
		if !roster[c].Status.Set {
			continue
		}
		i := m.find(roster[c].ID)
		if i > placed {
			m.selections[placed], m.selections[i] = m.selections[i], m.selections[placed]
			if m.reshaped = true; m.index != nil {
				m.index[m.selections[placed].id], m.index[m.selections[i].id] = placed, i
			}
		}
		if i >= placed {
			placed++
		}
	}
	for i := placed; i < len(m.selections); i++ {
		if s := &m.selections[i]; s.status == feed.SelectionActive {
			s.status, s.dirty = feed.SelectionSuspended, s.dirty|statusPart
		}
	}
}
