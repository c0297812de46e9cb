package uof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
)

// stage is how far an event has come.
type stage uint8

const (
	notStarted stage = iota
	inPlay
	over
)

type event struct {
	// Sport is the provider's number, from a routing key.
	Sport int64  `json:"sport,omitempty"`
	Stage stage  `json:"stage,omitempty"`
	Score string `json:"score,omitempty"`
	// Changed dates the last change to those two.
	Changed stamp  `json:"changed,omitzero"`
	Stops   []stop `json:"stops,omitempty"`
	// BettingStatuses has one for each producer that has sent a betting_status.
	BettingStatuses []bettingStatus `json:"cautions,omitempty"`
	// Revised dates its last fixture_change, and Start is the time that this gave, or 0.
	Revised stamp `json:"revised,omitzero"`
	Start   int64 `json:"start,omitempty"`
	// AskedAt is when its odds were last requested.
	AskedAt int64 `json:"asked_at,omitempty"`
	// SeenAt is when it was first mentioned.
	SeenAt int64 `json:"seen_at"`

	urn string
}

// stop is a producer's latest bet stop on some groups.
type stop struct {
	stamp
	Groups string `json:"groups"`
	Phase  phase  `json:"phase,omitempty"`
}

const allGroups = "all"

// event returns the message's, or nil if there is no room for another.
func (d *decoder) event(m *message, routingKey string) *event {
	e := d.events.GetBytes(m.event)
	if e == nil && d.events.Len() >= maxEvents {
		d.omit(overLimit, fmt.Sprintf("the event %q: the feed already has %d", m.event, maxEvents))
		return nil
	}
	if e == nil {
		e = d.addEvent(string(m.event))
	}
	if e.Sport == 0 {
		if sport, ok := integer(keyWord(routingKey, keySport)); ok {
			d.events.Edit(e.urn).Sport = sport
		}
	}
	return e
}

func (d *decoder) addEvent(urn string) *event {
	e := d.events.Edit(urn)
	e.urn = urn
	e.SeenAt = d.now
	return e
}

func readStage(status []byte, was stage) (s stage, known bool) {
	switch string(status) {
	case "0", "8": // not started, postponed
		return notStarted, true
	case "1", "2", "7": // live, suspended, interrupted
		return inPlay, true
	case "3", "4", "5", "9": // ended, closed, cancelled, abandoned
		return over, true
	}
	return was, status == nil || string(status) == "6" // delayed
}

// eventStatus takes a new stage or score to all of an event's markets. It returns what
// is wrong with the status, if anything.
func (d *decoder) eventStatus(e *event, m *message) (problem string) {
	next, known := readStage(m.eventStatus, e.Stage)
	if !known {
		problem = fmt.Sprintf("the event's status %.40q is unknown", m.eventStatus)
		d.remark("suspended the markets of %s: %s", e.urn, problem)
		d.omit(unknownStatus, e.urn+": "+problem)
		d.stop(e, m, allGroups, suspended)
		return problem
	}
	// Only the producer that moved an event on can take that back.
	if e.Changed.overtakes(m) || next < e.Stage && m.product != e.Changed.By {
		return ""
	}
	var buffer [32]byte
	score := append(buffer[:0], e.Score...)
	if m.homeScore != nil && m.awayScore != nil && len(m.homeScore)+len(m.awayScore) < len(buffer) {
		score = append(append(append(score[:0], m.homeScore...), '-'), m.awayScore...)
	}
	if next == e.Stage && string(score) == e.Score {
		return ""
	}
	d.events.Edit(e.urn)
	e.Stage = next
	e.Score = string(score)
	e.Changed = stampOf(m)
	d.spread(e)
	return ""
}

func (d *decoder) spread(e *event) {
	details := &feed.MarketDetails{Score: feed.Some(e.Score)}
	for _, id := range d.members.sorted(e.urn) {
		k := d.markets.Get(id)
		if k.Phase == final {
			continue // A change would put off its being dropped.
		}
		if e.Stage == over && !k.Phase.closed() {
			d.setPhase(k, deactivated)
		} else if k.Phase < handedOver && d.outOfScope(e, d.producers.Get(streamOf(k.Owner))) {
			d.setPhase(k, handedOver)
		}
		c := d.change(k)
		c.InPlay = feed.Some(e.Stage == inPlay)
		c.Details = details
	}
}

// outOfScope reports whether a producer's prices are pre-match ones for a match that has
// started. A season that is under way still has them, and a recording is taken as it is.
func (d *decoder) outOfScope(e *event, p *producer) bool {
	return !d.recorded && e.Stage == inPlay && p != nil && p.Prematch && isMatch(e.urn)
}

func (d *decoder) betStop(m *message) {
	to := suspended
	switch string(m.marketStatus) {
	case "", "-1":
	case "0":
		to = deactivated
	default:
		d.omit(unknownStatus, fmt.Sprintf("a bet stop on %s with the market_status %.40q, which is taken to suspend", m.event, m.marketStatus))
	}
	if e := d.event(m, ""); e != nil {
		d.stop(e, m, d.narrow(string(m.groups)), to)
	}
}

// stop is remembered, so that a recovered price from before it reopens nothing.
func (d *decoder) stop(e *event, m *message, groups string, to phase) {
	s := stop{stampOf(m), groups, to}
	d.stopMarkets(e, m, s.Groups, to)
	d.events.Edit(e.urn)
	i := slices.IndexFunc(e.Stops, func(old stop) bool { return old.By == s.By && old.Groups == s.Groups })
	switch {
	case i >= 0 && e.Stops[i].overtakes(m):
	case i >= 0:
		e.Stops[i] = s
	case len(e.Stops) < maxStops:
		e.Stops = append(e.Stops, s)
	default:
		s.Groups = allGroups // It stands in for the one that makes room.
		e.Stops = append(e.Stops[1:], s)
	}
}

// narrow returns a stop's groups, or all if any of them is unknown.
func (d *decoder) narrow(groups string) string {
	for group := range strings.SplitSeq(groups, "|") {
		if group == allGroups || len(groups) > maxNameBytes || d.groups.Get(group) == nil {
			return allGroups
		}
	}
	return groups
}

// covers reports whether a market is in one of the groups, or may be.
func (d *decoder) covers(groups string, k *market) bool {
	_, number, _ := splitID(k.id)
	described := d.descriptions.Get(number)
	if groups == allGroups || described == nil {
		return true
	}
	for group := range strings.SplitSeq(groups, "|") {
		if slices.Contains(described.Groups, group) {
			return true
		}
	}
	return false
}

// stopMarkets never makes a market more open, whichever producer owns it.
func (d *decoder) stopMarkets(e *event, m *message, groups string, to phase) {
	for _, id := range d.members.sorted(e.urn) {
		k := d.markets.Get(id)
		if d.records.Get(id).Successor != nil && d.covers(groups, k) {
			d.dropSuccessor(k)
		}
		moves := k.Phase == active || to.closed() && !k.Phase.closed()
		if moves && !(stamp{k.Owner, k.At}).overtakes(m) && d.covers(groups, k) {
			d.setPhase(k, to)
		}
	}
}
