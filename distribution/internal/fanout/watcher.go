package fanout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// watcher is a subscription to a view other than quotes. It never resumes.
type watcher struct {
	conn  *Conn
	id    string
	stage stage
	board *board
	group *watchGroup
	// after is the last market that its scan has dealt with.
	after string
	// owed has the markets that wait in the connection's queue, each with the entry that the client holds, or nil.
	owed map[string]*entry
}

func (w *watcher) passed(id string) bool { return w.stage != scanning || id <= w.after }

func (w *watcher) isSynced() bool { return w.stage == synced }

// watch subscribes to a view, in place of any subscription with the ID.
func (c *Conn) watch(request *protocol.Request, filter protocol.Matcher) {
	all := &c.hub.comparisons
	key := boardKey(&request.Settings, c.encoder.View, c.scope)
	if limit := cmp.Or(c.exceededLimit(request.ID, filter.Entries()), c.exceededSettings(request.ID, key)); limit != "" {
		c.refuse(&protocol.Refusal{ID: request.ID, Code: protocol.CodeLimit, Message: limit})
		return
	}
	c.endSubscription(request.ID)
	if all.boards[key] == nil {
		compare := all.newComparer(request.Settings, c.encoder.View)
		all.boards[key] = &board{key: key, compare: compare, scope: c.scope, groups: newWatchGroups(), entries: map[string]*entry{}}
	}
	w := &watcher{conn: c, id: request.ID, stage: scanning, board: all.boards[key], owed: map[string]*entry{}}
	w.board.groups.join(w, filter)
	c.watchers = append(c.watchers, w)
	all.scanning = append(all.scanning, w)
	all.signal()
}

// exceededSettings names the limit that one more board would pass, if there is one.
func (c *Conn) exceededSettings(id, key string) string {
	all, limits := &c.hub.comparisons, &c.hub.limits
	keys := map[string]bool{key: true}
	for _, w := range c.watchers {
		if w.id != id {
			keys[w.board.key] = true
		}
	}
	switch {
	case len(keys) > protocol.MaxSettingsPerConnection:
		return fmt.Sprintf("a connection may compare with %d different settings", protocol.MaxSettingsPerConnection)
	case all.boards[key] == nil && len(all.boards) >= limits.Comparisons:
		return fmt.Sprintf("the gateway already compares with %d different settings: use some that others do, or another gateway", limits.Comparisons)
	}
	return ""
}

func (w *watcher) end() {
	all := &w.conn.hub.comparisons
	w.stage = ended
	w.owed = nil
	w.conn.watchers = without(w.conn.watchers, w)
	all.scanning = without(all.scanning, w)
	w.board.groups.leave(w)
	if w.board.groups.isEmpty() {
		delete(all.boards, w.board.key)
	}
}

// tell takes the client from the entry that it holds to the board's. One that cannot keep up is owed the market.
func (w *watcher) tell(id string, held *entry) {
	c := w.conn
	_, owed := w.owed[id]
	switch {
	case c.closed:
		return
	case !owed && c.interval == 0 && c.hasRoom() && !c.hasBacklog():
		w.addChanges(id, held)
		c.wake()
		return
	case !owed:
		w.owed[id] = held
		c.enqueue(item{market: id, watcher: w})
	}
	if len(w.board.entries[id].findingsFor(&w.group.Matcher)) < len(held.findingsFor(&w.group.Matcher)) {
		c.flush() // A withdrawal waits for no interval.
	}
}

func (w *watcher) addChanges(id string, held *entry) {
	c, scratch := w.conn, &w.conn.hub.scratch
	before := held.findingsFor(&w.group.Matcher)
	after := w.board.entries[id].findingsFor(&w.group.Matcher)
	for _, f := range before {
		if _, kept := findByID(after, f.ID); !kept {
			c.add(scratch.keep(protocol.AppendWithdrawn(scratch.message, w.id, f.ID)))
		}
	}
	for i := range after {
		if j, known := findByID(before, after[i].ID); !known || before[j].Digest != after[i].Digest {
			c.add(scratch.keep(protocol.AppendFinding(scratch.message, w.id, &after[i])))
		}
	}
}

// findByID needs findings in order of ID.
func findByID(findings []protocol.Finding, id string) (int, bool) {
	return slices.BinarySearchFunc(findings, id, func(f protocol.Finding, id string) int { return strings.Compare(f.ID, id) })
}

// take is for an item of the queue whose turn has come: a market, or else the end of the scan.
func (w *watcher) take(next *item) {
	c, scratch := w.conn, &w.conn.hub.scratch
	switch {
	case w.stage == ended:
	case next.beat == nil:
		w.addChanges(next.market, w.owed[next.market])
		delete(w.owed, next.market)
	default:
		w.stage = synced
		c.add(scratch.keep(protocol.AppendSynced(scratch.message, w.id, false)))
		c.add(c.heartbeat(next.beat))
	}
}
