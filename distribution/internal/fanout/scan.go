package fanout

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/replica"
)

// place is how far a scan has come: through each shard's markets by ID, and then
// through its removals. It is all that a scan holds, however many markets match.
type place struct {
	shard       *shard
	after       string
	marketsDone bool
	removal     replica.Removal
	departure   int
}

// passed reports whether the scan has dealt with a market.
func (s *subscription) passed(shard *shard, id string) bool {
	p := &s.place
	return s.unscanned&shard.bit == 0 || shard == p.shard && (p.marketsDone || id <= p.after)
}

// budget is what the scans may still spend on one frame.
type budget struct {
	conn         *Conn
	visits, full int
}

func (b *budget) spend() bool {
	b.visits--
	return b.visits >= 0 && b.conn.pendingBytes() < b.full
}

// scan adds a share of what new subscriptions are owed to the pending frame.
func (c *Conn) scan() {
	if len(c.scanning) == 0 {
		return // The budget lives on the heap.
	}
	b := budget{c, c.hub.tuning.visits, c.pendingBytes() + c.hub.tuning.shareBytes}
	for len(c.scanning) > 0 && c.scanning[0].scan(&b) {
		s := c.scanning[0]
		s.stage = max(s.stage, scanned)
		c.scanning = without(c.scanning, s)
		// Markets that changed behind the scan may still be queued.
		c.queue = append(c.queue, item{synced: s, covered: s.uncovered &^ s.withheld, beat: c.hub.newBeat()})
		c.release()
	}
}

// scan reports whether it got to the end.
func (s *subscription) scan(b *budget) bool {
	h := s.conn.hub
	// A reload, or the trimming of removals, can void a cursor in mid-scan.
	if s.resuming() && slices.ContainsFunc(h.shards, s.cannotResume) {
		s.resumed = false
		s.place = place{}
		s.unscanned = h.all &^ s.withheld
	}
	for s.unscanned != 0 {
		if s.place.shard == nil {
			s.place.shard = h.slots[bits.TrailingZeros64(uint64(s.unscanned))]
		}
		shard := s.place.shard
		if !s.conn.canRead(shard) {
			return false
		}
		if !s.place.marketsDone && !s.scanMarkets(shard, b) || s.resuming() && !s.scanRemovals(shard, b) {
			return false
		}
		s.unscanned &^= shard.bit
		s.place = place{}
	}
	return true
}

// resuming reports whether the scan leaves out what the cursor covers. That of a late shard never does.
func (s *subscription) resuming() bool { return s.resumed && s.stage == scanning }

func (s *subscription) cannotResume(shard *shard) bool {
	from := s.from(shard)
	return !shard.CanResume(from.Term, from.From, s.Scope != nil)
}

func (s *subscription) scanMarkets(shard *shard, b *budget) bool {
	from := s.from(shard).From
	resuming := s.resuming()
	for m := range s.candidates(shard) {
		if !b.spend() {
			return false
		}
		s.place.after = m.ID()
		if resuming && m.Revision() <= from {
			continue
		}
		if traits := m.Traits(); s.Matches(&traits) && !shard.Hides(traits.Feed) {
			s.conn.addQuote(shard, m)
		} else if resuming && m.Reclassified() > from && s.CouldMatch(traits.Market, traits.Feed) && s.Scope.Has(traits.Feed, traits.Sport) {
			s.conn.addCurrent(shard, m.ID())
		}
	}
	s.place.marketsDone = true
	s.place.removal = replica.Removal{Revision: from + 1}
	return true
}

// scanRemovals comes second, to catch the markets that went ahead of scanMarkets.
func (s *subscription) scanRemovals(shard *shard, b *budget) bool {
	if s.Scope != nil {
		return s.scanDepartures(shard, b)
	}
	for removal := range shard.Replica().Removals(s.place.removal) {
		if !b.spend() {
			return false
		}
		s.place.removal = removal
		if s.CouldMatch(removal.ID, removal.Feed) {
			s.conn.addCurrent(shard, removal.ID)
		}
	}
	return true
}

// scanDepartures stands in for scanRemovals under a scope.
func (s *subscription) scanDepartures(shard *shard, b *budget) bool {
	for number, left := range shard.Departures(s.from(shard).From, s.place.departure) {
		if !b.spend() {
			return false
		}
		s.place.departure = number + 1
		if was := left.From.Value(); s.Scope.Has(was.Feed, was.Sport) && s.CouldMatch(left.ID, was.Feed) {
			s.conn.addCurrent(shard, left.ID)
		}
	}
	return true
}

// candidates yields, in order of ID, the markets that the scan has yet to look at.
func (s *subscription) candidates(shard *shard) iter.Seq[replica.Market] {
	r := shard.Replica()
	// A client that resumes may hold a market that has since gone to an event which it does not name.
	if len(s.Events) > 0 && s.resuming() && r.Regrouped() > s.from(shard).From {
		return r.Markets(s.place.after)
	}
	return r.Candidates(&s.Matcher, s.place.after)
}
