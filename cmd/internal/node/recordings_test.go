package node_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// content is a quote without what depends on when and where it was made, and without
// the IDs that only matching gives.
func content(q *market.Quote) string {
	bare := q.Clone()
	bare.Revision, bare.IngestTime, bare.ExpiresAt, bare.Event.ID, bare.Canonical = 0, 0, 0, "", ""
	bare.Recorded = false
	for i := range bare.Selections {
		bare.Selections[i].Key = ""
	}
	return string(bare.AppendJSON(nil, market.View{}))
}

func TestServingARecordingDeliversWhatNormalizeGives(t *testing.T) {
	for _, path := range testenv.BetfairFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			history := map[string][]string{}
			job := replay.Normalizer{Recording: providers.Recording{Paths: []string{path}}, Name: "bf", Depth: 3}
			must(t, job.Run(t.Context(), func(q *market.Quote, _ replay.Origin) error {
				history[q.Market] = append(history[q.Market], content(q))
				return nil
			}))

			n := start(t, configFor(t, node.Feed{Name: "bf", Kind: "betfair", Target: path, Speed: config.Speed(math.Inf(1))}))
			_, sub := subscribe(t, n, client.Config{})
			// The client joins at some point and may skip revisions, but each quote
			// that it gets must come later in the history than the one before.
			until(t, sub, "every market's last quote", func(event client.Event) bool {
				if q := event.Quote; q != nil {
					rest, got := history[q.Market], content(q)
					for len(rest) > 0 && rest[0] != got {
						rest = rest[1:]
					}
					if len(rest) == 0 {
						t.Fatalf("normalize never gives %s", got)
					}
					if history[q.Market] = rest[1:]; len(rest) == 1 {
						delete(history, q.Market)
					}
				}
				return len(history) == 0
			})
		})
	}
}

func TestEveryUsablePriceOfARecordingPassesAnExactCheck(t *testing.T) {
	path := filepath.Join(testenv.Recordings(t, "betfair"), "live-tennis-image-137markets.jsonl")
	n := start(t, configFor(t, node.Feed{Name: "bf", Kind: "betfair", Target: path}))
	for _, format := range []odds.Format{odds.Decimal, odds.American, odds.Fractional, odds.Probability} {
		c, sub := subscribe(t, n, client.Config{Format: format})
		until(t, sub, "the image", func(client.Event) bool { return len(sub.Quotes()) == 137 })
		passed := 0
		for _, q := range sub.Quotes() {
			for _, s := range q.Selections {
				usable := q.Status == market.Open && s.Status == market.SelectionActive
				for side, levels := range map[market.Side][]market.Level{market.Back: s.Back, market.Lay: s.Lay} {
					for _, level := range levels {
						check := market.Check{
							Market: q.Market, Selection: s.ID, Side: side, Revision: q.Revision,
							Format: format, Price: level.Price.Text(format), Size: level.Size.String(),
						}
						if verdict, err := c.Check(t.Context(), check); err != nil || verdict.Accepted != usable {
							t.Fatalf("%+v got %+v, %v", check, verdict, err)
						} else if usable {
							passed++
						}
					}
				}
			}
		}
		if t.Logf("%d %s prices passed", passed, format); passed < 1000 {
			t.Error("too few were usable")
		}
	}
}
