package catalog

// The types of canonical market. An adapter gives one as a market's Type or, where the provider has
// its own word, as its CanonicalType. A Stat or a Participant narrows Total, Spread and Moneyline by itself.
//
// A market of any kind of total has a Line and the selections over and under, of which one may be
// missing. They may be named yes and no instead: "2 or more hits" is over 1.5. A spread's Line is the
// home side's handicap.
const (
	// Moneyline has both sides, and the draw if there is one. Draw no bet is the Spread at 0.
	Moneyline = "moneyline"
	Spread    = "spread"
	Total     = "total"
	// TeamTotal has the Participant Home or Away, and PlayerTotal a player's name and a Stat.
	TeamTotal   = "team_total"
	PlayerTotal = "player_total"
	StatTotal   = "stat_total"
	StatSpread  = "stat_spread"
	// StatMoneyline says which side has more of a Stat.
	StatMoneyline = "stat_moneyline"
	BothToScore   = "both_to_score"
	// Outright has one winner from a list of runners.
	Outright = "outright"
	YesNo    = "yes_no"
)

// These are yes or no on one outcome. A provider's markets of one event together make one source.
const (
	// TeamToWin is a part of a Moneyline. Its Participant, or else the name of yes, says which.
	// The draw is a third part in soccer, in regular time, and in any period but a set or a map.
	TeamToWin = "team_to_win"
	// RunnerToWin is a part of an Outright. Its Participant is the runner's name.
	RunnerToWin = "runner_to_win"
)

// The participants that are not a name.
const (
	Home = "home"
	Away = "away"
	Draw = "draw"
)
