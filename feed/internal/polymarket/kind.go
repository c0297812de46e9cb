// Package polymarket reads the market channel of Polymarket's order book, and finds
// and names its markets through the Gamma API.
//
// A market has two tokens whose books are one book seen from both sides. Each connection
// is a stream that the decoder numbers itself. What Polymarket's own epoch and seq count,
// where it sends them, is worked out from the frames.
package polymarket

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

const (
	socketURL = "wss://ws-subscriptions-clob.polymarket.com/ws/market"
	gammaURL  = "https://gamma-api.polymarket.com"
	// gammaPerSecond is a third of Gamma's tightest limit.
	gammaPerSecond = 10
	// maxAssets is the most that one connection can have and still get its books.
	maxAssets = 500
)

// A payload's Topic. A frame of the market channel has none, or topicUnchecked.
const (
	// topicUnchecked is a frame whose epoch and seq are to be ignored.
	topicUnchecked = "unchecked"
	// topicMarkets is a list of listings. Those that are not closed belong to the
	// payload's stream.
	topicMarkets = "markets"
	// topicPoll is a poll result, which ends a poll.
	topicPoll = "poll"
	// topicResults is the decoder's request for markets that are no longer listed.
	topicResults = "results"
)

// Kind describes Polymarket.
var Kind = adapter.Kind{
	Name:          "polymarket",
	NewDecoder:    func(recorded bool) feed.Decoder { return newDecoder(recorded) },
	Connect:       connect,
	Layout:        adapter.Columns,
	Detect:        detect,
	EventTime:     eventTime,
	RecordedTopic: frameTopic,
}

type config struct {
	slugs, tags               []string
	assetsPerLink, maxMarkets int
	frameTopic                string

	pollInterval, gammaMaxAge     time.Duration
	pingInterval, snapshotTimeout time.Duration
	// maxQuiet is how long a link may carry no prices before it must show, by
	// sending its books again, that it still can.
	maxQuiet time.Duration

	dialer link.Dialer
	logger *slog.Logger
}

func frameTopic(o *adapter.Options) string {
	if o.Choice("sequence", "check", "ignore") == "ignore" {
		return topicUnchecked
	}
	return ""
}

func readConfig(o *adapter.Options) config {
	c := config{
		slugs: o.List("slugs"), tags: o.List("tags"), frameTopic: frameTopic(o),
		assetsPerLink:   o.Int("assets_per_connection", 400, 1, maxAssets),
		maxMarkets:      o.Int("max_markets", 10_000, 1, 50_000),
		pollInterval:    o.Duration("poll_interval", 30*time.Second, 50*time.Millisecond, time.Hour),
		pingInterval:    o.Duration("ping_interval", 10*time.Second, 50*time.Millisecond, 30*time.Second),
		snapshotTimeout: o.Duration("snapshot_timeout", 10*time.Second, 100*time.Millisecond, time.Minute),
	}
	c.gammaMaxAge = o.Duration("gamma_max_age", max(4*c.pollInterval, time.Minute), 100*time.Millisecond, 24*time.Hour)
	if c.gammaMaxAge < 2*c.pollInterval {
		o.Fail("gamma_max_age", fmt.Sprintf("must be at least twice poll_interval, which is %s", c.pollInterval))
	}
	return c
}

func connect(c adapter.Config) (adapter.Live, error) {
	cfg := readConfig(c.Options)
	base := c.Options.URL("gamma_url", gammaURL, "https", "http")
	target, err := link.ParseTarget(cmp.Or(c.Target, socketURL), "wss", "ws")
	if err != nil {
		return adapter.Live{}, err
	}
	if len(cfg.slugs)+len(cfg.tags) == 0 {
		return adapter.Live{}, errors.New("no markets are chosen: give tags, such as nba, or the slugs of events or markets")
	}
	ttl := cmp.Or(c.TTL, cfg.pingInterval*5/2)
	cfg.maxQuiet = ttl * 3 / 5
	cfg.logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	cfg.dialer = link.Dialer{Target: target, TLS: c.TLS, MaxMessageBytes: c.MaxMessageBytes}
	api := rest.New(rest.Config{Base: base, PerSecond: gammaPerSecond, MaxBodyBytes: c.MaxMessageBytes, TLS: c.TLS, Secrets: c.Secrets})
	return adapter.Live{Connection: newConnection(cfg, &gamma{api: api}), Target: target.String(), TTL: ttl}, nil
}
