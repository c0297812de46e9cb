package shard

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/market/engine"
)

const lostControlReason = "this writer took over without the holds and mappings of the last: place those again, then release this"

// Legacy is the log's copy of the control state: holds, mappings, epochs and spent quotas.
// The zero Legacy is none.
type Legacy struct {
	// Term and Position say how new it is.
	Term, Position uint64
	// Rows are those of an engine.Inheritance.
	Rows []byte
	// Lost is set if another writer has run, and the log lacks some or all of what it left.
	Lost bool
	// Published is the highest position that the log has from this store itself, or 0.
	Published uint64
}

// NextTerm returns the wall clock in microseconds, unless the store, or the position logged, is as
// high. So no revision is used twice, even if the store was lost.
func (s *Shard) NextTerm(logged uint64) uint64 {
	last := max(s.position, s.store.SyncedAtOpen(), logged, uint64(max(s.cfg.Now().UnixMicro(), 1))-1)
	if restored := s.store.Restored(); restored != nil {
		last = max(last, s.restoredFloor(restored))
	}
	return last + 1
}

// LastTerm returns the last that the store has begun, or 0. It is for use before Begin.
func (s *Shard) LastTerm() uint64 { return s.engine.Term() }

// Begin opens the NextTerm of a shard that has no other writer, and returns it.
func (s *Shard) Begin(logged uint64) (term uint64, err error) {
	term = s.NextTerm(logged)
	return term, s.BeginTerm(term, Legacy{})
}

// BeginTerm opens a term that NextTerm gave, with the newer of its own control state and the log's.
// It begins with a hold on everything if some of that is lost, if the store has lost commits, or if
// the store is a backup, however that came to be in Dir.
func (s *Shard) BeginTerm(term uint64, legacy Legacy) error {
	if s.term != 0 || term <= s.position {
		return errors.New("the shard has already begun, or is past that term")
	}
	settings := &engine.Settings{Version: engine.Version, Depth: s.cfg.Depth, Feeds: s.cfg.Feeds, Matching: s.cfg.Matching}
	// A writer that was cut off has run on, so its positions do not compare with a later term's.
	if own := s.engine.Term(); legacy.Term > own || legacy.Term == own && legacy.Position > s.position {
		settings.Inherited = &engine.Inheritance{Rows: legacy.Rows}
	}
	in := engine.Input{Kind: engine.Start, Settings: settings}
	in.Time, in.Uptime = s.clock.read()
	loss := Loss{Kept: s.position, Committed: max(s.store.SyncedAtOpen(), legacy.Published)}
	s.position, s.control.floor = term-1, term
	err := s.step(&in)
	switch restored := s.store.Restored(); {
	case err != nil:
	case restored != nil:
		err = s.holdRestored(restored)
	case loss.Committed > loss.Kept:
		err = s.holdAfterLoss(loss)
	case legacy.Lost:
		s.cfg.Logger.Error("holding everything: " + lostControlReason)
		err = s.holdEverything(lostControlReason)
	}
	if err != nil {
		return fmt.Errorf("begin term %d: %w", term, err)
	}
	s.term, s.disk.inherited = term, s.diskHold() != ""
	s.watchDisk()
	s.followHalt()
	return s.commit()
}
