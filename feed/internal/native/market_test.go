package native

import (
	"reflect"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

func decodeMarket(t *testing.T, fields string) *feed.Envelope {
	t.Helper()
	line := `{"type":"delta","seq":1,"format":"american","markets":[{"id":"m",` + fields + `}]}`
	out, err := NewDecoder().Decode(&feed.Payload{Data: []byte(line)})
	if err != nil {
		t.Fatal(err)
	}
	return &out[0]
}

func mustAmount(t *testing.T, text string) odds.Amount {
	t.Helper()
	var a odds.Amount
	if err := a.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAMarketTakesEveryFieldOfAQuote(t *testing.T) {
	m := decodeMarket(t, `"updated_at":1798171200000,"total_matched":"12.5","canonical_type":"player_total","stat":"hits",
		"participant":"Ann Lee","main":true,"bookmaker":"acme","bookmaker_name":"Acme","link":"https://acme.example/m",
		"fee":{"model":"commission","rate":0.05},"rules":["tie_half","retirement_stands"],"winners":3,"each_way_divisor":4,
		"result_incomplete":true,"event":{"date":"2026-08-15","venue":"York","country":"GB","race":"R2"},
		"selections":[{"id":"a","projected_sp":"+150"}]`).Markets[0]
	want := &feed.MarketDetails{
		CanonicalType: feed.Some("player_total"), Stat: feed.Some("hits"), Participant: feed.Some("Ann Lee"),
		Main: feed.Some(true), Bookmaker: feed.Some("acme"), BookmakerName: feed.Some("Acme"),
		Link:  feed.Some("https://acme.example/m"),
		Fee:   feed.Some(odds.Fee{Model: odds.Commission, Rate: mustAmount(t, "0.05")}),
		Rules: feed.Some(feed.TieHalf | feed.RetirementStands), Winners: feed.Some(3),
		EachWayDivisor: feed.Some(mustAmount(t, "4")), ResultIncomplete: feed.Some(true),
		Date: feed.Some("2026-08-15"), Venue: feed.Some("York"), Country: feed.Some("GB"), Race: feed.Some("R2"),
	}
	if m.Invalid != "" || !reflect.DeepEqual(m.Details, want) {
		t.Errorf("invalid %q, details\n%+v, want\n%+v", m.Invalid, m.Details, want)
	}
	if m.UpdatedAt != 1798171200000 || m.TotalMatched.Value != mustAmount(t, "12.5") {
		t.Errorf("updated at %d, matched %v", m.UpdatedAt, m.TotalMatched)
	}
	if got := m.Selections[0].ProjectedSP.Value.Text(odds.Decimal); got != "2.5" {
		t.Errorf("projected SP %s", got)
	}
}

func TestBadValuesMakeTheMarketInvalid(t *testing.T) {
	for fields, want := range map[string]string{
		`"link":"javascript:go()"`:                  "http or https",
		`"link":"/market/1"`:                        "http or https",
		`"fee":"0.05"`:                              "model and rate",
		`"fee":{"model":"flat","rate":"0.05"}`:      "unknown fee model",
		`"fee":{"model":"commission"}`:              "no rate",
		`"fee":{"model":"commission","rate":"5"}`:   "below 1",
		`"fee":{"model":"commission","rate":-0.05}`: "rate",
		`"rules":["tie_void"]`:                      "unknown rule",
		`"rules":"tie_half"`:                        "list",
		`"each_way_divisor":0.25`:                   "1 or more",
		`"event":{"date":"15/08/2026"}`:             "invalid date",
		`"partcipant":"home"`:                       `"participant"`,
		`"Fee":{}`:                                  `"fee"`,
		`"selections":[{"id":"a","price":"−-110"}]`: "american",
	} {
		if got := decodeMarket(t, fields).Markets[0].Invalid; !strings.Contains(got, want) {
			t.Errorf("%s: invalid is %q, want a mention of %s", fields, got, want)
		}
	}
}

func TestUnknownKeysAreCountedAndHarmless(t *testing.T) {
	e := decodeMarket(t, `"feed":"desk","event":{"data":1}`)
	want := []feed.Omission{{Cause: "unknown_field", Count: 2, Example: `"data" in an event`}}
	if e.Markets[0].Invalid != "" || !reflect.DeepEqual(e.Report.Omissions, want) {
		t.Errorf("invalid %q, omissions %+v", e.Markets[0].Invalid, e.Report.Omissions)
	}
}

func TestAmericanOddsAsSportsbooksPrintThem(t *testing.T) {
	for text, want := range map[string]string{"EVEN": "2", "EV": "2", "even": "2", "\u2212200": "1.5", `\u2013125`: "1.8"} {
		m := decodeMarket(t, `"selections":[{"id":"a","price":"`+text+`"}]`).Markets[0]
		if m.Invalid != "" {
			t.Errorf("%s: %s", text, m.Invalid)
		} else if got := m.Selections[0].Levels[1].Price.Text(odds.Decimal); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}
