package market

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed/odds"
)

// LinesQuery asks for the history of an event's main lines. Only Event is required.
type LinesQuery struct {
	Event string `json:"event"`
	// Each list, unless empty, names all that is wanted. An entry of Bookmakers is FEED or FEED/BOOKMAKER.
	Bookmakers  []string `json:"bookmakers,omitempty"`
	MarketTypes []string `json:"market_types,omitempty"`
	// Points picks from each line's points. Its Market and Selections are not used.
	Points HistoryQuery `json:"points"`
}

// Lines is how each bookmaker's main moneyline, spread and total of an event moved.
type Lines struct {
	Event string
	Lines []MainLine
}

// MainLine follows one bookmaker's main line of one bet from market to market. The Source of each point is the
// market that was the main one at its time, and the History's Market is the last of those.
type MainLine struct {
	Bet
	History
}

// Bet says whose main line a MainLine is, and of what.
type Bet struct {
	Feed          string `json:"feed"`
	Bookmaker     string `json:"bookmaker"`
	BookmakerName string `json:"bookmaker_name"`
	// MarketType is moneyline, spread or total.
	MarketType string `json:"market_type"`
	Period     string `json:"period"`
	Stat       string `json:"stat"`
}

// AppendJSON appends the lines as a JSON object.
func (l *Lines) AppendJSON(dst []byte, format odds.Format) []byte {
	dst = append(appendText(append(dst, '{'), `"event":`, l.Event), `"lines":[`...)
	for i := range l.Lines {
		line := &l.Lines[i]
		dst = appendText(append(dst, '{'), `"feed":`, line.Feed)
		dst = appendTextIfAny(appendTextIfAny(dst, `"bookmaker":`, line.Bookmaker), `"bookmaker_name":`, line.BookmakerName)
		dst = appendText(dst, `"market_type":`, line.MarketType)
		dst = appendTextIfAny(appendTextIfAny(dst, `"period":`, line.Period), `"stat":`, line.Stat)
		dst = append(line.appendMembers(dst, format), ',')
	}
	return append(closeList(dst, ']'), '}')
}

// ParseLines reads what AppendJSON writes in the same format.
func ParseLines(data []byte, format odds.Format) (*Lines, error) {
	var written struct {
		Event string
		Lines []json.RawMessage
	}
	err := json.Unmarshal(data, &written)
	if err == nil && written.Event == "" {
		err = errors.New("they name no event")
	}
	if err != nil {
		return nil, fmt.Errorf("unreadable lines: %w", err)
	}
	lines := &Lines{Event: written.Event}
	for _, object := range written.Lines {
		var bet Bet
		history, err := ParseHistory(object, format)
		if err = errors.Join(err, json.Unmarshal(object, &bet)); err != nil {
			return nil, fmt.Errorf("unreadable lines: %w", err)
		}
		lines.Lines = append(lines.Lines, MainLine{bet, *history})
	}
	return lines, nil
}
