package uof

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
)

// marketNamer names one market, and notes what it lacks to do that well.
type marketNamer struct {
	*state
	urn        string
	fixture    *fixture
	specifiers map[string]string
	// described is the market's description, and variant that of its variant.
	described, variant description
	// variantKey is empty for a market that has no variant.
	variantKey string
	lacks      []string
}

func (d *decoder) marketNamer(id string) *marketNamer {
	urn, number, specifiers := splitID(id)
	n := &marketNamer{state: &d.state, urn: urn, fixture: d.fixtures.Get(urn), specifiers: map[string]string{}}
	for pair := range strings.SplitSeq(specifiers, "|") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			n.specifiers[name] = value
		}
	}
	if n.fixture == nil {
		n.fixture = &fixture{}
		n.lack(ofFixture, urn)
	}
	described := d.descriptions.Get(number)
	if described == nil {
		return n
	}
	n.described = *described
	if name := n.specifiers["variant"]; name != "" {
		n.variantKey = number + "/" + name
		if variant := cmp.Or(d.variants.Get(n.variantKey), d.variants.Get(name)); variant != nil {
			n.variant = *variant
		} else {
			n.lack(ofVariant, n.variantKey)
		}
	}
	return n
}

func (n *marketNamer) lack(kind, id string) {
	if resource := resourceOf(kind, id); len(n.lacks) < maxOutcomes && !slices.Contains(n.lacks, resource) {
		n.lacks = append(n.lacks, resource)
	}
}

// describe adds to c all that is known of a market but its prices and results, and
// asks for what is missing.
func (d *decoder) describe(c *feed.MarketChange, k *market) {
	n := d.marketNamer(k.id)
	r := d.records.Get(k.id)
	e := d.events.Get(n.urn)
	f := n.fixture
	sport := cmp.Or(e.Sport, f.Sport)
	_, number, _ := splitID(k.id)
	kind, line := marketType(sport, number, n.specifiers)
	c.InPlay = feed.Some(e.Stage == inPlay)
	c.Details = &feed.MarketDetails{
		Name: feed.Some(n.expand(cmp.Or(n.variant.Name, n.described.Name))), Type: feed.Some(kind), Line: feed.Some(line),
		Certainty: feed.Some(r.Certainty), Cancels: feed.Some(r.standingCancels()),
		EventID: feed.Some(n.urn), EventName: feed.Some(f.title()), Sport: feed.Some(sportName(sport, f.SportName)),
		League: feed.Some(f.League), Home: feed.Some(f.Home), Away: feed.Some(f.Away),
		Start: feed.Some(d.startOf(e)), Date: feed.Some(f.Date), Score: feed.Some(e.Score),
	}
	c.Details.Main = feed.Some(k.Main)
	// The sport may come only with the fixture, and decides some markets.
	if !n.describeBet(c.Details, number) && !r.Unclassified && (sport != 0 || f.SportName != "" || !isListedBet(number)) {
		d.records.Edit(k.id).Unclassified = true
		d.omit(unclassifiedMarket, strings.TrimSpace(k.id+" "+c.Details.Name.Value))
	}
	for _, id := range r.Outcomes {
		if name := n.outcome(id); name != "" {
			s := c.AddSelection()
			s.ID = append(s.ID, id...)
			s.Name = feed.Some(name)
		} else if n.variantKey != "" && profileFolder(id) == "" {
			n.lack(ofVariant, n.variantKey) // It has gained an outcome since it was fetched.
		}
	}
	if slices.Equal(r.Lacks, n.lacks) {
		return
	}
	for _, resource := range n.lacks {
		if d.waiting[resource] == nil {
			d.askForNames(resource, k)
		}
	}
	d.fileLacks(k.id, r, false)
	d.records.Edit(k.id).Lacks = n.lacks
	d.fileLacks(k.id, r, true)
}

func (n *marketNamer) outcome(id string) string {
	if template := cmp.Or(n.variant.Outcomes[id], n.described.Outcomes[id]); template != "" {
		if n.described.Flex {
			template = addScores(template, n.specifiers["score"])
		}
		return n.expand(template)
	}
	var names []string
	for urn := range strings.SplitSeq(id, ",") {
		names = append(names, n.person(urn))
	}
	if slices.Contains(names, "") {
		return ""
	}
	return clip(strings.Join(names, ", "))
}

// person returns the name of a player or competitor, or "".
func (n *marketNamer) person(urn string) string {
	if i := slices.IndexFunc(n.fixture.Competitors, func(c named) bool { return c.ID == urn }); i >= 0 {
		return n.fixture.Competitors[i].Name
	}
	if p := n.profiles.Get(urn); p != nil {
		return p.Name
	}
	if profileFolder(urn) != "" {
		n.lack(ofProfile, urn)
	}
	return ""
}

// profileFolder returns where the API keeps a URN's profile, or "" if it has none.
func profileFolder(urn string) string {
	if parts := strings.Split(urn, ":"); len(parts) == 3 && (parts[1] == "player" || parts[1] == "competitor") {
		return parts[1] + "s"
	}
	return ""
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxNameBytes)], "")
}
