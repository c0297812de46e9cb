package probe

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
)

// clockToleranceMS is the age of the quickest message that the network alone could explain.
const clockToleranceMS = 1000

const adviceToReport = "Run the probe with --save, and send the file with a bug report."

// manual returns the page that has a kind's options.
func (e *evidence) manual() string {
	if e.kind == "native" {
		return "docs/native-feed.md"
	}
	return "docs/providers/" + e.kind + ".md"
}

func (e *evidence) logIn() []Finding {
	in := e.inputs
	switch {
	case in.stopCause != "":
		return finding(Failed, "Correct what this names, since retrying cannot help. The options are in "+e.manual()+".",
			"The feed stopped: %s", in.stopCause)
	case in.linksUp == 0 && in.linksDown.count > 0:
		return finding(Failed, "Check the target, the account, and that this machine can reach the provider.",
			"No link came up. The last attempt ended with: %s", in.linksDown.example)
	case in.linksUp == 0:
		return finding(Failed, "Check the target and the filters, and read the log. If the provider is slow, raise --for.",
			"No link came up, and the provider gave no reason.")
	case in.linksDown.count > 0:
		return finding(Warning, "The feed reconnects by itself, with its markets suspended meanwhile. If this keeps happening, remove the cause.",
			"A link was lost or refused %s, last with: %s", countOf(in.linksDown.count, "time"), in.linksDown.example)
	}
	return finding(OK, "", "Connected, and no link was lost.")
}

func (e *evidence) discovery() []Finding {
	switch {
	case len(e.markets) == 0 && (e.inputs.linksUp == 0 || e.inputs.stopCause != ""):
		return finding(Unknown, "", "The feed did not get this far.")
	case len(e.markets) == 0:
		return finding(Failed, "Check the feed's filters in "+e.manual()+", and that the provider has events for them now. If it is slow, raise --for.",
			"No market was found.")
	}
	events := e.markets.distinct(func(l *marketLife) string { return l.event })
	found := countOf(len(e.markets), "market") + " in " + countOf(len(events), "event")
	if sports := e.markets.distinct(func(l *marketLife) string { return l.sport }); len(sports) > 0 {
		found += ": " + strings.Join(slices.Sorted(maps.Keys(sports)), ", ")
	}
	return finding(OK, "", "Found %s.", found)
}

func (e *evidence) books() []Finding {
	opened := e.opened().count
	priced := e.markets.count(func(l *marketLife) bool { return l.priced }).count
	switch {
	case len(e.markets) == 0:
		return finding(Unknown, "", "No market was found, so there are no prices.")
	case opened == 0:
		return finding(Failed, "See the suspensions below. If the provider's first snapshot is slow, raise --for.", "No market opened.")
	case priced == 0:
		return finding(Warning, "Try markets that are trading now, and check that the account and the options give prices.",
			"%s opened, but none had a price.", countOf(opened, "market"))
	}
	return finding(OK, "", "%d of %s opened, and %d had prices.", opened, countOf(len(e.markets), "market"), priced)
}

// faults lists the notices that show a fault in the provider's messages, with what to do.
var faults = []struct {
	kind         feed.NoticeKind
	what, advice string
}{
	{feed.NoticeGap, "A gap in the sequence", "Markets are suspended until a gap is made good. If gaps are frequent, check the network or report it with --save."},
	{feed.NoticeUnreadable, "An unreadable message", adviceToReport},
	{feed.NoticeInvalid, "An invalid value", adviceToReport},
	{feed.NoticeMismatch, "A checksum that differs", adviceToReport},
	{feed.NoticeDrift, "A snapshot that differs from the deltas before it", adviceToReport},
	{feed.NoticeRenumbered, "Numbering that starts again", "The provider must raise its epoch when it restarts."},
	{feed.NoticeWildSeq, "A wild sequence number", adviceToReport},
	{feed.NoticeFenced, "A message of an old epoch", "Make sure that only one instance of the provider sends."},
	{feed.NoticeForeign, "A message of another provider", "Make sure that only one provider sends on this link."},
	{feed.NoticeHeld, "An epoch that waits for a handoff", "Remove new_epoch: handoff, or hand the epoch off when you serve the feed."},
	{feed.NoticeSilent, "Silence for longer than the TTL", "If the provider is often this quiet, raise the feed's ttl."},
	{feed.NoticeLate, "Late messages", "Check this machine's clock and its network."},
	{feed.NoticeBacklog, "A backlog at the writer", "Narrow the feed's filters, or use a faster machine or disk."},
}

func (e *evidence) sequence() []Finding {
	in := e.inputs
	if len(e.markets) == 0 && in.notices[feed.NoticeUnreadable].count == 0 {
		return finding(Unknown, "", "No message about a market came.")
	}
	var found []Finding
	for _, fault := range faults {
		if t := in.notices[fault.kind]; t.count > 0 {
			found = append(found, finding(Warning, fault.advice, "%s, %s: %s", fault.what, countOf(t.count, "time"), t.example)...)
		}
	}
	if in.losses > 0 {
		found = append(found, finding(Warning, adviceToReport, "Messages were lost where no sequence could show it, %s.", countOf(in.losses, "time"))...)
	}
	grade := OK
	if len(found) > 0 {
		grade = Note
	}
	return append(finding(grade, "", "%s came, of which %d were repeats and %d out of order.", countOf(in.messages, "message"),
		in.notices[feed.NoticeRepeat].count, in.reorders), found...)
}

func (e *evidence) clock() []Finding {
	age := e.inputs.leastAgeMS
	offset := (time.Duration(e.status.ClockOffsetMS-age) * time.Millisecond).Round(100 * time.Millisecond)
	advice := fmt.Sprintf("Check this machine's clock. If the provider's is the wrong one, set clock_offset: %v.", offset)
	switch {
	case e.inputs.dated == 0:
		return finding(Unknown, "", "No message said when it was sent, so the clocks cannot be compared.")
	case age > clockToleranceMS:
		return finding(Warning, advice, "Even the quickest message was %d ms old, so the provider's clock is behind ours or its data is delayed.", age)
	case age < -clockToleranceMS:
		return finding(Warning, advice, "The provider's clock is %d ms ahead of ours, which hides lateness.", -age)
	}
	return finding(OK, "", "The clocks agree: the quickest of %s was %d ms old.", countOf(e.inputs.dated, "dated message"), age)
}

func (e *evidence) quota() []Finding {
	if len(e.facts("quota")) > 0 {
		return nil
	}
	return finding(Unknown, "", "The provider reported none.")
}

// factChecks places an adapter's fact by a word in its name. The rest go under "provider".
var factChecks = []struct{ word, check string }{
	{"login", "log-in"}, {"token", "log-in"}, {"discovery", "discovery"}, {"sequence", "sequence"}, {"clock", "clock"},
	{"credit", "quota"}, {"quota", "quota"}, {"budget", "quota"}, {"connections", "quota"},
}

func checkOf(fact string) string {
	for _, c := range factChecks {
		if strings.Contains(fact, c.word) {
			return c.check
		}
	}
	return "provider"
}

func (e *evidence) facts(check string) (found []Finding) {
	for _, fact := range e.status.Facts {
		if checkOf(fact.Name) == check {
			found = append(found, finding(Note, "", "%s", describeFact(fact, check))...)
		}
	}
	return found
}

// describeFact leaves out a name that only repeats the check's.
func describeFact(fact feed.Fact, check string) string {
	if fact.Name == strings.ReplaceAll(check, "-", "") {
		return fact.Value
	}
	return strings.ReplaceAll(fact.Name, "_", " ") + ": " + fact.Value
}

func (e *evidence) remarks() []Finding {
	if t := e.inputs.notices[feed.NoticeRemark]; t.count > 0 {
		return finding(Note, "", "The adapter logged %s, last: %s", countOf(t.count, "remark"), t.example)
	}
	return nil
}

func (e *evidence) omissions() (found []Finding) {
	if e.inputs.messages == 0 {
		return finding(Unknown, "", "No message came.")
	}
	for _, o := range e.status.Omissions {
		advice := "If you need these, see " + e.manual() + ", or report it with --save."
		if strings.HasPrefix(o.Cause, "unknown_") {
			advice = "The adapter does not know this. If you need it, report it with --save."
		}
		found = append(found, finding(Warning, advice, "%s, %s: %s", o.Cause, countOf(int(o.Count), "time"), o.Example)...)
	}
	if len(found) == 0 {
		return finding(OK, "", "No unknown field came, and nothing was left out.")
	}
	return found
}

// reasons lists those for which a probe can see a market suspended. The provider's own are no fault.
var reasons = []struct {
	reason market.Reasons
	grade  Grade
	advice string
}{
	{market.ReasonProvider, Note, ""},
	{market.ReasonAbsent, Note, ""},
	{market.ReasonGap, Warning, "Messages were missing, or a first snapshot had not come. See the sequence above."},
	{market.ReasonStale, Warning, "The prices were too old. See the clock above, and the feed's ttl."},
	{market.ReasonDisconnected, Warning, "A link was lost. See the log-in above."},
	{market.ReasonRestart, Warning, "A first snapshot had not come. Raise --for."},
	{market.ReasonMismatch, Warning, "A book was crossed or impossible, or a checksum differed. " + adviceToReport},
	{market.ReasonInvalid, Warning, "A value made no sense. See the sequence above."},
}

func (e *evidence) suspensions() (found []Finding) {
	if len(e.markets) == 0 {
		return finding(Unknown, "", "There is no market to suspend.")
	}
	for _, r := range reasons {
		ever := e.markets.count(func(l *marketLife) bool { return l.interruptions.Has(r.reason) || l.suspendedFor(r.reason) })
		if ever.count == 0 {
			continue
		}
		still := e.markets.count(func(l *marketLife) bool { return l.suspendedFor(r.reason) })
		found = append(found, finding(r.grade, r.advice, "The reason %s suspended %s, such as %s. Still suspended at the end: %d.",
			r.reason, countOf(ever.count, "market"), ever.example, still.count)...)
	}
	if len(found) == 0 {
		return finding(OK, "", "No market was suspended.")
	}
	return found
}

func (e *evidence) recording() []Finding {
	if e.inputs.unsaved == 0 {
		return nil
	}
	return finding(Warning, "Lower --for, or narrow the feed's filters.",
		"The recording reached its limit of 1 GiB, and lacks the last %s.", countOf(e.inputs.unsaved, "message"))
}
