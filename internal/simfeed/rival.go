package simfeed

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// spellings has a rival's names for clubs. All but Watford's nickname can be told
// from the name alone.
var spellings = map[string]string{
	"Arsenal": "Arsenal FC", "Aston Villa": "Aston Villa FC", "Brighton": "Brighton & Hove Albion", "Chelsea": "Chelsea F.C.",
	"Crystal Palace": "C. Palace", "Newcastle": "Newcastle Utd", "Nottingham Forest": "Nottm Forest", "Tottenham": "Tottenham Hotspur",
	"Alavés": "Deportivo Alaves", "Celta Vigo": "RC Celta de Vigo", "Espanyol": "RCD Espanyol", "Getafe": "Getafe CF",
	"Mallorca": "RCD Mallorca", "Osasuna": "CA Osasuna", "Real Madrid": "Real Madrid CF", "Villarreal": "Villarreal CF",
	"Bologna": "Bologna FC 1909", "Cagliari": "Cagliari Calcio", "Juventus": "JUVENTUS", "Lazio": "SS Lazio",
	"Napoli": "SSC Napoli", "Udinese": "Udinese Calcio", "Augsburg": "FC Augsburg", "Bayern München": "Bayern Munich",
	"Dortmund": "Borussia Dortmund", "Freiburg": "SC Freiburg", "Hoffenheim": "TSG Hoffenheim", "Köln": "Koeln",
	"Mainz": "Mainz 05", "Werder Bremen": "SV Werder Bremen", "Blackburn": "Blackburn Rovers", "Coventry": "Coventry City",
	"Derby": "Derby County", "Hull": "Hull City", "Ipswich": "Ipswich Town", "Norwich": "Norwich City",
	"Stoke": "Stoke City", "Swansea": "Swansea City", "Watford": "The Hornets",
}

const (
	// A rival lists the away side first in one match of swapEvery.
	swapEvery = 3
	// Its events and markets are numbered from these.
	firstRivalEvent, firstRivalMarket = 7001, 90001
)

// Rival returns a bookmaker that covers the same matches, with the same kick-offs,
// goals and results, each in its next delta. It has its own IDs, spellings, margin and
// prices, and swaps some matches' sides. Of cfg, what describes the matches is ignored.
// A world has one rival at most, and the two must not be used at once.
func (w *World) Rival(cfg Config) (*World, error) {
	if w.rival != nil || w.leader != nil {
		return nil, errors.New("simulated feed: only two providers can share a world")
	}
	cfg.Markets = w.cfg.Markets
	cfg.Plain = w.cfg.Plain
	cfg.LifeCycle = w.cfg.LifeCycle
	rival, err := emptyWorld(cfg)
	if err != nil {
		return nil, err
	}
	w.rival, rival.leader = rival, w
	for _, f := range w.fixtures {
		rival.fixtures = append(rival.fixtures, rival.copyFixture(f))
	}
	return rival, nil
}

func (w *World) copyFixture(original *fixture) *fixture {
	f := &fixture{
		event: original.event, slot: original.slot, markets: make([]market, len(original.markets)),
		original: original, swapped: w.fixturesMade%swapEvery == 1,
	}
	f.id = strconv.Itoa(firstRivalEvent + w.fixturesMade)
	f.home = cmp.Or(spellings[f.home], f.home)
	f.away = cmp.Or(spellings[f.away], f.away)
	if f.swapped {
		f.home, f.away = f.away, f.home
	}
	w.fixturesMade++
	for i := range f.markets {
		m := &f.markets[i]
		*m = market{id: strconv.Itoa(firstRivalMarket + w.marketsMade), totals: original.markets[i].totals, rival: true}
		w.marketsMade++
		w.imitate(f, i)
		w.byID[m.id] = m
		w.record(m)
	}
	w.keyset = ""
	return f
}

// imitate gives a market its original's state and chances.
func (w *World) imitate(f *fixture, index int) {
	m := &f.markets[index]
	original := &f.original.markets[index]
	place := func(i int) int {
		if f.swapped && !m.totals {
			return away - i
		}
		return i
	}
	m.status = original.status
	m.inPlay = original.inPlay
	m.winner = uint8(place(int(original.winner)))
	for i := range m.count() {
		m.selections[i].chance = original.selections[place(i)].chance
		m.reprice(&m.selections[i], w.rng)
	}
}

// notify tells a rival that a match has reached another stage.
func (w *World) notify(slot int) {
	if !slices.Contains(w.due, slot) {
		w.due = append(w.due, slot)
	}
}

// follow is a rival's step. Stages come before prices.
func (w *World) follow(dst []byte) []byte {
	if len(w.due) == 0 {
		f := w.fixtures[w.rng.IntN(len(w.fixtures))]
		return w.catchUp(dst, f, w.rng.IntN(len(f.markets)))
	}
	f := w.fixtures[w.due[0]]
	w.due = w.due[1:]
	for i := range f.markets {
		dst = w.catchUp(dst, f, i)
	}
	if next := w.leader.fixtures[f.slot]; next != f.original {
		dst = w.replace(dst, w.copyFixture(next))
	}
	return dst
}

// catchUp always changes something that a client can see.
func (w *World) catchUp(dst []byte, f *fixture, index int) []byte {
	m := &f.markets[index]
	before := *m
	w.imitate(f, index)
	if m.status == before.status && m.inPlay == before.inPlay && m.offers() == before.offers() {
		m.nudge(w.rng)
	}
	w.record(m)
	return appendChange(dst, &before, m)
}
