package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/export"
)

// sampled exports a story, in which each word is a revision: SECOND:STATE, then perhaps
// :START, with a market's letter in front unless it is m. It returns SAMPLE@SECOND=REVISION.
func sampled(t *testing.T, e export.Options, story string) string {
	t.Helper()
	const originMS = 1_800_000_000_000
	ms := func(seconds string) int64 {
		n, err := strconv.ParseFloat(seconds, 64)
		if err != nil {
			t.Fatal(err)
		}
		return originMS + int64(n*1000)
	}
	var out bytes.Buffer
	x := newExporter(t, &out, e)
	start := ms("100")
	for i, word := range strings.Fields(story) {
		q := &market.Quote{Market: "f:m"}
		if rest, other := strings.CutPrefix(word, "x"); other {
			q.Market, word = "f:x", rest
		}
		parts := strings.Split(word, ":")
		if len(parts) > 2 {
			start = ms(parts[2])
		}
		q.Revision, q.IngestTime, q.Event.Start, q.InPlay = uint64(i+1), ms(parts[0]), start, parts[1] == "play"
		q.Status = map[string]market.Status{"open": market.Open, "play": market.Open, "susp": market.Suspended, "closed": market.Closed, "gone": market.Closed}[parts[1]]
		if parts[1] == "absent" || parts[1] == "gone" {
			q.Reasons = market.ReasonAbsent
		}
		if err := x.Write(q, replay.Origin{}); err != nil {
			t.Fatal(err)
		}
	}
	if err := x.Close(); err != nil {
		t.Fatal(err)
	}
	var samples []string
	for line := range bytes.Lines(out.Bytes()) {
		var s struct {
			Sample         string
			Time, Revision int64
		}
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatal(err)
		}
		samples = append(samples, fmt.Sprintf("%s@%g=%d", strings.TrimPrefix(s.Sample, "before_start_"), float64(s.Time-originMS)/1000, s.Revision))
	}
	return strings.Join(samples, " ")
}

func TestSamples(t *testing.T) {
	minute := []time.Duration{time.Minute}
	every := export.Options{Every: time.Second}
	filled := export.Options{Every: time.Second, Fill: true, Markets: []string{"m"}}
	before := export.Options{BeforeStart: minute, Markets: []string{"m"}}
	last := export.Options{LastPrePlay: true}
	for name, c := range map[string]struct {
		export      export.Options
		story, want string
	}{
		"no look-ahead":       {every, "0.25:open 1:open 1.25:open 1.5:open 4.5:open", "every@1=2 every@2=4 every@5=5"},
		"one closing tick":    {every, "0.25:closed 0.5:closed x3:open", "every@1=2 every@3=3"},
		"jitter":              {every, "2.5:open 1.5:open 4:open", "every@3=2 every@4=3"},
		"the market again":    {every, "100:open 1:open", "every@100=1 every@1=2"},
		"filled to the close": {filled, "0.5:open 2.5:closed x9:open", "every@1=1 every@2=1 every@3=2"},
		"filled to the end":   {filled, "1:open x3.5:open", "every@1=1 every@2=1 every@3=1"},
		"a window": {
			export.Options{Every: 20 * time.Second, BeforeStart: minute, LastPrePlay: true},
			"1:open 2:open 110:open 125:play 150:closed", "every@40=2 every@120=3 last_pre_play@110=3",
		},
		"before the start":                     {before, "1:open 40:susp 40.25:open 100:play", "60s@40=2"},
		"a quiet market":                       {before, "1:open x50:open", "60s@40=1"},
		"put back early":                       {before, "1:open 30:open:200 139:open 141:open", "60s@140=3"},
		"put back late":                        {before, "1:open 90:open:200 141:open 200:play", "60s@140=2"},
		"put back and not kept":                {before, "1:open 90:open:200 101:play", "60s@40=1"},
		"moved after the off":                  {before, "1:open 100:play 101:play:200 300:closed", "60s@40=1"},
		"brought forward":                      {before, "1:open 30:open:70 35:open 70:play", "60s@30=2"},
		"off early":                            {before, "1:open 30:play 100:closed", ""},
		"recorded too late":                    {before, "41:open 50:open 100:play", ""},
		"recording ends early":                 {before, "1:open 39:open", ""},
		"several times":                        {export.Options{BeforeStart: []time.Duration{0, time.Minute, 0}}, "1:open 50:open 101:play", "60s@40=1 0s@100=2"},
		"suspended at the off":                 {last, "1:open 2:open 3:susp 4:play 5:closed", "last_pre_play@2=2"},
		"never in play":                        {last, "1:open 2:susp 3:open 4:susp 5:closed 99:closed", "last_pre_play@3=3"},
		"a false start":                        {last, "1:open 2:play 3:open 4:play", "last_pre_play@3=3"},
		"never off":                            {last, "1:open 2:open", "last_seen@2=2"},
		"a line withdrawn":                     {last, "1:open 2:absent 62:gone", ""},
		"withdrawn, then gone after the start": {last, "1:open 90:absent 150:gone", ""},
		"withdrawn at the end":                 {last, "1:open 2:absent", ""},
		"a line that returns":                  {last, "1:open 2:absent 3:gone x9:susp 50:open 100:play", "last_pre_play@50=5"},
		"taken down at the start":              {last, "1:open 2:open 101:absent 161:gone", "last_pre_play@2=2"},
		"in two files":                         {last, "1:open 2:open 100:play 200:closed 1:open 2:open 100:play 200:closed", "last_pre_play@2=2"},
		"in two files, the first cut short":    {last, "1:open 90:open 1:open 90:open 95:open 100:play", "last_pre_play@95=5"},
		"in two files, the second cut short":   {last, "1:open 95:open 100:play 1:open", "last_pre_play@95=2"},
		"in two files, both cut short":         {last, "1:open 95:open 1:open", "last_seen@95=2"},
		"ticks in two files":                   {every, "1:open 70:open 1:open 70:open 80:open", "every@1=1 every@70=2 every@80=5"},
		"before the start in two files":        {before, "1:open 100:play 1:open 100:play", "60s@40=1"},
		"never open before play":               {last, "1:susp 2:play", ""},
	} {
		if got := sampled(t, c.export, c.story); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAWildTimeFillsOnlySoMuch(t *testing.T) {
	x := newExporter(t, io.Discard, export.Options{Output: export.CSV, Depth: 1, Every: time.Second, Fill: true})
	for _, ms := range []int64{1000, 1 << 50} {
		if err := x.Write(&market.Quote{Stamp: market.Stamp{IngestTime: ms}}, replay.Origin{}); err != nil {
			t.Fatal(err)
		}
	}
	if x.Written() != 86_400 {
		t.Errorf("it wrote %d samples", x.Written())
	}
}
