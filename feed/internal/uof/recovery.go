package uof

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/oddspine/oddspine/feed"
)

const (
	// stalledMS is how long a recovery may bring nothing. One that does is never restarted.
	stalledMS = 5 * minuteMS
	// marginMS allows for a request reaching the provider after we decided on it.
	marginMS = minuteMS
	// maxDoublings bounds how far refusals lengthen the time between requests.
	maxDoublings = 3

	quotaPerAccount, quotaPerProducer = "account", "producer"
)

// account is what all producers share.
type account struct {
	AliveMS     int64 `json:"alive_ms"`
	PaceMS      int64 `json:"pace_ms"`
	PerProducer bool  `json:"per_producer,omitempty"`
	Replay      bool  `json:"replay,omitempty"`
	LinkedAt    int64 `json:"linked_at"`
	PrunedAt    int64 `json:"pruned_at"`
	LastRequest int64 `json:"last_request"`
	// Vocabulary is the version by which the markets were described.
	Vocabulary int `json:"vocabulary,omitempty"`
	// Spent is committed before the requests in it are sent, so no restart forgets one.
	Spent []spending `json:"spent,omitempty"`
}

type spending struct {
	Request  int64 `json:"request"`
	Producer int64 `json:"producer"`
	Class    class `json:"class"`
	At       int64 `json:"at"`
}

// recovery is one under way.
type recovery struct {
	ID   int64 `json:"id"`
	Full bool  `json:"full,omitempty"`
	// Covers is the checkpoint that its end will justify.
	Covers     int64 `json:"covers"`
	ProgressAt int64 `json:"progress_at"`
	// EndedAt is the timestamp of its snapshot_complete, or 0.
	EndedAt int64 `json:"ended_at,omitempty"`
	// Interrupted is set if a full one must be followed by a catch-up, as changes may have been lost meanwhile.
	Interrupted bool `json:"interrupted,omitempty"`
}

// class is the quota that a recovery counts against.
type class uint8

const (
	underHalfAnHour class = iota
	underADay
	longOrFull
	oneEvent
)

const longestWindowMS = 2 * hourMS

var quotas = [...][2]struct {
	requests int
	windowMS int64
}{
	underHalfAnHour: {{20, 10 * minuteMS}, {60, hourMS}},
	underADay:       {{4, 10 * minuteMS}, {10, hourMS}},
	longOrFull:      {{2, 30 * minuteMS}, {4, longestWindowMS}},
	oneEvent:        {{100, 10 * minuteMS}, {300, hourMS}},
}

func (d *decoder) account() *account {
	if a := d.accounts.Get(""); a != nil {
		return a
	}
	return d.accounts.Edit("")
}

// wait returns how many milliseconds must pass before the quota allows a request.
func (a *account) wait(p *producer, c class, now int64) (wait int64) {
	for _, quota := range quotas[c] {
		newer := 0
		for _, s := range slices.Backward(a.Spent) {
			if s.Class != c || a.PerProducer && s.Producer != p.ID {
				continue
			}
			newer++
			if newer == quota.requests {
				wait = max(wait, s.At+quota.windowMS+marginMS-now)
			}
		}
	}
	return wait
}

// request spends quota, and has the connection call once that is durable.
func (d *decoder) request(p *producer, c class, query url.Values) (id int64) {
	a := d.accounts.Edit("")
	// By the clock, so that a new store does not repeat the IDs of an old one.
	a.LastRequest = max(a.LastRequest+1, d.now/secondMS)
	a.Spent = slices.DeleteFunc(a.Spent, func(s spending) bool { return d.now-s.At > longestWindowMS+marginMS })
	a.Spent = append(a.Spent, spending{a.LastRequest, p.ID, c, d.now})
	query.Set("request_id", fmt.Sprint(a.LastRequest))
	d.ask(askRecovery, p.stream, query.Encode())
	return a.LastRequest
}

// recover asks for what a producer that is down has sent since its checkpoint. It runs
// at an alive, because a request before one would fail. A refused request is free, so it is
// left to the provider to say when there have been too many, unless the quota is the account's.
func (d *decoder) recover(p *producer) {
	a := d.account()
	after := p.Checkpoint - a.AliveMS // Odds are dated a little before they are sent.
	age := p.AliveAt - after + marginMS
	c := longOrFull
	full := p.Checkpoint == 0 || age > p.WindowMS || after > p.AliveAt
	switch {
	case full:
	case age < 30*minuteMS:
		c = underHalfAnHour
	case age < 24*hourMS:
		c = underADay
	}
	paceMS := a.PaceMS << min(max(p.Refusals-1, 0), maxDoublings)
	if d.now-p.AskedAt < paceMS || c == longOrFull && d.yields(p) {
		return
	}
	if wait := a.wait(p, c, d.now); wait > 0 && !a.PerProducer {
		if !p.Starved {
			d.remark("producer %d stays suspended for %d s, until the recovery quota allows a request", p.ID, wait/secondMS)
		}
		p.Starved = true
		return
	}
	query := url.Values{}
	p.Round++
	if !full {
		query.Set("after", fmt.Sprint(after))
	}
	p.Request = recovery{ID: d.request(p, c, query), Full: full, Covers: p.AliveAt, ProgressAt: d.now}
	p.AskedAt = d.now
	p.Starved = false
}

// yields leaves the scarcest quota to the main producers, which have the lowest IDs,
// until they have had time to be heard on a new link. The provider may count by account.
func (d *decoder) yields(p *producer) bool {
	a := d.account()
	if d.now-a.LinkedAt > a.longestPauseMS() {
		return false
	}
	unheard := 0
	for stream := range d.producers.Keys() {
		if other := d.producers.Get(stream); other.ID < p.ID && other.HeardAt == 0 {
			unheard++
		}
	}
	return unheard > 0 && d.producers.Len() > quotas[longOrFull][0].requests
}

// repair asks for the odds of each event in which a market has had a bad value.
func (d *decoder) repair(p *producer) {
	a := d.account()
	for _, id := range d.faulty.sorted(p.stream) {
		e := d.events.Get(eventOf(id))
		if d.markets.Get(id).Phase.closed() || d.now-e.AskedAt < max(a.PaceMS, 1) || a.wait(p, oneEvent, d.now) > 0 {
			continue
		}
		d.events.Edit(e.urn).AskedAt = d.now
		d.request(p, oneEvent, url.Values{"event": {e.urn}})
	}
}

// refused lets the next alive try again. The quota comes back unless the provider may
// have taken the request.
func (d *decoder) refused(report url.Values, cause string) {
	id := number(report, "request_id")
	if !report.Has("unsure") {
		a := d.accounts.Edit("")
		a.Spent = slices.DeleteFunc(a.Spent, func(s spending) bool { return s.Request == id })
	}
	stream := report.Get("producer")
	if p := d.producers.Get(stream); p != nil && p.Request.ID == id {
		d.producers.Edit(stream)
		p.Request = recovery{}
		p.Refusals++
	}
	d.remark("a recovery of producer %s did not start, and will be tried again: %s", stream, cause)
}

func (d *decoder) snapshotComplete(m *message) {
	p := d.sender
	if d.recorded {
		p = d.recording()
	}
	if p.Up || !d.recorded && (!m.recovered() || m.requestID != p.Request.ID) {
		return
	}
	if d.recorded {
		e := d.delta()
		e.Resumes = true
		e.Rebuilt = true
		p.Up = true
		return
	}
	p.Request.EndedAt = m.timestamp
	// Otherwise the next alive must first show that no part of it was lost.
	if d.now-p.HeardAt <= d.account().longestPauseMS() {
		d.endRecovery(p)
	}
}

func (d *decoder) endRecovery(p *producer) {
	ended := p.Request
	e := d.delta()
	e.Resumes = !ended.Interrupted
	e.Rebuilt = e.Resumes
	if ended.Full {
		d.closeMarkets(p, func(m *market) bool { return m.Round != p.Round })
	} else {
		d.doubt(p)
	}
	p.Up = !ended.Interrupted
	p.Checkpoint = ended.Covers
	p.Request = recovery{}
	p.Refusals = 0
	// Its end, unlike its content, shows lateness. The spool holds it back behind all that came before the last alive.
	d.numbered(feed.Heartbeat, p).Time = max(ended.EndedAt, p.InOrderAt)
	if ended.Interrupted {
		d.recover(p)
	}
}

// vouches reports whether a message shows that a market is still offered after the fault that the
// producer recovers from. The spool may hold older ones.
func (p *producer) vouches(m *message) bool {
	if m.recovered() {
		return m.requestID >= p.Request.ID
	}
	return m.timestamp >= p.Request.Covers
}

// doubt suspends what a partial recovery has not mentioned, in the events that are likely
// to have had a bet stop, as nothing promises that one is resent. It asks for their odds
// as far as the quota goes; the rest wait for their next prices.
func (d *decoder) doubt(p *producer) {
	a := d.account()
	for urn := range d.events.Keys() {
		start := d.startOf(d.events.Get(urn))
		started := start >= p.Checkpoint-marginMS && start <= p.AliveAt+marginMS
		if !started && d.events.Get(urn).Stage != inPlay {
			continue
		}
		doubted := false
		for _, id := range d.members.sorted(urn) {
			if k := d.markets.Get(id); k.Owner == p.ID && k.Phase == active && k.Round != p.Round {
				d.setPhase(k, suspended)
				doubted = true
			}
		}
		if doubted && a.wait(p, oneEvent, d.now) == 0 {
			d.request(p, oneEvent, url.Values{"event": {urn}})
		}
	}
}
