package fanout

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market/record"
)

func TestTheIndexOfGroupsAgreesWithAskingEachFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// All kinds of key have the same few names, so that they meet in the index.
	name := func() string { return []string{"a", "b", "c", "d", "e", "f"}[random.IntN(6)] }
	list := func() []string { return []string{name(), name()}[:max(random.IntN(6)-3, 0)] }
	traits := func() *record.Traits {
		return &record.Traits{Market: name(), EventID: name(), ProviderEventID: name(), Sport: name(), Feed: name(), League: name()}
	}
	groups := newWatchGroups()
	var watchers []*watcher
	for step := range 2000 {
		if len(watchers) > random.IntN(60) {
			w := watchers[random.IntN(len(watchers))]
			groups.leave(w)
			watchers = without(watchers, w)
		} else {
			filter := protocol.Filter{Markets: list(), Events: list(), Sports: list(), Feeds: list()}
			filter.Where.Leagues = list()
			watchers = append(watchers, new(watcher))
			groups.join(watchers[len(watchers)-1], filter.Matcher())
		}

		before, after := traits(), traits()
		told := map[*watcher]int{}
		for g := range groups.matching(before, after) {
			for _, w := range g.watchers {
				told[w]++
			}
		}
		for _, w := range watchers {
			if matches := w.group.Matches(before) || w.group.Matches(after); told[w] > 1 || (told[w] == 1) != matches {
				t.Fatalf("step %d: the filter %+v was found %d times for %+v and %+v", step, w.group.Filter, told[w], before, after)
			}
		}
		if want := slices.ContainsFunc(watchers, func(w *watcher) bool { return w.group.Matches(after) }); groups.want(after) != want {
			t.Fatalf("step %d: whether %+v is wanted should be %v", step, after, want)
		}
	}

	for _, w := range watchers {
		groups.leave(w)
	}
	if !groups.isEmpty() || len(groups.byKey) > 0 {
		t.Errorf("%d groups and %d keys are left with no watcher", len(groups.byHash), len(groups.byKey))
	}
}
