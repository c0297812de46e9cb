package uof

import (
	"fmt"
	"slices"
	"strings"
)

// Fate is what becomes of a message.
type Fate int

// The fates. A Lost message goes down with the link, and a Mispriced one has odds that are no number.
const (
	Delivered Fate = iota
	Lost
	Doubled
	Garbled
	Mispriced
)

type market struct {
	producer, match, id int
	specifiers          string
	outcomes            []string
	// hundredths holds each outcome's odds.
	hundredths []int
	changedAt  int64
	// settlement is the body of the one that the market has had.
	settlement string
}

func openingMarkets() []*market {
	return []*market{
		{producer: Live, match: 11, id: 1, outcomes: []string{"1", "2", "3"}, hundredths: []int{210, 330, 460}},
		{producer: Live, match: 11, id: 18, specifiers: "total=2.5", outcomes: []string{"12", "13"}, hundredths: []int{185, 195}},
		{producer: Prematch, match: 12, id: 1, outcomes: []string{"1", "2", "3"}, hundredths: []int{150, 400, 700}},
	}
}

// Truth returns the decimal odds of each open market's outcomes, by URN/MARKET/SPECIFIERS.
func (p *Provider) Truth() map[string]map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	truth := map[string]map[string]string{}
	for _, m := range p.markets {
		if m.settlement != "" {
			continue
		}
		prices := map[string]string{}
		for i, id := range m.outcomes {
			prices[id] = m.odds(i)
		}
		truth[strings.TrimSuffix(fmt.Sprintf("sr:match:%d/%d/%s", m.match, m.id, m.specifiers), "/")] = prices
	}
	return truth
}

func (m *market) odds(outcome int) string { return fmt.Sprint(float64(m.hundredths[outcome]) / 100) }

func (m *market) key(kind, node string) string {
	interest := "-.live"
	if m.producer == Prematch {
		interest = "pre.-"
	}
	return fmt.Sprintf("hi.%s.%s.1.sr:match.%d.%s", interest, kind, m.match, node)
}

// message wraps body in a root element. request is empty, or the attribute of a recovery.
func (m *market) message(kind, request, body string) string {
	return fmt.Sprintf(`<%s product="%d" event_id="sr:match:%d" timestamp="%d"%s>%s</%[1]s>`, kind, m.producer, m.match, now(), request, body)
}

func (m *market) oddsChange(request string) string {
	status, outcomes := 0, ""
	if m.producer == Live {
		status = 1
	}
	for i, id := range slices.Backward(m.outcomes) {
		outcomes += fmt.Sprintf(`<outcome id=%q odds=%q active="1"/>`, id, m.odds(i))
	}
	return m.message("odds_change", request, fmt.Sprintf(
		`<sport_event_status status="%d"/><odds><market id="%d" specifiers=%q status="1">%s</market></odds>`, status, m.id, m.specifiers, outcomes))
}

// send publishes a live message, if the producer has been asked for any.
func (p *Provider) send(m *market, kind, message string) {
	if p.subscribed[m.producer] {
		p.publish(m.key(kind, "-"), message)
	}
}

// Change gives one outcome of the live match's 1x2 a price that it has never had.
func (p *Provider) Change(fate Fate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.markets[0]
	m.hundredths[p.changes%len(m.outcomes)]++
	p.changes++
	m.changedAt = now()
	switch message := m.oddsChange(""); fate {
	case Lost:
		p.cut()
	case Garbled:
		p.send(m, "odds_change", message[:len(message)-30])
	case Mispriced:
		p.send(m, "odds_change", strings.Replace(message, `odds="`, `odds="x`, 1))
	case Doubled:
		p.send(m, "odds_change", message)
		fallthrough
	case Delivered:
		p.send(m, "odds_change", message)
	}
}

// Settle settles the live match's total: over wins.
func (p *Provider) Settle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.markets[1]
	m.changedAt = now()
	m.settlement = `<outcomes><market id="18" specifiers="total=2.5"><outcome id="12" result="1"/><outcome id="13" result="0"/></market></outcomes>`
	p.send(m, "bet_settlement", m.message("bet_settlement", ` certainty="2"`, m.settlement))
}

// HandOver starts the second match: the live producer prices it, and then the
// pre-match one lets go.
func (p *Provider) HandOver() {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.markets[2]
	before := *m
	m.producer = Live
	m.hundredths = []int{155, 390, 680}
	m.changedAt = now()
	p.send(m, "odds_change", m.oddsChange(""))
	p.send(&before, "odds_change", before.message("odds_change", "", `<odds><market id="1" status="-2"/></odds>`))
}

// RenameHome changes the fixtures' home side, and announces that for the live match.
func (p *Provider) RenameHome(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.markets[0]
	p.homeName = name
	p.send(m, "fixture_change", m.message("fixture_change", ` start_time="1800000000000"`, ""))
}
