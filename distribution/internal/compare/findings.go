package compare

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// comparisonSlack is that of a comparison, which every move changes. A larger move can use up a bookmaker's margin.
const comparisonSlack = 0.02

// Report gives a market's messages in the settings' view. It takes the findings that it gave for the market before.
func (c *Comparer) Report(canonical *market.Quote, quotes []*market.Quote, now time.Time, before []protocol.Finding) protocol.Report {
	a := c.Analyze(canonical, quotes, now)
	if c.settings.View == protocol.ViewCompare {
		return protocol.Report{Findings: []protocol.Finding{a.comparison()}, StaleAt: a.StaleAt(), Slack: comparisonSlack}
	}
	var findings []protocol.Finding
	for _, o := range a.Opportunities() {
		i, lasts := slices.BinarySearchFunc(before, o.ID, func(f protocol.Finding, id string) int { return strings.Compare(f.ID, id) })
		if lasts {
			o.Since = before[i].Since
		}
		findings = append(findings, findingOf(&o))
	}
	return protocol.Report{Findings: findings, StaleAt: a.StaleAt(), Slack: a.slack}
}

func (a *Analysis) comparison() protocol.Finding {
	state := pack.Bool(strconv.AppendUint(nil, a.canonical.Revision, 10), a.now.UnixMilli() < a.canonical.ExpiresAt)
	for _, s := range a.sources {
		state = pack.Bool(state, s.Usable)
		for _, q := range s.quotes {
			state = strconv.AppendUint(pack.Text(state, q.Market), q.Revision, 10)
		}
	}
	message, _ := json.Marshal(struct { // Nothing in it can fail.
		Type string `json:"type"`
		ID   string `json:"id"`
		*Market
		client.Life
	}{protocol.TypeComparison, a.canonical.Market, a.Market(), lifeOf(a.sources)})
	return protocol.Finding{ID: strings.Clone(a.canonical.Market), Digest: xxhash.Sum64(state), Message: message}
}

func findingOf(o *client.Opportunity) protocol.Finding {
	expiresAt := o.ExpiresAt
	o.ExpiresAt = 0
	message, _ := json.Marshal(struct { // Nothing in it can fail.
		Type string `json:"type"`
		*client.Opportunity
	}{protocol.TypeOpportunity, o})
	digest := xxhash.Sum64(message)
	message = strconv.AppendInt(append(message[:len(message)-1], `,"expires_at":`...), expiresAt, 10)
	return protocol.Finding{ID: o.ID, Since: o.Since, Digest: digest, Message: append(message, '}')}
}
