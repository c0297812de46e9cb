package shard

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	// censusTurn is how many markets the writer counts between two commits.
	censusTurn = 8192
	// censusPauseMS is the least time from the end of one survey to the start of a scrape's.
	censusPauseMS = 1000
	// scrapeTimeout is how long a scrape waits for a survey before it takes the last.
	scrapeTimeout = 250 * time.Millisecond
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

var (
	marketsMetric   = describe("oddspine_feed_markets", "A feed's own markets.", "feed", "status")
	canonicalMetric = describe("oddspine_feed_canonical_markets", "Canonical markets that follow a feed.", "feed", "status")
	suspendedMetric = describe("oddspine_feed_suspended_markets", "Suspended markets, each under all its reasons.", "feed", "reason")
	inSyncMetric    = describe("oddspine_feed_in_sync", "1 if no fault suspends any of a feed's streams.", "feed")
	silenceMetric   = describe("oddspine_feed_silence_seconds", "Age of the last sign of life of a live feed's quietest stream.", "feed")
	holdsMetric     = describe("oddspine_shard_holds", "Operators' holds in force.")
	surveyMetric    = describe("oddspine_shard_survey_age_seconds", "Age of the figures on markets, feeds and holds.")
	stallMetric     = describe("oddspine_shard_stall_seconds", "Time since the writer last finished a turn.")
)

// survey is what only the writer's goroutine can see. It does not change once it is complete.
type survey struct {
	// began and ended are uptimes.
	began, ended int64
	feeds        []engine.FeedStatus
	holds        int
	census       engine.Census
}

// surveyor has the writer make a survey when one is wanted, one at a time.
type surveyor struct {
	shard *Shard

	mu   sync.Mutex
	last *survey
	// running is closed when the survey under way ends, and nil if there is none.
	running chan struct{}
}

func (*surveyor) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		marketsMetric, canonicalMetric, suspendedMetric, inSyncMetric, silenceMetric, holdsMetric, surveyMetric, stallMetric,
	} {
		to <- desc
	}
}

func (v *surveyor) Collect(to chan<- prometheus.Metric) {
	mark := v.shard.Watermark()
	if mark.Term == 0 {
		return
	}
	wall, _ := v.shard.clock.read()
	gauges(to).set(stallMetric, seconds(wall-mark.Time))
	if found := v.newest(func(*survey) int64 { return censusPauseMS }); found != nil {
		gauges(to).set(surveyMetric, seconds(v.shard.clock.uptime()-found.began))
		gauges(to).set(holdsMetric, float64(found.holds))
		for i := range found.feeds {
			gauges(to).setFeed(found, &found.feeds[i])
		}
	}
}

// newest returns nil until a survey has been completed. It starts another if the last
// ended pauseMS ago.
func (v *surveyor) newest(pauseMS func(last *survey) int64) *survey {
	v.mu.Lock()
	start := v.running == nil && (v.last == nil || v.shard.clock.uptime()-v.last.ended >= pauseMS(v.last))
	if start {
		v.running = make(chan struct{})
	}
	running := v.running
	v.mu.Unlock()
	if start {
		v.advance(&survey{})
	}
	if running != nil {
		select {
		case <-running:
		case <-time.After(scrapeTimeout):
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.last
}

// advance queues the survey's next turn. Each queues the next, behind a commit.
func (v *surveyor) advance(found *survey) {
	e := v.shard.engine
	query(v.shard, "", func(uptime int64) bool {
		found.ended = uptime
		if found.feeds == nil {
			found.began = uptime
			found.feeds = e.Feeds(uptime)
			found.holds = len(e.Holds())
		}
		return e.Count(&found.census, censusTurn)
	}, func(complete bool, err error) {
		if err == nil && !complete {
			v.advance(found)
			return
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		if err == nil {
			v.last = found
		}
		close(v.running)
		v.running = nil
	})
}

type gauges chan<- prometheus.Metric

func (to gauges) set(desc *prometheus.Desc, value float64, labels ...string) {
	to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (to gauges) setFeed(found *survey, f *engine.FeedStatus) {
	var tally engine.Tally
	if counted := found.census.Feeds[f.Name]; counted != nil {
		tally = *counted
	}
	for _, status := range []market.Status{market.Open, market.Suspended, market.Closed} {
		to.set(marketsMetric, float64(tally.Markets[status]), f.Name, status.String())
		to.set(canonicalMetric, float64(tally.Canonical[status]), f.Name, status.String())
	}
	for reason := market.Reasons(1); reason.String() != ""; reason <<= 1 {
		markets := 0
		for reasons, n := range tally.Suspended {
			if reasons.Has(reason) {
				markets += n
			}
		}
		to.set(suspendedMetric, float64(markets), f.Name, reason.String())
	}
	to.set(inSyncMetric, inSync(f), f.Name)
	if !f.Recorded {
		to.set(silenceMetric, seconds(silenceMS(f, found.began)), f.Name)
	}
}

// current leaves out the streams whose links have ended while others carry on, such as
// a sport that is polled no more. Their markets still count as suspended.
func current(f *engine.FeedStatus) []engine.StreamStatus {
	linked := slices.DeleteFunc(slices.Clone(f.Streams), func(s engine.StreamStatus) bool { return !s.Linked })
	if len(linked) == 0 {
		return f.Streams
	}
	return linked
}

func inSync(f *engine.FeedStatus) float64 {
	faulty := func(s engine.StreamStatus) bool { return s.Reasons&^market.ReasonOperator != 0 }
	if len(f.Streams) == 0 && !f.Recorded || slices.ContainsFunc(current(f), faulty) {
		return 0
	}
	return 1
}

func silenceMS(f *engine.FeedStatus, uptime int64) (longest int64) {
	if len(f.Streams) == 0 {
		return uptime // It has never been reached.
	}
	for _, s := range current(f) {
		longest = max(longest, s.SilenceMS)
	}
	return longest
}

func seconds(ms int64) float64 { return float64(max(ms, 0)) / 1000 }
