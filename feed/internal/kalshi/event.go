package kalshi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/internal/gametext"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/textfold"
)

const (
	sportsCategory = "Sports"
	// takerRate is the fee's rate at a multiplier of 1, in hundredths.
	takerRate = 7
)

// event is what an event and its series say of each of its markets.
type event struct {
	Ticker string `json:"ticker"`
	Series string `json:"series"`
	Title  string `json:"title"`
	Sports bool   `json:"sports,omitempty"`
	Sport  string `json:"sport,omitempty"`
	League string `json:"league,omitempty"`
	Link   string `json:"link,omitempty"`
	// FeeRate is in millionths.
	FeeRate feed.Optional[uint64] `json:"fee_rate,omitzero"`
	// Exclusive is set if only one of its markets can win, and HasTie if one of them is the tie.
	Exclusive bool `json:"exclusive,omitempty"`
	HasTie    bool `json:"has_tie,omitempty"`

	// Game is set for an event on one game, and is the same in all of that game's events.
	Game string `json:"game,omitempty"`
	// Subject says what is bet on, as "1st Half Spread" does.
	Subject   string `json:"subject,omitempty"`
	Home      string `json:"home,omitempty"`
	Away      string `json:"away,omitempty"`
	HomeFirst bool   `json:"home_first,omitempty"`
	// Shown has the names that quotes give the sides.
	Shown sides `json:"shown,omitzero"`
}

func readEvent(e *restEvent, series *restSeries) event {
	code := readSeriesCode(e.series())
	in := leagueOf(code, e, series)
	found := event{
		Ticker: e.Ticker, Series: e.series(), Title: e.Title, Sports: e.Category == sportsCategory, Sport: in.sport, League: in.name,
		Link: pageOf(e, series), FeeRate: feeRate(e, series), Exclusive: e.Exclusive,
		HasTie: slices.ContainsFunc(e.Markets, func(m restMarket) bool { return isTie(outcomeName(m.YesTitle)) }),
	}
	pairing, paired := gametext.ReadPairing(e.Title)
	if _, date := tickerStart(e.Ticker); !paired || date == "" || !found.Sports && in.name == "" {
		return found
	}
	found.Game = gameKey(e.Ticker)
	found.Subject = cmp.Or(pairing.Subject, e.Metadata.Scope)
	if in.sport != "" {
		found.HomeFirst = !awayFirst[in.sport] && !pairing.At
		found.Home, found.Away = pairing.Sides(found.HomeFirst)
	}
	if catalog.FindSport(in.sport).Individual && betCodes[code.bet].kind == catalog.TeamToWin && len(e.Markets) == 2 {
		found.Home = fullName(found.Home, e.Markets)
		found.Away = fullName(found.Away, e.Markets)
	}
	found.Shown = sides{found.Home, found.Away}
	return found
}

// fullName returns the one outcome that ends in a surname from the title, or else that surname.
func fullName(surname string, markets []restMarket) string {
	named := slices.DeleteFunc(slices.Clone(markets), func(m restMarket) bool { return !strings.HasSuffix(m.YesTitle, " "+surname) })
	if len(named) != 1 {
		return surname
	}
	return named[0].YesTitle
}

// gamePart returns the part of an event's ticker that has the date and the sides' codes.
func gamePart(eventTicker string) string { return append(strings.Split(eventTicker, "-"), "")[1] }

func gameKey(eventTicker string) string {
	series, _, _ := strings.Cut(eventTicker, "-")
	code := readSeriesCode(series)
	if code.bet == "" && findLeague(code.league).name == "" {
		code.league = cmp.Or(leaguePrefix(code.league), code.league) // The rest is a bet that we have no code for.
	}
	return word(code.league + "-" + gamePart(eventTicker))
}

const (
	dateLayout = "06Jan02"
	timeLayout = dateLayout + "1504"
)

// tickerStart reads the day in a ticker such as KXMLBGAME-26AUG072140LADAZ, and the Eastern time if it has one.
func tickerStart(eventTicker string) (start int64, date string) {
	game := gamePart(eventTicker)
	day, err := time.Parse(dateLayout, game[:min(len(game), len(dateLayout))])
	if err != nil {
		return 0, ""
	}
	if wall, err := time.Parse(timeLayout, game[:min(len(game), len(timeLayout))]); err == nil {
		start = gametext.FromEastern(wall).UnixMilli()
	}
	return start, day.Format(time.DateOnly)
}

// start takes the time that the game's milestones give, or 0. It returns a date only for want of a time.
func (e *event) start(milestone int64) (start int64, date string) {
	if e.Game == "" {
		return 0, ""
	}
	start, date = tickerStart(e.Ticker)
	placeholder := awayFirst[e.Sport] && gametext.IsEasternMidnight(time.UnixMilli(milestone))
	if milestone != 0 && !placeholder {
		start = milestone
	}
	if start != 0 {
		return start, ""
	}
	return 0, date
}

// sideOf returns the side that a market is on, by a name and by its ticker. They must not disagree.
func (e *event) sideOf(name, marketTicker string) string {
	named := gametext.SideOf(name, e.Home, e.Away)
	coded := e.sideInTicker(marketTicker)
	if e.Home == "" || named != "" && coded != "" && named != coded {
		return ""
	}
	return cmp.Or(named, coded)
}

// sideInTicker reads a ticker such as …-26AUG07LADAZ-AZ4. The event's ends in both sides' codes, in the title's order.
func (e *event) sideInTicker(marketTicker string) string {
	const digits = "0123456789"
	code, found := strings.CutPrefix(marketTicker, e.Ticker+"-")
	code = strings.TrimRight(code, digits)
	codes := gamePart(e.Ticker)
	codes = strings.Trim(codes[min(len(codes), len(dateLayout)):], digits)
	first := strings.HasPrefix(codes, code)
	switch {
	case !found || first == strings.HasSuffix(codes, code):
		return ""
	case first == e.HomeFirst:
		return catalog.Home
	}
	return catalog.Away
}

// feeRate is not set for a schedule that the per-contract model does not have.
func feeRate(e *restEvent, series *restSeries) feed.Optional[uint64] {
	multiplier, err := odds.ParseAmount(string(cmp.Or(e.FeeMultiplier, series.FeeMultiplier)))
	rate := multiplier.Millionths() / 100 * takerRate
	if err != nil || rate >= dollar || !strings.HasPrefix(cmp.Or(e.FeeType, series.FeeType), "quadratic") {
		return feed.Optional[uint64]{}
	}
	return feed.Some(rate)
}

func (e *event) fee() odds.Fee {
	if !e.FeeRate.Set {
		return odds.Fee{}
	}
	return odds.Fee{Model: odds.PerContract, Rate: odds.Millionths(e.FeeRate.Value)}
}

func pageOf(e *restEvent, series *restSeries) string {
	parts := []string{e.series(), cmp.Or(strings.Join(textfold.Words(series.Title), "-"), e.series()), e.Ticker}
	for i, part := range parts {
		parts[i] = url.PathEscape(strings.ToLower(part))
	}
	return "https://kalshi.com/markets/" + strings.Join(parts, "/")
}
