package market

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed/odds"
)

// MaxHistoryPoints bounds the points in one History.
const MaxHistoryPoints = 10_000

// ErrNoHistory means that nothing is kept of a market, or of a selection in it.
var ErrNoHistory = errors.New("there is no history")

// HistoryQuery asks for a page of a market's history. Only Market is required.
type HistoryQuery struct {
	Market string `json:"market"`
	// From and To bound the points' times, in Unix milliseconds, and are included.
	From int64 `json:"from,omitempty"`
	To   int64 `json:"to,omitempty"`
	// Selections, unless empty, are the IDs of those wanted.
	Selections []string `json:"selections,omitempty"`
	// EveryMS keeps only the last point of each such interval, and those that change
	// more than prices.
	EveryMS int64 `json:"every_ms,omitempty"`
	// Limit is the most points wanted. 0 means 1,000.
	Limit int `json:"limit,omitempty"`
	// After is the Next of the page before.
	After uint64 `json:"after,omitempty"`
	// Newest asks for the last points that match, instead of the first.
	Newest bool `json:"newest,omitempty"`
}

// History is how a market's prices moved.
type History struct {
	Market string
	// Selections names all that the market is known to have had.
	Selections []SelectionName
	// Opening is the first point with an open price. Closing is the last one before play, once
	// the market has gone in play or closed, unless it was withdrawn before its start. Neither depends on the range asked for.
	Opening, Closing *Point
	// OpeningUnknown is set, and Opening is nil, if the market may have opened before a takeover.
	OpeningUnknown bool `json:"opening_unknown"`
	// Previous is the point before the first of Points, or nil.
	Previous *Point
	// Points are oldest first. Each holds until the next.
	Points []Point
	// Next is 0 on the last page.
	Next uint64
}

// SelectionName says what a selection is called.
type SelectionName struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Point is a market as it was served from some time on.
type Point struct {
	// Time is the ingest time of the revision.
	Time     int64
	Revision uint64
	Status   Status
	Reasons  Reasons
	InPlay   bool
	// Line and Source are as in the quote.
	Line, Source string
	// Sport is the event's, or empty if it had none or none was stored.
	Sport      string
	Selections []BestPrices
}

// BestPrices is a selection in a Point. A price is zero where there was none.
type BestPrices struct {
	ID              string
	Status          SelectionStatus
	Back, Lay, Last odds.Price
}

// AppendJSON appends the history as a JSON object.
func (h *History) AppendJSON(dst []byte, format odds.Format) []byte {
	return h.appendMembers(append(dst, '{'), format)
}

// appendMembers ends an object that has been begun.
func (h *History) appendMembers(dst []byte, format odds.Format) []byte {
	dst = append(appendText(dst, `"market":`, h.Market), `"selections":[`...)
	for _, s := range h.Selections {
		dst = append(closeList(appendText(appendText(dst, `{"id":`, s.ID), `"name":`, s.Name), '}'), ',')
	}
	dst = append(closeList(dst, ']'), ',')
	dst = h.Opening.appendJSON(dst, `"opening":`, format)
	dst = appendBoolIfSet(dst, `"opening_unknown":`, h.OpeningUnknown)
	dst = h.Closing.appendJSON(dst, `"closing":`, format)
	dst = append(h.Previous.appendJSON(dst, `"previous":`, format), `"points":[`...)
	for i := range h.Points {
		dst = h.Points[i].appendJSON(dst, "", format)
	}
	if dst = closeList(dst, ']'); h.Next == 0 {
		return append(dst, `,"next":null}`...)
	}
	return closeList(appendUint(dst, `,"next":`, h.Next), '}')
}

func (p *Point) appendJSON(dst []byte, key string, format odds.Format) []byte {
	if p == nil {
		return dst
	}
	dst = appendUint(appendInt(append(dst, key...), `{"time":`, p.Time), `"revision":`, p.Revision)
	dst = appendBool((&State{Status: p.Status, Reasons: p.Reasons}).appendStatus(dst), `"in_play":`, p.InPlay)
	dst = appendTextIfAny(appendTextIfAny(dst, `"line":`, p.Line), `"source":`, p.Source)
	dst = appendTextIfAny(dst, `"sport":`, p.Sport)
	dst = append(dst, `"selections":[`...)
	for _, s := range p.Selections {
		dst = appendText(appendText(dst, `{"id":`, s.ID), `"status":`, s.Status.String())
		dst = appendPrice(append(dst, `"back":`...), s.Back, format)
		dst = appendPrice(append(dst, `,"lay":`...), s.Lay, format)
		if !s.Last.IsZero() {
			dst = appendPrice(append(dst, `,"last":`...), s.Last, format)
		}
		dst = append(dst, '}', ',')
	}
	return append(closeList(dst, ']'), '}', ',')
}

// ParseHistory reads what AppendJSON writes in the same format.
func ParseHistory(data []byte, format odds.Format) (*History, error) {
	var written struct {
		History
		Opening, Closing, Previous *writtenPoint
		Points                     []writtenPoint
	}
	err := json.Unmarshal(data, &written)
	if err == nil && written.Market == "" {
		err = errors.New("it names no market")
	}
	h := written.History
	h.Opening, h.Closing = written.Opening.parse(format, &err), written.Closing.parse(format, &err)
	h.Previous = written.Previous.parse(format, &err)
	for i := range written.Points {
		h.Points = append(h.Points, *written.Points[i].parse(format, &err))
	}
	if err != nil {
		return nil, fmt.Errorf("unreadable history: %w", err)
	}
	return &h, nil
}

type writtenPoint struct {
	Point
	InPlay     bool `json:"in_play"`
	Selections []struct {
		BestPrices
		Back, Lay, Last string
	}
}

// parse leaves the first failure in failed.
func (w *writtenPoint) parse(format odds.Format, failed *error) *Point {
	if w == nil {
		return nil
	}
	price := func(text string) (p odds.Price) {
		if text != "" && *failed == nil {
			p, *failed = odds.Parse(text, format)
		}
		return p
	}
	p := w.Point
	p.InPlay = w.InPlay
	for _, s := range w.Selections {
		p.Selections = append(p.Selections, BestPrices{s.ID, s.Status, price(s.Back), price(s.Lay), price(s.Last)})
	}
	return &p
}
