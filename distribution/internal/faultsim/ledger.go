package faultsim

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/oddspine/oddspine/distribution/copier"
	"github.com/oddspine/oddspine/distribution/internal/ledgerstream"
	"github.com/oddspine/oddspine/market/ledger"
	"github.com/oddspine/oddspine/market/record"
)

// ledgerStream is a shard's subject in the stream of a ledger. As a Reader it answers at once.
type ledgerStream struct {
	messages []ledgerstream.Message
	// last is the last sequence that was given out.
	last uint64
	// lost has the numbers of the entries that the stream has lost and not got back.
	lost []uint64
	// forked is set once an entry was appended while the stream lacked earlier ones.
	forked bool
}

func (s *ledgerStream) Last(context.Context) (ledgerstream.Message, error) {
	if len(s.messages) == 0 {
		return ledgerstream.Message{}, nil
	}
	return s.messages[len(s.messages)-1], nil
}

func (s *ledgerStream) From(_ context.Context, sequence uint64) (ledgerstream.Message, error) {
	i := sort.Search(len(s.messages), func(i int) bool { return s.messages[i].Sequence >= sequence })
	if i == len(s.messages) {
		return ledgerstream.Message{}, nil
	}
	return s.messages[i], nil
}

func (s *ledgerStream) append(entries []record.LedgerEntry, last uint64) error {
	if tail, _ := s.Last(context.Background()); tail.Sequence != last {
		return errWrongSequence
	}
	for _, e := range entries {
		s.last++
		s.messages = append(s.messages, ledgerstream.Message{LedgerEntry: e, Sequence: s.last})
		if len(s.lost) > 0 && s.lost[0] == e.Number {
			s.lost = s.lost[1:]
		} else if len(s.lost) > 0 {
			s.forked = true
		}
	}
	return nil
}

// lose drops up to so many of the last messages.
func (s *ledgerStream) lose(count int) {
	kept := max(len(s.messages)-count, 0)
	for _, m := range slices.Backward(s.messages[kept:]) {
		s.lost = slices.Insert(s.lost, 0, m.Number)
	}
	s.messages = s.messages[:kept]
}

// ledgerClient is a writer's connection to one. It implements ledgerstream.Stream, for the task that is running.
type ledgerClient struct {
	natsClient
	stream *ledgerStream
}

// callLedger returns only between commits, since the copier's own sync would wait behind one that is held up.
func callLedger[T any](c *ledgerClient, serve func() (T, error)) (T, error) {
	t := c.w.running
	result, err := roundTrip(&c.natsClient, serve)
	for c.committing {
		t.sleep(10*ms + c.hungFor/4)
	}
	return result, err
}

func (c *ledgerClient) Last(ctx context.Context) (ledgerstream.Message, error) {
	return callLedger(c, func() (ledgerstream.Message, error) { return c.stream.Last(ctx) })
}

func (c *ledgerClient) From(ctx context.Context, sequence uint64) (ledgerstream.Message, error) {
	return callLedger(c, func() (ledgerstream.Message, error) { return c.stream.From(ctx, sequence) })
}

func (c *ledgerClient) Append(_ context.Context, entries []record.LedgerEntry, last uint64) error {
	_, err := callLedger(c, func() (struct{}, error) {
		if len(c.stream.lost) > 0 && c.stream.lost[0] == entries[0].Number {
			c.w.count("ledger's stream is refilled")
		}
		err := c.stream.append(entries, last)
		c.w.tracef("ledger: %s appends %d from %s at %s: %v", c.name, len(entries), entries[0].Key, c.w.position(entries[0].Revision), err)
		return struct{}{}, err
	})
	return err
}

func (*ledgerClient) Trim(context.Context, uint64) error { return nil }

// startCopier is copier.Service for one ledger.
func (p *writer) startCopier(l *ledger.Ledger, stream *ledgerStream) *task {
	c := copier.New(l, &ledgerClient{natsClient{p}, stream}, p.machine.clock.now)
	return p.w.spawn(&p.process, func(t *task) {
		for {
			switch worked, err := c.Step(p.w.ended); {
			case err != nil:
				p.w.tracef("%s: copier: %v", p.name, err)
				t.sleep(idleEvery)
			case !worked:
				t.wait(time.Second)
			}
		}
	})
}

// wakeCopiers follows a commit.
func (p *writer) wakeCopiers() {
	select {
	case <-p.shard.Results.Written():
		p.resultsTask.nudge(p.w.between(0, ms))
	default:
	}
	select {
	case <-p.shard.Checks.Written():
		p.checksTask.nudge(p.w.between(0, ms))
	default:
	}
}
