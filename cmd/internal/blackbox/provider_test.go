//go:build linux

package blackbox

import (
	"bufio"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A provider's markets, by number. The delta with a seq reprices market seq % marketCount, to a
// price that no other has.
const (
	// matchedMarket has a canonical market too.
	matchedMarket = iota
	plainMarket
	// heldMarket is the one that operators hold.
	heldMarket
	// fickleMarket is suspended by the provider a third of the time.
	fickleMarket
	marketCount
)

const deltaEvery = 200 * time.Millisecond

func priceAt(seq int) string { return strconv.FormatFloat(float64(2000+seq)/1000, 'f', -1, 64) }

// seqOf undoes priceAt. It is negative for what is no such price.
func seqOf(price string) int {
	value, _ := strconv.ParseFloat(price, 64)
	if seq := int(math.Round(value*1000)) - 2000; priceAt(seq) == price {
		return seq
	}
	return -1
}

func statusAt(seq int) string {
	if seq%marketCount == fickleMarket && seq/marketCount%6 >= 4 {
		return "suspended"
	}
	return "open"
}

// lastChange returns the seq that made a market what it is at another.
func lastChange(market, seq int) int { return seq - (seq-market+marketCount)%marketCount }

// provider speaks the native feed, and knows when it said what.
type provider struct {
	feed, address string

	mu sync.Mutex
	// sent has the time of each seq.
	sent  []time.Time
	conns map[net.Conn]chan string
	// extra has more markets for the next delta, each after a comma.
	extra string
}

func (s *site) startProvider(feed string) *provider {
	p := &provider{feed: feed, conns: map[net.Conn]chan string{}}
	for range marketCount {
		p.advance()
	}
	p.address = listen(s.t, p.serve)
	s.every(deltaEvery, p.advance)
	s.judge.know(p)
	return p
}

func (p *provider) market(number int) string { return fmt.Sprintf("%s:m%d", p.feed, number) }

// sentAt is not ok for a seq that is yet to come.
func (p *provider) sentAt(seq int) (at time.Time, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if seq < 0 || seq >= len(p.sent) {
		return at, false
	}
	return p.sent[seq], true
}

func (p *provider) advance() {
	p.mu.Lock()
	defer p.mu.Unlock()
	seq := len(p.sent)
	p.sent = append(p.sent, time.Now())
	delta := p.message("delta", fmt.Sprintf(`{"id":"m%d","status":%q,"selections":[{"id":"h","price":%q}]}`, seq%marketCount, statusAt(seq), priceAt(seq))+p.extra)
	p.extra = ""
	for conn := range p.conns {
		p.send(conn, delta)
	}
}

func (p *provider) snapshot() string {
	var markets []string
	for number := range marketCount {
		about, seq := `"name":"Special"`, lastChange(number, len(p.sent)-1)
		if number == matchedMarket {
			about = `"name":"Winner","market_type":"moneyline","event":{"id":"e","sport":"basketball","home":"York","away":"Bath","start":4102444800000}`
		}
		markets = append(markets, fmt.Sprintf(`{"id":"m%d",%s,"status":%q,"selections":[{"id":"h","name":"York","price":%q},{"id":"a","name":"Bath","price":"1.5"}]}`,
			number, about, statusAt(seq), priceAt(seq)))
	}
	return p.message("snapshot", strings.Join(markets, ","))
}

func (p *provider) message(kind, markets string) string {
	return fmt.Sprintf(`{"provider":%q,"epoch":1,"seq":%d,"time":%d,"type":%q,"markets":[%s]}`+"\n", p.feed, len(p.sent)-1, time.Now().UnixMilli(), kind, markets)
}

// send drops a reader that is far behind.
func (p *provider) send(conn net.Conn, line string) {
	select {
	case p.conns[conn] <- line:
	default:
		conn.Close()
	}
}

func (p *provider) serve(conn net.Conn) {
	lines := make(chan string, 1000)
	go func() {
		for line := range lines {
			fmt.Fprint(conn, line)
		}
	}()
	defer close(lines)
	for requests := bufio.NewScanner(conn); requests.Scan(); {
		p.mu.Lock()
		p.conns[conn] = lines
		p.send(conn, p.snapshot())
		p.mu.Unlock()
	}
	p.mu.Lock()
	delete(p.conns, conn)
	p.mu.Unlock()
}
