package betfair

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

// Kind describes Betfair's Exchange Stream API.
var Kind = adapter.Kind{
	Name:          "betfair",
	NewDecoder:    func(recorded bool) feed.Decoder { return NewDecoder(recorded) },
	Connect:       connect,
	Detect:        Detect,
	EventTime:     EventTime,
	StreamPerFile: true,
	RecordedTopic: recordedTopic,
}

// The topics of what a connection delivers beside the stream's own lines.
const (
	// subscriptionTopic comes before each subscription, with a subscribing.
	subscriptionTopic = "subscription"
	// catalogueTopic has a reply of listMarketCatalogue, and is also what asks for one.
	catalogueTopic = "catalogue"
)

// virtualTopic marks the lines of a recording whose virtual prices are served first.
const virtualTopic = "virtual_prices"

func recordedTopic(o *adapter.Options) string {
	if o.Bool("virtual_prices", false) {
		return virtualTopic
	}
	return ""
}
