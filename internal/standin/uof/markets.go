package uof

import (
	"fmt"
	"slices"
	"strings"
	"time"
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
	// playedAgo is how far back its messages are dated.
	playedAgo time.Duration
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
		truth[strings.TrimSuffix(fmt.Sprintf("%s/%d/%s", m.urn(), m.id, m.specifiers), "/")] = prices
	}
	return truth
}

func (m *market) urn() string {
	if m.match == season {
		return fmt.Sprint("sr:season:", season)
	}
	return fmt.Sprint("sr:match:", m.match)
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
	return fmt.Sprintf(`<%s product="%d" event_id=%q timestamp="%d"%s>%s</%[1]s>`,
		kind, m.producer, m.urn(), now()-m.playedAgo.Milliseconds(), request, body)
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

// AddProducers gives the account more of them, each with a match. It is for before the first link.
func (p *Provider) AddProducers(count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	const first = 20
	for producer := first; producer < first+count; producer++ {
		p.extras = append(p.extras, producer)
		p.markets = append(p.markets, &market{producer: producer, match: producer, id: 1, outcomes: []string{"1", "2", "3"}, hundredths: []int{200, 300, 600}})
	}
}

// AddOutright has the pre-match producer offer a season's winner. It is for before the first link.
func (p *Provider) AddOutright() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.markets = append(p.markets, &market{
		producer: Prematch, match: season, id: 534, specifiers: "variant=pre:markettext:5",
		outcomes: []string{"pre:outcometext:1", "pre:outcometext:2"}, hundredths: []int{150, 250},
	})
}

// Replay does what the replay server does when it is told to play: it sends each market with its
// first date, and takes no request for a recovery.
func (p *Provider) Replay() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replaying = true
	for _, m := range p.markets {
		m.playedAgo = 30 * 24 * time.Hour
		p.subscribed[m.producer] = true
		p.send(m, "odds_change", m.oddsChange(""))
	}
}
