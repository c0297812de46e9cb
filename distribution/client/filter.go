package client

import (
	"maps"
	"net/url"
	"strconv"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// Filter picks markets. The zero Filter picks all.
type Filter struct {
	// A market is picked if any of these four lists names it, or if all are
	// empty. Events holds Oddspine's IDs or the providers'.
	Markets, Events, Sports, Feeds []string

	// Each of the rest, unless empty or nil, narrows that choice.
	MarketTypes, Leagues []string
	InPlay, Canonical    *bool
	// Bookmakers has entries FEED or FEED/BOOKMAKER. In Periods, "full_time" is the whole game.
	Bookmakers, Stats, Periods []string
	Main                       *bool
}

// matcher shares no memory with f, so the caller may go on to change that.
func (f *Filter) matcher() protocol.Matcher {
	where := protocol.Where{
		MarketTypes: f.MarketTypes, Leagues: f.Leagues, Bookmakers: f.Bookmakers, Stats: f.Stats, Periods: f.Periods,
		InPlay: copyFlag(f.InPlay), Canonical: copyFlag(f.Canonical), Main: copyFlag(f.Main),
	}
	return protocol.Filter{Markets: f.Markets, Events: f.Events, Sports: f.Sports, Feeds: f.Feeds, Where: where}.Matcher()
}

func copyFlag(flag *bool) *bool {
	if flag == nil {
		return nil
	}
	return new(*flag)
}

// narrow adds as much of m to a list's query as that can say. Its parameters
// all narrow each other, whereas a filter's first four lists add up.
func narrow(query url.Values, m *protocol.Matcher) {
	named := len(m.Markets) + len(m.Events) + len(m.Sports) + len(m.Feeds)
	for key, list := range map[string][]string{"event": m.Events, "sport": m.Sports, "feed": m.Feeds} {
		if len(list) == named {
			query[key] = list
		}
	}
	w := &m.Where
	maps.Copy(query, url.Values{
		"market_type": w.MarketTypes, "league": w.Leagues, "bookmaker": w.Bookmakers, "stat": w.Stats, "period": w.Periods,
	})
	for key, flag := range map[string]*bool{"in_play": w.InPlay, "canonical": w.Canonical, "main": w.Main} {
		if flag != nil {
			query.Set(key, strconv.FormatBool(*flag))
		}
	}
}
