package record

import "github.com/oddspine/oddspine/market"

// Traits are the parts of a quote that filters look at.
type Traits struct {
	Market, Feed, MarketType string
	EventID, ProviderEventID string
	Sport, League            string
	InPlay                   bool
	Details
}

// Details are the traits that have many values and that few filters look at.
type Details struct {
	Bookmaker, Stat, Period string
	Main                    bool
}

// TraitsOf returns a quote's traits.
func TraitsOf(q *market.Quote) Traits {
	e := &q.Event
	details := Details{q.Bookmaker, q.Stat, q.Period, q.Main}
	return Traits{q.Market, q.Feed, q.MarketType, e.ID, e.ProviderID, e.Sport, e.League, q.InPlay, details}
}

// Traits is TraitsOf without decoding the rest. Every change that is delivered needs it.
func (r Record) Traits() (t Traits) {
	t.Market = r.ID()
	t.InPlay = r.body[flagsAt(bytesOf(r.body))]&InPlayFlag != 0

	event, at := *r.event, 0
	t.EventID, at = textAt(event, at)
	t.ProviderEventID, at = textAt(event, at)
	t.Sport, at = textAt(event, at)
	t.League, _ = textAt(event, at)

	description, data := *r.description, bytesOf(*r.description)
	t.Feed, at = textAt(description, r.feedAt())
	at = afterText(data, afterText(data, afterText(data, at))) // The source, the canonical market and the name.
	t.MarketType, at = textAt(description, at)
	t.Period, at = textAt(description, afterText(data, at)) // The line comes first.
	for at = tagsAfter(data, at); at < len(data); at = afterText(data, at+1) {
		switch data[at] {
		case mainTag:
			t.Main = true
		case statTag:
			t.Stat, _ = textAt(description, at+1)
		case bookmakerTag:
			t.Bookmaker, _ = textAt(description, at+1)
		}
	}
	return t
}

// tagsAfter returns where a description's tagged fields start, given where its period ends.
func tagsAfter(data []byte, at int) int {
	at = afterNumbers(data, afterText(data, at), 1) // The unit of sizes, and the certainty.
	cancels, at := numberAt(data, at)
	for range cancels {
		at = afterNumbers(data, at, 2)
	}
	return at
}

// Participant returns that of the description.
func (r Record) Participant() (name string) {
	data, at := bytesOf(*r.description), r.feedAt()
	for range descriptionTextCount - 1 {
		at = afterText(data, at)
	}
	for at = tagsAfter(data, at); at < len(data); at = afterText(data, at+1) {
		if data[at] == participantTag {
			name, _ = textAt(*r.description, at+1)
		}
	}
	return name
}

// Canonical returns the ID of the canonical market that the market belongs to, or "".
func (r Record) Canonical() string {
	data := bytesOf(*r.description)
	id, _ := textAt(*r.description, afterText(data, afterText(data, r.feedAt()))) // The source comes first.
	return id
}

// feedAt returns the offset of the first of descriptionTexts.
func (r Record) feedAt() int {
	data := bytesOf(*r.description)
	return afterNumbers(data, afterText(data, 0), 1)
}
