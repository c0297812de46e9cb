package polymarket

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/internal/gametext"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// maxNameBytes keeps a long name from making its market invalid.
const maxNameBytes = 512

// details describes a market, and counts in report what it cannot.
func (l *listing) details(report *feed.Report) *feed.MarketDetails {
	g := game{league: l.Event.competition()}
	g.home, g.away = l.Event.sides(g.league)
	b := l.classify(&g)
	if b.kind == catalog.RunnerToWin {
		g.home = team{}
		g.away = team{}
	}
	kind, line := l.marketType(&g, &b)
	// One game can be several of Gamma's events.
	eventID := string(l.Event.ID)
	if l.Event.GameID != "" && l.Event.GameID != "0" {
		eventID = "game-" + string(l.Event.GameID)
	}
	fee, feeKnown := l.fee()
	start, date := l.start(&g)
	d := &feed.MarketDetails{
		Name: name(l.Question), Type: name(kind), Line: name(line), SizeUnit: name(sizeUnit), CanonicalType: name(""),
		Period: name(b.period), Stat: name(b.stat), Participant: name(b.participant),
		Fee: feed.Some(fee), Rules: feed.Some(b.rules(&g)), Link: name(l.link()),
		EventID: name(eventID), EventName: name(l.Event.Title), Sport: name(g.sport), League: name(g.name),
		Home: name(g.home.Name), Away: name(g.away.Name), Start: feed.Some(start), Date: name(date),
	}
	if b.kind != kind {
		d.CanonicalType = name(b.kind)
	}
	if b.kind == "" && (kind == catalog.Total || kind == catalog.Spread) {
		d.CanonicalType = name(kind + "s") // It is no type of the catalog's, so the market joins no other.
	}
	switch {
	case l.Type == "":
	case g.sport == "":
		report.Omit("unknown_sport", l.example())
	case g.home.Name == "":
		report.Omit("unknown_sides", l.example())
	case b.kind == "":
		report.Omit("unknown_market_type", name(l.Type).Value+" in "+l.example())
	}
	if !feeKnown {
		report.Omit("unknown_fee", l.example())
	}
	return d
}

func name(text string) feed.Optional[string] {
	return feed.Some(strings.ToValidUTF8(text[:min(len(text), maxNameBytes)], ""))
}

func (l *listing) example() string { return name(cmp.Or(l.Slug, l.ID, l.Question)).Value }

// marketType returns our name for the market's type, or else Gamma's, and its line.
func (l *listing) marketType(g *game, b *bet) (kind, line string) {
	kind = cmp.Or(strings.ToLower(l.Type), "binary")
	line = cmp.Or(b.line, readLine(string(l.Line)))
	scored := line != "" && slices.Contains(scoredSports, g.sport)
	first := g.side(l.Outcomes[0])
	switch {
	case kind == "moneyline" && l.Outcomes[0] == "Yes":
		return catalog.YesNo, "" // One of a three-way market's outcomes.
	case kind == "moneyline" && g.sport == soccer:
		return "moneyline_two_way", ""
	case kind == "moneyline", b.kind == catalog.Moneyline, b.kind == catalog.TeamToWin:
		return kind, ""
	case kind == "totals" && scored:
		return catalog.Total, line
	case kind == "spreads" && scored && (b.kind != "" || first == catalog.Home):
		return catalog.Spread, line
	case kind == "spreads" && scored && first == catalog.Away:
		return catalog.Spread, negated(line)
	}
	return kind, line
}

// fee is not known for a curve that the per-contract model does not have.
func (l *listing) fee() (_ odds.Fee, known bool) {
	switch {
	case l.FeesEnabled != nil && !*l.FeesEnabled:
		return odds.Fee{Model: odds.PerContract, Rate: odds.Millionths(0)}, true
	case l.Fees == (feeSchedule{}):
		return odds.Fee{}, l.FeesEnabled == nil
	}
	rate, err := odds.ParseAmount(string(l.Fees.Rate))
	fee := odds.Fee{Model: odds.PerContract, Rate: rate}
	if err != nil || fee.Validate() != nil || readLine(cmp.Or(string(l.Fees.Exponent), "1")) != "1" {
		return odds.Fee{}, false
	}
	return fee, true
}

func (l *listing) link() string {
	if l.Event.Slug == "" {
		return ""
	}
	page := "https://polymarket.com/event/" + url.PathEscape(l.Event.Slug)
	if l.Slug != "" && l.Slug != l.Event.Slug {
		page += "/" + url.PathEscape(l.Slug)
	}
	return page
}

// start gives only the day for a placeholder.
func (l *listing) start(g *game) (start int64, date string) {
	start = cmp.Or(readStart(l.GameStart), readStart(l.EventStart), readStart(l.Event.Start))
	if at := time.UnixMilli(start).UTC(); g.american && !l.Event.Live && gametext.IsEasternMidnight(at) {
		return 0, at.Format(time.DateOnly)
	}
	if _, err := time.Parse(time.DateOnly, l.Event.Date); start == 0 && err == nil {
		return 0, l.Event.Date
	}
	return start, ""
}

func readLine(text string) string {
	line, _ := wire.Value{Text: []byte(text)}.AppendSigned(nil) // What is not a number is not a line.
	return string(line)
}

func negated(line string) string { return readLine(strings.TrimPrefix("-"+line, "--")) }

// isHalfPoint is true of a line on which no game can land. On any other a bookmaker may refund, and Polymarket does not.
func isHalfPoint(line string) bool { return strings.HasSuffix(line, ".5") }

func halfBelow(count string) string {
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 {
		return ""
	}
	return strconv.Itoa(n-1) + ".5"
}

func readStart(text string) int64 {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UnixMilli()
		}
	}
	return 0
}
