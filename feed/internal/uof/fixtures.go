package uof

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
)

type fixture struct {
	Name      string `json:"name,omitempty"`
	League    string `json:"league,omitempty"`
	Sport     int64  `json:"sport,omitempty"`
	SportName string `json:"sport_name,omitempty"`
	Start     int64  `json:"start,omitempty"`
	// Date is set instead of Start while the time of day is undecided.
	Date string `json:"date,omitempty"`
	Home string `json:"home,omitempty"`
	Away string `json:"away,omitempty"`
	// Competitors has the home side first.
	Competitors []named `json:"competitors,omitempty"`
	// Outdated is set from a fixture_change until the fixture has come again.
	Outdated bool `json:"outdated,omitempty"`
	// Uncached is set if it came past the API's cache, so that no reply from there is newer.
	Uncached bool `json:"uncached,omitempty"`
}

// wireSeason is all of a tournament_info, and a part of a fixture.
type wireSeason struct {
	Tournament struct {
		named
		Sport    named `xml:"sport"`
		Category named `xml:"category"`
	} `xml:"tournament"`
	Season   named            `xml:"season"`
	Entrants []wireCompetitor `xml:"competitors>competitor"`
	Grouped  []wireCompetitor `xml:"groups>group>competitor"`
}

type wireFixture struct {
	named
	StartTime string `xml:"start_time,attr"`
	Scheduled string `xml:"scheduled,attr"`
	Undecided string `xml:"start_time_tbd,attr"`
	wireSeason
}

type wireCompetitor struct {
	named
	Qualifier string `xml:"qualifier,attr"`
	Gender    string `xml:"gender,attr"`
	AgeGroup  string `xml:"age_group,attr"`
}

// title is empty for an event that its two sides name.
func (f *fixture) title() string {
	switch {
	case f.Home != "" && f.Away != "":
		return ""
	case f.Name == "" && len(f.Competitors) == 2:
		return clip(f.Competitors[0].Name + " v " + f.Competitors[1].Name)
	}
	return cmp.Or(f.Name, f.League)
}

// startOf prefers a fixture_change's time to the fixture's, which may be from a cache.
func (d *decoder) startOf(e *event) int64 {
	f := d.fixtures.Get(e.urn)
	if f == nil || f.Start == 0 {
		return 0 // It may be a season, or the time a placeholder.
	}
	return cmp.Or(e.Start, f.Start)
}

// takeFixtures notes the markets whose fixture is new or has changed.
func (d *decoder) takeFixtures(r *reply, uncached bool, affected map[string]bool) {
	fixtures := r.Fixtures
	for _, competition := range []named{r.Season, r.Tournament.named} {
		if competition.ID != "" {
			fixtures = append(fixtures, wireFixture{named: competition, wireSeason: r.wireSeason})
		}
	}
	// A schedule is kept for the markets to come. It may be older than anything that we hold.
	for _, w := range r.Scheduled {
		e := d.events.Get(w.ID)
		if e == nil && !d.recorded && d.events.Len() < maxEvents/2 && validID([]byte(w.ID)) {
			e = d.addEvent(w.ID)
		}
		if d.fixtures.Get(w.ID) == nil && (e == nil || e.Revised == stamp{}) {
			fixtures = append(fixtures, w)
		}
	}
	for _, w := range fixtures {
		held := d.fixtures.Get(w.ID)
		if !d.recorded && d.events.Get(w.ID) == nil || held != nil && held.Uncached && !uncached {
			continue
		}
		f := d.readFixture(&w)
		f.Uncached = uncached
		if store(d.fixtures, w.ID, f) {
			maps.Copy(affected, d.members[w.ID])
		}
	}
}

func (d *decoder) readFixture(w *wireFixture) fixture {
	f := fixture{Name: clip(w.Name), League: clip(w.league()), SportName: clip(w.sport())}
	f.Sport, _ = integer(strings.TrimPrefix(w.Tournament.Sport.ID, "sr:sport:"))
	text := cmp.Or(w.StartTime, w.Scheduled)
	switch start, err := time.Parse(time.RFC3339, text); {
	case text == "":
	case err != nil:
		d.omit(unreadableStart, w.ID+": "+text)
	case w.Undecided == "true":
		f.Date = start.Format(time.DateOnly)
	default:
		f.Start = start.UnixMilli()
	}
	competitors := slices.Concat(w.Entrants, w.Grouped)
	for _, c := range competitors[:min(len(competitors), maxOutcomes)] {
		who := named{ID: c.ID, Name: clip(c.Name)}
		place := len(f.Competitors)
		switch c.Qualifier {
		case "home":
			f.Home = who.Name
			place = 0
		case "away":
			f.Away = who.Name
		}
		f.Competitors = slices.Insert(f.Competitors, place, who)
	}
	return f
}

func (d *decoder) fixtureChange(m *message, routingKey string) {
	e := d.event(m, routingKey)
	if e == nil {
		return
	}
	const cancelled = "3"
	if string(m.changeType) == cancelled {
		d.stop(e, m, allGroups, suspended)
	}
	if !e.Revised.overtakes(m) {
		was := d.startOf(e)
		d.events.Edit(e.urn)
		e.Revised = stampOf(m)
		e.Start = max(m.startTime, 0)
		d.announceStart(e, was)
	}
	if d.members[e.urn] == nil && !d.recorded {
		d.fixtures.Delete(e.urn) // Its first market will have it fetched.
		return
	}
	if d.fixtures.Get(e.urn) != nil {
		d.fixtures.Edit(e.urn).Outdated = true
	}
	d.ask(askLiveNames, "", resourceOf(ofChangedFixture, e.urn))
}

func (d *decoder) announceStart(e *event, was int64) {
	start := d.startOf(e)
	if start == was {
		return
	}
	details := &feed.MarketDetails{Start: feed.Some(start)}
	for _, id := range d.members.sorted(e.urn) {
		d.change(d.markets.Get(id)).Details = details
	}
}
