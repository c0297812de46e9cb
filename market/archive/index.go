package archive

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// maxListed bounds what one lookup returns.
	maxListed = 1000
	// maxUnreadableBytes bounds the payloads in one page.
	maxUnreadableBytes = 16 << 20
	maxProblemBytes    = 1000
)

// Action is an entry of the audit list: an operator's command, or a reload.
type Action struct {
	Position uint64 `json:"position"`
	// Time is in Unix milliseconds.
	Time int64 `json:"time"`
	// By says who asked.
	By   string `json:"by,omitempty"`
	Feed string `json:"feed,omitempty"`
	// Command is nil for a reload, and Feeds then names the feeds that it asked for.
	Command *engine.Command `json:"command,omitempty"`
	Feeds   []string        `json:"feeds,omitempty"`
	// Subjects are what the command was about, with the names that they had then.
	Subjects []engine.Subject `json:"subjects,omitempty"`
	// Refusal says why it changed nothing.
	Refusal string `json:"refusal,omitempty"`
}

// Unreadable is an input whose payload its decoder could not read.
type Unreadable struct {
	Input   engine.Input
	Problem string
}

// Index adds an input to the indexes that it belongs in, within its own commit. Only the writer may call it.
func (m *Maintainer) Index(in *engine.Input, out *engine.Output, subjects []engine.Subject) error {
	st := m.live.store
	if in.Kind == engine.Order || in.Kind == engine.Reload {
		entry, err := json.Marshal(actionOf(in, subjects, out.Refusal))
		if err != nil {
			return err
		}
		m.trimmer.auditGrew.Store(true)
		return st.PutAudit(in.Position, entry)
	}
	for _, n := range out.Notices {
		if n.Kind == feed.NoticeUnreadable {
			return st.PutUnreadable(in.Feed, in.Position, strings.ToValidUTF8(n.Detail[:min(len(n.Detail), maxProblemBytes)], "?"))
		}
	}
	return nil
}

func actionOf(in *engine.Input, subjects []engine.Subject, refusal error) Action {
	action := Action{Position: in.Position, Time: in.Time, By: in.By, Feed: in.Feed, Command: in.Command, Subjects: subjects}
	if in.Command != nil {
		action.By = in.Command.By
	}
	if in.Settings != nil {
		for _, f := range in.Settings.Feeds {
			action.Feeds = append(action.Feeds, f.Name)
		}
	}
	if refusal != nil {
		action.Refusal = refusal.Error()
	}
	return action
}

// Checks returns the first 1,000 checks on record with a ref, oldest first.
func (a *Archive) Checks(ref string) (checks []engine.Input, err error) {
	err = a.view.Ledger(store.ChecksLedger).Of(ref, 0, func(e record.LedgerEntry) error {
		if len(checks) == maxListed {
			return store.ErrStop
		}
		checks = append(checks, engine.Input{Kind: engine.Checked, Position: e.Revision, Time: e.Time})
		return json.Unmarshal(e.Data, &checks[len(checks)-1].Record)
	})
	if err != nil || len(checks) > 0 {
		return checks, err
	}
	entries, err := a.view.Format1Checks(ref, a.span.Last, maxListed)
	checks = make([]engine.Input, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		checks[i], _, err = engine.UnpackInput(entries[i].Value)
	}
	return checks, err
}

// Audit returns operators' actions below a position, newest first. A position of 0 means from
// the newest, and the next page is below the last entry. A limit of 0, or one above 1,000,
// means 1,000. The newest 100,000 are kept, however far the journal is trimmed.
func (a *Archive) Audit(below uint64, limit int) ([]Action, error) {
	entries, err := a.view.Audit(a.page(below, limit))
	actions := make([]Action, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		err = json.Unmarshal(entries[i].Value, &actions[i])
	}
	return actions, err
}

// Unreadable is like Audit for the unreadable payloads in the journal, of one feed or with ""
// of all. A page ends early once it holds 16 MiB, so only an empty one is surely the last.
func (a *Archive) Unreadable(feedName string, below uint64, limit int) ([]Unreadable, error) {
	below, limit = a.page(below, limit)
	entries, err := a.view.Unreadable(feedName, below, limit)
	if err != nil {
		return nil, err
	}
	var found []Unreadable
	for bytes := 0; len(found) < len(entries) && bytes < maxUnreadableBytes; {
		// One reading of a commit serves all of its entries.
		left := entries[len(found):]
		inCommit := []Unreadable(nil)
		problems := make(map[uint64]string, len(left))
		for _, e := range left {
			problems[e.Position] = string(e.Value)
		}
		if _, err := visitCommit(a.view, left[0].Position, a.span.Last, func(in *engine.Input) {
			if problem, listed := problems[in.Position]; listed {
				in.Payload.Data = slices.Clone(in.Payload.Data)
				inCommit = append(inCommit, Unreadable{*in, problem})
				bytes += len(in.Payload.Data)
			}
		}); err != nil {
			return nil, err
		}
		if len(inCommit) == 0 {
			return nil, fmt.Errorf("the journal lacks position %d", left[0].Position)
		}
		slices.Reverse(inCommit)
		found = append(found, inCommit...)
	}
	return found, nil
}

func (a *Archive) page(below uint64, limit int) (uint64, int) {
	if below == 0 || below > a.span.Last {
		below = a.span.Last + 1
	}
	if limit <= 0 || limit > maxListed {
		limit = maxListed
	}
	return below, limit
}
