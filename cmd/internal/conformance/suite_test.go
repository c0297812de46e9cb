package conformance

import (
	"strings"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/market"
)

// provider is a stand-in as the suite drives it. Its methods may be called whether
// or not the service is connected, and return without waiting for it.
type provider interface {
	// feed configures the service to read it, under the name feedName, with
	// keep-alives so quick that silence shows within a few seconds.
	feed() node.Feed
	// truth returns its open markets by their IDs in the service, of which there are
	// at least two.
	truth() map[string]book
	// secrets lists the keys, passwords and tokens that it has asked for or issued.
	secrets() []string

	// change alters a price to one that it has never had, and does with the message
	// as told. Successive calls alter different levels or selections of one market,
	// so that a book which misses one is a book that never existed.
	change(fate fate)
	// silence stops everything that it sends, or ends that. Links stay open. What is
	// not sent meanwhile is delayed or lost, as it would be at the real provider.
	silence(on bool)
	// disconnect cuts every link.
	disconnect()
	// refuse answers new links, log-ins and calls with a refusal, or with none.
	refuse(how refusal)
	// refusals counts those that it has given.
	refusals() int
}

// fate is what becomes of a message.
type fate int

const (
	delivered fate = iota
	// lost leaves a hole in the provider's numbers, or where it has none, goes down
	// with the link.
	lost
	doubled
	garbled
)

type refusal int

const (
	welcome refusal = iota
	rateLimited
	// loginFailing is a refusal that passes, such as a ban or an expired session.
	loginFailing
	// wrongKey is one that does not.
	wrongKey
)

// conform runs the suite. wrongKeyMessage is what an operator must be told of a wrong
// key, and is empty for a provider that takes none.
func conform(t *testing.T, wrongKeyMessage string, start func(*testing.T) provider) {
	scenarios := map[string]func(*service){
		"clean start":     func(*service) {},
		"lost message":    func(s *service) { s.change(lost) },
		"duplicate":       func(s *service) { s.change(doubled) },
		"garbage":         func(s *service) { s.change(garbled) },
		"disconnect":      func(s *service) { s.provider.disconnect() },
		"silence":         silence,
		"rate limit":      func(s *service) { refused(s, rateLimited) },
		"refused log-in":  func(s *service) { refused(s, loginFailing) },
		"restart":         restart,
		"discarded queue": discardedQueue,
	}
	for name, fault := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, start(t))
			s.awaitRight()
			s.change(delivered)
			s.awaitRight()
			fault(s)
			s.change(delivered)
			s.change(delivered)
			s.awaitRight()
			s.wantUsable()
			s.wantNoSecret()
		})
	}
	conformWhereItApplies(t, start)
	conformToProbe(t, wrongKeyMessage, start)
	if wrongKeyMessage != "" {
		t.Run("wrong key", func(t *testing.T) {
			t.Parallel()
			p := start(t)
			p.refuse(wrongKey)
			stoppedByWrongKey(serve(t, p), wrongKeyMessage)
		})
	}
}

func silence(s *service) {
	s.provider.silence(true)
	s.change(delivered)
	s.awaitSuspended()
	s.provider.silence(false)
}

func refused(s *service, how refusal) {
	s.provider.refuse(how)
	s.provider.disconnect()
	s.awaitSuspended()
	s.change(delivered)
	s.await("a refusal", func() bool { return s.provider.refusals() > 0 })
	s.provider.refuse(welcome)
}

// discardedQueue makes the writer think that it stood still, which has the effect of an
// overflow: what was queued is lost, and every link must come up again.
func discardedQueue(s *service) {
	s.interrupted.Store(false)
	s.await("the queue discarded", func() bool {
		s.pause.Store(true)
		return s.interrupted.Load()
	})
	s.pause.Store(false)
}

func restart(s *service) {
	s.stop()
	s.change(delivered)
	s.start()
}

func stoppedByWrongKey(s *service, message string) {
	s.await("the feed stopped, saying "+message, func() bool {
		cause := s.status().Cause
		return strings.HasPrefix(cause, "stopped: ") && strings.Contains(cause, message)
	})
	seq := uint64(0)
	s.await("the other feed carrying on", func() bool {
		q := s.sub.Quote(bystander + ":m1")
		if q != nil && seq == 0 {
			seq = q.Seq
		}
		return q != nil && q.Status == market.Open && q.Seq > seq
	})
	s.wantNoSecret()
}
