package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/internal/knownkeys"
)

// The operations that a client can ask for.
const (
	OpSubscribe   = "subscribe"
	OpUnsubscribe = "unsubscribe"
	OpAuth        = "auth"
)

// MaxEntryBytes bounds each entry of a filter's lists.
const MaxEntryBytes = 1024

// Request is what a client sends, one to a frame.
type Request struct {
	Op string `json:"op"`
	// ID is the client's name for the subscription.
	ID string `json:"id"`
	Filter
	Settings
	Cursor string `json:"cursor,omitempty"`
	// Token is that of an OpAuth.
	Token string `json:"token,omitempty"`
}

// ParseRequest reads a frame, or says why it is refused.
func ParseRequest(frame []byte, maxIDBytes int) (*Request, *Refusal) {
	var r Request
	err := json.Unmarshal(frame, &r)
	switch {
	case len(r.ID) > maxIDBytes:
		return nil, &Refusal{"", CodeLimit, fmt.Sprintf("the id %.40q is longer than %d bytes", r.ID, maxIDBytes)}
	case err != nil:
		return nil, &Refusal{r.ID, CodeBadRequest, ExplainJSON(err)}
	}
	if err := checkKeys(frame, r.Op); err != nil {
		return nil, &Refusal{r.ID, CodeBadRequest, err.Error()}
	}
	switch {
	case r.Op == OpAuth:
		return &r, nil
	case r.Op != OpSubscribe && r.Op != OpUnsubscribe:
		return nil, &Refusal{r.ID, CodeUnknownOp, fmt.Sprintf("unknown op %.40q: use subscribe, unsubscribe or auth", r.Op)}
	case r.ID == "":
		return nil, &Refusal{"", CodeBadRequest, "id is missing: give the subscription a name"}
	}
	if err := r.Complete(); err != nil {
		return nil, &Refusal{r.ID, CodeBadRequest, err.Error()}
	}
	return &r, nil
}

// Complete checks a subscription's lists and settings. Where sources are compared, bookmakers select those and not markets.
func (r *Request) Complete() error {
	if r.Compares() {
		r.Bookmakers = slices.Concat(r.Bookmakers, r.Where.Bookmakers)
		r.Where.Bookmakers = nil
	}
	return cmp.Or(r.CheckEntries(), r.Settings.Complete())
}

var (
	subscribeKeys = slices.Concat([]string{"op", "id", "markets", "events", "sports", "feeds", "where", "cursor", "view"}, CompareKeys, OpportunityKeys)
	// keysByOp has an entry for no op, since it may be the key op that is misspelt.
	keysByOp = map[string][]string{
		OpSubscribe:   subscribeKeys,
		OpUnsubscribe: {"op", "id"},
		OpAuth:        {"op", "id", "token"},
		"":            slices.Concat(subscribeKeys, []string{"token"}),
	}
	whereKeys = []string{"market_types", "leagues", "in_play", "canonical", "bookmakers", "stats", "periods", "main"}
)

// checkKeys refuses a key that the op does not read. It leaves an unknown op to the caller.
func checkKeys(frame []byte, op string) error {
	known, isOp := keysByOp[op]
	if !isOp {
		return nil
	}
	if err := knownkeys.InObject(frame, known); err != nil {
		return err
	}
	var nested struct{ Where json.RawMessage }
	if err := json.Unmarshal(frame, &nested); err != nil {
		return err
	}
	if err := knownkeys.InObject(nested.Where, whereKeys); err != nil {
		return fmt.Errorf("where: %w", err)
	}
	return nil
}

// CheckEntries refuses a list entry that is empty or too long.
func (f *Filter) CheckEntries() error {
	for _, list := range f.lists() {
		for _, entry := range *list {
			if entry == "" || len(entry) > MaxEntryBytes {
				return fmt.Errorf("the list entry %.40q must have 1 to %d bytes", entry, MaxEntryBytes)
			}
		}
	}
	return nil
}

// ExplainJSON words an error from reading a JSON object for whoever sent it,
// who does not know Go's types.
func ExplainJSON(err error) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "not valid JSON: " + syntax.Error()
	}
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Sprintf("%.200s", err)
	}
	var want string
	switch mismatch.Type.Kind() {
	case reflect.Struct:
		want = "an object"
	case reflect.Slice:
		want = "a list"
	case reflect.Bool:
		want = "true or false"
	case reflect.Uint64:
		want = "a whole number"
	default:
		want = "a string"
	}
	return fmt.Sprintf("%s: found %.40s in place of %s", fieldName(mismatch.Field), mismatch.Value, want)
}

// fieldName drops the path before a field, in which embedded structs show up.
func fieldName(path string) string {
	if path == "" {
		return "the request"
	}
	return path[strings.LastIndexByte(path, '.')+1:]
}
