package history

import (
	"testing"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func newFold() *Fold {
	return &Fold{Timeline: func(string) (Timeline, error) { return nil, nil }, Page: NewPage(market.HistoryQuery{})}
}

func TestARowAndABaseWithNoSportAreStillRead(t *testing.T) {
	row := pack.Int(pack.Uint([]byte{byte(record.QuoteReplaced)}, 7), 1000)
	row = append(row, byte(market.Open), 0, 0, 0) // reasons, in play and synced
	for _, text := range []string{"stream", "acme:m1", "2.5"} {
		row = pack.Text(row, text)
	}
	row = pack.Text(pack.Text(pack.Count(row, 1), "h"), "Leeds")
	row = append(row, byte(market.SelectionActive), 0, 0, 0) // no prices

	fromRow, fromBase := newFold(), newFold()
	if err := fromRow.Add(row); err != nil {
		t.Fatal(err)
	}
	base := fromRow.Base()
	withoutSports := base[:len(base)-len(fromRow.keptPoints())-2] // The start and the listing follow them.
	if err := fromBase.Restore(withoutSports); err != nil {
		t.Fatal(err)
	}
	for _, f := range []*Fold{fromRow, fromBase} {
		h, err := f.History()
		if err != nil || len(h.Points) != 1 || h.Points[0].Line != "2.5" || h.Points[0].Sport != "" || h.Selections[0].Name != "Leeds" {
			t.Errorf("got %+v, %v", h, err)
		}
	}
}
