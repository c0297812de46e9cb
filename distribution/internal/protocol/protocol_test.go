package protocol

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func TestCursorSurvivesAHeartbeatButNoDamage(t *testing.T) {
	want := Cursor{Shards: []Progress{{"main", 1 << 50, 1<<50 + 7, 1<<50 + 9}, {"b", 3, 3, 3}}, Covers: []uint64{1, 1 << 63}}
	expires := []Expiry{{"a", 5}, {`b"`, 6}}
	messages, err := ParseFrame(nil, append(AppendHeartbeat([]byte("["), 4, &want, expires), ']'))
	if err != nil || messages[0].Time != 4 || !reflect.DeepEqual(messages[0].Expires, expires) {
		t.Fatalf("%+v, %v", messages, err)
	}
	text := messages[0].Cursor
	if got := ParseCursor(text); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for i := range len(text) - 1 {
		for _, damaged := range []string{text[:i], text[:i] + "-_" + text[i+2:]} {
			if got := ParseCursor(damaged); damaged != text && got.Shards != nil {
				t.Errorf("%q passed for %+v", damaged, got)
			}
		}
	}
}

func TestHashIgnoresOrderAndNothingElse(t *testing.T) {
	hash := func(f Filter, v market.View) uint64 { return new(f.Matcher()).Hash(v) }
	ab := []string{"a", "b"}
	if hash(Filter{Markets: ab}, market.View{}) != hash(Filter{Markets: []string{"b", "a", "b"}}, market.View{}) {
		t.Error("order or repeats change the hash")
	}
	seen := map[uint64]bool{}
	for _, f := range []Filter{
		{}, {Markets: ab}, {Markets: []string{"ab"}}, {Events: ab}, {Sports: ab}, {Feeds: ab},
		{Where: Where{Leagues: ab}}, {Where: Where{MarketTypes: ab}},
		{Where: Where{InPlay: new(false)}}, {Where: Where{InPlay: new(true)}}, {Where: Where{Canonical: new(true)}},
	} {
		for _, v := range []market.View{{}, {Depth: 1}, {Format: odds.American}} {
			if seen[hash(f, v)] {
				t.Errorf("%+v in %+v shares a hash", f, v)
			}
			seen[hash(f, v)] = true
		}
	}
}

func TestMatches(t *testing.T) {
	traits := record.Traits{Market: "f:1", Feed: "f", MarketType: "total", EventID: "f:e", ProviderEventID: "e", Sport: "soccer", League: "EFL", InPlay: true}
	for filter, want := range map[string]bool{
		`"markets":[]`: true, `"markets":["f:2"]`: false, `"markets":["f:2"],"sports":["soccer"]`: true,
		`"events":["e"]`: true, `"events":["f:e"]`: true, `"feeds":["g","f"]`: true,
		`"feeds":["f"],"where":{"in_play":false}`: false, `"where":{"canonical":true}`: false,
		`"where":{"leagues":["EFL"],"market_types":["total"]}`: true, `"where":{"leagues":["NBA"]}`: false,
	} {
		request, _ := ParseRequest([]byte(`{"op":"subscribe","id":"a",`+filter+`}`), 8)
		if got := new(request.Matcher()).Matches(&traits); got != want {
			t.Errorf("%s: got %t", filter, got)
		}
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	for frame, want := range map[string]Refusal{
		`{`:                                     {"", CodeBadRequest, "not valid JSON"},
		`[]`:                                    {"", CodeBadRequest, "the request: found array in place of an object"},
		`{"op":"x","id":"a"}`:                   {"a", CodeUnknownOp, `"x"`},
		`{"op":"subscribe"}`:                    {"", CodeBadRequest, "id is missing"},
		`{"op":"subscribe","id":"123456789"}`:   {"", CodeLimit, "8 bytes"},
		`{"op":"subscribe","id":"a","feeds":1}`: {"a", CodeBadRequest, "feeds: found number in place of a list"},
		`{"op":"subscribe","id":"a","events":[""]}`: {"a", CodeBadRequest, "list entry"},
	} {
		_, got := ParseRequest([]byte(frame), 8)
		if got == nil || got.ID != want.ID || got.Code != want.Code || !strings.Contains(got.Message, want.Message) {
			t.Errorf("%s: got %+v, want %+v", frame, got, want)
		}
	}
}

func TestParseOptions(t *testing.T) {
	for text, want := range map[string]Options{
		"":                               {View: market.View{Depth: 3}},
		"depth=all&conflate=false":       {Lossless: true},
		"format=american&interval_ms=50": {View: market.View{Format: odds.American, Depth: 3}, Interval: 50 * time.Millisecond},
	} {
		query, _ := url.ParseQuery(text)
		if got, err := ParseOptions(query, 3); err != nil || got != want {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}
