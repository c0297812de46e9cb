package market

import (
	"encoding/json"
	"fmt"

	"github.com/oddspine/oddspine/feed/odds"
)

// Result is an entry of the results log: how a market stood when it was settled, or when
// that was corrected or rolled back.
type Result struct {
	// ID names the entry for good.
	ID string
	// Supersedes is the ID of the market's entry before this one, or empty.
	Supersedes string
	// Time is when the writer learnt of it, in Unix milliseconds.
	Time     int64
	Market   string
	Revision uint64
	Status   Status
	// Recorded is set if the feed plays a recording.
	Recorded bool
	Description
	// Selections have no ladders. After a rollback, none of them is settled.
	Selections []Selection
}

// ResultsPage is a part of the results log.
type ResultsPage struct {
	// Results are oldest first.
	Results []Result `json:"results"`
	// Next is the cursor from which to go on. It is set even if there are no results.
	Next string `json:"next"`
}

// MarshalJSON writes the entry with decimal odds.
func (r Result) MarshalJSON() ([]byte, error) {
	dst := appendText([]byte{'{'}, `"id":`, r.ID)
	dst = appendInt(dst, `"time":`, r.Time)
	dst = appendText(dst, `"market":`, r.Market)
	dst = appendUint(dst, `"revision":`, r.Revision)
	if r.Supersedes == "" {
		dst = append(dst, `"supersedes":null,`...)
	}
	dst = appendTextIfAny(dst, `"supersedes":`, r.Supersedes)
	dst = appendText(dst, `"status":`, r.Status.String())
	dst = appendText(dst, `"feed":`, r.Feed)
	dst = appendBoolIfSet(dst, `"recorded":`, r.Recorded)
	dst = append(r.appendDescription(dst), `"selections":[`...)
	for i := range r.Selections {
		s := &r.Selections[i]
		dst = appendText(dst, `{"id":`, s.ID)
		dst = appendText(dst, `"name":`, s.Name)
		dst = appendTextIfAny(dst, `"key":`, s.Key)
		dst = appendText(dst, `"status":`, s.Status.String())
		dst = s.appendChangedFigures(dst, &Figures{}, odds.Decimal)
		dst = append(closeList(dst, '}'), ',')
	}
	return append(closeList(dst, ']'), '}'), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (r *Result) UnmarshalJSON(data []byte) error {
	var own struct {
		ID         string `json:"id"`
		Supersedes string `json:"supersedes"`
		Time       int64  `json:"time"`
	}
	if err := json.Unmarshal(data, &own); err != nil {
		return fmt.Errorf("unreadable result: %w", err)
	}
	q, err := ParseQuote(data, odds.Decimal)
	if err != nil {
		return err
	}
	*r = Result{
		ID: own.ID, Supersedes: own.Supersedes, Time: own.Time, Market: q.Market, Revision: q.Revision,
		Status: q.Status, Recorded: q.Recorded, Description: q.Description, Selections: q.Selections,
	}
	return nil
}
