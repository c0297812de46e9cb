package oddsapi_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// servedRecording is the sink of a recording that plays as a feed with default options.
type servedRecording struct {
	engine    *engine.Engine
	position  uint64
	afterPoll func(e *engine.Engine, body []byte)
}

func serveRecording(t *testing.T, path string, afterPoll func(e *engine.Engine, body []byte)) {
	provider, err := providers.Open(providers.Config{Kind: "oddsapi", Target: path, Speed: math.Inf(1)})
	check(t, err)
	s := &servedRecording{engine: engine.New(providers.NewDecoder), afterPoll: afterPoll}
	s.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{
		Version: engine.Version, Feeds: []engine.FeedSettings{{Name: "o", Kind: "oddsapi", Recorded: true}},
	}})
	check(t, provider.Connection.Run(t.Context(), s))
}

func (s *servedRecording) step(in engine.Input) {
	s.position++
	in.Position = s.position
	in.Feed = "o"
	s.engine.Step(&in)
}

func (s *servedRecording) Up(stream string) {
	s.step(engine.Input{Kind: engine.LinkUp, Payload: feed.Payload{Stream: stream}})
}

func (*servedRecording) Down(string, string) {}

func (s *servedRecording) Deliver(p *feed.Payload) error {
	s.step(engine.Input{Kind: engine.Message, Payload: *p})
	s.afterPoll(s.engine, p.Data)
	return nil
}

func TestHealthyRecordingIsInSync(t *testing.T) {
	path := filepath.Join(t.TempDir(), "poll.json")
	check(t, os.WriteFile(path, []byte(games(moneyline)), 0o600))
	var streams []engine.StreamStatus
	serveRecording(t, path, func(e *engine.Engine, _ []byte) { streams = e.Status()[0].Streams })
	if len(streams) != 1 || streams[0].Name != "baseball_mlb" || streams[0].Reasons != 0 {
		t.Errorf("the streams are %+v", streams)
	}
}

// agesInPlay works out, without the decoder, how old each of a poll's markets is whose game has
// started. The keys are EVENT/BOOKMAKER/MARKET. A price from before the start is left out.
func agesInPlay(t *testing.T, body []byte) map[string]time.Duration {
	var events []plainEvent
	check(t, json.Unmarshal(body, &events))
	var latest time.Time
	updated := map[string]time.Time{}
	for _, e := range events {
		for _, b := range e.Bookmakers {
			for _, m := range b.Markets {
				latest = slices.MaxFunc([]time.Time{latest, b.LastUpdate, m.LastUpdate}, time.Time.Compare)
				if !m.LastUpdate.Before(e.Start) {
					updated[e.ID+"/"+b.Key+"/"+m.Key] = m.LastUpdate
				}
			}
		}
	}
	ages := map[string]time.Duration{}
	for key, at := range updated {
		ages[key] = latest.Sub(at)
	}
	return ages
}

func TestNoRealPriceOverTheInPlayLimitIsOpenWhenServed(t *testing.T) {
	const limit = 90 * time.Second
	paths, _ := inPlayPolls(t)
	var fresh, old int
	var lapsed time.Duration // It adds up how long fresh prices would be stale before a poll one minute later.
	serveRecording(t, filepath.Dir(paths[0]), func(e *engine.Engine, body []byte) {
		ages := agesInPlay(t, body)
		for q := range e.Quotes() {
			if !q.InPlay || q.Reasons.Has(market.ReasonAbsent) {
				continue
			}
			age, confirmed := ages[strings.Join(strings.Split(q.Market[len("o:"):], "/")[:3], "/")]
			isFresh := confirmed && age <= limit
			if isFresh == q.Reasons.Has(market.ReasonStale) || !isFresh && q.Status == market.Open {
				t.Errorf("%s is %s (%s) at an age of %s", q.Market, q.Status, q.Reasons, age)
			}
			if isFresh {
				fresh++
				lapsed += max(age+time.Minute-limit, 0)
			} else {
				old++
			}
		}
	})
	if fresh < 1000 || old < 100 {
		t.Fatalf("only %d fresh and %d old prices were seen", fresh, old)
	}
	t.Logf("%d markets in play were fresh and %d too old; polled each minute, the fresh would be stale for %s of it",
		fresh, old, (lapsed / time.Duration(fresh)).Round(time.Second))
}
