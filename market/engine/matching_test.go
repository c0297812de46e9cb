package engine_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/normalizer"
)

// TestMatchingStories plays testdata/matching/*.story, on the live native feeds a, b and
// c3, which never fall silent. It shows only canonical markets. The commands:
//
//	start [manual] [soccer=FEED] [drop=D]
//	restart [alias=NAME-OTHER] [off]
//	list FEED         the link coming up, and a snapshot of the markets below, or of the
//	                  feed's last ones
//	send FEED         a delta for each line below
//	down FEED, wait D, show, look
//	check MARKET SELECTION PRICE
//	                  at the revision noted by look
//	multiple MARKET...
//	handoff [market=M] [from=FEED] [to=FEED]
//	queue, accept, reject
//	                  the review queue, and a ruling on its first suggestion
//	unlink FEED       its event e1
//	join SOURCE TARGET
//	                  an operator's word that two markets are one
//	undo KEY
//	hold, release [market=M] [selection=S] [event=E] [feed=F] [everything] [all]
//	reload without=FEED
//	takeover          a new engine, with nothing but the control state
//	control           the keys of the control state
//	all               every quote, the sources' too
//	sources           each source market's event, canonical market and keys
//
// In a market, @Home~Away~MINUTES is a soccer event e1 that starts so long after noon.
func TestMatchingStories(t *testing.T) {
	datadriven.Walk(t, "testdata/matching", func(t *testing.T, path string) {
		s := &story{}
		datadriven.RunTest(t, path, s.run)
	})
}

type story struct {
	scenario
	seqs   map[string]int
	listed map[string]string
}

func matchingRig(tb testing.TB, matching *engine.Matching) *rig {
	r := newRig(tb, 3, liveFeed("native"))
	r.settings.Feeds, r.settings.Matching = nil, matching
	for _, name := range []string{"a", "b", "c3"} {
		f := liveFeed("native")
		f.Name, f.TTLMS = name, 1<<40
		r.settings.Feeds = append(r.settings.Feeds, f)
	}
	return r
}

func (r *rig) sendTo(name, kind string, seq int, markets string) {
	data := fmt.Appendf(nil, `{"type":%q,"seq":%d,"markets":[%s]}`, kind, seq, markets)
	r.step(engine.Input{Kind: engine.Message, Feed: name, Payload: feed.Payload{Data: data}})
}

func (s *story) run(t *testing.T, d *datadriven.TestData) string {
	var words []string
	for _, arg := range d.CmdArgs {
		words = append(words, arg.String())
	}
	s.args = parseArguments(words)
	s.out.Reset()
	switch d.Cmd {
	case "start":
		s.open(t)
	case "restart":
		s.reopen()
	case "list":
		s.listed[words[0]] = cmp.Or(strings.ReplaceAll(expand(d.Input), "\n", ","), s.listed[words[0]])
		s.step(engine.Input{Kind: engine.LinkUp, Feed: words[0]})
		s.sendTo(words[0], "snapshot", s.seqs[words[0]], s.listed[words[0]])
	case "send":
		for line := range strings.SplitSeq(expand(d.Input), "\n") {
			s.seqs[words[0]]++
			s.sendTo(words[0], "delta", s.seqs[words[0]], line)
		}
	case "down":
		s.step(engine.Input{Kind: engine.LinkDown, Feed: words[0]})
	case "wait":
		s.wait(s.milliseconds(words[0]))
	case "look":
		s.looked = s.served
	case "check":
		id := s.canonical(words[0])
		v := s.engine.Check(&market.Check{Market: id, Selection: words[1], Price: words[2], Revision: s.looked[id].Revision}, s.uptime())
		fmt.Fprintln(&s.out, v.Reason)
	case "multiple":
		s.checkMultiple(words)
	case "control":
		fmt.Fprintln(&s.out, slices.Sorted(maps.Keys(s.controlRows())))
	case "takeover":
		s.takeOver()
	case "all":
		for _, id := range slices.Sorted(maps.Keys(s.served)) {
			s.line(s.served[id])
		}
	case "reload":
		s.settings.Feeds = slices.DeleteFunc(s.settings.Feeds, func(f engine.FeedSettings) bool { return f.Name == s.args["without"] })
		s.reload()
	case "show", "sources":
		s.showAll(d.Cmd == "sources")
	default:
		s.operate(d, words)
	}
	if s.args["quiet"] != "" {
		return ""
	}
	return s.out.String()
}

// checkMultiple has a leg on the first selection of each market.
func (s *story) checkMultiple(markets []string) {
	var check market.Check
	for _, name := range markets {
		q := s.served[s.canonical(name)]
		check.Legs = append(check.Legs, market.Check{Market: q.Market, Selection: q.Selections[0].ID, Revision: q.Revision, Policy: market.Any})
	}
	fmt.Fprintln(&s.out, s.engine.Check(&check, s.uptime()).Reason)
}

func (s *story) open(t *testing.T) {
	matching := &engine.Matching{Shard: "main", Manual: s.args["manual"] != "", DelayMS: 100, QuietMS: 30_000}
	if first := s.args["soccer"]; first != "" {
		matching.BySport = map[string][]string{"soccer": {first}}
	}
	s.rig, s.seqs, s.listed = matchingRig(t, matching), map[string]int{}, map[string]string{}
	for i := range s.settings.Feeds {
		s.settings.Feeds[i].DropAfterMS = s.milliseconds(s.args["drop"])
	}
	s.paranoid, s.observe = true, s.printCanonical
	s.start()
}

func (s *story) reopen() {
	s.settings.Matching = &engine.Matching{Shard: "main", DelayMS: 100, QuietMS: 30_000}
	if name, other, given := strings.Cut(s.args["alias"], "-"); given {
		s.settings.Matching.Aliases = []normalizer.Alias{{Sport: "soccer", Name: name, Others: []string{other}}}
	}
	if s.args["off"] != "" {
		s.settings.Matching = nil
	}
	s.start()
}

func (s *story) operate(d *datadriven.TestData, words []string) {
	mappings, _ := s.engine.Mappings() // There are none while matching is off.
	var command engine.Command
	scope := market.Scope{
		Market: s.canonical(s.args["market"]), Selection: s.args["selection"], Event: s.args["event"], Feed: s.args["feed"],
		Everything: s.args["everything"] != "",
	}
	switch d.Cmd {
	case "hold":
		command.By, command.Hold = "the desk", &engine.Hold{Scope: scope, Reason: "a rumour"}
	case "release":
		command.Release = &engine.Release{Scope: scope, All: s.args["all"] != ""}
	case "handoff":
		command.Follow = &engine.Follow{Market: s.canonical(s.args["market"]), From: s.args["from"], To: s.args["to"]}
	case "accept", "reject":
		first := mappings.Suggestions[0]
		if d.Cmd == "reject" {
			first.Ruling = normalizer.Different
		}
		command.Map = &engine.Map{Decisions: []normalizer.Decision{{Source: first.Source.Key, Target: first.Target.Key, Ruling: first.Ruling}}}
	case "unlink":
		command.Map = &engine.Map{Unlink: words[0] + ":e1"}
	case "join":
		command.Map = &engine.Map{AcceptMarket: &engine.AcceptMarket{Source: words[0], Target: words[1]}}
	case "undo":
		command.Map = &engine.Map{Undo: words[0]}
	case "queue":
		for _, k := range mappings.Suggestions {
			fmt.Fprintf(&s.out, "%s and %s, %s: %s\n", k.Source.Key, k.Target.Key, k.Ruling, k.Why)
		}
		return
	default:
		s.tb.Fatalf("unknown command %q", d.Cmd)
	}
	s.order(command)
}

// canonical returns the ID of the canonical market that ends in suffix.
func (s *story) canonical(suffix string) string {
	for id := range s.served {
		if suffix != "" && strings.HasPrefix(id, "c:") && strings.HasSuffix(id, suffix) {
			return id
		}
	}
	return suffix
}

func expand(markets string) string {
	for {
		before, rest, found := strings.Cut(markets, "@")
		if !found {
			return markets
		}
		event, after, _ := strings.Cut(rest, ",")
		var minutes int64
		parts := strings.Split(event, "~")
		home, away := parts[0], parts[1]
		_, _ = fmt.Sscan(parts[2], &minutes) // None is 0.
		markets = fmt.Sprintf(`%s"event":{"id":"e1","sport":"soccer","home":%q,"away":%q,"start":%d},%s`,
			before, home, away, 1798200000000+minutes*60_000, after)
	}
}

func short(id string) string {
	return strings.NewReplacer("c:main:soccer.", "", ".20261225T1200", "").Replace(id)
}

func (s *story) line(q *market.Quote) {
	status := q.Status.String()
	if q.Reasons != 0 {
		status += "(" + q.Reasons.String() + ")"
	}
	if q.InPlay {
		status += " in-play"
	}
	if q.Main {
		status += " main"
	}
	if q.BehindPlay {
		status += " behind-play"
	}
	if q.Certainty != 0 {
		status += fmt.Sprint(" certainty=", q.Certainty)
	}
	fmt.Fprintf(&s.out, "%s %s gen=%d from %s: %s\n", short(q.Market), status, q.Generation, cmp.Or(q.Source, "itself"), describeSelections(q))
}

func (s *story) showAll(sources bool) {
	for _, id := range slices.Sorted(maps.Keys(s.served)) {
		q := s.served[id]
		if isCanonical := q.Source != ""; isCanonical && !sources {
			s.line(q)
		} else if !isCanonical && sources {
			fmt.Fprintf(&s.out, "%s in %s is %s:", id, short(q.Event.ID), cmp.Or(short(q.Canonical), "alone"))
			for _, selection := range q.Selections {
				fmt.Fprintf(&s.out, " %s=%s", selection.ID, selection.Key)
			}
			s.out.WriteByte('\n')
		}
	}
}

func (s *story) printCanonical(out *engine.Output) {
	if out.Refusal != nil {
		fmt.Fprintln(&s.out, "refused:", out.Refusal)
	}
	for _, n := range out.Notices {
		if n.Kind == feed.NoticeFailover || n.Kind == feed.NoticeDisputed || n.Kind == feed.NoticeDoubt {
			fmt.Fprintf(&s.out, "! at %d ms %s\n", s.now, short(n.Detail))
		}
	}
	for _, id := range s.revised {
		if strings.HasPrefix(id, "c:") {
			s.line(s.served[id])
		}
	}
	for _, u := range out.Updates {
		if u.Kind == record.QuoteRemoved && strings.HasPrefix(u.Quote.Market, "c:") {
			fmt.Fprintln(&s.out, short(u.Quote.Market), "removed")
		}
	}
}
