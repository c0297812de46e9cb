package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	comparedBooks = 10
	// Each millisecond has updatesPerMS, and every probeEveryMS one of those opens an arbitrage.
	updatesPerMS, probeEveryMS = 20, 10
	// One in standingEvery of the games without a probe has an arbitrage throughout, whose changes compete with the probes.
	standingEvery = 10
	arbitrageView = `"view":"opportunities","kind":"arbitrage"`
)

// probeMoves take turns to open an arbitrage against a price of 1.9. Prices are in thousandths.
// The small move is smaller than most of those that open nothing.
var probeMoves = [...]struct {
	name     string
	from, to int
}{{"large move", 1900, 2200}, {"small move", 2100, 2120}}

func thousandths(price int) string { return fmt.Sprintf("%d.%03d", price/1000, price%1000) }

// opportunities measures how long after the quote that causes it a client has an arbitrage, and how
// many markets are compared for each update.
func opportunities(r *rig) error {
	s, err := r.configure(setup{settings: longQueue}, 0)
	if err != nil {
		return err
	}
	games := &bookmakers{service: s, games: r.comparedGames, probes: int(7 * r.period.Milliseconds() / probeEveryMS)}
	if err := games.list(r); err != nil {
		return err
	}
	for round, subscribers := range []int{1, r.subscribers} {
		work := fmt.Sprintf("From a quote to its arbitrage with %d subscribed, ms", subscribers)
		lags, comparisons, err := games.measure(r, round*games.probes, subscribers)
		if err != nil {
			return err
		}
		for i, move := range probeMoves {
			sorted := slices.Sorted(slices.Values(lags[i]))
			r.report.add(work, move.name+", p50", sorted[len(sorted)/2])
			r.report.judge(work, move.name+", p99", sorted[len(sorted)*99/100], atMost(2))
		}
		r.report.judge(work, "comparisons an update", comparisons, atMost(1))
	}
	return nil
}

// bookmakers is a native provider with several of them. Its first games are kept for probes.
type bookmakers struct {
	*service
	games, probes int
}

func (b *bookmakers) add(markets string) {
	b.sent++
	b.head("delta")
	b.buf = fmt.Appendf(b.buf, `,"markets":[%s]}`+"\n", markets)
}

// sendWith adds some messages, and sends them in one write.
func (b *bookmakers) sendWith(add func()) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	add()
	return b.flush()
}

func (b *bookmakers) list(r *rig) error {
	if err := b.accept(r, b.listeners[0]); err != nil {
		return err
	}
	err := b.sendWith(func() {
		b.head("snapshot")
		b.buf = append(b.buf, `,"markets":[]}`+"\n"...)
	})
	b.keepAlive()
	for game := 0; game < b.games && err == nil; game++ {
		var markets []string
		for book := range comparedBooks {
			home, away := b.firstPrices(game, book)
			markets = append(markets, fmt.Sprintf(`{"id":"%d-%d","bookmaker":"b%[2]d","market_type":"moneyline",`+
				`"event":{"id":"e%[1]d","sport":"tennis","home":%[3]q,"away":%[4]q,"start":4102444800000},`+
				`"selections":[{"id":"home","price":%[5]q},{"id":"away","price":%[6]q}]}`,
				game, book, teamName(2*game), teamName(2*game+1), thousandths(home), thousandths(away)))
		}
		err = b.sendWith(func() { b.add(strings.Join(markets, ",")) })
	}
	if err != nil {
		return err
	}
	err = r.until("the games to open", 100*time.Millisecond, func() (bool, error) {
		quote, err := b.quote(r, b.games-1)
		return strings.Contains(string(quote), `"status":"open"`), err
	})
	return errors.Join(err, b.settle(r))
}

func (b *bookmakers) firstPrices(game, book int) (home, away int) {
	switch {
	case book == 0 && game < 2*b.probes:
		return probeMoves[game%len(probeMoves)].from, 1900
	case book == 0 && game%standingEvery == 0:
		return 1900, 2200
	}
	return 1900, 1900
}

func (b *bookmakers) quote(r *rig, game int) ([]byte, error) {
	return call(r, http.MethodGet, b.url("http", b.address, fmt.Sprintf("/v1/markets/f:%d-0", game)), nil)
}

// measure returns the lags in milliseconds for each of the probeMoves. It probes the games from the first on.
func (b *bookmakers) measure(r *rig, first, subscribers int) (lags [][]float64, comparisons float64, err error) {
	var probed []string
	for i := range b.probes {
		probed = append(probed, fmt.Sprintf(`"f:%d-0"`, first+i))
	}
	requests := []string{`"markets":[` + strings.Join(probed, ",") + `]`, arbitrageView}
	// The others follow one game each, so that the machine's time goes to the service and not to its clients.
	for i := 1; i < subscribers; i++ {
		requests = append(requests, fmt.Sprintf(`%s,"events":["%s"]`, arbitrageView, b.eventOf(r, first+i%b.probes)))
	}
	var arrivals []<-chan []time.Time
	for _, request := range requests {
		c, err := b.dial(r, []byte(`{"op":"subscribe","id":"s",`+request+`}`))
		if err != nil {
			return nil, 0, err
		}
		defer c.socket.Close()
		if err := c.await(b.ack, 1); err != nil {
			return nil, 0, err
		}
		if err := c.socket.SetReadDeadline(time.Now().Add(waitTimeout)); err != nil {
			return nil, 0, err
		}
		arrivals = append(arrivals, c.arrivals(first, b.probes))
	}
	before, beforeErr := b.comparisons(r)
	updateErr := b.update(first)
	after, afterErr := b.comparisons(r)
	if err := errors.Join(beforeErr, updateErr, afterErr); err != nil {
		return nil, 0, err
	}
	quoted, found := <-arrivals[0], <-arrivals[1]
	if quoted == nil || found == nil {
		return nil, 0, errors.New("a probe's quote or arbitrage never came, as when other work on the machine makes the feed stale")
	}
	lags = make([][]float64, len(probeMoves))
	for i := range quoted {
		move := (first + i) % len(probeMoves)
		lags[move] = append(lags[move], millis(found[i].Sub(quoted[i])))
	}
	return lags, (after - before) / float64(b.probes*probeEveryMS*updatesPerMS), nil
}

// eventOf returns "" after a failure, and the subscription is then refused.
func (b *bookmakers) eventOf(r *rig, game int) string {
	quote, _ := b.quote(r, game)
	if found := eventID.FindSubmatch(quote); found != nil {
		return string(found[1])
	}
	return ""
}

var comparisonsMetric = regexp.MustCompile(`\noddspine_gateway_comparisons_total\S* (\S+)`)

func (b *bookmakers) comparisons(r *rig) (float64, error) {
	metrics, err := call(r, http.MethodGet, b.url("http", b.ops, "/metrics"), nil)
	found := comparisonsMetric.FindSubmatch(metrics)
	if found == nil {
		return 0, errors.Join(errors.New("the metrics count no comparisons"), err)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}

// update moves prices between 1.85 and 1.95 in the games that have no probe, and makes the probes' moves in the others.
func (b *bookmakers) update(firstProbe int) (err error) {
	random := rand.New(rand.NewPCG(1, uint64(firstProbe))) //nolint:gosec // It is no secret.
	began := time.Now()
	for ms := 0; ms < b.probes*probeEveryMS && err == nil; ms++ {
		time.Sleep(time.Until(began.Add(time.Duration(ms) * time.Millisecond)))
		err = b.sendWith(func() {
			for i := range updatesPerMS {
				game, book, price := 2*b.probes+random.IntN(b.games-2*b.probes), random.IntN(comparedBooks), 1850+random.IntN(100)
				if probe := ms / probeEveryMS; ms%probeEveryMS == 0 && i == probe%updatesPerMS {
					game = firstProbe + probe
					book = 0
					price = probeMoves[game%len(probeMoves)].to
				}
				b.add(fmt.Sprintf(`{"id":"%d-%d","selections":[{"id":"home","price":%q}]}`, game, book, thousandths(price)))
			}
		})
	}
	return err
}

var probeMarket = regexp.MustCompile(`"market":"f:(\d+)-0"`)

// arrivals gives the time at which each probe first shows in a frame once all have, or nil if the connection ends first.
func (c *client) arrivals(first, probes int) <-chan []time.Time {
	done := make(chan []time.Time, 1)
	go func() {
		defer close(done)
		times := make([]time.Time, probes)
		for left := probes; left > 0; c.text.Reset() {
			if c.read() != nil {
				return
			}
			now := time.Now()
			if bytes.Contains(c.text.Bytes(), []byte(`"status":"suspended"`)) {
				return
			}
			for _, found := range probeMarket.FindAllSubmatch(c.text.Bytes(), -1) {
				game, _ := number(found[1])
				if i := game - first; i >= 0 && i < probes && times[i].IsZero() {
					times[i] = now
					left--
				}
			}
		}
		done <- times
	}()
	return done
}
