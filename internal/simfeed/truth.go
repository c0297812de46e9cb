package simfeed

import (
	"cmp"
	"sort"
	"strconv"
)

// Market is a market's true state, spelt as in a quote with decimal odds.
type Market struct {
	ID         string
	Status     string
	InPlay     bool
	Selections []Selection
}

// Selection is a selection's true state. Each side has its best level first.
type Selection struct {
	ID        string
	Status    string
	Back, Lay []Level
}

// Level is a price with its size. A bookmaker's price is one back level with an
// empty size.
type Level struct{ Price, Size string }

// Truth returns a market's present state, if a snapshot would list it. A closed
// market is listed until the one that replaced it closes too.
func (w *World) Truth(id string) (Market, bool) {
	m, ok := w.byID[id]
	if !ok {
		return Market{}, false
	}
	return m.truth(), true
}

// Markets returns the present state of every market that a snapshot would list.
func (w *World) Markets() []Market {
	all := make([]Market, 0, len(w.byID))
	for _, m := range w.listed {
		all = append(all, m.truth())
	}
	return all
}

// TruthAt returns a market's state once the delta at epoch and seq was applied.
// It reports false if the market did not exist yet, if the world has never been
// at that position, or if Config.History does not cover it.
func (w *World) TruthAt(id string, epoch, seq uint64) (Market, bool) {
	h := w.history
	at := position{epoch, seq}
	if h == nil || h.full && !at.before(h.fullAt) {
		return Market{}, false
	}
	lastSeq, known := h.lastSeq[epoch]
	if epoch == w.epoch {
		lastSeq = w.seq
		known = true
	}
	states := h.states[id]
	later := sort.Search(len(states), func(i int) bool { return at.before(states[i].since) })
	if !known || seq > lastSeq || later == 0 {
		return Market{}, false
	}
	return states[later-1].truth(), true
}

func (m *market) truth() Market {
	t := Market{ID: m.id, Status: m.status, InPlay: m.inPlay}
	for i := range m.count() {
		s := Selection{ID: m.selectionID(i), Status: m.selectionStatus(i)}
		if o := &m.selections[i].offer; m.exchange {
			s.Back = o.back.truth()
			s.Lay = o.lay.truth()
		} else {
			s.Back = []Level{{Price: ladderText[o.back[0].tick]}}
		}
		t.Selections = append(t.Selections, s)
	}
	return t
}

func (s *side) truth() []Level {
	levels := make([]Level, len(s))
	for i, l := range s {
		levels[i] = Level{ladderText[l.tick], strconv.Itoa(int(l.size))}
	}
	return levels
}

const maxHistory = 1 << 20

type position struct{ epoch, seq uint64 }

func (p position) before(q position) bool {
	return cmp.Or(cmp.Compare(p.epoch, q.epoch), cmp.Compare(p.seq, q.seq)) < 0
}

type pastState struct {
	since position
	market
}

type history struct {
	states  map[string][]pastState // by market, oldest first
	lastSeq map[uint64]uint64      // by finished epoch
	room    int
	full    bool
	fullAt  position // the first change that was not recorded
}

func newHistory() *history {
	return &history{states: map[string][]pastState{}, lastSeq: map[uint64]uint64{}, room: maxHistory}
}

func (w *World) record(m *market) {
	h := w.history
	at := position{w.epoch, w.seq}
	switch {
	case h == nil || h.full:
	case h.room == 0:
		h.full = true
		h.fullAt = at
	default:
		h.room--
		h.states[m.id] = append(h.states[m.id], pastState{at, *m})
	}
}
