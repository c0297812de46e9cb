package jobs_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/parquet-go/parquet-go"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/export"
	"github.com/oddspine/oddspine/replay/jobs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writer is a shard with the one feed f, which commits each message as it comes.
type writer struct {
	feed.Sink
	t     *testing.T
	shard *shard.Shard
	// seen, if set, is shown each message.
	seen func(data []byte)
}

func openWriter(t *testing.T, files vfs.FS, settings engine.FeedSettings, now time.Time) *writer {
	settings.Name = "f"
	s, err := shard.Open(shard.Config{
		Dir: "store", FS: files, Depth: 3, Decoders: providers.NewDecoder, Now: func() time.Time { return now }, Feeds: []engine.FeedSettings{settings},
	})
	must(t, err)
	_, err = s.Begin(0)
	must(t, err)
	sink, err := s.Sink("f")
	must(t, err)
	return &writer{Sink: sink, t: t, shard: s}
}

func (w *writer) Deliver(p *feed.Payload) (err error) {
	if w.seen != nil {
		w.seen(p.Data)
	}
	err = w.Sink.Deliver(p)
	for worked := true; worked && err == nil; {
		worked, err = w.shard.Step()
	}
	return err
}

func serveRecording(t *testing.T, kind, path string, seen func([]byte)) *writer {
	w := openWriter(t, vfs.NewMem(), engine.FeedSettings{Kind: kind, Recorded: true}, time.UnixMilli(1_800_000_000_000))
	t.Cleanup(func() { must(t, w.shard.Close()) })
	w.seen = seen
	must(t, providers.Recording{Paths: []string{path}}.Read(t.Context(), func(string) (feed.Sink, error) { return w, nil }))
	return w
}

func (w *writer) export(request jobs.Request) []byte {
	request.Kind = jobs.Quotes
	request.Feed = "f"
	must(w.t, request.Validate(time.Now()))
	archive, err := w.shard.Archive.OpenSettled(w.t.Context())
	must(w.t, err)
	defer archive.Close()
	var out bytes.Buffer
	_, err = request.Run(w.t.Context(), replay.Journal{Archive: archive}, &out)
	must(w.t, err)
	return out.Bytes()
}

// prices keeps each market's changes of price.
type prices map[string][]string

func (p prices) add(q *market.Quote, _ replay.Origin) error {
	var text []byte
	for _, s := range q.Selections {
		text = s.Volume.Append(s.Last.Append(append(append(text, s.ID...), byte(s.Status)), odds.Decimal))
		for _, level := range slices.Concat(s.Back, []market.Level{{}}, s.Lay) {
			text = level.Size.Append(append(level.Price.Append(append(text, ' '), odds.Decimal), 'x'))
		}
	}
	if all := p[q.Market]; len(all) == 0 || all[len(all)-1] != string(text) {
		p[q.Market] = append(all, string(text))
	}
	return nil
}

// wantRawToGiveTheSamePrices compares what the writer served with what normalize makes of its raw export.
func (w *writer) wantRawToGiveTheSamePrices() {
	served, again := prices{}, prices{}
	archive, err := w.shard.Archive.OpenSettled(w.t.Context())
	must(w.t, err)
	defer archive.Close()
	_, err = replay.Journal{Archive: archive}.Quotes(w.t.Context(), replay.Selection{}, func(q *market.Quote) error { return served.add(q, replay.Origin{}) })
	must(w.t, err)
	recording := providers.Recording{Paths: []string{"-"}, Stdin: bytes.NewReader(w.export(jobs.Request{Output: export.Raw}))}
	must(w.t, replay.Normalizer{Recording: recording, Name: "f", Depth: 3}.Run(w.t.Context(), again.add))
	if len(served) == 0 || !maps.EqualFunc(served, again, slices.Equal) {
		w.t.Errorf("the raw export gives other prices for its %d markets than the writer had for its %d", len(again), len(served))
	}
}

func TestARawExportOfALiveFeedGivesTheSamePrices(t *testing.T) {
	files, now := vfs.NewMem(), time.UnixMilli(1_800_000_000_000)
	world, err := simfeed.NewWorld(simfeed.Config{Markets: 5}, now)
	must(t, err)
	for term := range 2 {
		w := openWriter(t, files, engine.FeedSettings{Kind: "native", TTLMS: 10_000, MaxWaitMS: 1000, ProviderEpochs: true}, now)
		for range 2 {
			w.Up("")
			must(t, w.Deliver(&feed.Payload{Data: world.AppendSnapshot(nil, now)}))
			for range 50 {
				must(t, w.Deliver(&feed.Payload{Data: world.AppendDelta(nil, now)}))
			}
			must(t, w.Deliver(&feed.Payload{Data: []byte("\xff{")}))
			w.Down("", "lost")
			world.AppendDelta(nil, now)
		}
		if term == 1 {
			w.wantRawToGiveTheSamePrices()
		}
		must(t, w.shard.Close())
	}
}

type row struct {
	Market    string  `parquet:"market,optional"`
	Selection string  `parquet:"selection,optional"`
	Price     float64 `parquet:"price,optional"`
	Size      float64 `parquet:"size,optional"`
	Side      string  `parquet:"side,optional"`
}

func normalizeTable(t *testing.T, path string, options export.Options) []byte {
	var out bytes.Buffer
	x, err := export.NewWriter(&out, options)
	must(t, err)
	job := replay.Normalizer{Recording: providers.Recording{Paths: []string{path}}, Name: "f", Depth: 3, Trading: x.WriteTrading}
	must(t, job.Run(t.Context(), x.Write))
	must(t, x.Close())
	return out.Bytes()
}

// wantTable checks a table from both the recording and the writer's journal.
func (w *writer) wantTable(path string, table export.Table, format odds.Format, want []row) {
	fromRecording := normalizeTable(w.t, path, export.Options{Table: table, Output: export.Parquet, Format: format})
	for _, file := range [][]byte{fromRecording, w.export(jobs.Request{Table: table, Output: export.Parquet, Format: format})} {
		got, err := parquet.Read[row](bytes.NewReader(file), int64(len(file)))
		must(w.t, err)
		for _, rows := range [][]row{got, want} {
			slices.SortFunc(rows, func(a, b row) int {
				return cmp.Or(cmp.Compare(a.Market+a.Selection+a.Side, b.Market+b.Selection+b.Side), cmp.Compare(a.Price, b.Price), cmp.Compare(a.Size, b.Size))
			})
		}
		if !slices.Equal(got, want) {
			w.t.Errorf("%s has %d rows, which are not the %d in the recording", table, len(got), len(want))
		}
	}
	w.t.Logf("%s: %d rows", table, len(want))
}

// rawVolumes follows trd in Betfair's own messages. Its keys are rows with no size.
type rawVolumes struct {
	known  map[string]bool
	sizes  map[row]float64
	trades []row
}

func (v *rawVolumes) read(data []byte) {
	var message struct {
		MC []struct {
			ID string
			RC []struct {
				ID  int64
				Trd [][2]float64
			}
		}
	}
	_ = json.Unmarshal(data, &message) // Other lines have no trd.
	for _, m := range message.MC {
		for _, runner := range m.RC {
			for _, level := range runner.Trd {
				key := row{Market: "f:" + m.ID, Selection: fmt.Sprint(runner.ID), Price: level[0]}
				if trade := key; level[1] > v.sizes[key] && v.known[m.ID] {
					trade.Size = math.Round(100*(level[1]-v.sizes[key])) / 100
					v.trades = append(v.trades, trade)
				}
				// These files have a size of 0 only where Betfair clears a finished market.
				v.sizes[key] = cmp.Or(level[1], v.sizes[key])
			}
		}
		v.known[m.ID] = true
	}
}

func TestBetfairRecordingsGiveTheirTradedVolume(t *testing.T) {
	testenv.SkipUnderRace(t)
	for _, path := range testenv.BetfairFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			raw := rawVolumes{known: map[string]bool{}, sizes: map[row]float64{}}
			w := serveRecording(t, "betfair", path, raw.read)
			w.wantRawToGiveTheSamePrices()
			if len(raw.sizes) == 0 {
				return
			}
			var traded []row
			volumes := map[string]float64{}
			for key, size := range raw.sizes {
				key.Size = size
				traded = append(traded, key)
				volumes[key.Selection] += size
			}
			w.wantTable(path, export.Traded, odds.Decimal, traded)
			w.wantTable(path, export.Trades, odds.Decimal, raw.trades)
			for line := range bytes.Lines(w.export(jobs.Request{Table: export.Results})) {
				var result struct {
					Selection string
					Volume    float64
				}
				must(t, json.Unmarshal(line, &result))
				if math.Abs(result.Volume-volumes[result.Selection]) > 0.001 {
					t.Errorf("%+v, want %v", result, volumes[result.Selection])
				}
			}
		})
	}
}

func TestThePolymarketRecordingGivesEveryTrade(t *testing.T) {
	testenv.SkipUnderRace(t)
	path := filepath.Join(testenv.Recordings(t, "polymarket"), "live-poly-30min.feedlog.gz")
	var trades []row
	w := serveRecording(t, "polymarket", path, func(data []byte) {
		var frame struct {
			Type         string `json:"event_type"`
			Token        string `json:"asset_id"`
			Market, Side string
			Price, Size  float64 `json:",string"`
		}
		if json.Unmarshal(data[bytes.LastIndexByte(data, '\t')+1:], &frame) == nil && frame.Type == "last_trade_price" {
			side := strings.NewReplacer("BUY", "back", "SELL", "lay").Replace(frame.Side)
			trades = append(trades, row{"f:" + frame.Market, frame.Token, frame.Price, frame.Size, side})
		}
	})
	if len(trades) != 458 {
		t.Fatalf("the recording has %d trades", len(trades))
	}
	w.wantTable(path, export.Trades, odds.Probability, trades)
	w.wantRawToGiveTheSamePrices()
}

func TestARawExportOfRealPollsGivesTheSamePrices(t *testing.T) {
	testenv.SkipUnderRace(t)
	serveRecording(t, "oddsapi", filepath.Join(testenv.Recordings(t, "oddsapi"), "mlb_inplay"), nil).wantRawToGiveTheSamePrices()
}
