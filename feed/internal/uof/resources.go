package uof

import (
	"maps"
	"slices"
	"strings"
)

// The kinds of resource that hold names. A changed fixture is one that must not come from the API's cache.
const ofFixture, ofChangedFixture, ofProfile, ofVariant = "fixture", "changed_fixture", "profile", "variant"

func resourceOf(kind, id string) string { return kind + " " + id }

// askForNames has a resource fetched for a market, ahead of others if that is live.
func (d *decoder) askForNames(resource string, k *market) {
	e := d.events.Get(eventOf(k.id))
	if resource == resourceOf(ofFixture, e.urn) && e.Revised != (stamp{}) {
		resource = resourceOf(ofChangedFixture, e.urn)
	}
	topic := askLiveNames
	if owner := d.producers.Get(streamOf(k.Owner)); e.Stage != inPlay && (owner == nil || owner.Prematch) {
		topic = askNames
	}
	d.ask(topic, "", resource)
}

func (d *decoder) askForWaiting(resource string) {
	first := slices.Min(slices.Collect(maps.Keys(d.waiting[resource])))
	d.askForNames(resource, d.markets.Get(first))
}

// askAgain repeats the requests for names, which may have gone with the last link.
func (d *decoder) askAgain() {
	for _, resource := range slices.Sorted(maps.Keys(d.waiting)) {
		d.askForWaiting(resource)
	}
	for urn := range d.fixtures.Keys() {
		if d.fixtures.Get(urn).Outdated {
			d.ask(askLiveNames, "", resourceOf(ofChangedFixture, urn))
		}
	}
}

func isVariant(resource string) bool { return strings.HasPrefix(resource, resourceOf(ofVariant, "")) }

// reloadVariant asks again for the variant of a market that has a new outcome, if names are still missing.
func (d *decoder) reloadVariant(k *market, lacked []string) {
	for _, resource := range d.records.Get(k.id).Lacks {
		if isVariant(resource) && slices.Contains(lacked, resource) {
			d.askForNames(resource, k)
		}
	}
}

// reloadVariants asks again for those that did not name every outcome, as the API's copy may have been behind.
func (d *decoder) reloadVariants() {
	for _, resource := range slices.Sorted(maps.Keys(d.waiting)) {
		if _, key, _ := strings.Cut(resource, " "); isVariant(resource) && d.variants.Get(key) != nil {
			d.askForWaiting(resource)
		}
	}
}
