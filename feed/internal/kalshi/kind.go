// Package kalshi reads Kalshi's Trade API v2: order books and lifecycle events from
// its WebSocket, and markets, names and the exchange's status from REST.
//
// One link carries one book subscription, whose sequence numbers are the stream's.
// Sizes change by difference and there is no checksum, so after any doubt a market
// waits for a snapshot of its own.
package kalshi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

const (
	defaultTarget = "wss://external-api-ws.kalshi.com/trade-api/ws/v2"
	// defaultTTL is a little over two of Kalshi's pings.
	defaultTTL = 25 * time.Second
	// statusPerSecond is enough for the shortest status_interval.
	statusPerSecond = 10
)

// The topics of payloads and requests.
const (
	// A frame's topic says how its no side is priced. In a recording it may be empty.
	topicYesPriced = "use_yes_price=true"
	topicNoPriced  = "use_yes_price=false"
	topicPing      = "ping"
	topicStatus    = "status"
	// The replies between topicPoll and topicPolled name every market that we follow. The latter's
	// data is partialPoll if some could not be listed.
	topicPoll   = "poll"
	topicPolled = "polled"
	// topicListing is a page of a series' events, and topicReply any other reply of
	// a poll. The latter may go on with a space and the only tickers to take from it.
	topicListing = "listing"
	topicReply   = "reply"
	// topicResults asks for, and brings, the results of markets that we no longer follow.
	topicResults = "results"
	// topicLateResults asks for the results of markets that have been dropped.
	topicLateResults = "late"
	// topicPollSoon asks for a poll once REST has had time to catch up.
	topicPollSoon = "soon"

	partialPoll = "partial"
)

// withAge marks the topic of a reply that lay in a cache, as in "reply@15000 A,B".
func withAge(topic string, age time.Duration) string {
	if age <= 0 {
		return topic
	}
	name, only, _ := strings.Cut(topic, " ")
	return strings.TrimSpace(fmt.Sprintf("%s@%d %s", name, age.Milliseconds(), only))
}

// readTopic takes apart what withAge returns.
func readTopic(topic string) (name string, ageMS int64, only string) {
	name, only, _ = strings.Cut(topic, " ")
	if name, age, aged := strings.Cut(name, "@"); aged {
		ageMS, _ = strconv.ParseInt(age, 10, 64) // We wrote it.
		return name, ageMS, only
	}
	return name, 0, only
}

// Kind describes Kalshi.
var Kind = adapter.Kind{
	Name:       "kalshi",
	NewDecoder: func(recorded bool) feed.Decoder { return newDecoder(recorded) },
	Connect:    connect,
	Layout:     adapter.Columns,
	Detect:     detect,
	EventTime:  eventTime,
	RecordedTopic: func(o *adapter.Options) string {
		if o.Text("use_yes_price", "") == "" {
			return ""
		}
		return pricingTopic(o.Bool("use_yes_price", true))
	},
}

func pricingTopic(yesPriced bool) string {
	if yesPriced {
		return topicYesPriced
	}
	return topicNoPriced
}

func connect(c adapter.Config) (adapter.Live, error) {
	o := c.Options
	ttl := cmp.Or(c.TTL, defaultTTL)
	target, targetErr := link.ParseTarget(cmp.Or(c.Target, defaultTarget), "wss", "ws")
	if targetErr != nil {
		// The options are still read, so that the error is not hidden by an unknown key.
		target, _ = link.ParseTarget(defaultTarget, "wss")
	}
	api := rest.Config{
		Base: o.URL("rest_url", restURL(target), "https", "http"), PerSecond: float64(o.Int("rest_rate", 10, 1, 1000)),
		MaxBodyBytes: c.MaxMessageBytes, TLS: c.TLS, Secrets: c.Secrets,
	}
	// The status has a client of its own, so that it waits for no listing.
	status := api
	status.PerSecond = statusPerSecond
	status.Timeout = 5 * time.Second
	conn := &connection{
		dialer: link.Dialer{Target: target, TLS: c.TLS, MaxMessageBytes: c.MaxMessageBytes, Silence: 2 * ttl},
		signer: readSigner(o), filter: readFilter(o), logger: c.Logger, ttl: ttl,
		api: rest.New(api), status: rest.New(status), yesPriced: o.Bool("use_yes_price", true),
		pollEvery:   o.Duration("poll_interval", time.Minute, 100*time.Millisecond, time.Hour),
		statusEvery: o.Duration("status_interval", 2*time.Second, 100*time.Millisecond, time.Minute),
	}
	if targetErr == nil && conn.filter.isEmpty() {
		return adapter.Live{}, errors.New("say which markets to follow with series, events or tickers, as in series: KXMLBGAME")
	}
	return adapter.Live{Connection: conn, Target: target.String(), TTL: ttl}, targetErr
}

// restURL returns the REST API that goes with a WebSocket, so that a demo target
// is never paired with production's markets.
func restURL(target link.Target) string {
	socket := target.Resolve(nil, nil)
	return (&url.URL{
		Scheme: strings.Replace(socket.Scheme, "ws", "http", 1), Path: "/trade-api/v2",
		Host: strings.Replace(socket.Host, "external-api-ws.", "external-api.", 1),
	}).String()
}

const maxTickerBytes = 200

func validTicker(ticker string) bool {
	return ticker != "" && len(ticker) <= maxTickerBytes &&
		!strings.ContainsFunc(ticker, func(r rune) bool { return r <= ' ' || r > '~' || r == ',' })
}
