package native

import (
	"fmt"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/internal/spelling"
)

const (
	// maxLoggedKeys bounds the unknown keys that a feed remembers and logs. Any more are only counted.
	maxLoggedKeys = 256
	// maxUnknownKeys bounds the different ones in a message, as each takes time to judge.
	maxUnknownKeys = 1000
	maxKeyBytes    = 64
)

// object is one level of a message.
type object struct {
	name string
	// keys are those of which any near miss is an error.
	keys []string
	// plainKeys are so like other words (fee and feed, date and data) that only a wrong case is.
	plainKeys []string
}

var (
	messageObject = &object{name: "a message", keys: []string{
		"type", "seq", "provider", "epoch", "time", "format", "part", "parts", "keyset", "markets",
	}}
	marketObject = &object{
		name: "a market",
		keys: []string{
			"id", "status", "in_play", "bet_delay_ms", "name", "market_type", "period", "size_unit", "line", "certainty",
			"cancels", "event", "selections", "canonical_type", "participant", "bookmaker_name", "total_matched",
			"each_way_divisor", "result_incomplete",
		},
		plainKeys: []string{"stat", "main", "bookmaker", "link", "fee", "rules", "winners", "updated_at"},
	}
	eventObject = &object{
		name:      "an event",
		keys:      []string{"id", "name", "sport", "league", "home", "away", "score", "clock", "start"},
		plainKeys: []string{"date", "venue", "country", "race"},
	}
	selectionObject = &object{name: "a selection", keys: []string{
		"id", "name", "status", "price", "back", "lay", "last", "volume", "sp", "projected_sp", "void_factor",
		"dead_heat_factor", "adjustment_factor",
	}}
	cancelObject = &object{name: "a cancel", keys: []string{"start", "end"}}
	feeObject    = &object{name: "a fee", keys: []string{"model", "rate"}}
)

type objectKey struct {
	object *object
	key    string
}

// unknownKeys judges the keys that the protocol does not have.
type unknownKeys struct {
	logged *adapter.Table[struct{}]

	// Of the message being read. problems has nil for a harmless key, and harmless lists those in order.
	problems map[objectKey]error
	harmless []objectKey
}

func (u *unknownKeys) reset() {
	clear(u.problems)
	u.harmless = u.harmless[:0]
}

// judge returns an error for a near miss of a known key, since ignoring that could leave an old price open.
func (u *unknownKeys) judge(in *object, key []byte) error {
	key = shortened(key)
	if problem, seen := u.problems[objectKey{in, string(key)}]; seen {
		return problem
	}
	if len(u.problems) >= maxUnknownKeys {
		return fmt.Errorf("the message has more than %d unknown keys", maxUnknownKeys)
	}
	if u.problems == nil {
		u.problems = map[objectKey]error{}
	}
	k := objectKey{in, string(key)}
	u.problems[k] = k.nearMiss(u.logged)
	if u.problems[k] == nil {
		u.harmless = append(u.harmless, k)
	}
	return u.problems[k]
}

func shortened(key []byte) []byte { return key[:min(len(key), maxKeyBytes)] }

func (k objectKey) nearMiss(harmless *adapter.Table[struct{}]) error {
	if harmless.Get(k.String()) != nil {
		return nil
	}
	for _, known := range k.object.plainKeys {
		if strings.EqualFold(k.key, known) {
			return fmt.Errorf("unknown key: did you mean %q?", known)
		}
	}
	if nearest, isNearMiss := spelling.Nearest(k.key, k.object.keys); isNearMiss {
		return fmt.Errorf("unknown key: did you mean %q?", nearest)
	}
	return nil
}

func (k objectKey) String() string { return fmt.Sprintf("%q in %s", k.key, k.object.name) }

// report has a message's harmless keys counted, and those that are new logged.
func (u *unknownKeys) report(e *feed.Envelope) {
	var unlogged []string
	for _, k := range u.harmless {
		e.HasUnknownKeys = true
		name := k.String()
		e.Report.Omit("unknown_field", name)
		if u.logged.Get(name) == nil && u.logged.Len() < maxLoggedKeys {
			u.logged.Edit(name)
			unlogged = append(unlogged, name)
		}
	}
	if len(unlogged) > 0 {
		e.Remark = "ignoring unknown keys: " + strings.Join(unlogged, ", ")
	}
}
