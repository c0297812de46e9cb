// Package step holds what the engine's stages share while they work on one input: its
// position and times, and the output so far.
package step

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Step is the input that is being applied. Its fields are those of the engine's Input.
type Step struct {
	Position     uint64
	Time, Uptime int64
	Feed         string
	// Recall returns the last result of a market that is no longer held, or nil.
	Recall func(marketID string) *market.Result
	Output
}

// Output is what one input brought about. It is valid until the next.
type Output struct {
	// Updates has at most one entry for each stream and each market.
	Updates []record.Update
	// Released lists the positions of the payloads that took effect, in that order: this one, the
	// earlier parts of its snapshot, and deltas that had waited. A payload with several messages is
	// there once for each. One that an older version's checkpoint held back is missing.
	Released []uint64
	// Requests are for the connection of the input's feed.
	Requests []feed.Request
	// Notices are for operators.
	Notices []feed.Notice
	// EventTime is the provider's time of a live message that came in sequence, on our clock,
	// or 0. A snapshot has none, as it may be dated by its last change.
	EventTime int64
	// Reorders counts the deltas that came after a later one and were still applied, and
	// Losses the gaps that a decoder declared where no sequence could show them.
	Reorders, Losses int
	// Trading is empty unless it has been asked for.
	Trading []Trading
	// Recalled are the results that it brought back from the results log.
	Recalled []market.Result
	// Refusal says why a Start or an Order changed nothing.
	Refusal error
}

// Begin starts on the next input, and reuses the last output's memory.
func (s *Step) Begin(position uint64, time, uptime int64, feedName string) {
	clear(s.Updates) // They would keep markets alive that have been packed since.
	updates, released, requests, notices := s.Updates[:0], s.Released[:0], s.Requests[:0], s.Notices[:0]
	s.Output = Output{} // Clearing in place is quicker than copying a literal.
	s.Updates = updates
	s.Released = released
	s.Requests = requests
	s.Notices = notices
	s.Position = position
	s.Time = time
	s.Uptime = uptime
	s.Feed = feedName
}

// Notice reports on the input's feed.
func (s *Step) Notice(kind feed.NoticeKind, detail string) {
	s.Notices = append(s.Notices, feed.Notice{Kind: kind, Feed: s.Feed, Detail: detail})
}

// AnnounceRemoval publishes that a market is gone.
func (s *Step) AnnounceRemoval(id, feedName string) {
	gone := &market.Quote{Market: id}
	gone.Revision = s.Position
	gone.Feed = feedName
	s.Updates = append(s.Updates, record.Update{Kind: record.QuoteRemoved, Quote: gone})
}
