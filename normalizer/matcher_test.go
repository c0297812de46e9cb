package normalizer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/fixture"
)

const (
	kickOff = 1798210800000 // 15:00 UTC on 25 December 2026
	minute  = 60_000
)

// matcher settles after every change, as the engine does after every input.
type matcher struct {
	*normalizer.Matcher
	position *uint64
}

func newMatcher(aliases ...normalizer.Alias) matcher {
	return matcher{normalizer.NewMatcher("main", aliases), new(uint64)}
}

func (m matcher) settle() {
	*m.position++
	m.Settle(*m.position)
}

func (m matcher) Observe(key string, f fixture.Fixture) {
	m.Matcher.Observe(key, &f)
	m.settle()
}

func (m matcher) Forget(key string) {
	m.Matcher.Forget(key)
	m.settle()
}

func (m matcher) Decide(list []normalizer.Decision) error {
	defer m.settle()
	return m.Matcher.Decide(list)
}

func (m matcher) Unlink(key string) error {
	defer m.settle()
	return m.Matcher.Unlink(key)
}

func (m matcher) joined(a, b string) bool { return m.Link(a).Event == m.Link(b).Event }

// outcome says what the matcher makes of two feeds' fixtures.
func outcome(a, b fixture.Fixture) string {
	c := newMatcher(normalizer.Alias{Sport: "Soccer", Name: "Wolverhampton", Others: []string{"OLD GOLD"}})
	c.Observe("a:1", a)
	c.Observe("b:1", b)
	switch link := c.Link("b:1"); {
	case link.Event == c.Link("a:1").Event && link.Swapped:
		return "swapped"
	case link.Event == c.Link("a:1").Event:
		return "same"
	case len(c.Suggestions()) > 0:
		return "review"
	}
	return "apart"
}

// game reads SPORT|HOME|AWAY, then any of |MINUTES and |LEAGUE. In place of the minutes after
// kickOff, ? is no start, and a date is only that.
func game(text string) fixture.Fixture {
	parts := append(strings.Split(text, "|"), "", "")
	f := fixture.Fixture{Sport: parts[0], Home: parts[1], Away: parts[2], League: parts[4], Start: kickOff}
	if late, err := time.ParseDuration(parts[3] + "m"); err == nil {
		f.Start += late.Milliseconds()
	} else if parts[3] == "?" {
		f.Start = 0
	} else if parts[3] != "" {
		f.Start = 0
		f.Date = parts[3]
	}
	return f
}

func TestMatching(t *testing.T) {
	for _, c := range [][3]string{
		{"soccer|Atlético Madrid|Alavés", "Soccer|ATLETICO MADRID|Alaves", "same"},
		{"soccer|1. FC Köln|Borussia Dortmund", "soccer|FC Koeln|Dortmund|14", "same"},
		{"soccer|Manchester United F.C.|Nottingham Forest", "soccer|Nottm Forest|Man Utd", "swapped"},
		{"soccer|Wolverhampton Wanderers|Hull", "soccer|Old Gold|Hull City", "same"},
		{"baseball|Los Angeles Dodgers|New York Mets", "mlb|Los Angeles D|New York M", "same"},
		{"baseball|Chicago White Sox|Boston Red Sox", "baseball|Chicago WS|Boston", "same"},
		{"basketball|Los Angeles Lakers|Boston Celtics", "basketball|Celtics|Lakers", "swapped"},
		{"tennis|Novak Djokovic|Jannik Sinner", "tennis|Sinner J.|Djokovic, Novak", "swapped"},
		{"soccer|Arsenal Women|Chelsea Women", "soccer|Arsenal (W)|Chelsea (W)", "same"},
		{"soccer|Arsenal Women|Chelsea Women", "soccer|Arsenal|Chelsea||Women's Super League", "same"},
		{"soccer|Spain U21|Italy U21", "soccer|Spain Under 21|Italy U-21", "same"},
		{"soccer|Зенит|Спартак", "soccer|ЗЕНИТ|СПАРТАК", "same"},

		{"soccer|Arsenal|Chelsea", "soccer|Arsenal Women|Chelsea Women", "apart"},
		{"soccer|Arsenal|Chelsea", "soccer|Arsenal W|Chelsea W", "apart"},
		{"soccer|Arsenal|Chelsea||Premier League", "soccer|Arsenal|Chelsea||WSL", "apart"},
		{"basketball|Duke|Kansas", "basketball|Duke (W)|Kansas (W)", "apart"},
		{"basketball|Duke|Kansas", "basketball|Duke W|Kansas W", "apart"},
		{"soccer|Spain|Italy", "soccer|Spain U21|Italy U21", "apart"},
		{"soccer|Spain U19|Italy U19", "soccer|Spain U21|Italy U21", "apart"},
		{"soccer|Barcelona|Girona", "soccer|Barcelona B|Girona", "apart"},
		{"soccer|Ajax|Twente", "soccer|Jong Ajax|Twente", "apart"},
		{"soccer|Leeds|Hull", "rugby_league|Leeds|Hull", "apart"},
		{"soccer|Leeds|Hull", "soccer|Leeds|Hull|1440", "apart"},
		{"soccer|Leeds|Hull", "soccer|York|Bath", "apart"},

		{"soccer|Manchester United|Hull", "soccer|Manchester City|Hull", "apart"},
		{"soccer|Manchester United|Hull", "soccer|Manchester|Hull", "review"},
		{"soccer|Dundee|Hearts", "soccer|Dundee United|Hearts", "review"},
		{"soccer|Chester|Hull", "soccer|Chesterfield|Hull", "review"},
		{"soccer|Wimbledon FC|Hull", "soccer|AFC Wimbledon|Hull", "review"},
		{"baseball|Los Angeles Angels|Seattle", "baseball|Los Angeles D|Seattle", "apart"},
		{"baseball|Los Angeles Angels|Seattle", "baseball|Los Angeles|Seattle", "review"},
		{"basketball|Michigan|Duke", "basketball|Michigan State|Duke", "apart"},
		{"tennis|Alexander Zverev|Ito", "tennis|M. Zverev|Ito", "review"},
		{"baseball|Boston|Seattle", "baseball|Boston|Seattle|210", "review"},
		{"soccer|Leeds|Hull", "soccer|Leeds|Hull|?", "review"},
		{"|Leeds|Hull", "|Leeds|Hull", "review"},

		{"tennis|Bolelli S./Vavassori A.|Krawietz K./Puetz T.", "tennis|Vavassori & Bolelli|Krawietz & Puetz", "same"},
		{"tennis|Bolelli S./Vavassori A.|Krawietz K./Puetz T.", "tennis|Bolelli S.|Krawietz K.", "apart"},
		{"basketball|Kansas State|Iowa State", "basketball|Kansas St.|Iowa St Cyclones", "same"},
		{"basketball|Kansas|Iowa", "basketball|Kansas St|Iowa St", "apart"},
		{"baseball|St. Louis Cardinals|Boston", "baseball|Saint Louis|Boston", "same"},
		{"basketball|Texas|Duke", "basketball|Texas A&M|Duke", "apart"},
		{"basketball|Florida|Duke", "basketball|Florida Atlantic|Duke", "apart"},
		{"basketball|Miami|Duke", "basketball|Miami (OH)|Duke", "apart"},
		{"soccer|Real Madrid|Getafe", "soccer|Real Madrid C|Getafe", "review"},
		{"soccer|Aston Villa|West Ham", "soccer|Aston Villa U21s|West Ham U21s", "apart"},
		{"soccer|Levante|Eibar", "soccer|Levante|Eibar||Liga F", "apart"},
		{"soccer|TBD|TBD", "soccer|TBD|TBD", "apart"},
		{"soccer|?|-", "soccer|?|-", "apart"},
		{"tennis|Qualifier|Ito", "tennis|Qualifier|Ito", "review"},

		// The catalog's teams.
		{"nfl|New England Patriots|New Orleans Saints", "nfl|Patriots|Saints||NFL", "same"},
		{"baseball|New York Yankees|Athletics||MLB", "baseball|A's|New York Y||Pro Baseball", "swapped"},
		{"american_football|Ole Miss Rebels|Furman Paladins||NCAAF", "american_football|Mississippi|Furman||College Football", "same"},
		{"american_football|Houston Christian Huskies|Rice Owls||NCAAF", "american_football|Houston|Rice||NCAAF", "apart"},
		{"soccer|Tottenham Hotspur|Tamworth||FA Cup", "soccer|Spurs|Tamworth", "same"},
		{"soccer|South Korea|Czechia", "soccer|Korea Republic|Czech Republic", "same"},
		{"basketball|Las Vegas Aces|Seattle Storm", "basketball|Las Vegas|Seattle||WNBA", "same"},

		// Leagues.
		{"basketball|Memphis Grizzlies|Houston Rockets||NBA", "basketball|Memphis|Houston||NCAAB", "apart"},
		{"basketball|Memphis Grizzlies|Houston Rockets||NBA", "basketball|Memphis|Houston", "review"},
		{"basketball|Boston Celtics|Miami Heat||NBA", "basketball|Boston Celtics|Miami Heat||NBA 2K Blitz", "apart"},
		{"basketball|Boston Celtics|Miami Heat||NBA", "basketball|Boston Celtics|Miami Heat||NBA Summer League", "apart"},
		{"soccer|Arsenal|Chelsea||Premier League", "soccer|Arsenal|Chelsea||Premier League 2", "apart"},
		{"soccer|Arsenal|Chelsea", "soccer|Arsenal|Chelsea||England - Premier League 2", "apart"},
		{"soccer|Arsenal|Chelsea", "soccer|Arsenal|Chelsea||Esoccer Battle - 8 mins", "apart"},
		{"soccer|Arsenal|Chelsea||EPL", "soccer|Arsenal|Chelsea||Top Flight", "same"},
		{"soccer|Harbour Town|Eastmoor||Premier League", "soccer|Harbour Town|Eastmoor||Brazil - Serie A", "same"},
		{"soccer|Newcastle Jets|Perth Glory||Isuzu League", "soccer|Newcastle|Perth||Isuzu League", "same"},
		{"esports|Vortex|Nimbus||CS2 - Harbour Masters", "esports|Vortex|Nimbus||Valorant", "apart"},
		{"esports|Vortex|Nimbus||CS2 - Harbour Masters", "esports|Vortex Esports|Nimbus||Counter-Strike", "same"},
		{"esports|Vortex|Nimbus||CS2", "esports|Vortex|Nimbus", "review"},
		{"esports|Vortex|Nimbus||LCK", "esports|Vortex|Nimbus||LCK CL", "apart"},
		{"esports|Vortex|Nimbus", "esports|Vortex|Nimbus", "review"},
		{"Counter-Strike|Vortex|Nimbus", "Dota 2|Vortex|Nimbus", "apart"},
		{"tennis|Ana Ito|Bea Roth||WTA Rome", "tennis|Ito A.|Roth B.||Rome Open", "same"},
		{"tennis|Ito|Roth||WTA Rome", "tennis|Ito|Roth||ATP Rome", "apart"},

		// Words that the catalog cannot explain.
		{"soccer|Arsenal|Chelsea", "soccer|Arsenal (Kray)|Chelsea (Boki)", "review"},
		{"soccer|Eastmoor|Harbour", "soccer|Eastmoor Specials|Harbour Specials", "review"},
		{"soccer|Liverpool|Real Madrid", "soccer|Liverpool Legends|Real Madrid", "review"},
		{"cricket|India|Australia", "cricket|India A|Australia A", "review"},
		{"rugby_union|Eastmoor|Harbour", "rugby_union|Eastmoor A|Harbour", "review"},
		{"soccer|KIF Eastmoor|Harbour CF", "soccer|Eastmoor|Harbour (N)", "same"},

		{"esports|Vortex|Nimbus||CS2", "esports|Vortex Force|Nimbus||CS2", "review"},
		{"esports|Team Vortex|Nimbus||CS2", "esports|Vortex|Nimbus Gaming||CS2", "same"},
		{"tennis|Ana Ito|Bea Roth", "tennis|Ana Ito 1st Set|Bea Roth 1st Set", "review"},
		{"basketball|Eastmoor|Harbour", "basketball|Eastmoor|Harbour - Series", "review"},
		{"australian_rules|Adelaide|Geelong", "australian_rules|Port Adelaide|Geelong", "review"},
		{"golf|Al Ito|Bo Roth||Round 1 2 Balls", "golf|Al Ito|Bo Roth||Tournament Match Bets", "review"},
		{"soccer|Home Teams|Away Teams", "soccer|Home Teams|Away Teams", "apart"},
		{"soccer|Winner Group A|2B", "soccer|Winner Group A|2B", "apart"},

		{"soccer|A'Ali|Harbour", "soccer|A'Ali FC|Harbour", "same"},

		// A club's other sides, in any sport and language.
		{"basketball|Eastmoor|Harbour", "basketball|Eastmoor B|Harbour 2", "apart"},
		{"cricket|India Women|England Women", "cricket|India W|England W", "same"},
		{"ice_hockey|Eastmoor|Harbour", "ice_hockey|Eastmoor J20|Harbour J20", "apart"},
		{"soccer|Eastmoor|Harbour", "soccer|Eastmoor Naiset|Harbour", "apart"},
		{"soccer|Eastmoor|Harbour", "soccer|Eastmoor|Harbour||WE League", "apart"},
		{"basketball|Duke|Kansas||NCAAB", "basketball|Duke|Kansas||College Basketball (W)", "apart"},
		{"rugby_union|Fiji|France", "rugby_union|Fiji|France||World Sevens Series", "apart"},
		{"soccer|Spain|France", "soccer|Spain|France||Beach Soccer World Cup", "apart"},
		{"futsal|Spain|France", "futsal|Spain|France||Futsal Euro", "same"},
		{"soccer|Arsenal U19|Ajax U19", "soccer|Arsenal|Ajax||UEFA Youth League", "same"},
		{"soccer|Arsenal U21|Fulham U21", "soccer|Arsenal|Fulham||Premier League 2", "review"},
		{"soccer|Los Angeles F|Seattle||MLS", "soccer|Los Angeles FC|Seattle Sounders FC||MLS", "same"},
		{"soccer|Willem II|Ajax", "soccer|Willem II Tilburg|Ajax", "same"},

		// Names that need a league, and leagues' names that several countries use.
		{"soccer|Frankfurt|Leipzig||Bundesliga", "soccer|Eintracht Frankfurt|RB Leipzig||Bundesliga - Germany", "same"},
		{"soccer|Frankfurt|Mainz", "soccer|Eintracht Frankfurt|Mainz", "review"},
		{"soccer|Celtic|Rangers||Premier League", "soccer|Celtic|Rangers||Scottish Premiership", "same"},
		{"soccer|Atlético-MG|EC Bahia||Serie A", "soccer|Atletico Mineiro|Bahia||Brazil - Serie A", "same"},
		{"basketball|VCU|St. John's (NY)|2026-12-25|NCAAB", "basketball|VCU Rams|St. John's Red Storm||NCAAB", "same"},
		{"basketball|San Diego|Duke||NCAAB", "basketball|UC San Diego|Duke||NCAAB", "apart"},
		{"baseball|NY Yankees (A Roth)|Seattle (TBD)", "baseball|New York Yankees|Seattle Mariners", "same"},

		{"soccer|Vålerenga|Djurgårdens IF", "soccer|Vaalerenga|Djurgarden", "same"},
		{"australian_rules|GWS Giants|Sydney Swans", "australian_rules|Greater Western Sydney|Sydney", "review"},

		// Players.
		{"tennis|Ymer E.|Ito", "tennis|Mikael Ymer|Ito", "review"},
		{"tennis|Wu Y.|Ben Roth [3]", "tennis|Yibing Wu (CHN)|Benjamin Roth", "same"},

		// Starts.
		{"tennis|Ana Ito|Bea Roth", "tennis|Ito A.|Roth B.|90", "same"},
		{"tennis|Ana Ito|Bea Roth", "tennis|Ito|Roth|90", "review"},
		{"mma|Ana Ito|Bea Roth|2026-12-25", "mma|Ana Ito|Bea Roth|600", "same"},
		{"table_tennis|Ana Ito|Bea Roth", "table_tennis|Ana Ito|Bea Roth|90", "review"},
		{"nfl|Patriots|Saints|180", "nfl|New England|New Orleans|2026-12-25", "same"},
		{"nfl|Patriots|Saints|600", "nfl|New England|New Orleans|-600", "same"},
		{"nfl|Patriots|Saints|1440", "nfl|New England|New Orleans|2026-12-25", "apart"},
		{"soccer|Eastmoor|Harbour", "soccer|Eastmoor|Harbour|2026-12-25", "review"},
		{"soccer|Eastmoor Town|Harbour", "soccer|Eastmoor|Harbour City|?", "review"},
	} {
		if there, back := outcome(game(c[0]), game(c[1])), outcome(game(c[1]), game(c[0])); there != c[2] || back != c[2] {
			t.Errorf("%s and %s: %s, and the other way round %s, want %s", c[0], c[1], there, back, c[2])
		}
	}
}

func TestADoubleHeaderIsTwoEventsAndTwoIDsForAGameAreOne(t *testing.T) {
	listings := [][2]string{
		{"a:first", "Boston Red Sox|Seattle Mariners"}, {"a:again", "Boston Red Sox|Seattle Mariners"},
		{"a:second", "Boston Red Sox|Seattle Mariners|210"}, {"b:first", "Boston|Seattle|1"}, {"b:second", "Boston|Seattle|211"},
	}
	var c matcher
	event := func(key string) string { return c.Link(key).Event }
	rng := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		c = newMatcher()
		for _, i := range rng.Perm(len(listings)) {
			c.Observe(listings[i][0], game("baseball|"+listings[i][1]))
		}
		if event("a:first") != event("b:first") || event("a:first") != event("a:again") ||
			event("a:second") != event("b:second") || event("a:first") == event("a:second") || len(c.Suggestions()) > 0 {
			t.Fatalf("%+v\nwaiting: %+v", c.Sources(), c.Suggestions())
		}
	}

	// A second game is often listed minutes after the first until its time is known.
	c = newMatcher()
	c.Observe("a:first", game("baseball|Boston|Seattle"))
	c.Observe("a:second", game("baseball|Boston|Seattle|5"))
	c.Observe("b:1", game("baseball|Boston|Seattle|1"))
	if event("a:first") == event("a:second") || event("b:1") == event("a:first") || event("b:1") == event("a:second") {
		t.Errorf("%+v", c.Sources())
	}
}

func TestAnIDOutlastsItsStartAndItsFirstSource(t *testing.T) {
	c := newMatcher()
	c.Observe("a:1", game("soccer|Leeds United|Hull City"))
	c.Observe("a:1", game("soccer|Leeds Utd|Hull City|2880"))
	c.Observe("b:1", game("soccer|Leeds|Hull|2880"))
	c.Observe("b:1", game("soccer|Hull|Leeds|2880"))
	c.Forget("a:1")
	if link := c.Link("b:1"); link.Event != "c:main:soccer.leeds-united.hull-city.20261225T1500" || !link.Swapped {
		t.Errorf("%+v", link)
	}
	c.Observe("b:1", game("soccer|Hull|York|2880"))
	if link := c.Link("b:1"); !strings.Contains(link.Event, "york") || len(c.Sources()) != 1 {
		t.Errorf("with another opponent: %+v", link)
	}
}

func TestDecisionsMayComeFirstAndAreAllOrNothing(t *testing.T) {
	c := newMatcher()
	good := []normalizer.Decision{
		{Source: "b:1", Target: "a:1", Ruling: normalizer.Swapped}, {Source: "b:2", Target: "a:2", Ruling: normalizer.Different},
	}
	if err := c.Decide(append(good, normalizer.Decision{Source: "b", Target: "a:3"})); err == nil || len(c.Decisions()) > 0 {
		t.Fatalf("a bad third decision gave %v, and left %v", err, c.Decisions())
	}
	if err := c.Decide(good); err != nil {
		t.Fatal(err)
	}
	c.Observe("a:1", game("soccer|Tottenham|Arsenal"))
	c.Observe("b:1", game("soccer|Gunners|Lilywhites"))
	c.Observe("a:2", game("soccer|Leeds|Hull"))
	c.Observe("b:2", game("soccer|Leeds|Hull"))
	if link := c.Link("b:1"); link.Event != c.Link("a:1").Event || !link.Swapped || c.Link("a:2").Event == c.Link("b:2").Event {
		t.Errorf("%+v", c.Sources())
	}
	c.Forget("a:1")
	c.Forget("b:1")
	if got := c.Decisions(); !slices.Equal(got, good[1:]) {
		t.Errorf("once a pair has gone, the decisions are %v", got)
	}
}

func TestSavedRowsRestoreTheMatcher(t *testing.T) {
	teams := []string{"Leeds", "Leeds United", "Hull", "Lilywhites", "Tottenham", "Manchester", "Man City"}
	rng, c, rows := rand.New(rand.NewPCG(1, 1)), newMatcher(), map[string][]byte{}
	anyKey := func() string { return fmt.Sprintf("%c:%d", 'a'+rng.IntN(3), rng.IntN(4)) }
	for range 500 {
		switch roll := rng.IntN(10); roll {
		case 0:
			c.Forget(anyKey())
		case 1:
			_ = c.Unlink(anyKey()) // It may be alone or unknown.
		case 2:
			ruling := []normalizer.Ruling{normalizer.Same, normalizer.Swapped, normalizer.Different}[rng.IntN(3)]
			_ = c.Decide([]normalizer.Decision{{Source: anyKey(), Target: anyKey(), Ruling: ruling}})
		default:
			c.Observe(anyKey(), game(fmt.Sprintf("soccer|%s|%s|%d", teams[rng.IntN(7)], teams[rng.IntN(3)], 30*rng.IntN(2))))
		}
		_ = c.Save(func(key string, value []byte) error { rows[key] = value; return nil }, false)
		twin := newMatcher()
		for _, key := range slices.Sorted(maps.Keys(rows)) {
			if rows[key] != nil {
				if err := twin.Restore(key, rows[key]); err != nil {
					t.Fatal(err)
				}
			}
		}
		if !reflect.DeepEqual(twin.Sources(), c.Sources()) || !reflect.DeepEqual(twin.Suggestions(), c.Suggestions()) ||
			!reflect.DeepEqual(twin.Decisions(), c.Decisions()) {
			t.Fatalf("restored %+v\nfrom %+v", twin.Sources(), c.Sources())
		}
	}
}

// matchAll has two feeds list the same games, all at one time and with the commonest words
// in every name, and returns how many were matched rightly.
func matchAll(games int) (right int) {
	town := func(n int) string {
		name := ""
		for n += 1e4; n > 0; n /= 10 {
			name += []string{"b", "d", "f", "g", "k", "l", "m", "p", "s", "t"}[n%10]
		}
		return name
	}
	c := newMatcher()
	for feed, form := range []string{"soccer|Port %s United|Port %s City", "soccer|Port %s Utd|Port %s"} {
		for i := range games {
			c.Observe(fmt.Sprintf("f%d:%d", feed, i), game(fmt.Sprintf(form, town(2*i), town(2*i+1))))
		}
	}
	for i := range games {
		if c.Link(fmt.Sprint("f0:", i)).Event == c.Link(fmt.Sprint("f1:", i)).Event {
			right++
		}
	}
	return right
}

// Every comparison allocates, so allocations count them without a clock.
func TestTheCostOfAMatchDoesNotGrowWithTheEvents(t *testing.T) {
	perGame := func(games int) float64 {
		return testing.AllocsPerRun(1, func() {
			if right := matchAll(games); right != games {
				t.Errorf("%d of %d games were matched", right, games)
			}
		}) / float64(games)
	}
	if few, many := perGame(1000), perGame(10_000); many > 1.5*few {
		t.Errorf("a game takes %.0f allocations among 1,000 and %.0f among 10,000", few, many)
	}
}
