package simfeed

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxMarkets = 10_000_000

// Config describes a world.
type Config struct {
	// Provider is the name in every message. Empty means "sim".
	Provider string
	// Seed decides prices, results and faults. Every seed has the same fixtures.
	Seed uint64
	// Epoch is the first epoch. Zero means 1.
	Epoch uint64
	// Markets is how many markets are not closed at any time, at most ten
	// million. Zero means 20.
	Markets int
	// Plain gives only three-way markets with a `price`, and deltas that each
	// change exactly one price. It excludes LifeCycle.
	Plain bool
	// LifeCycle makes matches kick off, suspend for goals, close with a winner
	// and give way to new ones. Each stage comes with the first delta for the
	// match after it is due.
	LifeCycle bool
	// MatchLength is the time in play, and the longest wait for a kick-off.
	// Zero means 3 minutes.
	MatchLength time.Duration
	// FirstKickOff, unless zero, is the wait for the first match under LifeCycle, so
	// that market m1 lasts.
	FirstKickOff time.Duration
	// PartSize is the most markets in one snapshot message. Zero means 1,000.
	PartSize int
	// Sportsbooks gives, in place of football, several bookmakers' main and alternate lines and props
	// on a basketball game, and a race. Such a world takes only Provider, Seed and Epoch, and keeps no truth.
	Sportsbooks bool
	// History records the first 2^20 changes to markets, for TruthAt.
	History bool
}

func (c Config) withDefaults() (Config, error) {
	c.Provider = cmp.Or(c.Provider, "sim")
	c.Epoch = cmp.Or(c.Epoch, 1)
	c.Markets = cmp.Or(c.Markets, 20)
	c.MatchLength = cmp.Or(c.MatchLength, 3*time.Minute)
	c.PartSize = cmp.Or(c.PartSize, 1000)
	switch {
	case c.Markets < 0 || c.Markets > maxMarkets:
		return c, fmt.Errorf("simulated feed: %d markets, want 1 to %d", c.Markets, maxMarkets)
	case c.MatchLength < time.Millisecond:
		return c, fmt.Errorf("simulated feed: match length %v, want at least 1ms", c.MatchLength)
	case c.PartSize < 0:
		return c, fmt.Errorf("simulated feed: snapshot part size %d is negative", c.PartSize)
	case c.Plain && c.LifeCycle:
		return c, errors.New("simulated feed: plain markets have no life cycle")
	}
	return c, nil
}

// World is a provider that makes no mistakes. It is not safe for concurrent use.
type World struct {
	cfg          Config
	providerJSON []byte
	rng          *rand.Rand
	epoch, seq   uint64

	fixtures  []*fixture
	byID      map[string]*market // every market that a snapshot lists
	suspended []*fixture         // in the order that they resume
	history   *history           // nil unless asked for

	sportsbooks sportsbooks // nil in a world of football

	// A rival follows its leader. due holds the slots in which it is behind.
	leader, rival *World
	due           []int

	fixturesMade, marketsMade int
	keyset                    string // empty when out of date
}

// NewWorld returns a world at sequence 0, with kick-offs after now.
func NewWorld(cfg Config, now time.Time) (*World, error) {
	w, err := emptyWorld(cfg)
	if err != nil {
		return nil, err
	}
	if cfg.Sportsbooks {
		w.sportsbooks = newSportsbooks(now, w.rng)
		return w, nil
	}
	for w.marketsMade < w.cfg.Markets {
		count := 1
		if !cfg.Plain && w.fixturesMade%3 == 2 {
			count = min(2, w.cfg.Markets-w.marketsMade)
		}
		w.fixtures = append(w.fixtures, w.newFixture(len(w.fixtures), count, now))
	}
	return w, nil
}

func emptyWorld(cfg Config) (*World, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	providerJSON, err := json.Marshal(cfg.Provider)
	if err != nil {
		return nil, fmt.Errorf("simulated feed: provider name: %w", err)
	}
	w := &World{
		cfg:          cfg,
		providerJSON: providerJSON,
		rng:          rand.New(rand.NewPCG(cfg.Seed, 1)),
		epoch:        cfg.Epoch,
		byID:         make(map[string]*market, cfg.Markets),
	}
	if cfg.History {
		w.history = newHistory()
	}
	return w, nil
}

func (w *World) newFixture(slot, markets int, now time.Time) *fixture {
	f := &fixture{event: scheduled(w.fixturesMade, now), slot: slot, markets: make([]market, markets)}
	if w.cfg.LifeCycle {
		f.startMs = now.UnixMilli() + 1 + w.rng.Int64N(w.cfg.MatchLength.Milliseconds())
		if w.fixturesMade == 0 && w.cfg.FirstKickOff > 0 {
			f.startMs = now.Add(w.cfg.FirstKickOff).UnixMilli()
		}
	}
	exchange := !w.cfg.Plain && w.fixturesMade%2 == 1
	w.fixturesMade++
	for i := range f.markets {
		w.marketsMade++
		m := &f.markets[i]
		*m = newMarket("m"+strconv.Itoa(w.marketsMade), i > 0, exchange, w.rng)
		w.byID[m.id] = m
		w.record(m)
	}
	w.keyset = ""
	return f
}

// Position returns the epoch, and the sequence number of its last delta.
func (w *World) Position() (epoch, seq uint64) { return w.epoch, w.seq }

// NewEpoch starts the next epoch at sequence 0, as a provider's restart would.
// The markets stay as they are.
func (w *World) NewEpoch() {
	if w.history != nil {
		w.history.lastSeq[w.epoch] = w.seq
	}
	w.epoch++
	w.seq = 0
}

// AppendDelta changes something that a client can see and appends the message
// that says so. Its cost does not depend on the number of markets.
func (w *World) AppendDelta(dst []byte, now time.Time) []byte {
	w.seq++
	dst = w.appendEnvelope(dst, "delta", now)
	dst = append(dst, `,"markets":[`...)
	dst = w.step(dst, now)
	return append(dst, "]}\n"...)
}

func (w *World) step(dst []byte, now time.Time) []byte {
	if w.leader != nil {
		return w.follow(dst)
	}
	if w.sportsbooks != nil {
		return w.sportsbooks.appendChange(dst, w.rng)
	}
	slot := w.rng.IntN(len(w.fixtures))
	if w.cfg.LifeCycle {
		if out, happened := w.advance(dst, slot, now); happened {
			return out
		}
	}
	f := w.fixtures[slot]
	m := &f.markets[w.rng.IntN(len(f.markets))]
	before := *m
	if w.cfg.Plain {
		m.nudge(w.rng)
	} else {
		m.walk(w.rng)
	}
	w.record(m)
	return appendChange(dst, &before, m)
}

// AppendHeartbeat appends a heartbeat that carries the keyset.
func (w *World) AppendHeartbeat(dst []byte, now time.Time) []byte {
	dst = w.appendEnvelope(dst, "heartbeat", now)
	dst = appendText(dst, "keyset", w.currentKeyset())
	return append(dst, "}\n"...)
}

// AppendSnapshot appends the whole stream: one message, or several parts if
// there are more markets than Config.PartSize.
func (w *World) AppendSnapshot(dst []byte, now time.Time) []byte {
	if w.sportsbooks != nil {
		return append(w.sportsbooks.appendMarkets(w.appendEnvelope(dst, "snapshot", now)), "}\n"...)
	}
	total := len(w.byID)
	size := w.cfg.PartSize
	parts := (total-1)/size + 1
	written := 0
	for f, m := range w.listed {
		if written%size == 0 {
			dst = w.appendEnvelope(dst, "snapshot", now)
			if parts > 1 {
				dst = appendNumber(dst, "part", int64(written/size+1))
				dst = appendNumber(dst, "parts", int64(parts))
			}
			dst = append(dst, `,"markets":[`...)
		}
		dst = appendMarket(dst, f, m)
		written++
		if written%size == 0 || written == total {
			dst = append(dst, "]}\n"...)
		}
	}
	return dst
}

// listed yields the markets of a snapshot, in a repeatable order.
func (w *World) listed(yield func(*fixture, *market) bool) {
	for _, f := range w.fixtures {
		for ; f != nil; f = f.previous {
			for i := range f.markets {
				if !yield(f, &f.markets[i]) {
					return
				}
			}
		}
	}
}

func (w *World) currentKeyset() string {
	if w.keyset != "" {
		return w.keyset
	}
	lines := slices.Grow(w.sportsbooks.keysetLines(), 3*w.cfg.Markets)
	for _, m := range w.listed {
		for i := range m.count() {
			if m.selectionStatus(i) == statusActive {
				lines = append(lines, m.id+"\t"+m.selectionID(i)+"\n")
			}
		}
	}
	slices.Sort(lines)
	w.keyset = fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.Join(lines, ""))))
	return w.keyset
}
