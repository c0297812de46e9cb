package betfair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
)

// reportMissing says what an image lacks of what was subscribed to. To Betfair, a filter that
// matches nothing is no error.
func (s *stream) reportMissing(m *message) {
	const maxNamed = 10
	ids := s.Expected
	eventTypeIDs := s.ExpectedSports
	s.Expected = nil
	s.ExpectedSports = nil
	if m.changeType != image {
		return
	}
	e := m.envelope
	ids = unlisted(ids, e.Markets)
	switch {
	case len(ids) > 0:
		e.Remark = fmt.Sprintf("Betfair has sent nothing for %d of the market_ids, which may be wrong, closed or filtered out: %s",
			len(ids), strings.Join(ids[:min(len(ids), maxNamed)], ", "))
	case len(e.Markets) == 0:
		e.Remark = "no market matches the feed's filters yet"
	}
	if e.Remark != "" {
		e.Report.Omit("filter_without_markets", e.Remark)
		return
	}
	for _, id := range eventTypeIDs {
		name := sport([]byte(id))
		if !slices.ContainsFunc(e.Markets, func(c feed.MarketChange) bool { return c.Details != nil && c.Details.Sport.Value == name }) {
			e.Report.Omit("filter_without_markets", fmt.Sprintf("no market of %.40s matches the feed's filters yet: check sports", name))
		}
	}
}

func unlisted(ids []string, markets []feed.MarketChange) []string {
	listed := make(map[string]bool, len(markets))
	for i := range markets {
		listed[string(markets[i].ID)] = true
	}
	return slices.DeleteFunc(ids, func(id string) bool { return listed[id] })
}
