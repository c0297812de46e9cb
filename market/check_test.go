package market_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

func readCheck(text string) (check market.Check, err error) {
	if err = json.Unmarshal([]byte(text), &check); err == nil {
		err = check.Validate()
	}
	return check, err
}

func TestLegsTakeTheirDefaultsAndSurviveTheWayToTheWriter(t *testing.T) {
	check, err := readCheck(`{"ref":"r","format":"american","policy":"better","legs":[
		{"market":"a:1","selection":"h","price":-110},{"market":"a:2","selection":"h","price":"2.5","format":"decimal"}]}`)
	want := market.Check{Ref: "r", Legs: []market.Check{
		{Market: "a:1", Selection: "h", Price: "-110", Format: odds.American, Policy: market.Better},
		{Market: "a:2", Selection: "h", Price: "2.5", Policy: market.Better},
	}}
	if err != nil || !reflect.DeepEqual(check, want) {
		t.Fatalf("got %+v, %v", check, err)
	}
	sent, _ := json.Marshal(check)
	if again, err := readCheck(string(sent)); err != nil || !reflect.DeepEqual(again, want) {
		t.Errorf("%s reads as %+v, %v", sent, again, err)
	}
}

func TestAMalformedMultipleIsRefused(t *testing.T) {
	const leg = `{"market":"a:1","selection":"h","price":2}`
	for text, want := range map[string]string{
		`{"legs":[]}`:                           "market is missing",
		`{"market":"a:1","legs":[` + leg + `]}`: "no bet of its own",
		`{"legs":[` + leg + `,{"market":"a:1","selection":"h"}]}`: "leg 2: price is missing",
		`{"legs":[` + leg + `,` + leg + `]}`:                      "legs 1 and 2 are both in",
		`{"reference":"r",` + leg[1:]:                             `nearest known key is "ref"`,
		`{"legs":[null]}`:                                         "leg 1: market is missing",
		`{"legs":[{"legs":[` + leg + `]}]}`:                       "leg 1: a leg has no legs",
		`{"legs":[{"ref":"x",` + leg[1:] + `]}`:                   "leg 1: a leg has no legs, ref",
		`{"legs":[` + strings.Repeat(leg+",", 64) + leg + `]}`:    "64 legs",
		`{"ref":"` + strings.Repeat("x", 129) + `",` + leg[1:]:    "128 bytes",
	} {
		if _, err := readCheck(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gives %v, want %q", text, err, want)
		}
	}
}
