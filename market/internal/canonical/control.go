package canonical

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
	"github.com/oddspine/oddspine/market/internal/rows"
)

// decisions are what a canonical market knows beyond its sources' present state. A latch row has
// those that keep it shut, and outlives both the market and the writer.
type decisions struct {
	failover.Follower
	Results result.Ledger `json:"results,omitzero"`
}

// controlRows keeps the rows that pass from one writer to the next: the matcher's, the latches and
// the games. While matching is off they lie dormant, in the store and in the log, so that
// operators' decisions, our IDs and known results are there when it returns.
type controlRows struct {
	set *Set
	// latches is keyed by market, and dormant by the whole key.
	latches, dormant map[string][]byte

	deleted, unsavedLatches []string
	allUnsaved              bool
}

func (k *controlRows) setLatch(id string, latch *decisions) {
	var row []byte
	if latch.Latched() || len(latch.Results.Reports) > 0 {
		row, _ = json.Marshal(*latch) // It holds only plain values.
	}
	if bytes.Equal(k.latches[id], row) {
		return
	}
	k.unsavedLatches = append(k.unsavedLatches, id)
	if row == nil {
		delete(k.latches, id)
	} else {
		k.latches[id] = row
	}
}

// latchOf returns what is left for a market that starts anew. A row that cannot be read shuts the whole market.
func (k *controlRows) latchOf(id string) decisions {
	row := k.latches[id]
	if row == nil {
		return decisions{}
	}
	var latch decisions
	if json.Unmarshal(row, &latch) != nil {
		return decisions{Follower: failover.Follower{Shut: failover.Latch{By: id}}}
	}
	for i := range latch.Results.Reports {
		latch.Results.Reports[i].Unlisted = true
	}
	return latch
}

// RestoreControl takes back a row of the matcher, a latch or a game.
func (set *Set) RestoreControl(kind, name string, value []byte) error {
	switch {
	case set.State == nil:
		set.control.dormant[kind+name] = bytes.Clone(value)
	case kind == rows.Matcher:
		return set.Events.matcher.Restore(name, value)
	case kind == rows.Latch:
		set.control.latches[name] = bytes.Clone(value)
	default:
		set.games.byEvent[name] = &game{}
		return json.Unmarshal(value, set.games.byEvent[name])
	}
	return nil
}

// ResetForTakeover turns matching off and drops all control rows, which RestoreControl then replaces.
func (set *Set) ResetForTakeover() {
	set.TurnOff()
	set.control.takeDormant()
	set.control.allUnsaved = true
}

// sleep makes the rows dormant.
func (k *controlRows) sleep() {
	k.writeAll(&rows.Writer{Put: func(key, value []byte) error {
		k.dormant[string(key)] = bytes.Clone(value)
		return nil
	}})
	k.deleted = append(k.deleted, rows.Keys(rows.Matcher, k.set.Events.matcher.Save)...)
	for _, key := range k.set.games.unsaved {
		k.deleted = append(k.deleted, rows.Game+key)
	}
	k.latches = nil
	k.allUnsaved = true
}

// takeDormant returns the dormant rows, and deletes them from the store.
func (k *controlRows) takeDormant() map[string][]byte {
	taken := k.dormant
	k.dormant = map[string][]byte{}
	k.deleted = slices.AppendSeq(k.deleted, maps.Keys(taken))
	return taken
}

// wake restores any dormant rows, once matching is on.
func (k *controlRows) wake() error {
	if len(k.dormant) == 0 {
		return nil
	}
	k.allUnsaved = true
	k.set.State.OrphansAt = k.set.step.Time + orphanMS
	taken := k.takeDormant()
	for _, key := range slices.Sorted(maps.Keys(taken)) {
		if err := k.set.RestoreControl(key[:1], key[1:], taken[key]); err != nil {
			return fmt.Errorf("the control state's row %q: %w", key, err)
		}
	}
	return nil
}

func (k *controlRows) writeAll(w *rows.Writer) {
	if k.set.State == nil {
		for key, value := range k.dormant {
			w.Row(key, "", value)
		}
		return
	}
	w.Under(rows.Matcher, k.set.Events.matcher.Save, true)
	for id, row := range k.latches {
		w.Row(rows.Latch, id, row)
	}
	for key, g := range k.set.games.byEvent {
		rows.JSON(w, rows.Game, key, g)
	}
}

// save writes the rows that have changed.
func (k *controlRows) save(w *rows.Writer) {
	gs := &k.set.games
	w.Delete(k.deleted)
	k.deleted = nil
	if k.set.State != nil {
		w.Under(rows.Matcher, k.set.Events.matcher.Save, false)
	}
	for _, id := range k.unsavedLatches {
		w.Row(rows.Latch, id, k.latches[id])
	}
	k.unsavedLatches = nil
	slices.Sort(gs.unsaved)
	for _, key := range slices.Compact(gs.unsaved) {
		rows.JSON(w, rows.Game, key, gs.byEvent[key])
	}
	gs.unsaved = nil
	if k.allUnsaved {
		k.writeAll(w)
	}
	k.allUnsaved = false
}
