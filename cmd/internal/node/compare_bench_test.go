package node_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/cmd/internal/node"
)

const (
	comparedGames, comparedBooks = 20_000, 10
	// Each millisecond has updatesPerMS, and every probeEveryMS one of those opens an arbitrage.
	updatesPerMS, probeEveryMS, comparedForMS = 20, 10, 20_000
	probes                                    = comparedForMS / probeEveryMS
)

// BenchmarkOpportunities measures how long after the quote that causes it a client has an arbitrage,
// and how many markets are compared for each update.
func BenchmarkOpportunities(b *testing.B) {
	for _, subscribers := range []int{1, 1000} {
		b.Run(fmt.Sprint("subscribers=", subscribers), func(b *testing.B) { benchmarkOpportunities(b, subscribers) })
	}
}

func benchmarkOpportunities(b *testing.B, subscribers int) {
	listener := listen(b)
	cfg := configFor(b, node.Feed{Name: "acme", Kind: "native", Target: "tcp://" + listener.Addr().String()})
	must(b, cfg.Feeds[0].TTL.Set("1h"))
	must(b, cfg.Feeds[0].MaxWait.Set("1h"))
	n := start(b, cfg)
	link, err := listener.Accept()
	must(b, err)
	defer link.Close()
	provider := &bookmakers{b: b, link: link}
	provider.list(n)

	var probed []string
	for game := range probes {
		probed = append(probed, fmt.Sprintf(`"acme:%d-0"`, game))
	}
	quotes := arrivals(subscribeRaw(b, n, `"markets":[`+strings.Join(probed, ",")+`]`), `"market":"acme:(\d+)-0"`)
	arbitrages := arrivals(subscribeRaw(b, n, `"view":"opportunities","kind":"arbitrage"`), `"market":"acme:(\d+)-0"`)
	// The others follow one game each, so that this process spends its time on the service and not on its clients.
	for i := 1; i < subscribers; i++ {
		arrivals(subscribeRaw(b, n, fmt.Sprintf(`"view":"opportunities","kind":"arbitrage","events":["%s"]`, provider.eventID(n, i))), `"market":"acme:(\d+)-0"`)
	}
	before := gatewayMetric(b, n, "comparisons_total")
	for b.Loop() {
		provider.update()
	}
	quoted, found := <-quotes, <-arbitrages
	if len(quoted) != probes || len(found) != probes {
		b.Fatalf("%d probes gave %d quotes and %d arbitrages", probes, len(quoted), len(found))
	}
	var lagMS []float64
	for game := range probes {
		lagMS = append(lagMS, found[game].Sub(quoted[game]).Seconds()*1000)
	}
	slices.Sort(lagMS)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(lagMS[probes/2], "median-ms")
	b.ReportMetric(lagMS[probes*99/100], "p99-ms")
	b.ReportMetric((gatewayMetric(b, n, "comparisons_total")-before)/(updatesPerMS*comparedForMS), "comparisons/update")
}

// bookmakers is a native provider with several of them.
type bookmakers struct {
	b    *testing.B
	link net.Conn
	seq  int
	out  []byte
}

func (p *bookmakers) add(kind, markets string) {
	p.out = fmt.Appendf(p.out, `{"type":%q,"seq":%d,"markets":[%s]}`+"\n", kind, p.seq, markets)
	p.seq++
}

func (p *bookmakers) flush() {
	_, err := p.link.Write(p.out)
	must(p.b, err)
	p.out = p.out[:0]
}

func (p *bookmakers) list(n *node.Node) {
	p.add("snapshot", "")
	for game := range comparedGames {
		var markets []string
		for book := range comparedBooks {
			markets = append(markets, fmt.Sprintf(`{"id":"%d-%d","bookmaker":"b%[2]d","market_type":"moneyline",`+
				`"event":{"id":"e%[1]d","sport":"tennis","home":"Home%[1]d","away":"Away%[1]d","start":4102444800000},`+
				`"selections":[{"id":"home","price":"1.9"},{"id":"away","price":"1.9"}]}`, game, book))
		}
		p.add("delta", strings.Join(markets, ","))
		if (game+1)%2000 == 0 {
			p.flush()
			for deadline := time.Now().Add(waitTimeout); int(gatewayMetric(p.b, n, "markets")) < (game+1)*(comparedBooks+1); time.Sleep(50 * time.Millisecond) {
				if time.Now().After(deadline) {
					p.b.Fatal("the markets did not arrive")
				}
			}
		}
	}
}

func (p *bookmakers) eventID(n *node.Node, game int) string {
	return regexp.MustCompile(`"event":\{"id":"([^"]+)`).FindStringSubmatch(fetchText(p.b, fmt.Sprintf("%s/v1/markets/acme:%d-0", n.URL(), game)))[1]
}

// update moves prices between 1.85 and 1.95, in the games that have no probe.
func (p *bookmakers) update() {
	rng := rand.New(rand.NewPCG(1, 1))
	began := time.Now()
	for ms := range comparedForMS {
		time.Sleep(time.Until(began.Add(time.Duration(ms) * time.Millisecond)))
		for i := range updatesPerMS {
			game, book, price := probes+rng.IntN(comparedGames-probes), rng.IntN(comparedBooks), 1850+rng.IntN(100)
			if ms%probeEveryMS == 0 && i == ms/probeEveryMS%updatesPerMS {
				game, book, price = ms/probeEveryMS, 0, 2200
			}
			p.add("delta", fmt.Sprintf(`{"id":"%d-%d","selections":[{"id":"home","price":"%d.%03d"}]}`, game, book, price/1000, price%1000))
		}
		p.flush()
	}
}

// subscribeRaw returns once the subscription is synced.
func subscribeRaw(b *testing.B, n *node.Node, keys string) *websocket.Conn {
	ws, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(n.URL(), "http")+"/v1/stream", nil)
	must(b, err)
	response.Body.Close()
	b.Cleanup(func() { ws.Close() })
	must(b, ws.WriteMessage(websocket.TextMessage, []byte(`{"op":"subscribe","id":"a",`+keys+`}`)))
	var frame bytes.Buffer
	for synced := 0; synced == 0; {
		synced = receive(b, ws, &frame, "synced")
	}
	must(b, ws.SetReadDeadline(time.Now().Add(5*time.Minute)))
	return ws
}

// arrivals gives the time at which each probe first shows in a frame, once all have.
func arrivals(ws *websocket.Conn, pattern string) <-chan map[int]time.Time {
	done, probe := make(chan map[int]time.Time, 1), regexp.MustCompile(pattern)
	go func() {
		times := map[int]time.Time{}
		defer func() { done <- times }()
		for len(times) < probes {
			_, frame, err := ws.ReadMessage()
			if err != nil {
				return
			}
			now := time.Now()
			for _, found := range probe.FindAllSubmatch(frame, -1) {
				if game, _ := strconv.Atoi(string(found[1])); times[game].IsZero() {
					times[game] = now
				}
			}
		}
	}()
	return done
}

func gatewayMetric(b *testing.B, n *node.Node, name string) float64 {
	found := regexp.MustCompile(`\noddspine_gateway_` + name + `\S* (\S+)`).FindStringSubmatch(fetchText(b, n.OpsURL()+"/metrics"))
	value, err := strconv.ParseFloat(found[1], 64)
	must(b, err)
	return value
}

func fetchText(b *testing.B, url string) string {
	request, err := http.NewRequestWithContext(bounded(b), http.MethodGet, url, nil)
	must(b, err)
	reply, err := http.DefaultClient.Do(request)
	must(b, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(b, err)
	return string(text)
}
