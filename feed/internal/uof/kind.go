// Package uof reads Sportradar's Unified Odds Feed: XML from an AMQP broker, with
// names and recovery from a REST API.
//
// Each producer is a stream. The feed has no sequence numbers, so the decoder numbers
// messages itself, follows the producers' alives, and decides on each recovery. That
// way the checkpoint and the spent quota are committed with the prices that they cover,
// and the connection only makes the calls that it is asked for.
package uof

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

// Kind describes the Unified Odds Feed.
var Kind = adapter.Kind{
	Name:       "uof",
	NewDecoder: newDecoder,
	Connect:    connect,
	Layout:     adapter.WholeFile,
	Detect:     detect,
	EventTime:  eventTime,
}

// recoveriesPerSecond is far above what the quotas let through for long.
const recoveriesPerSecond = 10

var environments = map[string]struct{ api, broker string }{
	"production":  {"api.betradar.com", "mq.betradar.com"},
	"integration": {"stgapi.betradar.com", "stgmq.betradar.com"},
	"replay":      {"stgapi.betradar.com", "replaymq.betradar.com"},
}

var languageCode = regexp.MustCompile(`^[a-z]{2,3}$`)

func connect(cfg adapter.Config) (adapter.Live, error) {
	o := cfg.Options
	environment := o.Choice("environment", "production", "integration", "replay")
	hosts := environments[environment]
	c := &connection{
		cfg: cfg, token: o.Secret("access_token"), producers: o.List("producers"), language: o.Text("language", "en"),
		node:  o.Int("node_id", 0, 1, math.MaxInt32),
		alive: o.Duration("alive_interval", 10*time.Second, 100*time.Millisecond, time.Minute),
		pace:  o.Duration("recovery_interval", 30*time.Second, 100*time.Millisecond, time.Hour),
		quota: o.Choice("recovery_quota", quotaPerProducer, quotaPerAccount), replay: environment == "replay",
	}
	api := rest.Config{
		Base:      o.URL("api_url", "https://"+hosts.api+"/v1", "https", "http"),
		PerSecond: float64(o.Int("requests_per_second", 20, 1, 1000)),
		TLS:       cfg.TLS, Secrets: cfg.Secrets, MaxBodyBytes: cfg.MaxMessageBytes, FollowRedirects: true,
	}
	// Apart, so that neither a queue of fixtures nor their failures hold up a recovery.
	c.namesAPI = rest.New(api)
	api.PerSecond = recoveriesPerSecond
	c.controlAPI = rest.New(api)
	c.checkOptions()

	var err error
	if c.broker, err = link.ParseTarget(cmp.Or(cfg.Target, "amqps://"+hosts.broker+":5671"), "amqps", "amqp"); err != nil {
		return adapter.Live{}, err
	}
	if u := c.broker.Resolve(nil, nil); u.User != nil || u.RawQuery != "" || len(u.Path) > 1 {
		return adapter.Live{}, errors.New("the target takes only the broker's host and port: the user is access_token, and the API names the virtual host")
	}
	c.ttl = cmp.Or(cfg.TTL, missedAlives*c.alive+c.alive/5)
	return adapter.Live{Connection: c, Target: c.broker.String(), TTL: c.ttl}, nil
}

func (c *connection) checkOptions() {
	o := c.cfg.Options
	if c.cfg.Target != "" && o.Text("api_url", "") == "" {
		o.Fail("api_url", "is needed with a target, so that the token goes to the API that belongs to that broker")
	}
	if !languageCode.MatchString(c.language) {
		o.Fail("language", fmt.Sprintf("%.40q is not a code such as en", c.language))
	}
	for _, id := range c.producers {
		if n, _ := integer(id); n <= 0 || streamOf(n) != id {
			o.Fail("producers", fmt.Sprintf("%.40q is not a producer's number, such as 1 for live odds or 3 for pre-match", id))
		}
	}
}
