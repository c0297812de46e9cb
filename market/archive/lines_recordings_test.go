package archive_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

type polledGame struct {
	ID         string
	Home       string    `json:"home_team"`
	Start      time.Time `json:"commence_time"`
	Bookmakers []struct {
		Key     string
		Markets []struct {
			Key      string
			Updated  time.Time `json:"last_update"`
			Outcomes []struct {
				Name         string
				Price, Point json.Number
			}
		}
	}
}

// polledLines is what the polls themselves say, by game, bookmaker and type: each line and price of the
// home side or the over, and the one in the game's last poll before its start.
type polledLines struct {
	feed.Sink
	rig     *rig
	moves   map[string][]string
	closing map[string]map[string]string
}

func (m *polledLines) Deliver(p *feed.Payload) error {
	var games []polledGame
	m.rig.Must(json.Unmarshal(p.Data, &games))
	var now time.Time
	for _, game := range games {
		for _, book := range game.Bookmakers {
			for _, offer := range book.Markets {
				if offer.Updated.After(now) {
					now = offer.Updated
				}
			}
		}
	}
	for _, game := range games {
		listed := m.read(&game)
		if now.Before(game.Start) {
			m.closing[game.ID] = listed
		}
	}
	m.rig.Now = m.rig.Now.Add(5 * time.Second)
	defer m.rig.Drain()
	return m.Sink.Deliver(p)
}

func (m *polledLines) read(game *polledGame) map[string]string {
	listed := map[string]string{}
	for _, book := range game.Bookmakers {
		for _, offer := range book.Markets {
			key := game.ID + " " + book.Key + " " + map[string]string{"h2h": "moneyline", "spreads": "spread", "totals": "total"}[offer.Key]
			for _, o := range offer.Outcomes {
				if o.Name == game.Home || o.Name == "Over" {
					price, _ := odds.Parse(o.Price.String(), odds.American)
					listed[key] = strings.TrimSuffix(o.Point.String(), ".0") + "@" + price.String()
					m.moves[key] = slices.Compact(append(m.moves[key], listed[key]))
				}
			}
		}
	}
	return listed
}

func TestLinesAgreeWithRealPolls(t *testing.T) {
	recording := providers.Recording{Paths: []string{testenv.Recordings(t, "oddsapi") + "/mlb_inplay"}}
	r := newRig(t, vfs.NewMem(), withMatching, func(c *shard.Config) {
		c.Feeds = []engine.FeedSettings{{Name: "books", Kind: "oddsapi", Recorded: true}}
	})
	polls := &polledLines{Sink: r.Sink("books"), rig: r, moves: map[string][]string{}, closing: map[string]map[string]string{}}
	r.Must(recording.Read(t.Context(), func(string) (feed.Sink, error) { return polls, nil }))
	r.Drain()
	r.History.CatchUp()

	events := map[string]string{}
	packed, _, err := r.AppendOutbox(nil, 0, r.Watermark(), 1<<30)
	r.Must(err)
	r.EachUpdate(packed, func(u *record.Update) {
		if u.Kind == record.QuoteReplaced && u.Quote.Source == "" {
			events[u.Quote.Event.ProviderID] = u.Quote.Event.ID
		}
	})
	told := func(p *market.Point) string { return p.Line + "@" + p.Selections[0].Back.String() }
	var series, closed int
	for game, event := range events {
		lines, err := r.History.Lines(t.Context(), market.LinesQuery{Event: event}, nil, nil)
		r.Must(err)
		for _, l := range lines.Lines {
			series++
			key := fmt.Sprint(game, " ", l.Bookmaker, " ", l.MarketType)
			var moves []string
			closings := map[string]bool{}
			for _, p := range l.Points {
				if !p.Reasons.Has(market.ReasonAbsent) {
					moves = slices.Compact(append(moves, told(&p)))
				}
				h, err := r.History.Query(t.Context(), market.HistoryQuery{Market: p.Source, Limit: 1})
				r.Must(err)
				if h.Closing != nil {
					closings[told(h.Closing)] = true
				}
			}
			if want := polls.moves[key]; !slices.Equal(moves, want) || told(l.Opening) != want[0] {
				t.Errorf("%s opens at %s and moves %v, want %v", key, told(l.Opening), moves, want)
			}
			got := ""
			if l.Closing != nil {
				got = told(l.Closing)
				closed++
			}
			last := l.Points[len(l.Points)-1]
			if want := polls.closing[game][key]; got != want && (got != "" || last.InPlay || last.Status == market.Closed) {
				t.Errorf("%s closes at %q, want %q", key, got, want)
			}
			if delete(closings, polls.closing[game][key]); len(closings) > 0 {
				t.Errorf("%s has markets that close at %v too", key, closings)
			}
		}
	}
	t.Logf("%d games have %d main lines, of which %d have closed", len(events), series, closed)
	if series != len(polls.moves) || closed == 0 {
		t.Errorf("the polls have %d main lines", len(polls.moves))
	}
}
