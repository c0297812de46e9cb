package uof

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/internal/xmlscan"
)

const (
	pruneEveryMS = 10 * minuteMS
	// keepNamesMS is how long profiles and variants are kept. They are fetched again if needed.
	keepNamesMS = 24 * hourMS
)

// description names a market, or the outcomes of a variant.
type description struct {
	Name     string            `json:"name,omitempty"`
	Groups   []string          `json:"groups,omitempty"`
	Outcomes map[string]string `json:"outcomes,omitempty"`
	// Flex makes the outcomes' names scores to add to the current one.
	Flex bool `json:"flex,omitempty"`
	// FetchedAt is set for a variant that was fetched by itself.
	FetchedAt int64 `json:"fetched_at,omitempty"`
}

type profile struct {
	Name      string `json:"name"`
	FetchedAt int64  `json:"fetched_at"`
}

type named struct {
	ID   string `xml:"id,attr" json:"id"`
	Name string `xml:"name,attr" json:"name"`
}

// offer is a producer as the API lists it.
type offer struct {
	ID            int64  `xml:"id,attr"`
	APIURL        string `xml:"api_url,attr"`
	Active        bool   `xml:"active,attr"`
	Scope         string `xml:"scope,attr"`
	WindowMinutes int64  `xml:"stateful_recovery_window_in_minutes,attr"`
}

type wireDescription struct {
	named
	Groups     string  `xml:"groups,attr"`
	Variant    string  `xml:"variant,attr"`
	Outcomes   []named `xml:"outcomes>outcome"`
	Attributes []named `xml:"attributes>attribute"`
}

// reply has the parts of every answer of the API that we read.
type reply struct {
	Producers []offer           `xml:"producer"`
	Markets   []wireDescription `xml:"market"`
	Variants  []wireDescription `xml:"variant"`
	Fixtures  []wireFixture     `xml:"fixture"`
	Scheduled []wireFixture     `xml:"sport_event"`
	wireSeason
	Players     []named `xml:"player"`
	Competitors []named `xml:"competitor"`
	VirtualHost string  `xml:"virtual_host,attr"`
	ExpiresAt   string  `xml:"expire_at,attr"`
}

// isReply knows the answers of the API that may be among a recording's files.
func isReply(root []byte) bool {
	switch string(root) {
	case "producers", "market_descriptions", "variant_descriptions", "fixtures_fixture", "player_profile", "competitor_profile",
		"tournament_info", "schedule",
		"bookmaker_details", "response", "cashout", "betstop_reasons_descriptions", "void_reasons_descriptions", "betting_status_descriptions":
		return true
	}
	return false
}

func parseReply(data []byte) (*reply, error) {
	if err := wire.Objects.Check(bytes.Count(data, []byte("<")), len(data)); err != nil {
		return nil, fmt.Errorf("an answer of the API is unreadable: %w", err)
	}
	var r reply
	if err := xml.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("an answer of the API is unreadable: %w", err)
	}
	return &r, nil
}

func readProducers(data []byte) ([]offer, error) {
	r, err := parseReply(data)
	if err != nil {
		return nil, err
	}
	return r.Producers, nil
}

// readReply takes in names, with the resource that was asked for if that is known. One that is unreadable costs no price.
func (d *decoder) readReply(data []byte, resource string) error {
	r, err := parseReply(data)
	if err != nil {
		return err
	}
	if d.recorded {
		for _, o := range r.Producers {
			d.addProducer(o)
		}
	}
	kind, id, _ := strings.Cut(resource, " ")
	if kind == ofVariant && len(r.Markets) == 1 {
		r.Markets[0].ID, r.Markets[0].Variant, _ = strings.Cut(id, "/")
	}
	affected := map[string]bool{}
	if d.takeDescriptions(r, affected) {
		for id := range d.markets.Keys() {
			affected[id] = true
		}
	}
	d.takeFixtures(r, kind == ofChangedFixture, affected)
	for _, who := range slices.Concat(r.Players, r.Competitors) {
		store(d.profiles, who.ID, profile{clip(who.Name), d.now})
		maps.Copy(affected, d.waiting[resourceOf(ofProfile, who.ID)])
	}
	for _, id := range slices.Sorted(maps.Keys(affected)) {
		k := d.markets.Get(id)
		d.describe(d.change(k), k)
		if kind == ofVariant && d.waiting[resource][id] {
			d.omit(unnamedOutcome, id)
		}
	}
	return nil
}

// takeDescriptions reports whether the lists that all markets draw on have changed.
func (d *decoder) takeDescriptions(r *reply, affected map[string]bool) (changed bool) {
	for _, w := range r.Variants {
		changed = store(d.variants, w.ID, w.description()) || changed
	}
	for _, w := range r.Markets {
		described := w.description()
		if w.Variant != "" {
			described.FetchedAt = d.now
			described.keepOutcomes(d.variants.Get(w.ID + "/" + w.Variant))
			store(d.variants, w.ID+"/"+w.Variant, described)
			maps.Copy(affected, d.waiting[resourceOf(ofVariant, w.ID+"/"+w.Variant)])
			continue
		}
		changed = store(d.descriptions, w.ID, described) || changed
		for _, group := range described.Groups {
			store(d.groups, group, struct{}{})
		}
	}
	return changed
}

// store writes a row if it differs and there is room, and reports whether it did.
func store[T any](t *adapter.Table[T], key string, value T) bool {
	old := t.Get(key)
	if old == nil && (t.Len() >= maxCatalog || len(key) > maxIDBytes) || old != nil && reflect.DeepEqual(*old, value) {
		return false
	}
	*t.Edit(key) = value
	return true
}

func (w *wireDescription) description() description {
	described := description{Name: clip(w.Name), Flex: slices.Contains(w.Attributes, named{Name: "is_flex_score"})}
	if w.Groups != "" {
		described.Groups = strings.Split(w.Groups, "|")
	}
	for _, o := range w.Outcomes {
		if described.Outcomes == nil {
			described.Outcomes = map[string]string{}
		}
		described.Outcomes[o.ID] = clip(o.Name)
	}
	return described
}

// keepOutcomes keeps the names that a variant had before, as a market may still list their outcomes.
func (v *description) keepOutcomes(earlier *description) {
	if earlier != nil && earlier.Outcomes != nil && len(earlier.Outcomes) < maxOutcomes {
		outcomes := maps.Clone(earlier.Outcomes)
		maps.Copy(outcomes, v.Outcomes)
		v.Outcomes = outcomes
	}
}

// tidy does what is due only every few minutes.
func (d *decoder) tidy() {
	if !d.recorded && d.now-d.account().PrunedAt >= pruneEveryMS {
		d.accounts.Edit("").PrunedAt = d.now
		d.prune()
		d.reloadVariants()
	}
}

// prune drops what no market's end would: events that never had one, and old names.
func (d *decoder) prune() {
	for urn := range d.events.Keys() {
		if d.members[urn] == nil && d.now-d.events.Get(urn).SeenAt > hourMS {
			d.events.Delete(urn)
			d.fixtures.Delete(urn)
		}
	}
	for urn := range d.profiles.Keys() {
		if d.now-d.profiles.Get(urn).FetchedAt > keepNamesMS {
			d.profiles.Delete(urn)
		}
	}
	for key := range d.variants.Keys() {
		if at := d.variants.Get(key).FetchedAt; at != 0 && d.now-at > keepNamesMS {
			d.variants.Delete(key)
		}
	}
}

// detect is given the start of a file.
func detect(head []byte) bool {
	var s xmlscan.Scanner
	s.Reset(head)
	s.Next() // The head may end inside the root's tag, after its name.
	return isMessage(s.Name) || isReply(s.Name)
}

func eventTime(data []byte) int64 {
	var p parser
	if p.parseRoot(data) == nil && isMessage(p.root) {
		return p.timestamp
	}
	return 0
}
