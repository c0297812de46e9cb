package uof

import (
	"net/url"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
)

const (
	secondMS = 1000
	minuteMS = 60 * secondMS
	hourMS   = 60 * minuteMS

	// defaultPrematch is the pre-match producer of a recording that does not list them.
	defaultPrematch = 3
)

// producer is one stream. It is down, recovering (Request is set) or up.
type producer struct {
	ID       int64 `json:"id"`
	WindowMS int64 `json:"window_ms,omitempty"`
	// Prematch is set if it offers nothing in play.
	Prematch bool   `json:"prematch,omitempty"`
	Seq      uint64 `json:"seq"`
	Up       bool   `json:"up,omitempty"`
	// Checkpoint is the timestamp up to which we have all that it sent.
	Checkpoint int64 `json:"checkpoint,omitempty"`

	liveness

	Request recovery `json:"request,omitzero"`
	AskedAt int64    `json:"asked_at,omitempty"`
	// Round counts its recoveries.
	Round int `json:"round,omitempty"`
	// Refusals counts the requests in a row that started nothing.
	Refusals int `json:"refusals,omitempty"`
	// Starved is set once operators have been told that it waits for quota.
	Starved bool `json:"starved,omitempty"`

	stream string
}

// openLink takes the settings, and starts the stream of each producer to follow.
func (d *decoder) openLink(settings url.Values, list []byte) error {
	offered, err := readProducers(list)
	if err != nil {
		return err
	}
	a := d.accounts.Edit("")
	a.AliveMS = number(settings, "alive_ms")
	a.PaceMS = number(settings, "pace_ms")
	a.PerProducer = settings.Get("quota") != quotaPerAccount
	a.Replay = settings.Has("replay")
	a.LinkedAt = d.now
	followed := settings["producer"]
	for stream := range d.producers.Keys() {
		if p := d.producers.Get(stream); !slices.Contains(followed, stream) {
			d.closeMarkets(p, func(*market) bool { return true })
			d.producers.Delete(stream)
		}
	}
	for _, o := range offered {
		if !slices.Contains(followed, streamOf(o.ID)) {
			continue
		}
		if p := d.addProducer(o); p != nil {
			// Per link, because the engine drops a stream that is down and has no markets.
			d.numbered(feed.Begin, p)
			p.Up = false
			p.Request = recovery{}
		}
	}
	d.askAgain()
	if a.Vocabulary != vocabulary {
		a.Vocabulary = vocabulary
		for id := range d.markets.Keys() {
			k := d.markets.Get(id)
			d.describe(d.change(k), k)
		}
	}
	return nil
}

func number(values url.Values, key string) int64 {
	n, _ := integer(values.Get(key))
	return n
}

func (d *decoder) addProducer(o offer) *producer {
	stream := streamOf(o.ID)
	if d.producers.Get(stream) == nil && d.producers.Len() >= maxProducers {
		return nil
	}
	p := d.producers.Edit(stream)
	p.stream = stream
	p.ID = o.ID
	p.WindowMS = o.WindowMinutes * minuteMS
	p.Prematch = o.Scope == "prematch"
	return p
}

// recording returns the row that numbers a recording's one stream. It is up unless a
// message has been unreadable.
func (d *decoder) recording() *producer {
	if p := d.producers.Get(""); p != nil {
		return p
	}
	p := d.producers.Edit("")
	p.Up = true
	d.numbered(feed.Begin, p)
	d.numbered(feed.Delta, p).Resumes = true
	return p
}

// Disconnect implements feed.Decoder. There is one link for all streams.
func (d *decoder) Disconnect(string) {
	if d.recorded { // It will be read again from its start.
		for id := range d.markets.Keys() {
			d.Forget(id)
		}
		for urn := range d.events.Keys() {
			d.events.Delete(urn)
		}
		d.producers.Delete("")
		return
	}
	for stream := range d.producers.Keys() {
		p := d.producers.Edit(stream)
		p.Up = false
		p.Request = recovery{}
		p.liveness = liveness{}
	}
}

// hear finds the sender of a message.
func (d *decoder) hear(m *message) {
	d.sender = d.producers.Get(streamOf(m.product))
	if d.recorded {
		if d.now == 0 {
			d.now = m.timestamp
		}
		if d.sender == nil {
			d.sender = d.assumeProducer(m.product)
		}
	} else if p := d.sender; p != nil {
		d.watch(p)
		d.noteMessage(p)
		if m.recovered() && m.requestID == p.Request.ID {
			d.producers.Edit(p.stream).Request.ProgressAt = d.now
		}
	}
}

func (d *decoder) assumeProducer(id int64) *producer {
	if id != defaultPrematch {
		return d.addProducer(offer{ID: id})
	}
	d.remark("taking producer %d for the pre-match one; to say otherwise, put the API's producers.xml before the messages", id)
	return d.addProducer(offer{ID: id, Scope: "prematch"})
}

// takeDown also gives up a recovery under way, as a part of that may be missing.
func (d *decoder) takeDown(p *producer, why string) {
	if !p.Up && p.Request.ID == 0 {
		return
	}
	d.numbered(feed.Loss, p).Remark = "producer " + p.stream + " is down: " + why
	p.Up = false
	p.Request = recovery{}
}

// unreadable takes down the producer that a damaged message names, or else all.
func (d *decoder) unreadable() {
	if d.recorded {
		d.numbered(feed.Loss, nil)
		d.producers.Edit("").Up = false
		return
	}
	named := d.producers.Get(streamOf(d.parser.product))
	for stream := range d.producers.Keys() {
		if p := d.producers.Get(stream); named == nil || p == named {
			d.takeDown(p, "a message was unreadable")
		}
	}
}

// closeMarkets deactivates those of a producer's markets that are chosen.
func (d *decoder) closeMarkets(p *producer, chosen func(*market) bool) {
	for id := range d.markets.Keys() {
		if m := d.markets.Get(id); m.Owner == p.ID && !m.Phase.closed() && chosen(m) {
			d.setPhase(m, deactivated)
		}
	}
}

func isMatch(urn string) bool { return strings.Contains(urn, ":match:") }
