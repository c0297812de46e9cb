package stream

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/rows"
	"github.com/oddspine/oddspine/market/internal/step"
	"github.com/oddspine/oddspine/normalizer"
)

// ErrUnknownFeed refuses an input for a feed that the settings do not list.
var ErrUnknownFeed = errors.New("no such feed")

// Decoders makes the decoder for a kind of feed.
type Decoders func(kind string, recorded bool) (feed.Decoder, error)

// Holds says which feeds operators hold as a whole.
type Holds interface {
	Everything() bool
	Feed(name string) bool
}

// Feeds are those of one shard.
type Feeds struct {
	Markets Table
	// NotesTrading fills the output's Trading.
	NotesTrading bool

	step     *step.Step
	decoders Decoders
	holds    Holds
	byName   map[string]*Feed
	// latest is the feed that Get returned last, or nil.
	latest *Feed
	// touched are the streams that this step will publish.
	touched []*Stream

	// described is room for RestoreDescription.
	described market.Quote

	deletedRows    []string
	unsavedFeeds   []*Feed
	unsavedStreams []*Stream
}

// NewFeeds returns a set that has none.
func NewFeeds(current *step.Step, decoders Decoders, holds Holds) *Feeds {
	return &Feeds{step: current, decoders: decoders, holds: holds, byName: map[string]*Feed{}}
}

// Begin starts a step, with at most so many markets left unpacked.
func (set *Feeds) Begin(unpacked int) {
	set.touched = set.touched[:0]
	set.Markets.begin(unpacked)
}

// Get returns nil for a feed that is not there.
func (set *Feeds) Get(name string) *Feed {
	if set.latest == nil || set.latest.Settings.Name != name {
		set.latest = set.byName[name]
	}
	return set.latest
}

// All returns the feeds in order of name.
func (set *Feeds) All() []*Feed {
	return slices.SortedFunc(maps.Values(set.byName), func(a, b *Feed) int { return strings.Compare(a.Settings.Name, b.Settings.Name) })
}

// Streams returns those of all feeds, in order.
func (set *Feeds) Streams() (all []*Stream) {
	for _, f := range set.All() {
		all = append(all, f.streams...)
	}
	return all
}

// Touched returns the streams that this step has looked at.
func (set *Feeds) Touched() []*Stream { return set.touched }

// Stream returns the one with an ID, or nil.
func (set *Feeds) Stream(id string) *Stream {
	feedName, name, _ := strings.Cut(id, "/")
	if f := set.byName[feedName]; f != nil {
		if i, found := f.search(name); found {
			return f.streams[i]
		}
	}
	return nil
}

// Plan returns the feeds that some settings ask for, by name, and changes nothing. Unless all are
// to start afresh, a feed of the same kind carries on.
func (set *Feeds) Plan(settings []Settings, afresh bool) (map[string]*Feed, error) {
	planned := map[string]*Feed{}
	for _, s := range settings {
		if err := normalizer.CheckFeedName(s.Name); err != nil {
			return nil, err
		}
		if planned[s.Name] != nil {
			return nil, fmt.Errorf("two feeds are named %q", s.Name)
		}
		if !s.Recorded && (s.TTLMS <= 0 || s.MaxWaitMS <= 0) {
			return nil, fmt.Errorf("feed %s: a live feed needs a TTL and a longest wait", s.Name)
		}
		f := set.byName[s.Name]
		if f == nil || afresh || f.Settings.Kind != s.Kind || f.Settings.Recorded != s.Recorded {
			f = &Feed{Settings: s}
			if err := set.equip(f); err != nil {
				return nil, err
			}
		}
		planned[s.Name] = f
	}
	return planned, nil
}

func (set *Feeds) equip(f *Feed) (err error) {
	f.set = set
	f.step = set.step
	f.deadlines = newDeadlines()
	if f.decoder, err = set.decoders(f.Settings.Kind, f.Settings.Recorded); err != nil {
		return fmt.Errorf("feed %s: %w", f.Settings.Name, err)
	}
	return nil
}

// Adopt takes the feeds that Plan returned. In a new term all of them restart. Otherwise those do
// that are new, have other settings or are named as renewed.
func (set *Feeds) Adopt(planned map[string]*Feed, settings []Settings, newTerm bool, renewed []string) {
	for _, old := range set.All() {
		if planned[old.Settings.Name] != old {
			// After a new term begins, replicas load afresh.
			set.remove(old, !newTerm)
		}
	}
	before := set.byName
	set.byName = planned
	set.latest = nil
	for _, s := range settings {
		if f := planned[s.Name]; newTerm || f != before[s.Name] || f.Settings != s || slices.Contains(renewed, s.Name) {
			f.restart(s)
		}
	}
}

func (set *Feeds) remove(f *Feed, announce bool) {
	var markets []*Market
	for _, s := range f.streams {
		markets = append(markets, s.members...)
	}
	for _, m := range ByID(markets) {
		set.Markets.remove(m)
	}
	for _, s := range f.streams {
		s.removed = true
		if announce {
			s.touch()
		}
		set.deletedRows = append(set.deletedRows, rows.Stream+s.Shared.ID)
	}
	set.deletedRows = append(set.deletedRows, rows.Feed+f.Settings.Name, rows.FeedControl+f.Settings.Name)
	set.deletedRows = append(set.deletedRows, rows.Keys(f.decoderPrefix(), f.decoder.Save)...)
	set.unsavedFeeds = slices.DeleteFunc(set.unsavedFeeds, func(other *Feed) bool { return other == f })
	set.unsavedStreams = slices.DeleteFunc(set.unsavedStreams, func(s *Stream) bool { return s.feed == f })
}

// Publish stamps what the step has touched. Markets come after their streams, whose generation they take.
func (set *Feeds) Publish() {
	for _, s := range set.touched {
		s.publish()
	}
	for _, m := range set.Markets.Touched {
		m.publish()
	}
	for _, s := range set.touched {
		s.change.touched = false
	}
}
