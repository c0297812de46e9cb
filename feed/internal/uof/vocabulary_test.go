package uof

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/normalizer"
	matched "github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

const mainMarketList = `<market_descriptions>
<market id="1" name="1x2"><outcomes><outcome id="1" name="{$competitor1}"/><outcome id="2" name="draw"/><outcome id="3" name="{$competitor2}"/></outcomes></market>
<market id="16" name="Handicap"><outcomes><outcome id="1714" name="{$competitor1} ({+hcp})"/><outcome id="1715" name="{$competitor2} ({-hcp})"/></outcomes></market>
<market id="18" name="Total"><outcomes><outcome id="12" name="over {total}"/><outcome id="13" name="under {total}"/></outcomes></market></market_descriptions>`

func TestMainMarketsAreCanonical(t *testing.T) {
	const soccer, iceHockey = "1", "4"
	for _, c := range []struct{ sport, number, specifiers, outcomes, want string }{
		{soccer, "1", "", "1 2 3", "moneyline3 [home draw away]"},
		{iceHockey, "1", "", "1 2 3", "moneyline3 [home draw away]"},
		{soccer, "16", "hcp=-0.25", "1714 1715", "spread@-0.25 [home away]"},
		{soccer, "16", "hcp=0", "1714 1715", "spread@0 [home away]"},
		{soccer, "18", "total=2.50", "12 13", "total@2.5 [over under]"},
	} {
		r, outcomes := running(t), ""
		for id := range strings.FieldsSeq(c.outcomes) {
			outcomes += fmt.Sprintf(`<outcome id=%q odds="2"/>`, id)
		}
		r.deliver("hi.pre.-.odds_change."+c.sport+".sr:match.9.-", fmt.Sprintf(
			`<odds_change product="3" event_id="sr:match:9" timestamp="%d"><odds><market id=%q specifiers=%q>%s</market></odds></odds_change>`,
			r.now, c.number, c.specifiers, outcomes))
		r.deliver(topicReply, mainMarketList)
		r.deliver(topicReply, bareFixture)
		got := ""
		for q := range r.engine.Quotes() {
			matcher, e := normalizer.NewMatcher("main", nil), q.Event
			matcher.Observe("u:9", &matched.Fixture{Sport: e.Sport, Home: e.Home, Away: e.Away, Start: startMS})
			matcher.Settle(1)
			listing := shape.Listing{ID: q.Market, Type: q.MarketType, Line: q.Line}
			for _, s := range q.Selections {
				listing.Selections = append(listing.Selections, shape.Entrant{ID: s.ID, Name: s.Name})
			}
			found := matcher.Shape("u:9", &listing)
			got = fmt.Sprint(found.Market, " ", found.Keys)
		}
		if !strings.HasSuffix(got, ":"+c.want) {
			t.Errorf("market %s %s of sport %s is %q, want %s", c.number, c.specifiers, c.sport, got, c.want)
		}
	}
}
