package oddsapi

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

const (
	defaultTarget = "https://api.the-odds-api.com"
	// callsPerSecond stays clear of the provider's 30.
	callsPerSecond = 20
	// upcoming is the sport that stands for the next games of all.
	upcoming        = "upcoming"
	maxList         = 200
	defaultInterval = time.Minute
	outrights       = "outrights"
	scoresCost      = 1
)

var featuredMarkets = []string{"h2h", "spreads", "totals", outrights}

type config struct {
	key, format         string
	sports              []sport
	regions, bookmakers []string
	propEvents          int
	propWindow          time.Duration
	budget              budget
	// interval is the one asked for, or a longer one that the budget allows.
	interval time.Duration
	limits   ageLimits
}

// sport is what to poll of one.
type sport struct {
	key            string
	markets, props []string
	scores         bool
}

// fitted leaves out what the provider would refuse. A sport of futures has outrights and nothing else.
func (s sport) fitted(hasOutrights bool) sport {
	if hasOutrights {
		return sport{key: s.key, markets: []string{outrights}}
	}
	if len(s.markets) > 1 && s.key != upcoming {
		s.markets = slices.DeleteFunc(slices.Clone(s.markets), func(key string) bool { return key == outrights })
	}
	return s
}

// defaultTTL is a little over two polls, so that one slow reply suspends nothing.
func defaultTTL(interval time.Duration) time.Duration {
	return 2*interval + min(max(interval/4, time.Second), 15*time.Second)
}

func connect(c adapter.Config) (adapter.Live, error) {
	cfg := readConfig(c.Options)
	ttl := cmp.Or(c.TTL, defaultTTL(cfg.interval))
	cfg.limits = readAgeLimits(c.Options, defaultAgeLimits(ttl))
	target, err := link.ParseTarget(cmp.Or(c.Target, defaultTarget), "https", "http")
	if err != nil {
		return adapter.Live{}, err
	}
	client := rest.New(rest.Config{
		Base: target, PerSecond: callsPerSecond, MaxBodyBytes: c.MaxMessageBytes, TLS: c.TLS, Secrets: c.Secrets,
	})
	return adapter.Live{Target: target.String(), TTL: ttl, Connection: &connection{
		config: cfg, api: api{client, cfg.key, c.Secrets}, ttl: ttl, topic: replyTopic(cfg.format, cfg.limits), logger: c.Logger,
	}}, nil
}

func readList(o *adapter.Options, key string, fallback ...string) []string {
	items := o.List(key)
	if len(items) > maxList {
		o.Fail(key, fmt.Sprintf("it has more than %d entries", maxList))
	}
	if items == nil {
		return fallback
	}
	return items[:min(len(items), maxList)]
}

func readConfig(o *adapter.Options) config {
	c := config{
		key: o.Secret("api_key"), format: o.Choice("odds_format", "decimal", "american"),
		sports: readSports(o), regions: readList(o, "regions", "us"), bookmakers: readList(o, "bookmakers"),
		propEvents: o.Int("prop_events", 5, 1, 100),
		propWindow: o.Duration("prop_window", 24*time.Hour, 0, month),
		interval:   o.Duration("interval", defaultInterval, 50*time.Millisecond, 24*time.Hour),
	}
	if len(c.bookmakers) > 0 && len(o.List("regions")) > 0 {
		o.Fail("bookmakers", "give it or regions, not both")
	}
	roundCost := c.roundCost()
	credits := o.Int("monthly_credits", 0, 1, 1<<30)
	switch least := (reserveRounds + 1) * roundCost; {
	case o.Text("monthly_credits", "") == "":
		o.Fail("monthly_credits", "is missing: say how many of your plan's credits this feed may spend")
	case credits >= least:
		c.budget = newBudget(credits, roundCost)
		c.interval = max(c.interval, c.budget.interval(roundCost))
	case credits > 0:
		o.Fail("monthly_credits", fmt.Sprintf("one round of polls costs %d, so it must be at least %d", roundCost, least))
	}
	return c
}

// readSports refuses, among other things, scopes that overlap: each would find the other's
// markets absent.
func readSports(o *adapter.Options) (sports []sport) {
	keys := readList(o, "sports")
	if len(keys) == 0 {
		o.Fail("sports", "is missing: list sport keys, such as soccer_epl")
	}
	markets := readMarketKeys(o, "markets", keys)
	props := readMarketKeys(o, "props", keys)
	scores := o.Bool("scores", false)
	if slices.Contains(keys, upcoming) && (len(keys)+len(props) > 1 || scores) {
		o.Fail("sports", "upcoming goes with no other sport, and with no props or scores")
	}
	for _, key := range keys {
		s := sport{key: key, markets: markets[key], props: props[key], scores: scores}
		if len(s.markets) == 0 {
			s.markets = []string{"h2h"}
		}
		sports = append(sports, s)
	}
	return sports
}

// readMarketKeys returns the keys for each sport. An entry is KEY for all sports, or SPORT/KEY for one.
func readMarketKeys(o *adapter.Options, option string, sports []string) map[string][]string {
	bySport := map[string][]string{}
	for _, entry := range readList(o, option) {
		only, key, limited := strings.Cut(entry, "/")
		if !limited {
			key = entry
		}
		switch {
		case limited && (key == "" || !slices.Contains(sports, only)):
			o.Fail(option, fmt.Sprintf("%.80q is not SPORT/KEY with a sport that is listed under sports", entry))
		case option == "markets" && !slices.Contains(featuredMarkets, key):
			o.Fail(option, fmt.Sprintf("%.40q is none of %s: list any other under props", key, strings.Join(featuredMarkets, ", ")))
		case option == "props" && slices.Contains(featuredMarkets, strings.TrimSuffix(key, "_lay")):
			o.Fail(option, fmt.Sprintf("%.40q belongs under markets", key))
		}
		for _, sport := range sports {
			if (!limited || sport == only) && !slices.Contains(bySport[sport], key) {
				bySport[sport] = append(bySport[sport], key)
			}
		}
	}
	return bySport
}

// roundCost returns the most credits that one poll of every scope takes.
func (c *config) roundCost() (cost int) {
	for _, s := range c.sports {
		cost += c.cost(s.markets) + c.propEvents*c.cost(s.props)
		if s.scores {
			cost += scoresCost
		}
	}
	return cost
}

// cost returns the most credits that one call for some markets takes.
func (c *config) cost(markets []string) int {
	if len(c.bookmakers) > 0 {
		return len(markets) * ((len(c.bookmakers) + 9) / 10)
	}
	return len(markets) * len(c.regions)
}

func (c *config) query(markets []string) url.Values {
	query := url.Values{
		"markets": {strings.Join(markets, ",")}, "oddsFormat": {c.format}, "includeLinks": {"true"}, "includeBetLimits": {"true"},
	}
	if len(c.bookmakers) > 0 {
		query.Set("bookmakers", strings.Join(c.bookmakers, ","))
	} else {
		query.Set("regions", strings.Join(c.regions, ","))
	}
	return query
}
