package uof

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
)

func TestMarketsAreDescribedInTheCatalogsWords(t *testing.T) {
	const soccer, basketball, baseball, hockey, tennis, esport = "1", "2", "3", "4", "5", "109"
	for _, c := range []struct{ sport, number, specifiers, want string }{
		{soccer, "1", "", "moneyline"},
		{soccer, "11", "", "11 spread 0"},
		{soccer, "29", "", "29 both_to_score"},
		{soccer, "68", "total=1.50", "68 total 1.5 first_half"},
		{soccer, "20", "total=0.5", "20 team_total 0.5 away"},
		{soccer, "176", "hcp=-1.5", "176 stat_spread -1.5 first_half corners"},
		{soccer, "140", "total=2.5", "140 team_total 2.5 cards home"},
		{soccer, "882", "player=sr:player:4", "882 player_total 0.5 including_overtime goals Ira Vale"},
		{soccer, "1185", "player=sr:player:4|total=0.5", "1185 player_total 0.5 including_overtime shots_on_target Ira Vale"},
		{soccer, "1185", "player=sr:player:5|total=0.5", "1185 0.5"},
		{soccer, "14", "hcp=0:1", "14"},
		{soccer, "18", "total=2.5|minute=10", "18 2.5"},
		{soccer, "406", "", "406"},
		{soccer, "534", "", "534"},
		{hockey, "1", "", "moneyline regular_time"},
		{hockey, "18", "total=5.5", "18 total 5.5 regular_time"},
		{hockey, "412", "total=5.5", "total 5.5 including_overtime"},
		{hockey, "225", "total=5.5", "225 5.5"},
		{hockey, "446", "periodnr=2|total=1.5", "446 total 1.5 second_period"},
		{basketball, "223", "hcp=4.5", "spread 4.5 including_overtime"},
		{basketball, "615", "quarternr=4|total=50.5", "615 total 50.5 fourth_quarter_including_overtime"},
		{basketball, "236", "quarternr=0|total=50.5", "236 50.5"},
		{basketball, "921", "player=sr:player:4|total=20.5", "921 player_total 20.5 including_overtime points Ira Vale"},
		{basketball, "882", "player=sr:player:4", "882"},
		{baseball, "275", "hcp=-0.5", "275 spread -0.5 first_5_innings"},
		{tennis, "204", "setnr=1|total=9.5", "204 stat_total 9.5 first_set games"},
		{esport, "330", "mapnr=3", "330 moneyline third_map"},
	} {
		r := running(t)
		r.deliver(topicReply, `<player_profile><player id="sr:player:4" name="Vale, Ira"/></player_profile>`)
		r.deliver("hi.pre.-.odds_change."+c.sport+".sr:match.9.-", fmt.Sprintf(
			`<odds_change product="3" event_id="sr:match:9" timestamp="%d"><odds><market id=%q specifiers=%q/></odds></odds_change>`, r.now, c.number, c.specifiers))
		if got := r.bet(); got != c.want {
			t.Errorf("market %s %s of sport %s is %q, want %q", c.number, c.specifiers, c.sport, got, c.want)
		}
	}
}

// bet returns the fields that the one market has, of those by which it is matched.
func (r *rig) bet() (text string) {
	for q := range r.engine.Quotes() {
		text = fmt.Sprintln(q.MarketType, q.CanonicalType, q.Line, q.Period, q.Stat, q.Participant)
	}
	return strings.Join(strings.Fields(text), " ")
}

func TestAFreeTextOutrightIsOneOnceItIsNamed(t *testing.T) {
	r := running(t)
	r.deliver(topicReply, `<market_descriptions><market id="534" name="Championship free text market"/></market_descriptions>`)
	r.oddsOf("sr:season:4", `<market id="534" specifiers="variant=pre:markettext:5"><outcome id="pre:outcometext:1" odds="2"/></market>`)
	unnamed := r.bet()
	r.answer("variant 534/pre:markettext:5", `<market_descriptions><market id="534" name="Coast Cup - Winner"/></market_descriptions>`)
	if named := r.bet(); unnamed != "534" || named != "534 outright" {
		t.Errorf("it is %q, and then %q", unnamed, named)
	}
}

func TestOneLineOfAFamilyIsTheMainOne(t *testing.T) {
	line := func(specifiers, favourite string) string {
		return fmt.Sprintf(`<market id="236" specifiers=%q favourite=%q><outcome id="12" odds="2"/></market>`, specifiers, favourite)
	}
	r := running(t)
	for _, step := range []struct{ markets, want string }{
		{line("quarternr=1|total=40", "1") + line("quarternr=1|total=41", "0") + line("quarternr=2|total=50", "1"), "40 50"},
		{line("quarternr=1|total=41", "1"), "41 50"},
		{`<market id="236" specifiers="quarternr=2|total=50" status="-1"/>`, "41 50"},
		{line("quarternr=2|total=50", "0"), "41"},
	} {
		r.odds("1", step.markets)
		var main []string
		for q := range r.engine.Quotes() {
			if q.Main {
				main = append(main, q.Line)
			}
		}
		slices.Sort(main)
		if got := strings.Join(main, " "); got != step.want {
			t.Errorf("after %s the main lines are %s, want %s", step.markets, got, step.want)
		}
	}
}

func TestALeagueSaysWhatTellsItsTeamsApart(t *testing.T) {
	for _, c := range []struct{ sport, name, category, teams, want string }{
		{`id="sr:sport:1" name="Soccer"`, "Coast Cup", "", `gender="male"`, `"sport":"soccer","league":"Coast Cup"`},
		{`id="sr:sport:1" name="Soccer"`, "Coast Cup", "", `gender="female" age_group="U19"`, `"league":"Coast Cup, Women, U19"`},
		{`id="sr:sport:2" name="Basketball"`, "WNBA", "", `gender="female"`, `"league":"WNBA"`},
		{`id="sr:sport:111" name="ESport Dota"`, "Coast Cup", "", "", `"sport":"esports","league":"Dota: Coast Cup"`},
		{`id="sr:sport:12" name="Rugby"`, "Coast Cup", "Rugby League", "", `"sport":"rugby_league"`},
	} {
		r := newRig(t, true)
		r.deliver("", fmt.Sprintf(`<fixtures_fixture><fixture id="sr:match:9"><tournament name=%q><sport %s/><category name=%q/></tournament>
<competitors><competitor name="A" %s/><competitor name="B" %[4]s/></competitors></fixture></fixtures_fixture>`, c.name, c.sport, c.category, c.teams))
		r.deliver("", `<odds_change product="1" event_id="sr:match:9" timestamp="5">`+priced("1", "2")+`</odds_change>`)
		r.wantJSON(c.want)
	}
}

// TestEveryListedBetAgreesWithTheRealDescription gives each its declared specifiers, and reads its name for the period and side.
func TestEveryListedBetAgreesWithTheRealDescription(t *testing.T) {
	var list struct {
		Markets []struct {
			named
			Specifiers []named `xml:"specifiers>specifier"`
		} `xml:"market"`
	}
	if err := xml.Unmarshal(readRecorded(t, "api_markets.xml"), &list); err != nil {
		t.Fatal(err)
	}
	found := 0
	for _, m := range list.Markets {
		if !isListedBet(m.ID) {
			continue
		}
		found++
		specifiers := map[string]string{}
		for _, s := range m.Specifiers {
			specifiers[s.Name] = "1"
		}
		b, known := classify(catalog.FindSport("soccer"), "sr:stage:1", m.ID, specifiers)
		if !known {
			b, known = classify(catalog.FindSport("ice_hockey"), "sr:stage:1", m.ID, specifiers)
		}
		for phrase, holds := range map[string]bool{
			"1st half": b.period == "first_half", "2nd half": strings.HasPrefix(b.period, "second_half"), "no bet": b.line == "0",
			"{$competitor1}": b.participant == catalog.Home, "{$competitor2}": b.participant == catalog.Away,
			"{%player}": b.kind == catalog.PlayerTotal, "handicap": b.lineFrom == "hcp", "corner": b.stat == "corners",
			"total": b.lineFrom == "total", "both teams": b.kind == catalog.BothToScore,
		} {
			if !known || holds != strings.Contains(strings.ToLower(m.Name), phrase) {
				t.Errorf("market %s, %s, is %+v, which disagrees on %q", m.ID, m.Name, b, phrase)
			}
		}
	}
	if found != len(bets) {
		t.Errorf("the list has %d of the %d bets", found, len(bets))
	}
	t.Logf("%d of %d kinds of market are classified", found, len(list.Markets))
}

func TestMarketsFromAnEarlierVocabularyAreDescribedAgain(t *testing.T) {
	d := newDecoder(false).(*decoder)
	for key, row := range map[string]string{
		"account/": `{}`, "producer/3": `{"id":3}`, "event/sr:match:9": `{"sport":1}`, "m/sr:match:9/29": `{"o":3}`, "record/sr:match:9/29": `{}`,
	} {
		if err := d.Restore(key, []byte(row)); err != nil {
			t.Fatal(err)
		}
	}
	var described []string
	for range 2 {
		envelopes, err := d.Decode(&feed.Payload{Topic: topicLink + "?producer=3", Data: []byte(producerList)})
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range envelopes {
			for _, c := range e.Markets {
				described = append(described, c.Details.CanonicalType.Value)
			}
		}
	}
	if !slices.Equal(described, []string{catalog.BothToScore}) {
		t.Errorf("two links described %q", described)
	}
}
