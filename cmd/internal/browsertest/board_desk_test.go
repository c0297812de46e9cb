package browsertest

import (
	"bufio"
	"encoding/json"
	"net"
	"slices"
	"sync"
	"testing"
	"time"
)

type deskEvent struct {
	ID     string `json:"id"`
	Name   string `json:"name,omitempty"`
	Sport  string `json:"sport"`
	League string `json:"league,omitempty"`
	Home   string `json:"home,omitempty"`
	Away   string `json:"away,omitempty"`
	Start  int64  `json:"start"`
}

type deskSelection struct {
	ID     string      `json:"id"`
	Name   string      `json:"name"`
	Price  string      `json:"price,omitempty"`
	Status string      `json:"status,omitempty"`
	SP     string      `json:"sp,omitempty"`
	Back   [][2]string `json:"back,omitempty"`
	Lay    [][2]string `json:"lay,omitempty"`
}

type deskMarket struct {
	ID         string          `json:"id"`
	Name       string          `json:"name"`
	Type       string          `json:"market_type"`
	InPlay     bool            `json:"in_play"`
	Status     string          `json:"status,omitempty"`
	Line       string          `json:"line,omitempty"`
	Main       bool            `json:"main"`
	Stat       string          `json:"stat,omitempty"`
	Player     string          `json:"participant,omitempty"`
	Bookmaker  string          `json:"bookmaker,omitempty"`
	Seller     string          `json:"bookmaker_name,omitempty"`
	Event      deskEvent       `json:"event,omitzero"`
	Selections []deskSelection `json:"selections"`
}

// desk is a native provider whose every price and fault a test decides.
type desk struct {
	// feed is the value for --feed.
	feed string

	mu      sync.Mutex
	markets []deskMarket
	seq     int
	link    net.Conn
	// lost says that a message is missing, and that no snapshot is to be sent yet.
	lost bool
}

func startDesk(t testing.TB, name string, markets ...deskMarket) *desk {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	d := &desk{feed: name + "=native:tcp://" + listener.Addr().String(), markets: markets}
	var workers sync.WaitGroup
	t.Cleanup(func() { listener.Close(); workers.Wait() })
	workers.Go(func() {
		for link, err := listener.Accept(); err == nil; link, err = listener.Accept() {
			for requests := bufio.NewScanner(link); requests.Scan(); {
				d.locked(func() { d.link = link; d.sendSnapshot() })
			}
			link.Close()
		}
	})
	workers.Go(func() {
		for beat := time.Tick(250 * time.Millisecond); t.Context().Err() == nil; <-beat {
			d.locked(func() { d.send("heartbeat") })
		}
	})
	return d
}

func (d *desk) locked(work func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	work()
}

func (d *desk) send(kind string, markets ...deskMarket) {
	if d.link == nil {
		return
	}
	_ = json.NewEncoder(d.link).Encode(struct { // A service that has gone asks for a snapshot when it is back.
		Type    string       `json:"type"`
		Seq     int          `json:"seq"`
		Markets []deskMarket `json:"markets,omitzero"`
	}{kind, d.seq, markets})
}

func (d *desk) sendSnapshot() {
	if !d.lost {
		d.send("snapshot", append([]deskMarket{}, d.markets...)...)
	}
}

// add sends new markets as a delta.
func (d *desk) add(markets ...deskMarket) {
	d.locked(func() {
		d.markets = append(d.markets, markets...)
		d.seq++
		d.send("delta", markets...)
	})
}

// change edits a market, and sends it as a delta.
func (d *desk) change(id string, edit func(*deskMarket)) {
	d.locked(func() {
		m := &d.markets[slices.IndexFunc(d.markets, func(m deskMarket) bool { return m.ID == id })]
		edit(m)
		d.seq++
		d.send("delta", *m)
	})
}

// priceYork moves the home price of the market that the tests watch.
func (d *desk) priceYork(price string) {
	d.change("york", func(m *deskMarket) { m.Selections[0].Price = price })
}

// loseMessage opens a gap, which lasts until mend.
func (d *desk) loseMessage() { d.locked(func() { d.seq++; d.lost = true }) }
func (d *desk) mend()        { d.locked(func() { d.lost = false; d.sendSnapshot() }) }

var kickOff = time.Now().Add(24 * time.Hour).Truncate(time.Hour)

// deskMatch is a football match that starts so many hours after the first.
func deskMatch(id string, hours int, home, away string, prices ...string) deskMarket {
	start := kickOff.Add(time.Duration(hours) * time.Hour).UnixMilli()
	return deskMarket{
		ID: id, Name: "Match odds", Type: "moneyline",
		Event:      deskEvent{ID: id, Sport: "soccer", League: "Cup", Home: home, Away: away, Start: start},
		Selections: []deskSelection{{ID: "h", Name: home, Price: prices[0]}, {ID: "d", Name: "Draw", Price: prices[1]}, {ID: "a", Name: away, Price: prices[2]}},
	}
}
