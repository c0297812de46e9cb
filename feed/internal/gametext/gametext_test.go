package gametext

import (
	"testing"
	"time"
)

func TestPairings(t *testing.T) {
	for title, want := range map[string]Pairing{
		"Owls vs. Elks - More Markets":             {First: "Owls", Second: "Elks"},
		"Dota 2: Owls vs Elks (BO3) - Winter Cup":  {First: "Owls", Second: "Elks"},
		"Game 2: Reno at Miami (OH): Total Points": {First: "Reno", Second: "Miami (OH)", At: true, Subject: "Total Points"},
		"Open at Reno: Texas at Elko vs Ely":       {First: "Texas at Elko", Second: "Ely"},
		"Who wins the cup?":                        {},
	} {
		if got, found := ReadPairing(title); got != want || found != (want.First != "") {
			t.Errorf("%q gives %+v", title, got)
		}
	}
}

func TestANameBelongsToOneSideOrNone(t *testing.T) {
	for name, want := range map[string]string{"Utah": "home", "Utah State": "away", "State": "away", "Ohio": "", "": ""} {
		if got := SideOf(name, "Utah", "Utah State"); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
	if got := SideOf("Diaz", "Ana Diaz", "Eva Diaz"); got != "" {
		t.Errorf("a shared name is %q", got)
	}
}

func TestOvertime(t *testing.T) {
	for rules, want := range map[string]Overtime{
		"Overtime is not included.": Excluded, "Points in the half (excluding overtime).": Excluded,
		"Ties do not pay. Overtime is included if played.": Included, "The half, including any overtime.": Included, "The half.": "",
	} {
		if got := ReadOvertime(rules); got != want {
			t.Errorf("%q gives %q", rules, got)
		}
	}
}

func TestEasternMidnightFollowsTheSeason(t *testing.T) {
	for text, want := range map[string]bool{"2031-01-09T05:00:00Z": true, "2031-01-09T04:00:00Z": false, "2031-07-09T04:00:00Z": true} {
		if at, _ := time.Parse(time.RFC3339, text); IsEasternMidnight(at) != want {
			t.Errorf("%s is not %t", text, want)
		}
	}
}
