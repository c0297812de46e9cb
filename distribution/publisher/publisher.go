// Package publisher keeps a shard's part of the public stream ODDSPINE_QUOTES.
//
// A replica of its own notes which markets have changed, and the newest quote of each
// goes out in turn. Quotes go in atomic batches, one at a time. Each ends with a beat,
// and is stored only if the shard's last beat is still the one that its publisher knew.
// So of two rival publishers, or of a batch and its repeat, only one gets in.
//
// A batch also opens with a beat that renews nothing. That takes the last beat out of the stream
// before the quotes that it covered are replaced, which a lagging consumer would otherwise skip.
//
// It is public only so that other folders of this module can import it, and may change.
package publisher

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

// Config says what a Publisher publishes. Only NATS and Shard must be set.
type Config struct {
	// NATS should be a connection of the Publisher's own, which it does not close.
	NATS  *nats.Conn
	Shard string
	// Replicas is how many copies the stream gets if it has to be created. 0 means 3 on
	// a cluster, and 1 on a single server.
	Replicas int
	// Leads reports whether this process is the shard's writer. Nothing is published while
	// it is not. Nil means always.
	Leads func() bool
	// Logger hears of outages. Nil discards them.
	Logger *slog.Logger
	// Metrics gets the oddspine_quotes_ metrics. Nil means that nothing does.
	Metrics prometheus.Registerer
}

// Publisher follows the log as a gateway does, and skips to the newest quotes when the stream is slow.
type Publisher struct {
	ledger  *ledger
	log     *log.Shard
	started atomic.Bool
	// logEnd returns the position at which the shard's log ends.
	logEnd func(context.Context) (uint64, error)
	// quotes and tooLarge count the markets sent and those that NATS cannot carry.
	quotes, tooLarge, fills, failures atomic.Uint64
	// covered is the position of the last beat stored that renewed anything.
	covered atomic.Uint64

	cfg    Config
	name   string
	stream stream
	// fence is the sequence of our last beat. In doubt, the stream may hold another.
	fence    uint64
	inDoubt  bool
	warnings rate.Sometimes
}

// New checks cfg and returns a Publisher. It does no I/O.
func New(cfg Config) (*Publisher, error) {
	p, err := build(cfg)
	if err != nil {
		return nil, fmt.Errorf("quotes publisher: %w", err)
	}
	return p, nil
}

func build(cfg Config) (*Publisher, error) {
	switch {
	case cfg.NATS == nil:
		return nil, errors.New("no NATS connection is set")
	case cfg.Replicas < 0 || cfg.Replicas > 5:
		return nil, fmt.Errorf("%d replicas: NATS keeps from 1 to 5", cfg.Replicas)
	}
	if cfg.Leads == nil {
		cfg.Leads = func() bool { return true }
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)).With("shard", cfg.Shard, "part", "quotes")
	shard, logErr := log.Open(cfg.NATS, cfg.Shard)
	js, err := jetstream.New(cfg.NATS)
	if err := cmp.Or(logErr, err); err != nil {
		return nil, err
	}
	p := &Publisher{
		ledger: newLedger(), log: shard, cfg: cfg, name: rand.Text(), warnings: rate.Sometimes{Interval: time.Minute},
		stream: stream{conn: cfg.NATS, js: js, shard: cfg.Shard, replicas: cfg.Replicas},
	}
	p.logEnd = p.endOfLog
	if cfg.Metrics != nil {
		err = p.register(cfg.Metrics)
	}
	return p, err
}

// step does one thing, and reports whether the next should follow at once. After an
// error it is to be called again.
func (p *Publisher) step(ctx context.Context) (more bool, err error) {
	if position, _ := p.ledger.status(); position == 0 || !p.cfg.Leads() {
		return false, nil
	}
	more = true
	if p.inDoubt {
		err = p.verify(ctx)
	} else if b := p.ledger.take(time.Now().UnixMilli(), p.stream.maxQuoteBytes); b != nil {
		more = b.more
		err = p.send(ctx, b)
		p.inDoubt = err != nil
	} else {
		err = p.fill(ctx)
	}
	if err != nil {
		p.failures.Add(1)
	}
	return more, err
}

func (p *Publisher) send(ctx context.Context, b *batch) error {
	messages := b.messages
	if len(messages) > 0 {
		// A quote takes the place of its market's last, which a consumer that lags then skips.
		// The beat that covered that one has to go first, or it would renew one older still.
		messages = slices.Insert(messages, 0, b.before.silenced().message(p.name, b.reached))
	}
	fence, err := p.stream.commit(ctx, append(messages, b.after.message(p.name, b.reached)), p.fence)
	p.ledger.settle(b, err == nil)
	if err != nil {
		return err
	}
	p.fence = fence
	p.quotes.Add(uint64(len(b.taken) - len(b.tooLarge)))
	p.tooLarge.Add(uint64(len(b.tooLarge)))
	if len(b.after.Expires) > 0 {
		p.covered.Store(b.after.Position)
	}
	if len(b.tooLarge) > 0 {
		p.warnings.Do(func() {
			p.cfg.Logger.Warn("a market is left out of "+streamName+": its quote or its ID is too large for NATS",
				"market", fmt.Sprintf("%.200s", b.tooLarge[0]), "max_quote_bytes", p.stream.maxQuoteBytes)
		})
	}
	return nil
}

// verify goes on from our own last beat, acknowledged or not. A stream that has another's, an
// earlier one or none has to be filled again.
func (p *Publisher) verify(ctx context.Context) error {
	end, err := p.stream.end(ctx)
	if err != nil {
		return err
	}
	if end.publisher != p.name || end.sequence < p.fence {
		p.ledger.forget()
	}
	p.fence = end.sequence
	p.inDoubt = false
	return nil
}

// fill fences every other publisher with a beat that renews nothing, and opens an account.
func (p *Publisher) fill(ctx context.Context) error {
	end, err := p.stream.end(ctx)
	if err == nil && end.sequence == 0 {
		// With no beat to go by, only the log shows whether we have slept.
		end.reached, err = p.logEnd(ctx)
	}
	if err != nil {
		return err
	}
	position, err := p.reach(ctx, end.reached)
	if err != nil {
		return fmt.Errorf("stream %s may hold quotes of position %d, and the replica is at %d: %w", streamName, end.reached, position, err)
	}
	if !p.cfg.Leads() {
		return nil
	}
	first := beat{Shard: p.cfg.Shard, Time: time.Now().UnixMilli(), Position: position, Horizon: position}.silenced()
	if p.fence, err = p.stream.commit(ctx, []*nats.Msg{first.message(p.name, position)}, end.sequence); err != nil {
		return err
	}
	held, err := p.stream.list(ctx, p.fence)
	if err != nil {
		return fmt.Errorf("list stream %s: %w", streamName, err)
	}
	p.ledger.open(first, held)
	p.fills.Add(1)
	return nil
}

// reach waits a little for the replica to get to a position, and returns where it is.
func (p *Publisher) reach(ctx context.Context, wanted uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for {
		position, _ := p.ledger.status()
		if position >= wanted {
			return position, nil
		}
		select {
		case <-p.ledger.moved:
		case <-ctx.Done():
			return position, ctx.Err()
		}
	}
}
