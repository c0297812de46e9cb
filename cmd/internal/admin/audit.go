package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
)

const defaultAuditLimit, maxAuditLimit = 100, 1000

// The actions that the service puts on the audit list by itself.
const (
	ActionWrongToken = "wrong token"
	// ActionRefusedReload has the cause as its detail, and is listed as a reload with that refusal.
	ActionRefusedReload = "refused reload"
)

// Audit is the reply of GET /admin/audit.
type Audit struct {
	// Actions are newest first.
	Actions []Action `json:"actions"`
	// Next, as the parameter below, asks for older ones. It is 0 in the last page.
	Next uint64 `json:"next,omitempty"`
}

// Action is an entry of the audit list, with its command put in words.
type Action struct {
	archive.Action
	Name   string `json:"action"`
	Detail string `json:"detail"`
	// Sentence says who did what.
	Sentence string `json:"sentence"`
}

func (c Config) audit(w http.ResponseWriter, r *http.Request) {
	below, belowErr := strconv.ParseUint(cmp.Or(r.FormValue("below"), "0"), 10, 64)
	limit, limitErr := strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(defaultAuditLimit)))
	if belowErr != nil || limitErr != nil || limit < 1 || limit > maxAuditLimit {
		refuse(w, badinput.Errorf("below is a position, and limit a number from 1 to %d", maxAuditLimit))
		return
	}
	archive, err := c.Shard.Archive.Open()
	if err != nil {
		refuse(w, err)
		return
	}
	page, err := ReadAudit(archive, below, limit)
	reply(w, page, errors.Join(err, archive.Close()))
}

// ReadAudit returns a page of a store's audit list.
func ReadAudit(archive *archive.Archive, below uint64, limit int) (Audit, error) {
	actions, err := archive.Audit(below, limit)
	page := Audit{Actions: make([]Action, len(actions))}
	for i, a := range actions {
		entry := &page.Actions[i]
		entry.Action = a
		entry.Name, entry.Detail = describe(&a)
		if entry.Name == ActionRefusedReload {
			entry.Refusal = entry.Detail
			entry.Name = "reload"
			entry.Detail = "the configuration file"
		}
		entry.Sentence = sentence(entry)
	}
	if len(actions) == limit {
		page.Next = actions[limit-1].Position
	}
	return page, err
}

func describe(a *archive.Action) (name, detail string) {
	switch c := a.Command; {
	case c == nil:
		return "reload", "feeds " + strings.Join(a.Feeds, ", ")
	case c.Hold != nil:
		return "hold", c.Hold.String() + ": " + c.Hold.Reason
	case c.Release != nil:
		return "release", describeRelease(c.Release, a.Subjects)
	case c.Resync != nil:
		return "resync", phrase("feed", a.Feed, "stream", c.Resync.Stream)
	case c.Handoff != nil && c.Handoff.Epoch != nil:
		return "handoff", fmt.Sprintf("feed %s to epoch %d", a.Feed, *c.Handoff.Epoch)
	case c.Handoff != nil:
		return "handoff", "feed " + a.Feed + " to its highest epoch"
	case c.Follow != nil:
		f := c.Follow
		return "handoff", phrase("market", f.Market, "event", f.Event, "from", f.From, "to", cmp.Or(f.To, "the best source"))
	case c.Map != nil:
		return "map", describeMap(c.Map)
	case c.Note != nil:
		return c.Note.Action, c.Note.Detail
	}
	return "unknown", ""
}

// phrase joins the pairs of a word and a value whose value is not empty.
func phrase(pairs ...string) string {
	var words []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			words = append(words, pairs[i], pairs[i+1])
		}
	}
	return strings.Join(words, " ")
}

// Audit returns up to limit actions below a position, or with 0 the newest.
func (c *Client) Audit(ctx context.Context, below uint64, limit int) (Audit, error) {
	parameters := url.Values{"below": {strconv.FormatUint(below, 10)}, "limit": {strconv.Itoa(limit)}}
	return call[Audit](ctx, c, query{method: http.MethodGet, route: "audit", parameters: parameters})
}

func describeRelease(order *engine.Release, lifted []engine.Subject) string {
	detail := order.ID
	switch {
	case order.Scope != (market.Scope{}):
		detail = order.String()
	case len(lifted) > 0:
		detail += " on " + lifted[0].String()
	}
	if order.Reason != "" {
		detail += ": " + order.Reason
	}
	return detail
}

func describeMap(order *engine.Map) string {
	switch {
	case order.Unlink != "":
		return "unlink " + order.Unlink
	case order.Undo != "":
		return "undo " + order.Undo
	case order.Forget != "":
		return "forget " + order.Forget
	case order.AcceptMarket != nil:
		return fmt.Sprintf("%s and %s: one market", order.AcceptMarket.Source, order.AcceptMarket.Target)
	case len(order.Decisions) != 1:
		return fmt.Sprint(len(order.Decisions), " decisions")
	}
	d := order.Decisions[0]
	if d.Remember {
		return fmt.Sprintf("%s and %s: %s, with their spellings", d.Source, d.Target, d.Ruling)
	}
	return fmt.Sprintf("%s and %s: %s", d.Source, d.Target, d.Ruling)
}
