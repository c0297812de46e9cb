package uof

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

// The bounds on what is remembered. Those on a market are within the engine's.
const (
	maxMarkets   = 2_000_000
	maxEvents    = 500_000
	maxCatalog   = 500_000 // rows of each table of names
	maxProducers = 64
	maxOutcomes  = 2048
	maxCancels   = 256
	maxStops     = 16
	maxIDBytes   = 256
	maxNameBytes = 512
)

// phase is where a market stands with its producer.
type phase uint8

const (
	suspended phase = iota
	active
	// handedOver waits for another producer.
	handedOver
	// deactivated may be offered again.
	deactivated
	// final is settled or cancelled. Only a rollback ends it.
	final
)

func (p phase) closed() bool { return p >= deactivated }

func (p phase) status() feed.Optional[feed.Status] {
	switch {
	case p == active:
		return feed.Some(feed.Open)
	case p.closed():
		return feed.Some(feed.Closed)
	}
	return feed.Some(feed.Suspended)
}

// market is the part of one that every price rewrites.
type market struct {
	Owner int64 `json:"o"`
	Phase phase `json:"p,omitempty"`
	// At is the timestamp of the owner's last odds_change for it, and Round the owner's then.
	At    int64 `json:"t,omitempty"`
	Round int   `json:"r,omitempty"`
	// Faulty is set from a bad value until good prices have cleared it in the engine.
	Faulty bool `json:"f,omitempty"`
	// Main is set on the line that the provider recommends.
	Main bool `json:"main,omitempty"`

	id string
}

// record is the part of a market that rarely changes.
type record struct {
	// Outcomes is sorted, and has all that the engine does.
	Outcomes []string `json:"outcomes,omitempty"`
	// Lacks lists the resources that its names wait for.
	Lacks     []string `json:"lacks,omitempty"`
	Results   []result `json:"results,omitempty"`
	Certainty int      `json:"certainty,omitempty"`
	// Settled dates the last settlement or rollback of one.
	Settled stamp `json:"settled,omitzero"`
	// RolledBack dates the last rollback of all its results.
	RolledBack stamp    `json:"rolled_back,omitzero"`
	Cancels    []cancel `json:"cancels,omitempty"`
	// Unclassified is set once it has been counted as that.
	Unclassified bool `json:"unclassified,omitempty"`
	// Successor is what the pre-match producer offers while another still has the market.
	Successor *successor `json:"successor,omitempty"`
}

// stamp dates a message. Producers' clocks cannot be compared.
type stamp struct {
	By int64 `json:"by"`
	At int64 `json:"at"`
}

func stampOf(m *message) stamp { return stamp{m.product, m.timestamp} }

// overtakes reports whether m is a recovered message from before s.
func (s stamp) overtakes(m *message) bool {
	return m.recovered() && m.product == s.By && m.timestamp < s.At
}

type state struct {
	adapter.Memory
	accounts  *adapter.Table[account]
	producers *adapter.Table[producer]
	markets   *adapter.Table[market]
	records   *adapter.Table[record]
	events    *adapter.Table[event]

	descriptions, variants *adapter.Table[description]
	groups                 *adapter.Table[struct{}]
	fixtures               *adapter.Table[fixture]
	profiles               *adapter.Table[profile]

	// These are rebuilt from the rows: markets' IDs by their event and by the resource
	// that they lack, and the faulty ones by their producer.
	members, waiting, faulty index
	// mainLines is keyed by lineFamily.
	mainLines map[string]*market
}

// index files IDs under keys.
type index map[string]map[string]bool

func (x index) put(key, id string, in bool) {
	if !in {
		delete(x[key], id)
		if len(x[key]) == 0 {
			delete(x, key)
		}
		return
	}
	if x[key] == nil {
		x[key] = map[string]bool{}
	}
	x[key][id] = true
}

func (x index) sorted(key string) []string { return slices.Sorted(maps.Keys(x[key])) }

func (s *state) init() {
	m := &s.Memory
	s.accounts = adapter.NewTable[account](m, "account")
	s.producers = adapter.NewTable[producer](m, "producer")
	s.markets = adapter.NewTable[market](m, "m")
	s.records = adapter.NewTable[record](m, "record")
	s.events = adapter.NewTable[event](m, "event")
	s.fixtures = adapter.NewTable[fixture](m, "fixture")
	s.descriptions = adapter.NewTable[description](m, "description")
	s.variants = adapter.NewTable[description](m, "variant")
	s.groups = adapter.NewTable[struct{}](m, "group")
	s.profiles = adapter.NewTable[profile](m, "profile")
	s.members = index{}
	s.waiting = index{}
	s.faulty = index{}
	s.mainLines = map[string]*market{}

	s.producers.Restored = func(stream string, p *producer) { p.stream = stream }
	s.events.Restored = func(urn string, e *event) { e.urn = urn }
	s.markets.Restored = func(id string, m *market) {
		m.id = id
		s.members.put(eventOf(id), id, true)
		s.setFaulty(m, m.Faulty)
		s.setMain(m, m.Main)
	}
	s.records.Restored = func(id string, r *record) {
		r.dateResults()
		s.fileLacks(id, r, true)
	}
}

func (s *state) setFaulty(m *market, faulty bool) {
	m.Faulty = faulty
	s.faulty.put(streamOf(m.Owner), m.id, faulty)
}

func (s *state) fileLacks(id string, r *record, in bool) {
	for _, resource := range r.Lacks {
		s.waiting.put(resource, id, in)
	}
}

// Forget implements feed.Decoder.
func (s *state) Forget(id string) {
	m := s.markets.Get(id)
	if m == nil {
		return
	}
	s.setFaulty(m, false)
	s.setMain(m, false)
	s.fileLacks(id, s.records.Get(id), false)
	s.markets.Delete(id)
	s.records.Delete(id)
	urn := eventOf(id)
	s.members.put(urn, id, false)
	if s.members[urn] == nil {
		s.events.Delete(urn)
		s.fixtures.Delete(urn)
	}
}

func streamOf(producer int64) string { return strconv.FormatInt(producer, 10) }

func eventOf(id string) string {
	urn, _, _ := strings.Cut(id, "/")
	return urn
}

// splitID undoes find's joining.
func splitID(id string) (urn, number, specifiers string) {
	urn, id, _ = strings.Cut(id, "/")
	number, specifiers, _ = strings.Cut(id, "/")
	return urn, number, specifiers
}

// find returns a market of the message, or nil. Either way d.key is then its ID.
func (d *decoder) find(m *message, w *wireMarket) *market {
	d.specifiers = d.specifiers[:0]
	for pair := range bytes.SplitSeq(w.specifiers, []byte("|")) {
		if len(pair) > 0 {
			d.specifiers = append(d.specifiers, pair)
		}
	}
	slices.SortStableFunc(d.specifiers, func(a, b []byte) int {
		a, _, _ = bytes.Cut(a, []byte("="))
		b, _, _ = bytes.Cut(b, []byte("="))
		return bytes.Compare(a, b)
	})
	d.key = append(append(append(d.key[:0], m.event...), '/'), w.id...)
	separator := byte('/')
	for _, pair := range d.specifiers {
		d.key = append(append(d.key, separator), pair...)
		separator = '|'
	}
	return d.markets.GetBytes(d.key)
}

// create adds the market that find did not find, as the sender's. It returns nil if
// that would pass a bound.
func (d *decoder) create() *market {
	if !validID(d.key) || d.markets.Len() >= maxMarkets {
		d.omit(overLimit, fmt.Sprintf("the market %.80q: an ID may have %d bytes, and a feed %d markets", d.key, maxIDBytes, maxMarkets))
		return nil
	}
	id := string(d.key)
	m := d.markets.Edit(id)
	m.id = id
	m.Owner = d.sender.ID
	d.records.Edit(id)
	d.members.put(eventOf(id), id, true)
	return m
}

// learn notes an outcome. It reports whether that is new, and whether it can be used.
func (d *decoder) learn(m *market, r *record, id []byte) (added, usable bool) {
	low := 0
	high := len(r.Outcomes)
	for low < high {
		if middle := (low + high) / 2; r.Outcomes[middle] < string(id) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low < len(r.Outcomes) && r.Outcomes[low] == string(id) {
		return false, true
	}
	if !validID(id) || len(r.Outcomes) == maxOutcomes {
		return false, false
	}
	d.records.Edit(m.id).Outcomes = slices.Insert(r.Outcomes, low, string(id))
	return true, true
}
