package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

func native(kind string, seq int, markets string) string {
	return fmt.Sprintf(`{"provider":"acme","epoch":7,"seq":%d,"type":%q,"markets":[%s]}`, seq, kind, markets)
}

// list joins n items, each made by giving its number to format.
func list(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+2)
	}
	return strings.Join(items, ",")
}

func TestMarketPastALimitIsInvalid(t *testing.T) {
	text := func(format string) func(int) string {
		return func(n int) string { return fmt.Sprintf(format, strings.Repeat("x", n)) }
	}
	many := func(format, item string) func(int) string {
		return func(n int) string { return fmt.Sprintf(format, list(n, item)) }
	}
	for _, c := range []struct {
		name   string
		limit  int
		fields func(n int) string
	}{
		{"selections", 2048, many(`"selections":[%s]`, `{"id":"s%d"}`)},
		{"levels", 10_000, many(`"selections":[{"id":"h","lay":[%s]}]`, `[%d,1]`)},
		{"cancels", 256, many(`"cancels":[%s]`, `{"end":%d}`)},
		{"selection ID", 256, text(`"selections":[{"id":"%s"}]`)},
		{"selection name", 1024, text(`"selections":[{"id":"h","name":"%s"}]`)},
		{"market name", 1024, text(`"name":"%s"`)},
		{"event text", 1024, text(`"event":{"league":"%s"}`)},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := connected(t, "native")
			out := r.send(native("snapshot", 1, `{"id":"at",`+c.fields(c.limit)+`},{"id":"past",`+c.fields(c.limit+1)+`}`))
			if at, past := r.quote("at").Reasons, r.quote("past").Reasons; at != 0 || past != market.ReasonInvalid {
				t.Errorf("the reasons are %q at the limit and %q past it", at, past)
			}
			if last := out.Notices[len(out.Notices)-1]; !strings.Contains(last.Detail, fmt.Sprint(c.limit)) {
				t.Errorf("the notice %q does not name the limit", last)
			}
		})
	}
}

func TestMarketWithABadIDIsIgnored(t *testing.T) {
	r, longest := connected(t, "native"), strings.Repeat("x", 256)
	out := r.send(native("snapshot", 1, `{"id":"`+longest+`"},{"id":"`+longest+`x"},{"id":"`+"\xff"+`"}`))
	if len(r.served) != 1 || r.quote(longest).Status != market.Open || len(out.Notices) != 3 {
		t.Errorf("%d markets, with the notices %q", len(r.served), out.Notices)
	}
}

func TestTextStaysText(t *testing.T) {
	r := connected(t, "native")
	r.send(native("snapshot", 1, `{"id":"a:b/\"c\"","name":"<b>\u00e9\n`+"\xff"+`"}`))
	if got := r.quote(`a:b/"c"`).Name; got != "<b>é\n\uFFFD" {
		t.Errorf("the name is %q", got)
	}
}

func TestOversizedMessagesAreUnreadable(t *testing.T) {
	nested := func(n int) string { return `"novel":` + strings.Repeat("[", n) + strings.Repeat("]", n) }
	for kind, frame := range map[string]string{
		"native":  native("snapshot", 1, `{"id":"m",%s}`),
		"betfair": `{"op":"mcm","ct":"SUB_IMAGE","mc":[{"id":"m","marketDefinition":{"status":"OPEN"},%s}]}`,
	} {
		for name, payload := range map[string]feed.Payload{
			"nesting": {Data: fmt.Appendf(nil, frame, nested(65))},
			"size":    {Problem: "longer than 16 MiB"},
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				r := connected(t, kind)
				if r.send(fmt.Sprintf(frame, nested(50))); r.quote("m").Status != market.Open {
					t.Fatal("modest nesting was refused")
				}
				out := r.step(engine.Input{Kind: engine.Message, Payload: payload})
				if r.quote("m").Reasons != market.ReasonGap || out.Notices[0].Kind != feed.NoticeUnreadable {
					t.Errorf("%s, with the notices %.200q", describe(r.quote("m")), out.Notices)
				}
			})
		}
	}
}

func TestOverflowingTailWaitsForASnapshot(t *testing.T) {
	const last = 100_003 // Deltas 3 to this one are one more than are kept.
	r := connected(t, "native")
	delta := func(seq int) string {
		return native("delta", seq, fmt.Sprintf(`{"id":"m","selections":[{"id":"h","price":%d}]}`, seq))
	}
	r.send(native("snapshot", 1, `{"id":"m"}`))
	r.send(delta(3))
	r.twins = nil
	for seq := 4; seq <= last; seq++ {
		r.position++
		r.engine.Step(&engine.Input{Kind: engine.Message, Position: r.position, Feed: feedName, Payload: feed.Payload{Data: []byte(delta(seq))}})
	}
	r.send(delta(2))
	if got := describe(r.quote("m")); got != "m suspended(gap) gen=1 at=7/2: h 2" {
		t.Errorf("after the missing delta: %s", got)
	}
	r.send(native("snapshot", 3, `{"id":"m"}`))
	if got := describe(r.quote("m")); got != "m open gen=2 at=7/100003: h 100003" {
		t.Errorf("after a snapshot: %s", got)
	}
}

func TestManySelectionsKeepTheirPricesWhenReordered(t *testing.T) {
	r := connected(t, "betfair")
	const frame = `{"op":"mcm",%s"mc":[{"id":"m","marketDefinition":{"status":"OPEN","runners":[%s]},"rc":[%s]}]}`
	runners := list(40, `{"id":%d,"status":"ACTIVE"}`)
	r.send(fmt.Sprintf(frame, `"ct":"SUB_IMAGE",`, runners, list(40, `{"id":%[1]d,"atb":[[%[1]d,1]]}`)))
	r.send(fmt.Sprintf(frame, "", `{"id":99,"status":"ACTIVE"},`+runners, `{"id":99,"atb":[[99,1]]}`))
	r.send(`{"op":"mcm","mc":[{"id":"m","rc":[` + list(40, `{"id":%[1]d,"ltp":%[1]d}`) + `]}]}`)
	if got, want := describeSelections(r.quote("m")), "99 99x1,"+list(40, " %[1]d %[1]dx1 last=%[1]d"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBadStartChangesNothing(t *testing.T) {
	good := liveFeed("native")
	for want, feeds := range map[string][]engine.FeedSettings{
		"reserved":     {{Name: "c", Kind: "native", Recorded: true}},
		"two feeds":    {good, good},
		"needs a TTL":  {{Name: "b", Kind: "native"}},
		"unknown kind": {{Name: "b", Kind: "tote", Recorded: true}},
	} {
		r := connected(t, "native")
		r.send(native("snapshot", 1, `{"id":"m"}`))
		out := r.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{Feeds: feeds}})
		if out.Refusal == nil || !strings.Contains(out.Refusal.Error(), want) || r.quote("m").Status != market.Open {
			t.Errorf("want a refusal with %q, got %v and %s", want, out.Refusal, describe(r.quote("m")))
		}
	}
}

func TestStartWithoutAFeedRemovesIt(t *testing.T) {
	r := connected(t, "native")
	r.send(native("snapshot", 1, `{"id":"m"}`))
	r.settings.Feeds = nil
	r.start()
	if r.save(); len(r.served) != 0 || len(r.saved) != 1 {
		t.Errorf("%d markets and %d rows remain", len(r.served), len(r.saved))
	}
	if err := r.send("{}").Refusal; !errors.Is(err, engine.ErrUnknownFeed) {
		t.Errorf("its input gives %v", err)
	}
}

func TestPagesHoldTheWholeState(t *testing.T) {
	r := connected(t, "native")
	r.send(native("snapshot", 1, list(50, `{"id":"m%[1]d","selections":[{"id":"h","price":%[1]d}]}`)))
	r.link(engine.LinkDown, "")
	loaded, pages := newReplica(), 0
	for at := uint64(0); at != 0 || pages == 0; pages++ {
		var page []byte
		page, at = r.engine.AppendPage(nil, at, 500)
		if err := loaded.apply(page, 0); err != nil {
			t.Fatal(err)
		}
	}
	if err := loaded.compare(r.served); err != nil || pages < 3 {
		t.Errorf("after %d pages: %v", pages, err)
	}
}

func TestCutShortRowsAndInputsAreErrors(t *testing.T) {
	r := connected(t, "native")
	r.send(native("snapshot", 1, `{"id":"m","selections":[{"id":"h","price":2}]}`))
	r.save()
	e := r.saved.restore(t)
	for key, value := range r.saved {
		for n := range value {
			if e.Restore([]byte(key), value[:n]) == nil {
				t.Errorf("row %q was read from %d of its %d bytes", key, n, len(value))
			}
		}
	}
	in := engine.Input{Kind: engine.Message, Feed: feedName, Payload: feed.Payload{Data: []byte("{}"), File: "a.jsonl", Line: 300}}
	r.journal(&in)
	packed, _ := in.Pack(nil)
	for n := range packed {
		if _, _, err := engine.UnpackInput(packed[:n]); err == nil {
			t.Errorf("an input was read from %d of its %d bytes", n, len(packed))
		}
	}
}
