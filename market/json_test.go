package market_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/quotetest"
)

const documented = `{"market":"acme:m1","revision":1798171200009120,"generation":3,"status":"open","reasons":[],"in_play":false,
 "feed":"acme","epoch":7,"seq":42,"event_time":1798171200000,"ingest_time":1798171200004,"expires_at":1798171203000,
 "name":"Match odds","market_type":"moneyline","size_unit":"GBP","bet_delay_ms":0,
 "event":{"id":"acme:e1","provider_id":"e1","sport":"soccer","league":"EFL","name":"Leeds v Hull","home":"Leeds","away":"Hull","start":1798174800000},
 "selections":[{"id":"h","name":"Leeds","status":"active",
                "back":[["2.5","100"],["2.48","20.5"]],"lay":[["2.52","8"]],"last":"2.5","volume":"310.2"}]}`

func parse(t *testing.T, text string, format odds.Format) *market.Quote {
	t.Helper()
	q, err := market.ParseQuote([]byte(text), format)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return q
}

func wantSameJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	var a, b any
	if json.Unmarshal(got, &a) != nil || json.Unmarshal([]byte(want), &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestQuoteHasTheDocumentedShape(t *testing.T) {
	var q market.Quote
	if err := json.Unmarshal([]byte(documented), &q); err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(q)
	wantSameJSON(t, got, documented)
	wantSameJSON(t, q.AppendJSON(nil, market.View{Format: odds.American, Depth: 1}),
		strings.NewReplacer(`,["2.48","20.5"]`, "", `"2.5"`, `"+150"`, `"2.52"`, `"+152"`).Replace(documented))
}

func TestDeltaHoldsOnlyWhatChanged(t *testing.T) {
	prev := parse(t, documented, odds.Decimal)
	q := prev.Clone()
	q.Revision, q.Seq, q.Selections[0].Last, q.Selections[0].Back = prev.Revision+1, 43, odds.Price{}, q.Selections[0].Back[:1]
	const head = `{"market":"acme:m1","revision":1798171200009121,"prev":1798171200009120,"seq":43,`
	wantSameJSON(t, q.AppendDelta(nil, prev, market.View{}), head+`"selections":[{"id":"h","back":[["2.5","100"]],"last":null}]}`)

	q.Status, q.Reasons, q.Selections[0].Figures = market.Suspended, market.ReasonGap|market.ReasonOperator, prev.Selections[0].Figures
	wantSameJSON(t, q.AppendDelta(nil, prev, market.View{Depth: 1}),
		head+`"status":"suspended","reasons":["gap","operator"],"expires_at":1798171203000}`)
}

func TestQuotesAndDeltasReadBack(t *testing.T) {
	for seed := range uint64(1000) {
		m := quotetest.NewMaker(seed)
		prev := m.Quote()
		if text := prev.AppendJSON(nil, market.View{Format: odds.Fractional}); !json.Valid(text) || !reflect.DeepEqual(parse(t, string(text), odds.Fractional), prev) {
			t.Fatalf("seed %d: %s does not read back as %+v", seed, text, prev)
		}
		view, next := market.View{Format: odds.Format(m.IntN(4)), Depth: m.IntN(4)}, m.Next(prev)
		before, delta := string(prev.AppendJSON(nil, view)), next.AppendDelta(nil, prev, view)
		held := parse(t, before, view.Format)
		got, err := held.WithDelta(delta, view.Format)
		if want := parse(t, string(next.AppendJSON(nil, view)), view.Format); err != nil || !json.Valid(delta) || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %s gives %+v, %v; want %+v", seed, delta, got, err, want)
		}
		if string(held.AppendJSON(nil, view)) != before {
			t.Fatalf("seed %d: the delta changed the quote that it was applied to", seed)
		}
	}
}

func TestOnlyAnActiveSelectionOfAnOpenMarketIsUsable(t *testing.T) {
	now := time.UnixMilli(1798171202999)
	for _, c := range []struct {
		old, new string
		usable   bool
	}{
		{`"feed"`, `"novel":{"a":[1]},"feed"`, true},
		{`"last"`, `"novel":null,"last"`, true},
		{`"open"`, `"suspended"`, false},
		{`"open"`, `"novel"`, false},
		{`"status":"open",`, ``, false},
		{`"active"`, `"removed"`, false},
		{`"active"`, `"novel"`, false},
		{`"id":"h"`, `"id":"a"`, false},
		{`1798171203000`, `1798171202999`, false},
	} {
		if q := parse(t, strings.Replace(documented, c.old, c.new, 1), odds.Decimal); q.Usable("h", now) != c.usable {
			t.Errorf("with %s for %s, usable is %t", c.new, c.old, !c.usable)
		}
	}
}

func TestBadQuotesAndDeltasAreErrors(t *testing.T) {
	for n := range len(documented) {
		if _, err := market.ParseQuote([]byte(documented[:n]), odds.Decimal); err == nil {
			t.Fatalf("read a quote from %s", documented[:n])
		}
	}
	q := parse(t, documented, odds.Decimal)
	for _, delta := range []string{`{"selections":[{"id":"x"}]}`, `{"selections":[{"id":"h","back":[["abc","1"]]}]}`, `{"seq":"1"}`} {
		if _, err := q.WithDelta([]byte(delta), odds.Decimal); err == nil {
			t.Errorf("applied %s", delta)
		}
	}
}

func TestCheckValidation(t *testing.T) {
	for fields, want := range map[string]string{
		`"price":"2.5"`: "",
		`"price":-110,"format":"american","size":20.5,"side":"lay","policy":"better"`: "",
		`"policy":"any","price":null`:    "",
		`"price":"2.5","market":""`:      "market is missing",
		`"price":"2.5","selection":""`:   "selection is missing",
		`"price":"2.5","side":"buy"`:     "unknown side",
		`"price":"2.5","policy":"best"`:  "unknown policy",
		`"price":"2.5","format":"roman"`: "unknown odds format",
		`"price":"2.5","size":"-1"`:      "no amount",
		`"policy":"better"`:              "price is missing",
		`"price":"1"`:                    "wins nothing",
		`"price":"10/11"`:                "no decimal price",
		`"price":true`:                   "bool",
	} {
		var c market.Check
		err := json.Unmarshal([]byte(`{"market":"acme:m1","selection":"h","revision":1,`+fields+`}`), &c)
		if err == nil {
			err = c.Validate()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", fields, err, want)
		}
	}
}
