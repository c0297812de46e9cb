package uof

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/internal/xmlscan"
)

// message is one from the broker. Its slices point into the payload, and a value
// that is absent is nil.
type message struct {
	root, event                   []byte
	product, timestamp, requestID int64
	startTime, endTime, certainty int64

	subscribed, groups, marketStatus, changeType []byte
	eventStatus, homeScore, awayScore, clock     []byte

	// hasOdds is set if there is an <odds>, and hasBettingStatus if that has a betting_status.
	hasOdds, hasBettingStatus bool

	markets  []wireMarket
	outcomes []wireOutcome
	// sorted is the memory of outcomesOf.
	sorted []*wireOutcome
}

type wireMarket struct {
	id, specifiers, status, nextBetstop []byte
	// favourite marks the main line of a spread or total.
	favourite bool
	// Its outcomes are the message's from first up to end.
	first, end int
}

type wireOutcome struct {
	id, odds, active, result, voidFactor, deadHeatFactor []byte
}

// recovered reports whether the message answers a recovery, and so may be old.
func (m *message) recovered() bool { return m.requestID != 0 }

func (m *message) isSubscribed() bool { return string(m.subscribed) == "1" }

// outcomesOf sorts them, since the feed's order means nothing and ours must be steady. The list is valid until the next call.
func (m *message) outcomesOf(w *wireMarket) []*wireOutcome {
	m.sorted = m.sorted[:0]
	for i := w.first; i < w.end; i++ {
		m.sorted = append(m.sorted, &m.outcomes[i])
	}
	slices.SortStableFunc(m.sorted, func(a, b *wireOutcome) int {
		return cmp.Or(cmp.Compare(len(a.id), len(b.id)), bytes.Compare(a.id, b.id))
	})
	return m.sorted
}

// parser reads messages into memory that it reuses.
type parser struct {
	scanner xmlscan.Scanner
	message
}

// parseRoot reads no more than a message's first tag.
func (p *parser) parseRoot(data []byte) error {
	p.message = message{markets: p.markets[:0], outcomes: p.outcomes[:0], sorted: p.sorted}
	p.scanner.Reset(data)
	if !p.scanner.Next() {
		return p.scanner.Err()
	}
	return p.readRoot()
}

// parse reads a whole message. After an error it holds what came before it.
func (p *parser) parse(data []byte) error {
	if err := p.parseRoot(data); err != nil {
		return err
	}
	const outside = -2
	for s, marketDepth := &p.scanner, outside; s.Next(); {
		if s.Depth <= marketDepth {
			marketDepth = outside
		}
		switch {
		case s.Depth == marketDepth+1:
			p.readInMarket(&p.markets[len(p.markets)-1])
		case marketDepth != outside:
		case string(s.Name) == "market":
			marketDepth = s.Depth
			p.readMarket()
		case string(s.Name) == "sport_event_status":
			p.eventStatus = p.attribute("status")
			p.homeScore = p.attribute("home_score")
			p.awayScore = p.attribute("away_score")
		case string(s.Name) == "odds":
			p.hasOdds = true
			p.hasBettingStatus = p.attribute("betting_status") != nil
		case string(s.Name) == "clock":
			p.clock = p.attribute("match_time")
		}
		if err := cmp.Or(wire.Markets.Check(len(p.markets), len(data)), wire.Objects.Check(len(p.outcomes), len(data))); err != nil {
			return err
		}
	}
	return p.scanner.Err()
}

func (p *parser) attribute(name string) []byte {
	for _, a := range p.scanner.Attributes {
		if string(a.Name) == name {
			return a.Value
		}
	}
	return nil
}

func (p *parser) readRoot() error {
	p.root = p.scanner.Name
	for _, a := range p.scanner.Attributes {
		var number *int64
		switch string(a.Name) {
		case "product":
			number = &p.product
		case "timestamp":
			number = &p.timestamp
		case "request_id":
			number = &p.requestID
		case "start_time":
			number = &p.startTime
		case "end_time":
			number = &p.endTime
		case "certainty":
			number = &p.certainty
		case "event_id":
			p.event = a.Value
		case "subscribed":
			p.subscribed = a.Value
		case "groups":
			p.groups = a.Value
		case "market_status":
			p.marketStatus = a.Value
		case "change_type":
			p.changeType = a.Value
		}
		if number == nil {
			continue
		}
		var ok bool
		if *number, ok = integer(a.Value); !ok {
			return fmt.Errorf("%s is %.40q, which is not a whole number", a.Name, a.Value)
		}
	}
	return nil
}

func (p *parser) readMarket() {
	w := wireMarket{first: len(p.outcomes), end: len(p.outcomes)}
	for _, a := range p.scanner.Attributes {
		switch string(a.Name) {
		case "id":
			w.id = a.Value
		case "specifiers":
			w.specifiers = a.Value
		case "status":
			w.status = a.Value
		case "favourite":
			w.favourite = string(a.Value) == "1"
		}
	}
	p.markets = append(p.markets, w)
}

func (p *parser) readInMarket(w *wireMarket) {
	if name := p.scanner.Name; string(name) != "outcome" {
		if string(name) == "market_metadata" {
			w.nextBetstop = p.attribute("next_betstop")
		}
		return
	}
	p.outcomes = append(p.outcomes, wireOutcome{})
	w.end++
	o := &p.outcomes[w.end-1]
	for _, a := range p.scanner.Attributes {
		switch string(a.Name) {
		case "id":
			o.id = a.Value
		case "odds":
			o.odds = a.Value
		case "active":
			o.active = a.Value
		case "result":
			o.result = a.Value
		case "void_factor":
			o.voidFactor = a.Value
		case "dead_heat_factor":
			o.deadHeatFactor = a.Value
		}
	}
}

// checkIDs refuses a message about an event that does not say what it is about.
func (m *message) checkIDs() error {
	if !validID(m.event) || bytes.IndexByte(m.event, '/') >= 0 {
		return errors.New("it has no usable event_id")
	}
	for i := range m.markets {
		if _, ok := integer(m.markets[i].id); !ok {
			return fmt.Errorf("the market id %.40q is not a number", m.markets[i].id)
		}
	}
	return nil
}

func validID(id []byte) bool { return len(id) > 0 && len(id) <= maxIDBytes }

// integer reads up to 18 digits, which leaves room to add and subtract.
func integer[T string | []byte](text T) (n int64, ok bool) {
	sign := int64(1)
	if len(text) > 0 && text[0] == '-' {
		sign = -1
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 18 {
		return 0, false
	}
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return 0, false
		}
		n = n*10 + int64(text[i]-'0')
	}
	return sign * n, true
}
