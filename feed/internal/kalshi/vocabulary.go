package kalshi

import (
	"cmp"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
)

// describe returns a market's details without its start, and the names of yes and no. It counts in
// report what it cannot describe.
func (e *event) describe(m *restMarket, report *feed.Report) (*feed.MarketDetails, [2]string) {
	code := readSeriesCode(e.Series)
	b := e.classify(code, m)
	kind := e.marketType(code, &b, m)
	name := cmp.Or(m.Title, e.Title, m.Ticker)
	if !strings.Contains(name, m.YesTitle) || kind == catalog.TeamToWin && code.bet == "GAME" {
		name += " (" + m.YesTitle + ")"
	}
	canonical := b.kind
	switch {
	case b.kind == kind:
		canonical = ""
	case b.kind == "" && kind == catalog.TeamToWin:
		canonical = strings.ToLower(e.Series) // It is no type of the catalog's, so the market joins no other.
	}
	switch {
	case !e.Sports:
	case e.Sport == "":
		report.Omit("unknown_sport", m.Ticker)
	case b.kind == "":
		report.Omit("unknown_market_type", m.Ticker)
	}
	if !e.FeeRate.Set {
		report.Omit("unknown_fee", m.Ticker)
	}
	return &feed.MarketDetails{
		Name: feed.Some(name), Type: feed.Some(kind), CanonicalType: feed.Some(canonical), SizeUnit: feed.Some("contracts"),
		Line: feed.Some(b.line), Period: feed.Some(b.period), Stat: feed.Some(b.stat), Participant: feed.Some(b.participant),
		Fee: feed.Some(e.fee()), Rules: feed.Some(e.rules(&b, m)), Link: feed.Some(e.Link),
		EventID: feed.Some(e.Ticker), EventName: feed.Some(e.Title), Sport: feed.Some(e.Sport), League: feed.Some(e.League),
		Home: feed.Some(e.Shown.Home), Away: feed.Some(e.Shown.Away),
	}, e.sideNames(kind, &b, m)
}

// marketType returns our name for the market's type, or else its series'.
func (e *event) marketType(code seriesCode, b *bet, m *restMarket) string {
	_, major := majorLeagues[code.league]
	wholeGame := code.period == ""
	switch {
	case wholeGame && (code.bet == "GAME" || code.bet == "MATCH") && m.YesTitle != "" && (major || e.Game != ""):
		return catalog.TeamToWin
	case wholeGame && major && b.kind != "" && (code.bet == "TOTAL" || code.bet == "SPREAD"):
		return b.kind
	case !e.Sports && e.Game == "":
		return catalog.YesNo
	}
	return strings.ToLower(e.Series)
}

func (e *event) sideNames(kind string, b *bet, m *restMarket) [2]string {
	switch {
	case kind == catalog.TeamToWin:
		return [2]string{m.YesTitle, "Not " + m.YesTitle}
	case kind == catalog.Total:
		return [2]string{"Over", "Under"}
	case b.kind == catalog.Spread && strings.HasPrefix(b.line, "-"):
		return [2]string{e.Shown.Home, e.Shown.Away}
	case b.kind == catalog.Spread:
		return [2]string{e.Shown.Away, e.Shown.Home}
	}
	return [2]string{"Yes", "No"}
}
