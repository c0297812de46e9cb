package history

import (
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market"
)

func TestAReplyKeepsItsBounds(t *testing.T) {
	points := make([]market.Point, 1000)
	for i := range points {
		points[i] = market.Point{Revision: uint64(i + 1), Selections: make([]market.BestPrices, 2)}
	}
	for _, newest := range []bool{false, true} {
		r := Reply{Query: market.LinesQuery{Points: market.HistoryQuery{Newest: newest}}}
		for range 100 {
			r.lines = append(r.lines, market.MainLine{History: market.History{Points: points}})
		}
		lines, err := r.Lines()
		if err != nil {
			t.Fatal(err)
		}
		h := lines.Lines[0].History
		if len(h.Points) != 500 || newest && h.Previous.Revision != 500 || !newest && h.Next != 500 {
			t.Errorf("newest %t: %d points after %v, and next %d", newest, len(h.Points), h.Previous, h.Next)
		}
	}
	var r Reply
	for range maxLines + 1 {
		r.NewPage(market.Bet{}, "")
	}
	if _, err := r.Lines(); err == nil || !strings.Contains(err.Error(), "more than 1000") {
		t.Errorf("too many lines gave %v", err)
	}
}
