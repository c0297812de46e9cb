package fanout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
)

// comparingRig has one watcher of some canonical markets, each with one source at 2.00.
type comparingRig struct {
	*rig
	writer *scripted.Writer
	// compared has the canonical markets in the order of their comparisons, and during runs in each of those.
	compared []string
	during   func()
	// slacks has those that are not 0.02.
	slacks map[string]float64
}

func gameID(game int) string { return fmt.Sprintf("c:one:%03d", game) }

func newComparingRig(t *testing.T, games int) *comparingRig {
	r := &comparingRig{writer: scripted.New(10, "f").Next(), during: func() {}}
	for game := range games {
		canonical := scripted.Quote("f:canonical", 200)
		canonical.Market = gameID(game)
		r.writer.Set(canonical)
		r.price(game, 200)
	}
	r.rig = newRig(t, r.writer)
	r.hub.CompareWith(func(protocol.Settings, market.View) Comparer { return r.compare })
	r.publish()
	request, _ := json.Marshal(protocol.Request{Op: protocol.OpSubscribe, ID: "s", Settings: protocol.Settings{View: protocol.ViewOpportunities}})
	r.connect(protocol.Options{}).conn.Handle(request)
	for range games/scanBatch + 1 {
		r.hub.Compare()
	}
	if len(r.compared) != games {
		t.Fatalf("the scan compared %d of %d markets", len(r.compared), games)
	}
	r.compared = nil
	return r
}

func (r *comparingRig) compare(canonical *market.Quote, _ []*market.Quote, _ time.Time, _ []protocol.Finding) protocol.Report {
	r.compared = append(r.compared, canonical.Market)
	r.during()
	return protocol.Report{Slack: cmp.Or(r.slacks[canonical.Market], 0.02)}
}

func (r *comparingRig) price(game int, hundredths uint64) {
	source := scripted.Quote(fmt.Sprint("f:", game), hundredths)
	source.Canonical = gameID(game)
	r.writer.Set(source)
}

func TestTheLargestMovesAreComparedFirstAndEveryChangeOnce(t *testing.T) {
	const games = 4 * maxPressing
	r := newComparingRig(t, games)
	r.writer.Next()
	for game := range games - 2 {
		r.price(game, []uint64{201, 215}[game%2])
	}
	r.price(games-2, 250)
	r.price(games-1, 300)
	r.publish()
	r.hub.Compare()

	if want := []string{gameID(games - 1), gameID(games - 2), gameID(1), gameID(3)}; !slices.Equal(r.compared[:len(want)], want) {
		t.Errorf("the first comparisons were of %v, want %v", r.compared[:len(want)], want)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(r.compared))); len(distinct) != games || len(r.compared) != games {
		t.Errorf("%d changes gave %d comparisons of %d markets", games, len(r.compared), len(distinct))
	}
}

func TestMoreLargeMovesThanCanGoFirstAreAllCompared(t *testing.T) {
	const games = 2 * maxPressing
	r := newComparingRig(t, games)
	move := func(first int, hundredths uint64) {
		r.writer.Next()
		for i := range maxPressing {
			r.price(first+i, hundredths)
		}
		r.publish()
	}
	move(0, 215)
	p := r.hub.beginPass()
	move(maxPressing, 300)
	p.run()

	if distinct := slices.Compact(slices.Sorted(slices.Values(r.compared))); len(distinct) != games {
		t.Errorf("%d of %d changed markets were compared", len(distinct), games)
	}
}

func TestLargeMovesThatNeverStopDoNotHoldUpAPass(t *testing.T) {
	const small, restless = 200, maxPressing
	r := newComparingRig(t, small+restless)
	r.writer.Next()
	for game := range small {
		r.price(game, 201)
	}
	r.publish()
	r.during = func() {
		r.writer.Next()
		for game := small; game < small+restless; game++ {
			r.price(game, uint64(300+100*(len(r.compared)%2)))
		}
		r.publish()
	}
	r.hub.Compare()

	if outOfTurn := len(r.compared) - small; outOfTurn < small/2 || outOfTurn > small+2*maxPressing {
		t.Errorf("a pass over %d markets made %d comparisons out of turn, want about as many", small, outOfTurn)
	}
}

func TestASmallMoveThatUsesUpItsMarketsSlackGoesFirst(t *testing.T) {
	const games, near = 100, 70
	r := newComparingRig(t, games)
	r.slacks = map[string]float64{gameID(near): 0.001}
	r.writer.Next()
	r.price(near, 199)
	r.publish()
	r.hub.Compare()

	r.compared = nil
	r.writer.Next()
	for game := range games {
		r.price(game, 205)
	}
	r.price(near, 200)
	r.publish()
	r.hub.Compare()

	if r.compared[0] != gameID(near) || len(r.compared) != games {
		t.Errorf("the first of %d comparisons was of %s, want %s first of %d", len(r.compared), r.compared[0], gameID(near), games)
	}
}

func TestMovesPastTheBoundStillWaitTheirTurn(t *testing.T) {
	const games = maxMoves + 10
	r := newComparingRig(t, games)
	r.writer.Next()
	for game := range games {
		r.price(game, 300)
	}
	r.publish()
	if waiting := len(r.hub.comparisons.moves); waiting != maxMoves {
		t.Errorf("%d moves wait to be judged, want %d", waiting, maxMoves)
	}
	r.hub.Compare()

	if len(r.compared) != games {
		t.Errorf("%d changes gave %d comparisons", games, len(r.compared))
	}
}

func TestAMoveThatMayOpenAnOpportunityGoesAheadOfSmallMovesInKnownOnes(t *testing.T) {
	known := &entry{findings: make([]protocol.Finding, 1)}
	boards := []*board{
		{entries: map[string]*entry{"ticked": known, "suspended": known, "far": {slack: 0.04}, "near": {slack: 0.1}}},
		{entries: map[string]*entry{"near": {slack: 0.002}}},
	}
	moves := []move{{"ticked", 0.01}, {"far", 0.03}, {"unwanted", 0.5}, {"near", 0.003}, {"suspended", statusMove}, {"ticked", 0.02}}

	if got, want := mostPressing(moves, boards), []string{"suspended", "near", "ticked"}; !slices.Equal(got, want) {
		t.Errorf("the pressing markets are %v, want %v", got, want)
	}
}
