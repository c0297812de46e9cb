package review

import (
	"context"
	"fmt"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/normalizer"
)

// index holds the mappings for looking up.
type index struct {
	sources   map[string]normalizer.Source
	byID      map[string]*normalizer.Suggestion
	suggested map[pair]normalizer.Ruling
}

// pair is two sources in either order.
type pair struct{ low, high string }

func pairOf(a, b string) pair { return pair{min(a, b), max(a, b)} }

func loadIndex(ctx context.Context, s *shard.Shard) (*index, error) {
	m, err := s.Mappings(ctx)
	return newIndex(&m), err
}

func newIndex(m *engine.Mappings) *index {
	s := &index{map[string]normalizer.Source{}, map[string]*normalizer.Suggestion{}, map[pair]normalizer.Ruling{}}
	for _, source := range m.Sources {
		s.sources[source.Key] = source
	}
	for i := range m.Suggestions {
		waiting := &m.Suggestions[i]
		s.byID[waiting.ID] = waiting
		s.suggested[pairOf(waiting.Source.Key, waiting.Target.Key)] = waiting.Ruling
	}
	return s
}

func (s *index) suggestion(id string) (*normalizer.Suggestion, error) {
	if waiting := s.byID[id]; waiting != nil {
		return waiting, nil
	}
	return nil, fmt.Errorf("%w: %.40q is not in the review queue", normalizer.ErrUnknown, id)
}

// orientation says what a plain yes to two sources means. To take it for Same, whatever is
// known of their sides, would put one team's prices under the other's name.
func (s *index) orientation(source, target string) normalizer.Ruling {
	if ruling, waits := s.suggested[pairOf(source, target)]; waits {
		return ruling
	}
	a, b := s.sources[source], s.sources[target]
	return sameOrSwapped(a.Event == b.Event && a.Swapped != b.Swapped)
}

func sameOrSwapped(swapped bool) normalizer.Ruling {
	if swapped {
		return normalizer.Swapped
	}
	return normalizer.Same
}
