package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

const usualSeeds = 16

var seeds = flag.Int("seeds", usualSeeds, "how many runs TestFaultyLink makes")

// TestFaultyLink puts a link that misbehaves in every way between a model
// provider and the engine. The rig adds its own audit of each input.
func TestFaultyLink(t *testing.T) {
	seen, runs := map[string]int{}, 0
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			runs++
			l := newFaultyLink(t, seed, seen)
			for range 3 {
				l.misbehave(150)
				l.recover()
			}
		})
	}
	t.Log(seen)
	if runs < usualSeeds {
		return // One seed, picked with -run, need not meet everything.
	}
	for what, least := range map[string]int{
		"open quote": 10_000, "hole": 1000, "twin": 50,
		"dropped": 100, "repeated": 100, "reordered": 100, "garbled": 40, "bad price": 40, "bad keyset": 30,
		"snapshot in parts": 200, "provider's drop": 50, "disconnect": 15, "restart": 15, "removal": 20,
		"notice new_epoch": 30, "notice fenced": 5, "notice silent": 30, "notice late": 20, "notice backlog": 15,
		"notice mismatch": 30, "notice invalid": 40, "notice held": 20,
	} {
		if seen[what] < least {
			t.Errorf("the runs met %q %d times, want at least %d", what, seen[what], least)
		}
	}
}

type faultyLink struct {
	*rig
	random   *rand.Rand
	provider *provider
	seen     map[string]int
	faulty   bool
	asked    bool
	delayed  []wireMessage

	// What has reached the engine, of the highest epoch: the highest position, the
	// deltas, and the positions of the snapshots whose last part came.
	highest           position
	deltas, snapshots map[uint64]bool
	lastHeard         int64
	// blind is set from a disconnect or restart until a snapshot's last part.
	blind bool
}

func newFaultyLink(t *testing.T, seed uint64, seen map[string]int) *faultyLink {
	random := rand.New(rand.NewPCG(seed, 0))
	settings, depth := liveFeed("native"), pick(random, 0, 1, 3)
	settings.DropAfterMS, settings.RequireHandoff = pick[int64](random, 0, 1000), random.IntN(4) == 0
	l := &faultyLink{rig: newRig(t, depth, settings), random: random, provider: newProvider(random, depth), seen: seen}
	l.observe = l.verify
	l.start()
	l.link(engine.LinkUp, "")
	return l
}

func (l *faultyLink) misbehave(steps int) {
	l.faulty = true
	for range steps {
		if l.act(); l.asked && l.random.IntN(2) == 0 {
			l.answer()
		}
		if n := len(l.delayed); n > 0 && l.random.IntN(3) == 0 {
			i := l.random.IntN(n)
			l.deliver(l.delayed[i])
			l.delayed[i], l.delayed = l.delayed[n-1], l.delayed[:n-1]
		}
		if l.random.IntN(10) == 0 {
			l.save()
		}
		l.wait(pick[int64](l.random, 0, 1, 20, 60, 300))
	}
}

func (l *faultyLink) act() {
	switch n := l.random.IntN(200); {
	case n < 150:
		l.transmit(l.provider.delta())
	case n < 178:
		l.transmit(l.provider.message("heartbeat"))
	case n < 182:
		l.answer()
	case n < 185:
		l.seen["provider's drop"]++
		l.provider.drop()
		l.answer()
	case n < 187:
		l.provider.newEpoch()
	case n < 188:
		l.seen["disconnect"]++
		l.blind = true
		l.link(engine.LinkDown, "")
		l.provider.delta()
		l.link(engine.LinkUp, "")
	case n < 189:
		l.seen["restart"]++
		l.blind = true
		l.start()
		l.link(engine.LinkUp, "")
	case n < 191:
		stuck := l.provider.delta()
		stuck.Time = startTime + l.now
		l.wait(ttlMS + 1)
		l.deliver(stuck)
	case n < 192:
		l.step(engine.Input{Kind: engine.Tick, Waited: 2 * maxWaitMS})
	case n < 196:
		l.handOffIfAwaited()
	default:
		l.seen["twin"]++
		l.fork()
	}
}

func (l *faultyLink) handOffIfAwaited() {
	if l.engine.Status()[0].Streams[0].AwaitsHandoff {
		l.blind = true
		l.handoff(nil)
	}
}

func (l *faultyLink) answer() {
	l.asked = false
	parts := pick(l.random, 1, 1, 2, 3)
	if parts > 1 {
		l.seen["snapshot in parts"]++
	}
	for _, part := range l.provider.snapshot(parts) {
		if l.transmit(part); parts > 1 && l.faulty && l.random.IntN(4) == 0 {
			l.transmit(l.provider.delta())
		}
	}
}

func (l *faultyLink) transmit(m wireMessage) {
	m.Time = startTime + l.now
	switch n := l.random.IntN(100); {
	case !l.faulty || n >= 15:
		l.deliver(m)
	case n < 3:
		l.seen["dropped"]++
	case n < 7:
		l.seen["repeated"]++
		l.deliver(m)
		l.delayed = append(l.delayed, m)
	case n < 11:
		l.seen["reordered"]++
		l.delayed = append(l.delayed, m)
	case n < 12:
		l.seen["garbled"]++
		text := m.String()
		l.send(text[:l.random.IntN(len(text))])
		l.wantNoneOpen("an unreadable message")
	case n < 13:
		l.seen["bad keyset"]++
		m.Keyset = "0badf00d"
		l.deliver(m)
	default:
		text := strings.Replace(m.String(), `"price":"`, `"price":"?`, 1)
		l.seen["bad price"] += strings.Count(text, "?")
		l.note(m)
		l.send(text)
	}
}

func (l *faultyLink) deliver(m wireMessage) {
	l.note(m)
	l.send(m.String())
}

func (l *faultyLink) note(m wireMessage) {
	if m.Epoch > l.highest.epoch {
		l.highest, l.deltas, l.snapshots = position{epoch: m.Epoch}, map[uint64]bool{}, map[uint64]bool{}
	}
	if m.Epoch < l.highest.epoch {
		return
	}
	l.highest.seq, l.lastHeard = max(l.highest.seq, m.Seq), l.now
	if m.Type == "delta" {
		l.deltas[m.Seq] = true
	} else if m.Type == "snapshot" && m.Part == m.Parts {
		l.snapshots[m.Seq], l.blind = true, false
	}
}

// hole reports whether no snapshot and run of deltas reach the highest position.
func (l *faultyLink) hole() bool {
	seq := l.highest.seq
	for !l.snapshots[seq] && l.deltas[seq] {
		seq--
	}
	return !l.snapshots[seq]
}

func (l *faultyLink) verify(out *engine.Output) {
	l.asked = l.asked || len(out.Requests) > 0
	for _, n := range out.Notices {
		l.seen["notice "+string(n.Kind)]++
	}
	for _, u := range out.Updates {
		if u.Kind == record.QuoteRemoved {
			l.seen["removal"]++
		}
	}
	switch {
	case l.hole():
		l.seen["hole"]++
		l.wantNoneOpen("a hole")
	case l.blind:
		l.wantNoneOpen("a disconnect, restart or handoff")
	case l.now-l.lastHeard >= ttlMS:
		l.wantNoneOpen("silence")
	}
	for id, q := range l.served {
		// A market that is crossed while its stream's keyset comes or goes has the
		// reason mismatch from both, and the stream's revision shows no change.
		if l.idle[id] && !q.Reasons.Has(market.ReasonMismatch) {
			l.tb.Fatalf("at position %d, a revision with no visible change: %s", l.position, describe(q))
		}
		if q.Status == market.Open {
			l.seen["open quote"]++
			l.wantTruth(q, position{q.Epoch, q.Seq})
			l.wantTruth(q, l.highest)
		}
	}
}

func (l *faultyLink) wantNoneOpen(despite string) {
	for _, q := range l.served {
		if q.Status == market.Open {
			l.tb.Fatalf("at position %d, open despite %s: %s", l.position, despite, describe(q))
		}
	}
}

func (l *faultyLink) wantTruth(q *market.Quote, at position) {
	want := l.provider.history[at][strings.TrimPrefix(q.Market, feedName+":")]
	if got := (truth{q.Status.String(), q.InPlay, describeSelections(q)}); got != want {
		l.tb.Fatalf("at position %d we serve\n%s\nbut at %v the provider had\n%+v", l.position, describe(q), at, want)
	}
}

// recover stops the faults. Within 10 s every market must be right.
func (l *faultyLink) recover() {
	l.faulty, l.delayed = false, nil
	for range 10 {
		l.transmit(l.provider.message("heartbeat"))
		l.handOffIfAwaited()
		if l.wait(1000); l.asked {
			l.answer()
		}
	}
	now := position{l.provider.epoch, l.provider.seq}
	for id, want := range l.provider.history[now] {
		if q := l.quote(id); q != nil {
			l.wantTruth(q, now)
		} else if want.status != "closed" || l.settings.Feeds[0].DropAfterMS == 0 {
			l.tb.Fatalf("market %s is missing", id)
		}
	}
	for id, q := range l.served {
		if l.provider.markets[strings.TrimPrefix(id, feedName+":")] == nil && q.Status != market.Closed {
			l.tb.Fatalf("the provider no longer has %s", describe(q))
		}
	}
}
