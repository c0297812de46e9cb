package shape

import (
	"fmt"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/internal/slug"
)

const unnamedRunners = "its runners have no names"

// IsList reports whether markets of a type list runners, and so may leave some out.
func IsList(marketType string) bool {
	kind, _ := TypeOf(marketType)
	return kind == catalog.Outright
}

// HasRunners reports whether markets of a type say who runs in their event.
func HasRunners(marketType string) bool {
	kind, _ := TypeOf(marketType)
	return kind == catalog.Outright || kind == catalog.RunnerToWin
}

// Runners returns the names that a listing gives the runners of its event, or none if it asks
// something else than who wins that.
func Runners(event *fixture.Fixture, l *Listing) (runners []string) {
	switch kind, _ := TypeOf(l.Type); {
	case kind == catalog.RunnerToWin:
		return []string{l.Participant}
	case kind != catalog.Outright || l.Winners > 1 || len(fixture.Read(event, nil).Question(l.Name)) > 0:
		return nil
	}
	for _, s := range l.Selections {
		runners = append(runners, s.Name)
	}
	return runners
}

func (b *builder) outright() (doubt string) {
	l := b.listing
	b.Partial = b.Type == catalog.RunnerToWin
	b.Type = catalog.Outright
	b.Name = "Winner"
	id := catalog.Outright
	if question := b.Source.Question(l.Name); len(question) > 0 && !b.Partial {
		id += "." + slug.Unique(strings.Join(question, " "))
		b.Name = l.Name
	}
	for _, qualifier := range []string{b.Stat, b.Period} {
		if qualifier != "" {
			id += ":" + slug.Unique(qualifier)
		}
	}
	b.Market = b.ID + ":" + id
	b.Keys = make([]string, len(l.Selections))
	if b.Partial {
		return b.assignRunner()
	}
	seen := map[string]bool{}
	for i, s := range l.Selections {
		key := b.Source.RunnerKey(s.Name)
		if key == "" {
			continue
		}
		if seen[key] {
			return fmt.Sprintf("two runners are named like %q", s.Name)
		}
		seen[key] = true
		b.Keys[i] = key
		b.Selections = append(b.Selections, Entrant{key, s.Name})
	}
	if len(b.Selections) == 0 {
		return unnamedRunners
	}
	return ""
}

func (b *builder) assignRunner() (doubt string) {
	i, key := yesOf(b.listing), b.Source.RunnerKey(b.listing.Participant)
	if i < 0 || key == "" {
		return "it names no runner, or has no selection yes"
	}
	b.Keys[i] = key
	b.Selections = []Entrant{{key, b.listing.Participant}}
	return ""
}
