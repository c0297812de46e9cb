package simfeed

import "time"

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Pause stops the clock from making deltas, so that the truth holds still.
// Heartbeats and snapshots go on; for silence, see Stall.
func (s *Server) Pause() { s.locked(func() { s.paused = true }) }

// Resume undoes Pause. The deltas missed are not made up.
func (s *Server) Resume() { s.locked(func() { s.paused = false }) }

// Step makes n deltas at once, even when paused, but not during a stall.
func (s *Server) Step(n int) { s.locked(func() { s.sendDeltas(n) }) }

// SetFaults is [Feed.SetFaults].
func (s *Server) SetFaults(faults Faults) (err error) {
	s.locked(func() { err = s.feed.SetFaults(faults) })
	return err
}

// DropNext is [Feed.DropNext].
func (s *Server) DropNext() { s.locked(s.feed.DropNext) }

// RepeatNext is [Feed.RepeatNext].
func (s *Server) RepeatNext() { s.locked(s.feed.RepeatNext) }

// ReorderNext is [Feed.ReorderNext].
func (s *Server) ReorderNext() { s.locked(s.feed.ReorderNext) }

// NewEpoch is [Feed.NewEpoch].
func (s *Server) NewEpoch() { s.locked(s.feed.NewEpoch) }

// Stall sends nothing for d while connections stay up, and then answers the
// snapshot requests that came meanwhile. Stall(0) ends a stall.
func (s *Server) Stall(d time.Duration) { s.locked(func() { s.feed.Stall(time.Now(), d) }) }

// Disconnect cuts every connection. Clients may come back at once.
func (s *Server) Disconnect() {
	s.locked(func() {
		s.feed.Disconnect()
		if s.feed.TakeDisconnect() {
			s.dropAll()
		}
	})
}

// Outage cuts every connection, and sends nothing on new ones for d. Unlike in a
// stall, the matches go on. Outage(0) ends an outage.
func (s *Server) Outage(d time.Duration) {
	s.locked(func() {
		s.downUntil = time.Now().Add(d)
		if d > 0 {
			s.dropAll()
		}
	})
}

// Kill is an outage that only Revive ends.
func (s *Server) Kill() {
	s.locked(func() {
		s.killed = true
		s.dropAll()
	})
}

// Revive ends a kill, an outage and a stall.
func (s *Server) Revive() {
	s.locked(func() {
		s.killed = false
		s.downUntil = time.Time{}
		s.feed.Stall(time.Now(), 0)
	})
}

// Condition says whether a server is sending, or why it is not.
type Condition string

// The conditions, of which a server is in the first that applies.
const (
	Killed  Condition = "killed"
	Down    Condition = "down"
	Stalled Condition = "stalled"
	Running Condition = "running"
)

// Condition returns the present one.
func (s *Server) Condition() Condition {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.killed:
		return Killed
	case s.down():
		return Down
	case s.feed.Stalled(time.Now()):
		return Stalled
	}
	return Running
}

// Clients returns the number of connections.
func (s *Server) Clients() (n int) {
	s.locked(func() { n = len(s.clients) })
	return n
}

// Position is [World.Position].
func (s *Server) Position() (epoch, seq uint64) {
	s.locked(func() { epoch, seq = s.world.Position() })
	return epoch, seq
}

// Markets is [World.Markets].
func (s *Server) Markets() (all []Market) {
	s.locked(func() { all = s.world.Markets() })
	return all
}

// Truth is [World.Truth].
func (s *Server) Truth(id string) (m Market, ok bool) {
	s.locked(func() { m, ok = s.world.Truth(id) })
	return m, ok
}

// TruthAt is [World.TruthAt].
func (s *Server) TruthAt(id string, epoch, seq uint64) (m Market, ok bool) {
	s.locked(func() { m, ok = s.world.TruthAt(id, epoch, seq) })
	return m, ok
}
