package probe

import (
	"fmt"
	"time"

	"github.com/oddspine/oddspine/market"
)

// Grade says how a check came out.
type Grade string

// The grades. A Note is neither good nor bad, and Unknown is what the probe could not see.
const (
	OK      Grade = "ok"
	Note    Grade = "note"
	Unknown Grade = "unknown"
	Warning Grade = "warning"
	Failed  Grade = "failed"
)

// Report is how a feed did. It holds no secret.
type Report struct {
	Feed      string `json:"feed"`
	Kind      string `json:"kind"`
	ElapsedMS int64  `json:"elapsed_ms"`
	// Opened counts the markets that were open at some time.
	Opened   int       `json:"opened"`
	Findings []Finding `json:"findings"`
}

// Finding is one thing that was seen. A check may have several.
type Finding struct {
	Check string `json:"check"`
	Grade Grade  `json:"grade"`
	Text  string `json:"text"`
	// Advice says what to do, unless nothing needs doing.
	Advice string `json:"advice,omitempty"`
}

// Summary says in a sentence whether the feed works.
func (r *Report) Summary() string {
	elapsed := (time.Duration(r.ElapsedMS) * time.Millisecond).Round(time.Second)
	if r.Opened == 0 {
		return fmt.Sprintf("Feed %s does not work yet: no market opened in %s.", r.Feed, elapsed)
	}
	problems := 0
	for _, f := range r.Findings {
		if f.Grade == Warning || f.Grade == Failed {
			problems++
		}
	}
	opened := fmt.Sprintf("%s opened in %s", countOf(r.Opened, "market"), elapsed)
	if problems > 0 {
		return fmt.Sprintf("Feed %s: %s, with %s to look at.", r.Feed, opened, countOf(problems, "finding"))
	}
	return fmt.Sprintf("Feed %s works: %s.", r.Feed, opened)
}

func (e *evidence) report() *Report {
	r := &Report{Feed: e.status.Name, Kind: e.kind, ElapsedMS: e.elapsed.Milliseconds(), Opened: e.opened().count}
	for _, check := range []struct {
		name string
		find func() []Finding
	}{
		{"log-in", e.logIn}, {"discovery", e.discovery}, {"books", e.books}, {"sequence", e.sequence}, {"clock", e.clock},
		{"quota", e.quota}, {"left out", e.omissions}, {"suspensions", e.suspensions}, {"provider", e.remarks}, {"recording", e.recording},
	} {
		for _, f := range append(check.find(), e.facts(check.name)...) {
			f.Check = check.name
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

func (e *evidence) opened() tally {
	return e.markets.count(func(l *marketLife) bool { return l.opened })
}

func (l *marketLife) suspendedFor(reason market.Reasons) bool {
	return l.status == market.Suspended && l.reasons.Has(reason)
}

func finding(grade Grade, advice, format string, args ...any) []Finding {
	return []Finding{{Grade: grade, Text: fmt.Sprintf(format, args...), Advice: advice}}
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
