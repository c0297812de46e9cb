package oddsapi_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// plainEvent has the fields that the decoder reads, for encoding/json.
type plainEvent struct {
	ID         string
	Sport      string    `json:"sport_key"`
	League     string    `json:"sport_title"`
	Start      time.Time `json:"commence_time"`
	Home       string    `json:"home_team"`
	Away       string    `json:"away_team"`
	Bookmakers []struct {
		Key, Title string
		LastUpdate time.Time `json:"last_update"`
		Markets    []struct {
			Key        string
			LastUpdate time.Time `json:"last_update"`
			Outcomes   []struct {
				Name, Description string
				Price             float64
				Point             *float64
			}
		}
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func inPlayPolls(tb testing.TB) (paths []string, bodies [][]byte) {
	paths, err := filepath.Glob(filepath.Join(testenv.Recordings(tb, "oddsapi"), "mlb_inplay", "*.json.gz"))
	if check(tb, err); len(paths) != 49 {
		tb.Fatalf("there are %d polls, want 49", len(paths))
	}
	for _, path := range paths {
		file, err := os.Open(path)
		check(tb, err)
		text, err := gzip.NewReader(file)
		check(tb, err)
		body, err := io.ReadAll(text)
		check(tb, err)
		file.Close()
		bodies = append(bodies, body)
	}
	return paths, bodies
}

// offered works out a poll's markets, each with its American prices, without the decoder.
func offered(t *testing.T, body []byte) map[string]map[string]string {
	var events []plainEvent
	check(t, json.Unmarshal(body, &events))
	markets := map[string]map[string]string{}
	for _, e := range events {
		for _, b := range e.Bookmakers {
			for _, m := range b.Markets {
				id, prices := "oddsapi:"+e.ID+"/"+b.Key+"/"+m.Key, map[string]string{}
				for _, o := range m.Outcomes {
					if prices[o.Name] = fmt.Sprintf("%+.0f", o.Price); math.Abs(o.Price) == 100 {
						prices[o.Name] = "+100"
					}
					if o.Point != nil && (o.Name == e.Home || o.Name == "Over") {
						id += fmt.Sprint("/", *o.Point)
					}
				}
				markets[id] = prices
			}
		}
	}
	return markets
}

func TestOpenMarketsAreExactlyThoseOfEachRealPoll(t *testing.T) {
	paths, bodies := inPlayPolls(t)
	open, next := map[string]map[string]string{}, 0
	compareUpTo := func(path string) {
		for ; next < len(paths) && paths[next] != path; next++ {
			if want := offered(t, bodies[next]); !maps.EqualFunc(open, want, maps.Equal) {
				t.Fatalf("after %s, the %d open markets differ from its %d", paths[next], len(open), len(want))
			}
		}
	}
	job := replay.Normalizer{Recording: providers.Recording{Paths: paths}, Strict: true}
	check(t, job.Run(t.Context(), func(q *market.Quote, at replay.Origin) error {
		compareUpTo(at.File)
		if delete(open, q.Market); q.Status == market.Open {
			open[q.Market] = map[string]string{}
			for _, s := range q.Selections {
				open[q.Market][s.ID] = s.Back[0].Price.Text(odds.American)
			}
		}
		return nil
	}))
	compareUpTo("")
}

func TestFilesAreDetectedHoweverTheyAreLaidOut(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"1": strings.ReplaceAll(games(moneyline), ",", ",\r\n  "), "2": "[]\n", "3": games(moneyline)} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var got []market.Status
	job := replay.Normalizer{Recording: providers.Recording{Paths: []string{dir}}, Strict: true}
	check(t, job.Run(t.Context(), func(q *market.Quote, _ replay.Origin) error { got = append(got, q.Status); return nil }))
	if !slices.Equal(got, []market.Status{market.Open, market.Suspended, market.Open}) {
		t.Errorf("the market was %v", got)
	}
}

// BenchmarkDecoder decodes the real polls. In the same rounds, the baseline merely
// unmarshals them with encoding/json.
func BenchmarkDecoder(b *testing.B) {
	_, bodies := inPlayPolls(b)
	decoder, err := providers.NewDecoder("oddsapi", true)
	check(b, err)
	var (
		ours, baseline time.Duration
		megabytes      float64
	)
	for b.Loop() {
		for _, body := range bodies {
			began := time.Now()
			_, err := decoder.Decode(&feed.Payload{Data: body})
			decoded := time.Now()
			check(b, err)
			check(b, json.Unmarshal(body, new([]plainEvent)))
			ours, baseline, megabytes = ours+decoded.Sub(began), baseline+time.Since(decoded), megabytes+float64(len(body))/1e6
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(megabytes/ours.Seconds(), "MB/s")
	b.ReportMetric(megabytes/baseline.Seconds(), "baseline-MB/s")
	b.ReportMetric(baseline.Seconds()/ours.Seconds(), "x-baseline")
}
