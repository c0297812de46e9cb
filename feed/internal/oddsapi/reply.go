package oddsapi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// reply is one answer, flattened: JSON may give an object's keys in any order, so
// nothing can be named before all is read. Its texts share the payload's memory.
type reply struct {
	in wire.Reader
	// single is set for the reply about one event, which is an object.
	single bool
	// timeMS is the latest time that the reply states, or 0.
	timeMS     int64
	events     []event
	bookmakers []bookmaker
	markets    []market
	outcomes   []outcome
	// report counts what is left out of the reply's markets, or not classified.
	report feed.Report
}

// span is a run of items in one of a reply's lists.
type span struct{ from, to int }

type event struct {
	id, sport, league, home, away []byte
	startMS                       int64
	bookmakers                    span
}

type bookmaker struct {
	key, title, link []byte
	updatedMS        int64
	markets          span
}

type market struct {
	key, link []byte
	updatedMS int64
	outcomes  span
}

type outcome struct {
	name, player        []byte
	price, point, limit wire.Value
}

func (r *reply) read(data []byte) error {
	*r = reply{events: r.events[:0], bookmakers: r.bookmakers[:0], markets: r.markets[:0], outcomes: r.outcomes[:0]}
	switch r.in.Reset(data); {
	case r.in.Peek() == wire.Array:
		r.readEvents()
	case r.in.Peek() != wire.Object:
		return errors.New("the reply is neither a JSON array nor an object")
	case wire.Find(data, "success").Type != wire.Missing:
		return errors.New("this is a reply of version 3 of the API, and only version 4 is read")
	case wire.Find(data, "error_code").Scalar():
		return fmt.Errorf("the reply is the error %.60q", wire.Find(data, "error_code").Text)
	case wire.Find(data, "data").Type != wire.Missing:
		r.readHistorical()
	default:
		r.readEvents()
	}
	return r.in.Close()
}

func (r *reply) readHistorical() {
	for key := range r.in.Object() {
		switch string(key) {
		case "timestamp":
			r.readUpdate()
		case "data":
			r.readEvents()
		}
	}
}

func (r *reply) readEvents() {
	if r.single = r.in.Peek() != wire.Array; r.single {
		r.readEvent()
		return
	}
	for range r.in.Array() {
		r.readEvent()
	}
}

func (r *reply) readEvent() {
	e := event{bookmakers: span{from: len(r.bookmakers)}}
	hasOdds := false
	for key := range r.in.Object() {
		switch string(key) {
		case "id":
			e.id = readText(&r.in)
		case "sport_key":
			e.sport = readText(&r.in)
		case "sport_title":
			e.league = readText(&r.in)
		case "home_team":
			e.home = readText(&r.in)
		case "away_team":
			e.away = readText(&r.in)
		case "commence_time":
			e.startMS = r.readTime()
		case "bookmakers":
			hasOdds = true
			for range r.in.Array() {
				r.readBookmaker()
			}
		default:
			r.skip(key)
		}
	}
	r.require(len(e.id) > 0 && len(e.sport) > 0, "an event has no id or no sport_key")
	r.require(hasOdds, "an event has no bookmakers: this is not a reply with odds")
	e.bookmakers.to = len(r.bookmakers)
	r.events = append(r.events, e)
}

func (r *reply) readBookmaker() {
	b := bookmaker{markets: span{from: len(r.markets)}}
	for key := range r.in.Object() {
		switch string(key) {
		case "key":
			b.key = readText(&r.in)
		case "title":
			b.title = readText(&r.in)
		case "last_update":
			b.updatedMS = r.readUpdate()
		case "markets":
			for range r.in.Array() {
				r.readMarket()
			}
		case "link":
			b.link = r.readLink()
		default:
			r.skip(key)
		}
	}
	r.require(len(b.key) > 0, "a bookmaker has no key")
	if len(b.title) == 0 {
		b.title = b.key
	}
	b.markets.to = len(r.markets)
	for i := b.markets.from; i < b.markets.to; i++ {
		m := &r.markets[i]
		m.updatedMS = cmp.Or(m.updatedMS, b.updatedMS)
		if len(m.link) == 0 {
			m.link = b.link
		}
	}
	r.bookmakers = append(r.bookmakers, b)
}

func (r *reply) readMarket() {
	m := market{outcomes: span{from: len(r.outcomes)}}
	for key := range r.in.Object() {
		switch string(key) {
		case "key":
			m.key = readText(&r.in)
		case "last_update":
			m.updatedMS = r.readUpdate()
		case "outcomes":
			for range r.in.Array() {
				r.readOutcome()
			}
		case "link":
			m.link = r.readLink()
		default:
			r.skip(key)
		}
	}
	r.require(len(m.key) > 0, "a market has no key")
	m.outcomes.to = len(r.outcomes)
	r.markets = append(r.markets, m)
}

func (r *reply) readOutcome() {
	var o outcome
	for key := range r.in.Object() {
		switch string(key) {
		case "name":
			o.name = readText(&r.in)
		case "description":
			o.player = readText(&r.in)
		case "price":
			o.price = r.in.Value()
		case "point":
			o.point = r.in.Value()
		case "bet_limit":
			o.limit = r.in.Value()
		default:
			r.skip(key)
		}
	}
	r.outcomes = append(r.outcomes, o)
}

func (r *reply) require(holds bool, problem string) {
	if !holds {
		r.in.Fail(errors.New(problem))
	}
}

// skip counts a field that the API is not known to have. An outcome's link is to a bet slip.
func (r *reply) skip(key []byte) {
	switch string(key) {
	case "sid", "link", "home_rotation", "away_rotation":
	default:
		r.report.Omit("unknown_field", fmt.Sprintf("%.60q", key))
	}
}

// readLink returns nil for anything but a web page's address, which is no reason to refuse a price.
func (r *reply) readLink() []byte {
	link := readText(&r.in)
	isPage := bytes.HasPrefix(link, []byte("https://")) || bytes.HasPrefix(link, []byte("http://"))
	if len(link) > 0 && (!isPage || len(link) > longTextBytes) {
		r.report.Omit("unusable_link", fmt.Sprintf("%.100q", link))
		return nil
	}
	return link
}

func readText(in *wire.Reader) []byte {
	if v := in.Value(); v.Scalar() {
		return v.Text
	}
	return nil
}

// unixMS takes both of the API's date formats, and gives 0 for anything else.
func unixMS(v wire.Value) (int64, error) {
	const secondsBelow = 1e11
	ms, err := v.Time()
	ms = max(ms, 0)
	if ms < secondsBelow {
		ms *= 1000
	}
	return ms, err
}

func (r *reply) readTime() int64 {
	v := r.in.Value()
	ms, err := unixMS(v)
	if err != nil && !v.Null() {
		r.report.Omit("unreadable_time", err.Error())
	}
	return ms
}

func (r *reply) readUpdate() int64 {
	ms := r.readTime()
	r.timeMS = max(r.timeMS, ms)
	return ms
}

// inferFormat goes by the prices that only one format has. A reply with none but whole
// numbers from 100 up is American, since some decimal price is always shorter.
func (r *reply) inferFormat() odds.Format {
	lead := 0
	for i := range r.outcomes {
		if left := len(r.outcomes) - i; max(lead, -lead) > left {
			break // The rest could not turn it.
		}
		price := r.outcomes[i].price
		if !price.Scalar() || len(price.Text) == 0 {
			continue
		}
		if _, err := price.Price(odds.American); err != nil {
			lead--
		} else if price.Text[0] == '-' {
			lead++
		}
	}
	if lead < 0 {
		return odds.Decimal
	}
	return odds.American
}
