package faultsim

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

// callTimeout is the relay's patience with the log.
const callTimeout = time.Second

var (
	errTimeout      = errors.New("timeout")
	errNoResponders = errors.New("no responders")
)

// nats is the cluster.
type nats struct {
	stream
	results, checks ledgerStream
	downUntil       time.Duration
	// lostAt is when the log last lost what it had acknowledged, or 0.
	lostAt time.Duration
}

func (w *world) reaches(h *host) bool { return w.now >= max(w.nats.downUntil, h.cutUntil) }

func (w *world) loseLog(lose func(*stream)) {
	before := w.nats.newest(leaseTopic).sequence
	lose(&w.nats.stream)
	w.nats.lostAt = w.now
	w.tracef("the log now ends at %d", w.nats.last)
	if w.nats.newest(leaseTopic).sequence != before {
		w.note("NATS", "log loses a lease")
		w.leases.lostAt = w.now
	}
	w.reviewHolds()
}

func (w *world) rewindLog() {
	back := min(1+w.rand.Uint64N(pick(w, []uint64{3, 10, 60})), w.nats.last)
	w.loseLog(func(s *stream) { s.rewind(s.last - back) })
	w.loseLedgers(int(back))
}

func (w *world) wipeLog() {
	w.loseLog(func(s *stream) { s.wipe() })
	w.loseLedgers(math.MaxInt32)
}

func (w *world) loseLedgers(count int) {
	w.nats.results.lose(count)
	w.nats.checks.lose(count)
}

// natsClient is a writer's connection. It implements relay.Log, for the task that is running.
type natsClient struct{ *writer }

// call takes a request to NATS and its reply back, unless something befalls either.
func call[T any](c *natsClient, serve func() (T, error)) (T, error) {
	w := c.w
	switch {
	case w.strikes(killInCall, c.exposure(), c.name):
		w.after(w.hop(), nil, c.cutPower)
	case w.strikes(pauseInCall, c.exposure(), c.name):
		w.after(w.hop(), nil, c.pause)
	}
	return roundTrip(c, serve)
}

// roundTrip is call without the faults of the process.
func roundTrip[T any](c *natsClient, serve func() (T, error)) (result T, err error) {
	w, t, h := c.w, c.w.running, &c.machine.host
	var none T
	switch {
	case !w.reaches(h):
		t.sleep(callTimeout)
		return none, errTimeout
	case w.strikes(failedPublish, 4, c.name):
		t.sleep(w.hop())
		return none, errNoResponders
	}
	there, back := w.hop(), w.hop()
	switch {
	case w.strikes(latePublish, 1.5, c.name):
		there += callTimeout + w.lasting()/2
	case w.strikes(lostAck, 2, c.name):
		back = never
	case w.strikes(lateAck, 4, c.name):
		back += w.between(0, callTimeout)
	}
	w.after(there, nil, func() { result, err = serve() })
	if t.sleep(min(there+back, callTimeout)); there+back >= callTimeout {
		return none, errTimeout
	}
	return result, err
}

// exposure is how many calls in a hundred a fault of the process strikes. Those that take the
// shard are few, and matter most.
func (c *natsClient) exposure() float64 {
	if c.relay == nil && c.knows.leasedAt != 0 {
		return 15
	}
	return 0.5
}

func (c *natsClient) Create(context.Context, int) error {
	_, err := call(c, func() (struct{}, error) { c.w.nats.create(); return struct{}{}, nil })
	return err
}

// Tail is two requests, between which the log can move.
func (c *natsClient) Tail(context.Context) (log.Tail, error) {
	asked := c.w.now
	first, err := call(c, c.w.nats.tail)
	if err != nil || first.Missing {
		return first, err
	}
	tail, err := call(c, c.w.nats.tail)
	if tail.Sequence = first.Sequence; tail.Missing {
		return log.Tail{}, errNoStream
	}
	if tail != c.knows.tail {
		c.knows.tail, c.knows.tailSince = tail, asked
	}
	if k, lease := &c.knows, tail.Lease; c.standby {
		k.term = max(k.term, lease.Term)
		k.sawRival = k.sawRival || lease.Term > c.ownTerm && lease.Store != c.shard.StoreID()
	}
	return tail, err
}

func (c *natsClient) Last(context.Context) (log.Message, error) {
	return call(c, c.w.nats.lastRecord)
}

func (c *natsClient) ControlEntries(context.Context) ([]log.Entry, error) {
	entries, err := call(c, c.w.nats.controlEntries)
	if c.relay == nil {
		c.knows.noControl = len(entries) == 0 && c.knows.sawRival
	}
	return entries, err
}

func (c *natsClient) TakeLease(_ context.Context, lease log.Lease, sequence uint64) (uint64, error) {
	return c.lease(lease, func() (uint64, error) { return c.w.nats.takeLease(lease, sequence) })
}

func (c *natsClient) ReplaceLease(_ context.Context, lease log.Lease, fence uint64) (uint64, error) {
	return c.lease(lease, func() (uint64, error) { return c.w.nats.append(leaseTopic, lease.Pack(), fence) })
}

func (c *natsClient) lease(lease log.Lease, store func() (uint64, error)) (uint64, error) {
	w := c.w
	return call(c, func() (uint64, error) {
		sequence, err := store()
		if err != nil {
			return 0, err
		}
		w.tracef("log %d: lease of %s, in state %d", sequence, c.name, lease.State)
		w.leaseStored(c.writer, sequence)
		if len(w.writers) > 2 && w.strikes(lostLease, 40, "NATS") {
			w.after(w.lasting()/4, nil, func() { w.loseLog(func(s *stream) { s.rewind(sequence - 1) }) })
		}
		return sequence, nil
	})
}

func (c *natsClient) Append(_ context.Context, topic log.Topic, data []byte, fence uint64) (uint64, error) {
	w, strays := c.w, c.knows.strays
	return call(c, func() (uint64, error) {
		sequence, err := w.nats.append(topic, data, fence)
		if errors.Is(err, errWrongSequence) {
			w.note(c.name, "fence refuses a message")
		}
		if err == nil {
			w.stored(c.writer, topic, data)
			w.checkFence(c.writer, strays)
		}
		return sequence, err
	})
}

func (w *world) stored(by *writer, topic log.Topic, data []byte) {
	m, err := log.ParseMessage(data)
	if !w.must(err) {
		return
	}
	if w.tracing {
		w.tracef("log %d: %s of %s, %s to %s", w.nats.last, topic, by.name, w.position(m.Prev), w.position(m.Position))
	}
	w.published(by, m.Position)
	if topic != log.Records {
		w.controlStored(by)
		return
	}
	for _, g := range w.gateways {
		g.notify()
	}
}

func (c *natsClient) Trim(_ context.Context, topic log.Topic, below uint64) error {
	_, err := call(c, func() (struct{}, error) {
		defer c.w.reviewHolds()
		c.w.tracef("log: %s trims %s below %d", c.name, topic, below)
		return struct{}{}, c.w.nats.trim(topic, below)
	})
	return err
}

func (c *natsClient) Answer(answers log.Writer) (stop func(), err error) {
	c.answers = answers
	return func() { c.answers = nil }, nil
}

// request goes to every writer that listens, and reports whether any does.
func (w *world) request(from *host, handle func(*writer)) (heard bool) {
	for _, p := range w.begun() {
		if p.answers == nil || !w.reaches(from) || !w.reaches(&p.machine.host) {
			continue
		}
		heard = true
		w.after(w.hop(), &p.process, func() {
			if p.answers != nil {
				handle(p)
				p.poke()
			}
		})
	}
	return heard
}
