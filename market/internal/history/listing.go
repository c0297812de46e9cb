package history

import (
	"slices"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Two kinds of row lead from an event to its main lines. That of an event lists its providers' events, and that of a
// provider's event lists its markets. A market that has been dropped thus follows its event when that is matched anew.
const (
	Events         = "e"
	ProviderEvents = "p"
)

// described is the part of a whole quote that does not go straight into its record.
type described struct {
	feed, marketType, period    []byte
	event, providerEvent, sport []byte
	// start is still packed.
	start []byte
	tags  record.Tags
}

// mainType returns moneyline, spread or total for a market that is its bookmaker's main one, and otherwise nil.
func (d *described) mainType() []byte {
	marketType := d.tags.CanonicalType
	if len(marketType) == 0 {
		marketType = d.marketType
	}
	hasLines := string(marketType) == catalog.Spread || string(marketType) == catalog.Total
	isMain := string(marketType) == catalog.Moneyline || hasLines && d.tags.Main
	if !isMain || len(d.event) == 0 || len(d.tags.Participant) > 0 {
		return nil
	}
	return marketType
}

// list ends the record of a whole quote with its listing, which is empty unless the market is a main line.
func (s *Span) list(row *Row, id []byte, d *described) {
	marketType := d.mainType()
	if marketType == nil || market.IsCanonical(string(id)) {
		row.Records = pack.Text(row.Records, "")
		return
	}
	providerID := d.providerEvent
	if len(providerID) == 0 {
		providerID = d.event
	}
	s.providerEvent = append(append(append(s.providerEvent[:0], d.feed...), ':'), providerID...)
	s.listing = s.listing[:0]
	for _, text := range [...][]byte{s.providerEvent, d.event, d.sport, d.tags.Bookmaker, d.tags.BookmakerName, marketType, d.period, d.tags.Stat} {
		s.listing = pack.Text(s.listing, text)
	}
	row.Records = pack.Text(row.Records, s.listing)
	s.row(Events, d.event).addEntry(s.providerEvent)
	s.row(ProviderEvents, s.providerEvent).addEntry(id)
}

// addEntry adds to a row that is a list. Only a repeat of the last entry is left out, which takes no search.
func (r *Row) addEntry(entry []byte) {
	last := pack.NewReader(r.Records[r.lastEntry:])
	if len(r.Records) == 0 || string(last.Bytes()) != string(entry) {
		r.lastEntry = len(r.Records)
		r.Records = pack.Text(r.Records, entry)
	}
}

// List is a set of IDs, from the rows and the base of an event or of a provider's event.
type List map[string]bool

// Add takes the entries of a row.
func (l List) Add(row []byte) error {
	r := pack.NewReader(row)
	for len(r.Rest()) > 0 && r.Err() == nil {
		l[r.Text()] = true
	}
	return r.Err()
}

// PackList returns a row with these entries, or nil if there are none.
func PackList(entries []string) (row []byte) {
	for _, entry := range slices.Sorted(slices.Values(entries)) {
		row = pack.Text(row, entry)
	}
	return row
}

// listing says which main line a market is. It is zero for a market that is none.
type listing struct {
	providerEvent, event, sport string
	bet                         market.Bet
}

func readListing(packed string) listing {
	if packed == "" {
		return listing{}
	}
	r := pack.NewReader([]byte(packed))
	l := listing{providerEvent: r.Text(), event: r.Text(), sport: r.Text()}
	l.bet = market.Bet{
		Feed: market.FeedOf(l.providerEvent), Bookmaker: r.Text(), BookmakerName: r.Text(), MarketType: r.Text(), Period: r.Text(), Stat: r.Text(),
	}
	return l
}
