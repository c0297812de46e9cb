package polymarket

import "slices"

// rule is one way in which seq may count. Polymarket does not say which. The values are stored.
type rule int

// The rules, narrowest first.
const (
	perToken rule = iota
	perMarket
	// On a link, a book repeats the last number under perLink and takes a new one under perLinkWithBooks.
	perLink
	perLinkWithBooks
	ruleCount
)

var ruleNames = [ruleCount]string{"token", "market", "connection", "connection"}

// verdict is what one rule makes of a message's numbers.
type verdict int

// The verdicts, least grave first.
const (
	// silent is for a repeat, or for want of an earlier number.
	silent verdict = iota
	fits
	behind
	// restarted is another epoch, or a number too low to be a repeat.
	restarted
	skipped
)

type verdicts [ruleCount]verdict

const (
	// A rule is out after maxStrikes messages that broke it and fitted another.
	maxStrikes = 3
	// provenAfter changes in a row that fit show that holes are real, however many follow.
	provenAfter = 50
	// Until then a change that fits no rule adds misfitCost, one that fits takes 1 off, and the
	// numbers are disregarded from maxMisfit on.
	misfitCost = 4
	maxMisfit  = 12 * misfitCost
)

// numbering is what the feed has learned of how seq counts. A hole under any rule that is not yet
// out is treated as real, so learning costs a few new books and never a wrong price.
type numbering struct {
	Strikes [ruleCount]int `json:"strikes"`
	Streak  int            `json:"streak,omitempty"`
	Misfit  int            `json:"misfit,omitempty"`
	// Disregarded is set while no rule fits.
	Disregarded bool `json:"disregarded,omitempty"`
}

func (n *numbering) allows(r rule) bool { return n.Strikes[r] < maxStrikes }

func (n *numbering) narrowest() rule {
	return rule(max(slices.IndexFunc(n.Strikes[:], func(strikes int) bool { return strikes < maxStrikes }), 0))
}

// explains reports whether a rule from first on fits.
func (n *numbering) explains(v *verdicts, first rule) bool {
	for r := first; r < ruleCount; r++ {
		if n.allows(r) && v[r] == fits {
			return true
		}
	}
	return false
}

// hole returns the widest rule under which something went missing.
func (n *numbering) hole(v *verdicts) (_ rule, found bool) {
	for r := ruleCount - 1; r >= 0 && !n.Disregarded; r-- {
		if n.allows(r) && (v[r] == skipped || v[r] == restarted && r == n.narrowest()) {
			return r, true
		}
	}
	return 0, false
}

// strike counts a message against the rules that it broke, if another explains it.
func (n *numbering) strike(v *verdicts) {
	if !n.explains(v, perToken) {
		return
	}
	for r := range ruleCount {
		if n.allows(r) && v[r] >= behind {
			n.Strikes[r]++
		}
	}
}

// score weighs whether the numbers mean anything, by a price change.
func (n *numbering) score(v *verdicts) {
	switch {
	case n.Streak >= provenAfter:
	case n.explains(v, perToken):
		n.Streak++
		n.Misfit = max(n.Misfit-1, 0)
		n.Disregarded = n.Disregarded && n.Streak < provenAfter
	case v[n.narrowest()] >= restarted:
		n.Streak = 0
		n.Misfit = min(n.Misfit+misfitCost, maxMisfit)
		n.Disregarded = n.Disregarded || n.Misfit == maxMisfit
	}
}

func (n *numbering) String() string {
	switch {
	case n.Disregarded:
		return "seq fits no rule per token, market or connection, so it is disregarded and a lost change goes unnoticed"
	case n.Streak >= provenAfter:
		return "seq counts per " + ruleNames[n.narrowest()] + ", and a hole in it is noticed"
	}
	return "seq seems to count per " + ruleNames[n.narrowest()] + ", and a hole under any rule that still fits is noticed"
}
