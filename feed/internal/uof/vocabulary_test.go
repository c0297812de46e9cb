package uof

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/normalizer"
	matched "github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

const mainMarketList = `<market_descriptions>
<market id="1" name="1x2"><outcomes><outcome id="1" name="{$competitor1}"/><outcome id="2" name="draw"/><outcome id="3" name="{$competitor2}"/></outcomes></market>
<market id="16" name="Handicap"><outcomes><outcome id="1714" name="{$competitor1} ({+hcp})"/><outcome id="1715" name="{$competitor2} ({-hcp})"/></outcomes></market>
<market id="11" name="Draw no bet"><outcomes><outcome id="4" name="{$competitor1}"/><outcome id="5" name="{$competitor2}"/></outcomes></market>
<market id="178" name="1st half - {$competitor1} total corners"><outcomes><outcome id="12" name="over {total}"/><outcome id="13" name="under {total}"/></outcomes></market>
<market id="412" name="Total (incl. overtime and penalties)"><outcomes><outcome id="12" name="over {total}"/><outcome id="13" name="under {total}"/></outcomes></market>
<market id="18" name="Total"><outcomes><outcome id="12" name="over {total}"/><outcome id="13" name="under {total}"/></outcomes></market></market_descriptions>`

func TestMainMarketsAreCanonical(t *testing.T) {
	const soccer, iceHockey = "1", "4"
	for _, c := range []struct{ sport, number, specifiers, outcomes, want string }{
		{soccer, "1", "", "1 2 3", "moneyline3 [home draw away]"},
		{iceHockey, "1", "", "1 2 3", "moneyline3 [home draw away]"},
		{soccer, "16", "hcp=-0.25", "1714 1715", "spread@-0.25 [home away]"},
		{soccer, "16", "hcp=0", "1714 1715", "spread@0 [home away]"},
		{soccer, "18", "total=2.50", "12 13", "total@2.5 [over under]"},
		{iceHockey, "18", "total=5.5", "12 13", "total@5.5:regular_time [over under]"},
		{iceHockey, "412", "total=5.5", "12 13", "total@5.5 [over under]"},
		{soccer, "11", "", "4 5", "spread@0 [home away]"},
		{soccer, "178", "total=2.5", "12 13", "team_total@2.5:home:corners:first_half [over under]"},
	} {
		r := running(t)
		r.deliver(topicReply, mainMarketList)
		r.offer(c.sport, c.number, c.specifiers, strings.Fields(c.outcomes))
		found := r.shape()
		got := fmt.Sprint(found.Market, " ", found.Keys)
		if !strings.HasSuffix(got, ":"+c.want) {
			t.Errorf("market %s %s of sport %s is %q, want %s", c.number, c.specifiers, c.sport, got, c.want)
		}
	}
}

// offer prices one market of the match, and names its sides and its player.
func (r *rig) offer(sport, number, specifiers string, outcomes []string) {
	body := ""
	for _, id := range outcomes {
		body += fmt.Sprintf(`<outcome id=%q odds="2"/>`, id)
	}
	r.deliver("hi.pre.-.odds_change."+sport+".sr:match.9.-", fmt.Sprintf(
		`<odds_change product="3" event_id="sr:match:9" timestamp="%d"><odds><market id=%q specifiers=%q>%s</market></odds></odds_change>`,
		r.now, number, specifiers, body))
	r.deliver(topicReply, bareFixture)
	r.deliver(topicReply, `<player_profile><player id="sr:player:4" name="Vale, Ira"/></player_profile>`)
}

// shape returns what matching makes of the one market.
func (r *rig) shape() (found shape.Shape) {
	for q := range r.engine.Quotes() {
		matcher, e := normalizer.NewMatcher("main", nil), q.Event
		matcher.Observe("u:9", &matched.Fixture{Sport: e.Sport, Home: e.Home, Away: e.Away, Start: startMS})
		matcher.Settle(1)
		listing := shape.Listing{
			ID: q.Market, Type: cmp.Or(q.CanonicalType, q.MarketType), Name: q.Name, Line: q.Line, Period: q.Period, Stat: q.Stat,
			Participant: q.Participant, Player: q.Participant, Home: e.Home, Away: e.Away,
		}
		for _, s := range q.Selections {
			listing.Selections = append(listing.Selections, shape.Entrant{ID: s.ID, Name: s.Name})
		}
		found = matcher.Shape("u:9", &listing)
	}
	return found
}

// TestRealNamesRaiseNoDoubt offers each listed bet under Sportradar's own names, in a sport that has it.
func TestRealNamesRaiseNoDoubt(t *testing.T) {
	var list struct {
		Markets []struct {
			wireDescription
			Specifiers []named `xml:"specifiers>specifier"`
			Inner      string  `xml:",innerxml"`
		} `xml:"market"`
	}
	if err := xml.Unmarshal(readRecorded(t, "api_markets.xml"), &list); err != nil {
		t.Fatal(err)
	}
	for _, m := range list.Markets {
		id, _ := integer(m.ID)
		b := bets[int(id)]
		if b.kind == "" || b.kind == catalog.Outright {
			continue
		}
		var specifiers, outcomes []string
		for _, s := range m.Specifiers {
			specifiers = append(specifiers, s.Name+"="+cmp.Or(map[string]string{"player": "sr:player:4", "hcp": "1.5", "total": "1.5"}[s.Name], "4"))
		}
		for _, o := range m.Outcomes {
			outcomes = append(outcomes, o.ID)
		}
		var doubts []string
		sports := []string{"1", "2", "3", "4", "5", "109"}
		for _, sport := range sports {
			r := running(t)
			r.deliver(topicReply, fmt.Sprintf(`<market_descriptions><market id=%q name=%q>%s</market></market_descriptions>`, m.ID, m.Name, m.Inner))
			r.offer(sport, m.ID, strings.Join(specifiers, "|"), outcomes)
			found := r.shape()
			if found.Market != "" && found.Doubt == "" {
				break
			}
			doubts = append(doubts, found.Doubt)
		}
		if len(doubts) == len(sports) {
			t.Errorf("market %s, %s, joins nothing: %q", m.ID, m.Name, doubts)
		}
	}
}
