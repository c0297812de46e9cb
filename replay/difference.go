package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/normalizer"
)

// Difference is a place where the store holds something that its journal does not lead to.
type Difference struct {
	Position uint64 `json:"position"`
	// Time is that of the input at Position, in Unix milliseconds.
	Time int64 `json:"time"`
	// In is outbox, checkpoint, state, check or journal.
	In     string `json:"in"`
	Feed   string `json:"feed,omitempty"`
	Market string `json:"market,omitempty"`
	// Stream is set, as FEED/NAME, where a stream's own state differs.
	Stream string `json:"stream,omitempty"`
	// Field is named as in a quote, such as selections[h].back.
	Field string `json:"field"`
	// Stored and Rebuilt are the two values, cut to maxValueBytes.
	Stored  string `json:"stored"`
	Rebuilt string `json:"rebuilt"`
}

const (
	maxValueBytes = 400
	nothing       = "(nothing)"
)

func differ(field, stored, rebuilt string) Difference {
	short := func(value string) string {
		if len(value) > maxValueBytes {
			value = value[:maxValueBytes] + "…"
		}
		return normalizer.Text(value)
	}
	return Difference{Field: field, Stored: short(stored), Rebuilt: short(rebuilt)}
}

// about names what an update concerns.
func (d Difference) about(u *record.Update) Difference {
	switch u.Kind {
	case record.Marked:
	case record.StreamChanged:
		d.Stream = u.Stream.ID
		d.Feed, _, _ = strings.Cut(d.Stream, "/")
	default:
		d.Market = u.Quote.Market
		d.Feed = u.Quote.Feed
		if d.Feed == "" && !market.IsCanonical(d.Market) {
			d.Feed, _ = normalizer.SplitMarketID(d.Market)
		}
	}
	return d
}

// subject tells an update from the others of its input.
func subject(u *record.Update) string {
	switch u.Kind {
	case record.StreamChanged:
		return "s" + u.Stream.ID
	case record.Marked:
		return "m"
	case record.QuoteRemoved:
		return "r" + u.Quote.Market
	}
	return "q" + u.Quote.Market
}

func kindOf(u *record.Update) string {
	return map[record.Kind]string{
		record.StreamChanged: "a stream's state", record.QuoteReplaced: "a whole quote",
		record.QuoteChanged: "a change", record.QuoteRemoved: "a removal", record.Marked: "a marker",
	}[u.Kind] + " with revision " + strconv.FormatUint(u.Revision(), 10)
}

// compareUpdates names what differs in two updates of one subject that pack differently.
// The rebuilt one has its whole quote, whatever its kind.
func compareUpdates(stored, rebuilt *record.Update) Difference {
	var (
		d     Difference
		found bool
	)
	switch {
	case stored.Kind != rebuilt.Kind || stored.Kind == record.QuoteRemoved || stored.Kind == record.Marked:
		d, found = compareFields([]field{{"update", kindOf(stored)}}, []field{{"update", kindOf(rebuilt)}})
	case stored.Kind == record.StreamChanged:
		d, found = compareFields(streamFields(stored.Stream), streamFields(rebuilt.Stream))
	case stored.Kind == record.QuoteReplaced:
		d, found = compareQuotes(stored.Quote, rebuilt.Quote)
	default:
		d, found = compareQuotes(overlay(stored, rebuilt.Quote), rebuilt.Quote)
	}
	if !found {
		d = compareBytes("update", stored.Pack(nil), rebuilt.Pack(nil))
	}
	return d.about(rebuilt)
}

// compareQuotes names a selection's difference if there is one, as prices say most about what went wrong.
func compareQuotes(stored, rebuilt *market.Quote) (d Difference, found bool) {
	all := record.Diff(stored, rebuilt)
	if len(all) == 0 {
		return d, false
	}
	first := all[max(slices.IndexFunc(all, func(d record.Difference) bool { return d.Selection != "" }), 0)]
	if first.Selection != "" {
		first.Field = "selections[" + first.Selection + "]." + first.Field
	}
	return differ(first.Field, asInQuote(first.A), asInQuote(first.B)), true
}

// asInQuote writes a field's value much as a quote's JSON has it.
func asInQuote(value any) string {
	switch value := value.(type) {
	case []market.Level:
		levels := make([]string, len(value))
		for i, level := range value {
			size := "null"
			if level.Size.Stated() {
				size = strconv.Quote(level.Size.String())
			}
			levels[i] = fmt.Sprintf("[%q,%s]", level.Price, size)
		}
		return "[" + strings.Join(levels, ",") + "]"
	case string, fmt.Stringer:
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprintf("%+v", value)
}

// overlay returns base as a QuoteChanged would leave it.
func overlay(u *record.Update, base *market.Quote) *market.Quote {
	q := base.Clone()
	q.Stamp, q.State = u.Quote.Stamp, u.Quote.State
	for _, i := range u.Changed {
		if i < len(q.Selections) {
			s := &q.Selections[i]
			next := &u.Quote.Selections[i]
			s.Status = next.Status
			s.Back = next.Back
			s.Lay = next.Lay
			s.Figures = next.Figures
		}
	}
	return q
}

type field struct{ name, value string }

func compareFields(stored, rebuilt []field) (d Difference, found bool) {
	values := map[string]string{}
	for _, f := range stored {
		values[f.name] = f.value
	}
	for _, f := range rebuilt {
		if value := values[f.name]; value != f.value {
			return differ(f.name, cmp.Or(value, nothing), f.value), true
		}
		delete(values, f.name)
	}
	if i := slices.IndexFunc(stored, func(f field) bool { return values[f.name] != "" }); i >= 0 {
		return differ(stored[i].name, stored[i].value, nothing), true
	}
	return Difference{}, false
}

// compareBytes is for what has no fields to name.
func compareBytes(name string, stored, rebuilt []byte) Difference {
	if json.Valid(stored) && json.Valid(rebuilt) {
		if d, found := compareFields(appendFields(nil, name, stored), appendFields(nil, name, rebuilt)); found {
			return d
		}
	}
	at := 0
	for at < min(len(stored), len(rebuilt)) && stored[at] == rebuilt[at] {
		at++
	}
	show := func(data []byte) string { return cmp.Or(fmt.Sprintf("% x", data[at:min(len(data), at+16)]), nothing) }
	return differ(fmt.Sprintf("%s, from byte %d", name, at), show(stored), show(rebuilt))
}

func streamFields(s *record.Stream) []field {
	return []field{
		{"reasons", "[" + s.Reasons.String() + "]"}, {"lost", "[" + s.Lost.String() + "]"}, {"lost_at", fmt.Sprint(s.LostAt)},
		{"generation", fmt.Sprint(s.Generation)}, {"revision", fmt.Sprint(s.Revision)}, {"epoch", fmt.Sprint(s.Epoch)},
		{"seq", fmt.Sprint(s.Seq)}, {"event_time", fmt.Sprint(s.EventTime)}, {"ingest_time", fmt.Sprint(s.IngestTime)},
	}
}

// appendFields flattens the JSON object that text starts with. Anything else is one field.
func appendFields(fields []field, path string, text []byte) []field {
	d := jx.DecodeBytes(text)
	if d.Next() != jx.Object {
		return append(fields, field{path, string(text)})
	}
	// An error leaves fields out, and the bytes are then compared instead.
	_ = d.Obj(func(d *jx.Decoder, key string) error {
		value, err := d.Raw()
		fields = appendFields(fields, strings.TrimPrefix(path+"."+key, "."), value)
		return err
	})
	return fields
}
