package oddsapi

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
)

// The topics that are not that of a reply with odds.
const (
	// creditTopic is that of a charge, and of the request that answers it.
	creditTopic = "credit"
	// endTopic says that a scope is polled no more.
	endTopic = "end"
	// scoresTopic is that of a sport's scores.
	scoresTopic = "scores"
)

func recordedTopic(o *adapter.Options) string {
	return replyTopic(statedFormat(o), readAgeLimits(o, ageLimits{}))
}

// servedTopic gives a recording the age limits of a live feed with the default interval.
func servedTopic(o *adapter.Options) string {
	return replyTopic(statedFormat(o), readAgeLimits(o, defaultAgeLimits(defaultTTL(defaultInterval))))
}

func statedFormat(o *adapter.Options) string {
	if o.Text("odds_format", "") == "" {
		return ""
	}
	return o.Choice("odds_format", "decimal", "american")
}

// replyTopic tells the decoder what a reply does not state. An empty format is inferred.
func replyTopic(format string, limits ageLimits) string {
	ms := func(d time.Duration) []string { return []string{strconv.FormatInt(d.Milliseconds(), 10)} }
	return url.Values{
		"odds_format": {format}, "max_age_ms": ms(limits.game), "outright_max_age_ms": ms(limits.outright), "in_play_max_age_ms": ms(limits.inPlay),
	}.Encode()
}

// readTopic takes what it cannot read as not stated.
func readTopic(topic string) (format string, limits ageLimits) {
	values, _ := url.ParseQuery(topic)
	read := func(key string) time.Duration {
		ms, _ := strconv.ParseInt(values.Get(key), 10, 64)
		return time.Duration(ms) * time.Millisecond
	}
	limits.game = read("max_age_ms")
	limits.outright = cmp.Or(read("outright_max_age_ms"), limits.game)
	limits.inPlay = read("in_play_max_age_ms")
	return values.Get("odds_format"), limits
}
