package ledger_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/record"
)

// rig is a shard whose queue the test confirms, as a copier would.
type rig struct {
	*shardtest.Rig
	seq int
}

func newRig(t *testing.T) *rig {
	r := &rig{Rig: shardtest.New(t, vfs.NewMem())}
	r.Connect("acme")
	return r
}

func (r *rig) say(change string) {
	r.seq++
	r.Send("acme", fmt.Sprintf(`{"type":"delta","epoch":1,"seq":%d,"markets":[%s]}`, r.seq, change))
	r.Drain()
}

func (r *rig) confirm() []record.LedgerEntry {
	proposal, err := r.Results.Propose(r.Now)
	r.Must(err)
	r.Must(r.Results.Confirm(proposal))
	return proposal.Entries
}

// want confirms what is queued, and compares each new entry's name and first status.
func (r *rig) want(want ...string) {
	r.T.Helper()
	var got []string
	for _, e := range r.confirm() {
		var result market.Result
		r.Must(json.Unmarshal(e.Data, &result))
		got = append(got, result.Name+" "+result.Selections[0].Status.String())
	}
	if !slices.Equal(got, want) {
		r.T.Errorf("the new entries are %q, want %q", got, want)
	}
}

func settled(status string) string {
	return fmt.Sprintf(`{"id":"r","name":"Race","status":"closed","selections":[{"id":"h","status":%q}]}`, status)
}

func TestANonRunnerIsNoResultUntilAllAreRemoved(t *testing.T) {
	r := newRig(t)
	r.say(`{"id":"r","name":"Race","selections":[{"id":"h","status":"removed"},{"id":"a","price":"2"}]}`)
	r.want()
	r.say(`{"id":"r","status":"closed","selections":[{"id":"a","status":"removed"}]}`)
	r.want("Race removed")
}

func TestASnapshotThatLeavesAResultOutIsNoRollback(t *testing.T) {
	r := newRig(t)
	r.say(settled("won"))
	r.want("Race won")
	r.Send("acme", `{"type":"snapshot","epoch":2,"seq":0,"markets":[{"id":"r","name":"Race","status":"closed","selections":[{"id":"h"}]}]}`)
	r.Drain()
	r.want()
}

func TestAMarketThatIsOpenUnderTheNextWriterIsRolledBack(t *testing.T) {
	old, next := newRig(t), newRig(t)
	old.say(settled("won"))
	next.Must(next.Results.Copy(old.confirm()))
	next.Now = next.Now.Add(time.Second)
	next.Reopen(next.Cfg.FS)
	next.Connect("acme")
	next.say(`{"id":"r","name":"Race","status":"open","selections":[{"id":"h","price":"2"}]}`)
	next.want("Race active")
}

// The old writer's last result reaches the log after the new writer has seen the first one again.
func TestAResultThatArrivesLateDoesNotOverruleANewerOne(t *testing.T) {
	old, next := newRig(t), newRig(t)
	old.say(settled("won"))
	next.Must(next.Results.Copy(old.confirm()))
	old.say(settled("lost"))
	next.Now = next.Now.Add(time.Second)
	next.Reopen(next.Cfg.FS)
	next.Connect("acme")
	next.say(settled("won"))
	next.want()
	next.Must(next.Results.Copy(old.confirm()))
	next.want("Race won")
}

func TestAHugeResultFitsAMessage(t *testing.T) {
	r := newRig(t)
	var selections []string
	for i := range 1000 {
		selections = append(selections, fmt.Sprintf(`{"id":"%d","name":%q,"status":"lost"}`, i, strings.Repeat("x", 1000)))
	}
	r.say(`{"id":"r","status":"closed","selections":[` + strings.Join(selections, ",") + `]}`)
	data := string(r.confirm()[0].Data)
	if len(data) > 1<<20 || strings.Count(data, `"lost"`) != 1000 {
		t.Errorf("the entry has %d bytes and %d losers", len(data), strings.Count(data, `"lost"`))
	}
}
