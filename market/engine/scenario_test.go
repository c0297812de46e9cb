package engine_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// TestScenarios plays testdata/*.txt. Each case is a command, a divider and the
// expected output, which -rewrite regenerates. The commands:
//
//	start [kind=native] [depth=3] [recorded] [handoff] [drop=D] [offset=D]
//	                  a new engine and, on a live feed, its link coming up
//	restart [depth=N] a new term, with the link down
//	up, down [file=F] the link, or a file of a recording
//	send [file=F] [waited=D] [quiet]
//	                  each line below as a message; one that starts with {"seq"
//	                  is from provider acme in epoch 7, and @D is the time now plus D
//	wait D            time passing, with its ticks
//	skip D            time passing, without them
//	handoff [epoch=N], resync
//	look              a customer noting each market's revision
//	check             each line below, as MARKET SELECTION PRICE [KEY=VALUE]...,
//	                  at the revision noted plus any ahead=N
//	show              every quote
//	json [format=F]   every quote in full
//
// The output lists notices, revised quotes and requests for a snapshot. A quote is
//
//	MARKET STATUS(REASONS) gen=GENERATION at=EPOCH/SEQ: SELECTION BACK... / LAY..., ...
//
// with a level as PRICE or PRICExSIZE.
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		if !strings.HasSuffix(path, ".txt") {
			return // The fuzzer keeps its findings here too.
		}
		s := &scenario{}
		datadriven.RunTest(t, path, s.run)
	})
}

type scenario struct {
	*rig
	args   arguments
	out    strings.Builder
	looked map[string]*market.Quote
}

type arguments map[string]string

func parseArguments(words []string) arguments {
	args := arguments{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		args[key] = cmp.Or(value, "yes")
	}
	return args
}

func (s *scenario) run(t *testing.T, d *datadriven.TestData) string {
	var words []string
	for _, arg := range d.CmdArgs {
		words = append(words, arg.String())
	}
	s.args = parseArguments(words)
	s.out.Reset()
	switch d.Cmd {
	case "start":
		s.begin(t)
	case "restart":
		s.settings.Depth = s.number(s.args["depth"], s.settings.Depth)
		s.start()
	case "up":
		s.link(engine.LinkUp, s.args["file"])
	case "down":
		s.link(engine.LinkDown, s.args["file"])
	case "send":
		s.sendLines(d.Input)
	case "wait":
		s.wait(s.milliseconds(words[0]))
	case "skip":
		s.now += s.milliseconds(words[0])
	case "handoff":
		var epoch *uint64
		if text := s.args["epoch"]; text != "" {
			epoch = new(uint64(s.number(text, 0)))
		}
		s.handoff(epoch)
	case "resync":
		s.order(engine.Command{Resync: &engine.Resync{}})
	case "look":
		s.looked = s.served
	case "check":
		for line := range strings.Lines(d.Input) {
			s.check(strings.Fields(line))
		}
	case "show", "json":
		s.list(d.Cmd == "json")
	default:
		d.Fatalf(t, "unknown command %q", d.Cmd)
	}
	if s.args["quiet"] != "" {
		return ""
	}
	return s.out.String()
}

func (s *scenario) begin(t *testing.T) {
	f := liveFeed(cmp.Or(s.args["kind"], "native"))
	f.Recorded, f.RequireHandoff = s.args["recorded"] != "", s.args["handoff"] != ""
	s.rig = newRig(t, 3, f)
	s.settings.Feeds[0].ClockOffsetMS = s.milliseconds(s.args["offset"])
	s.settings.Depth, s.settings.Feeds[0].DropAfterMS = s.number(s.args["depth"], 3), s.milliseconds(s.args["drop"])
	s.paranoid, s.observe = true, s.print
	if s.start(); !f.Recorded {
		s.link(engine.LinkUp, "")
	}
}

var relativeTime = regexp.MustCompile(`:@-?\w+`)

func (s *scenario) sendLines(input string) {
	for line := range strings.SplitSeq(input, "\n") {
		if strings.HasPrefix(line, `{"seq"`) {
			line = `{"provider":"acme","epoch":7,` + line[1:]
		}
		line = relativeTime.ReplaceAllStringFunc(line, func(match string) string {
			return fmt.Sprint(":", startTime+s.now+s.milliseconds(match[2:]))
		})
		s.step(engine.Input{
			Kind: engine.Message, Waited: s.milliseconds(s.args["waited"]),
			Payload: feed.Payload{Stream: s.args["file"], Data: []byte(line)},
		})
	}
}

func (s *scenario) check(words []string) {
	args := parseArguments(words[3:])
	c := market.Check{
		Market: feedName + ":" + words[0], Selection: words[1], Price: words[2], Format: s.format(args["format"]),
		Side: market.Side(args["side"]), Policy: market.Policy(args["policy"]), Size: args["size"],
	}
	if q := s.looked[c.Market]; q != nil {
		c.Revision = uint64(int(q.Revision) + s.number(args["ahead"], 0))
	}
	s.must(c.Validate())
	v := s.engine.Check(&c, s.uptime())
	if v.Accepted != (v.Reason == market.OK) {
		s.tb.Fatalf("the verdict %+v contradicts itself", v)
	}
	text := strings.TrimSpace(string(v.Reason) + " " + v.Price)
	if v.BetDelayMS != 0 {
		text += fmt.Sprintf(" bet_delay_ms=%d", v.BetDelayMS)
	}
	fmt.Fprintln(&s.out, text)
}

func (s *scenario) list(full bool) {
	for _, id := range slices.Sorted(maps.Keys(s.served)) {
		if q := s.served[id]; full {
			fmt.Fprintf(&s.out, "%s\n", q.AppendJSON(nil, market.View{Format: s.format(s.args["format"])}))
		} else {
			fmt.Fprintln(&s.out, describe(q))
		}
	}
}

func (s *scenario) print(out *engine.Output) {
	if out.Refusal != nil {
		fmt.Fprintln(&s.out, "refused:", out.Refusal)
	}
	for _, n := range out.Notices {
		fmt.Fprintln(&s.out, strings.TrimSuffix(fmt.Sprintf("! %s: %s", n.Kind, n.Detail), ": "))
	}
	for _, id := range s.revised {
		if s.out.WriteString(describe(s.served[id])); s.idle[id] {
			s.out.WriteString(" (no visible change)")
		}
		s.out.WriteByte('\n')
	}
	for _, u := range out.Updates {
		if u.Kind == record.QuoteRemoved {
			fmt.Fprintf(&s.out, "%s removed at %d ms\n", strings.TrimPrefix(u.Quote.Market, feedName+":"), s.now)
		}
	}
	for _, r := range out.Requests {
		fmt.Fprintf(&s.out, "request %s at %d ms\n", cmp.Or(strings.Join(r.IDs, ","), "all"), s.now)
	}
}

func describe(q *market.Quote) string {
	text := strings.TrimPrefix(q.Market, feedName+":") + " " + q.Status.String()
	if q.Reasons != 0 {
		text += "(" + q.Reasons.String() + ")"
	}
	if q.InPlay {
		text += " in-play"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s gen=%d at=%d/%d: %s", text, q.Generation, q.Epoch, q.Seq, describeSelections(q)), ": ")
}

func describeSelections(q *market.Quote) string {
	var all []string
	for _, s := range q.Selections {
		text := s.ID
		if s.Status != market.SelectionActive {
			text += "(" + s.Status.String() + ")"
		}
		if text += describeLevels(s.Back); len(s.Lay) > 0 {
			text += " /" + describeLevels(s.Lay)
		}
		if !s.Last.IsZero() {
			text += " last=" + s.Last.String()
		}
		if s.Volume.Stated() {
			text += " volume=" + s.Volume.String()
		}
		if s.DeadHeatFactor.Stated() {
			text += " dead_heat=" + s.DeadHeatFactor.String()
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func describeLevels(levels []market.Level) (text string) {
	for _, level := range levels {
		text += strings.TrimSuffix(" "+level.Price.String()+"x"+level.Size.String(), "x")
	}
	return text
}

func (s *scenario) milliseconds(text string) int64 {
	d, err := time.ParseDuration(cmp.Or(text, "0s"))
	s.must(err)
	return d.Milliseconds()
}

func (s *scenario) number(text string, otherwise int) int {
	n, err := strconv.Atoi(cmp.Or(text, strconv.Itoa(otherwise)))
	s.must(err)
	return n
}

func (s *scenario) format(name string) odds.Format {
	f, err := odds.ParseFormat(cmp.Or(name, "decimal"))
	s.must(err)
	return f
}

func (s *scenario) must(err error) {
	if err != nil {
		s.tb.Fatal(err)
	}
}
