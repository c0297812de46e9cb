package shard

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
)

// restoreLeap is how far a restored store's positions leap when the clock cannot be trusted.
const restoreLeap = 365 * 24 * time.Hour

const lostControlReason = "this writer took over without the holds and mappings of the last: place those again, then release this"

// ControlState is the log's copy of the control state: holds, mappings, epochs and spent quotas.
// The zero ControlState is none.
type ControlState struct {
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
	return term, s.BeginTerm(term, ControlState{})
}

// BeginTerm opens a term that NextTerm gave, with the newer of its own control state and the log's.
// It begins with a hold on everything if some of that is lost, if the store has lost commits, or if
// the store is a backup, however that came to be in Dir.
func (s *Shard) BeginTerm(term uint64, logged ControlState) error {
	if s.term != 0 || term <= s.position {
		return errors.New("the shard has already begun, or is past that term")
	}
	settings := &engine.Settings{Version: engine.Version, Depth: s.cfg.Depth, Feeds: s.cfg.Feeds, Matching: s.cfg.Matching}
	// A writer that was cut off has run on, so its positions do not compare with a later term's.
	if own := s.engine.Term(); logged.Term > own || logged.Term == own && logged.Position > s.position {
		settings.Inherited = &engine.Inheritance{Rows: logged.Rows}
	}
	in := engine.Input{Kind: engine.Start, Settings: settings}
	in.Time, in.Uptime = s.clock.read()
	loss := archive.Loss{Kept: s.position, Committed: max(s.store.SyncedAtOpen(), logged.Published)}
	s.position = term - 1
	s.Control.floor = term
	err := s.step(&in)
	if err == nil && (settings.Inherited != nil || logged.Lost) {
		err = s.store.PutTakeover(term)
	}
	switch restored := s.store.Restored(); {
	case err != nil:
	case restored != nil:
		err = s.holdRestored(restored)
	case loss.Committed > loss.Kept:
		err = s.holdAfterLoss(loss)
	case logged.Lost:
		s.cfg.Logger.Error("holding everything: " + lostControlReason)
		err = s.holdEverything(lostControlReason)
	}
	if err != nil {
		return fmt.Errorf("begin term %d: %w", term, err)
	}
	s.term = term
	s.Maintainer.Disk.Start(s.diskHold() != "")
	s.followHalt()
	return s.commit()
}

// restoredFloor returns a position above those that the backup's source went on to use. They
// are below a clock that is right, unless they were ahead of it already.
func (s *Shard) restoredFloor(m *store.Manifest) uint64 {
	known := max(m.Position, uint64(max(m.Time, 0))*1000)
	if now := s.cfg.Now(); uint64(max(now.UnixMicro(), 0)) < known {
		s.cfg.Logger.Warn("the clock is behind the backup, so revisions leap a year ahead of it", "clock", now)
		// Two restores of one backup must not land on the same positions.
		known += uint64((restoreLeap + rand.N(restoreLeap/8)).Microseconds()) //nolint:gosec // It is no secret.
	}
	return max(known, m.Above)
}

func (s *Shard) holdRestored(m *store.Manifest) error {
	taken := time.UnixMilli(m.Time).UTC().Format(time.RFC3339)
	s.cfg.Logger.Warn("the store was restored from a backup, so everything is on hold: 'oddspine holds' says what to do", "taken", taken)
	return s.holdEverything("restored from a backup of " + taken + ", which lacks the holds, handoffs and mappings made since: " +
		"make them again, then lift this hold with 'oddspine release'")
}

func (s *Shard) holdAfterLoss(loss archive.Loss) error {
	s.cfg.Logger.Error("the store has lost commits that it had acknowledged, so everything is on hold: 'oddspine holds' says what to do",
		"kept", loss.Kept, "committed", loss.Committed, "store", s.cfg.Dir)
	return s.holdEverything(loss.HoldReason())
}
