package canonical

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// mainLines has, for each spread or total of an event, the markets of those lines that some source has as its main one.
type mainLines map[string][]*Market

// countMainVotes counts the sources that have the market as their main line and still offer it.
func (c *Market) countMainVotes() (votes int32) {
	for _, s := range c.sources {
		if lead := s.lead(); lead != nil && lead.Quote().Main && !lead.Quote().Reasons.Has(market.ReasonAbsent) {
			votes++
		}
	}
	return votes
}

// recount brings a market's votes up to date. If they have changed, it returns its family.
func (lines mainLines) recount(c *Market) (family string) {
	q := &c.load().Quote
	if q.Line == "" || shape.IsAlone(q.Market) {
		return ""
	}
	before := c.mainVotes
	c.mainVotes = c.countMainVotes()
	if c.mainVotes == before {
		return ""
	}
	family = shape.Family(q.Market, q.Line)
	if before == 0 {
		lines[family] = append(lines[family], c)
	}
	return family
}

// electMainLines marks the main line of each spread and total whose sources this step has changed.
func (set *Set) electMainLines() {
	var families []string
	for _, c := range set.touched {
		if ch := &c.working.change; ch.rebuild || ch.review {
			if family := set.mainLines.recount(c); family != "" {
				families = append(families, family)
			}
		}
	}
	slices.Sort(families)
	for _, family := range slices.Compact(families) {
		set.mainLines.elect(family)
	}
}

// elect leaves a tie with the line that is the main one now.
func (lines mainLines) elect(family string) {
	standing := func(c *Market) int32 {
		if c.load().Quote.Main {
			return 2*c.mainVotes + 1
		}
		return 2 * c.mainVotes
	}
	winner := slices.MinFunc(lines[family], func(a, b *Market) int { return cmp.Or(cmp.Compare(standing(b), standing(a)), compareIDs(a, b)) })
	for _, c := range lines[family] {
		c.setMain(c == winner && c.mainVotes > 0)
	}
	lines[family] = slices.DeleteFunc(lines[family], func(c *Market) bool { return c.mainVotes == 0 })
	if len(lines[family]) == 0 {
		delete(lines, family)
	}
}

func (c *Market) setMain(isMain bool) {
	if q := &c.load().Quote; q.Main != isMain {
		q.Main = isMain
		ch := c.touch()
		ch.Whole = true
		ch.Reclassified = true
	}
}
