package kalshi

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
)

var (
	errUnknown = errors.New("not known to Kalshi: correct or remove it")
	// errCombination is for markets whose pauses and results come on channels of their own.
	errCombination = errors.New("combination markets (KXMVE and KXRFQ) are not supported: remove it")
)

// filter is the markets that the user asked for. Each name succeeds or fails by itself.
type filter struct {
	series, events, tickers []string
	// unknownTimeout is how long every name may stay unknown: a new market is not served at once.
	unknownTimeout time.Duration
	// found holds each "OPTION: NAME" that Kalshi has ever known. One that goes
	// later has merely been archived.
	found map[string]bool
	// problems has what is wrong with each name as of the last poll, and told what has been reported.
	problems map[string]error
	told     map[string]string
	since    time.Time
}

func readFilter(o *adapter.Options) *filter {
	f := &filter{unknownTimeout: o.Duration("unknown_after", 30*time.Second, 0, time.Hour), found: map[string]bool{}, problems: map[string]error{}}
	names := func(option string) (supported []string) {
		for _, name := range o.List(option) {
			name = strings.ToUpper(name)
			switch {
			case !validTicker(name):
				o.Fail(option, fmt.Sprintf("%.40q is not a ticker", name))
			case strings.HasPrefix(name, "KXMVE") || strings.HasPrefix(name, "KXRFQ"):
				f.note(option, name, errCombination)
				continue
			}
			supported = append(supported, name)
		}
		return supported
	}
	f.series = names("series")
	f.events = names("events")
	f.tickers = names("tickers")
	return f
}

func (f *filter) isEmpty() bool {
	return len(f.series)+len(f.events)+len(f.tickers)+len(f.problems) == 0
}

func (f *filter) knows(option, name string) bool { return f.found[option+": "+name] }

// note takes the outcome of listing one name.
func (f *filter) note(option, name string, err error) {
	key := option + ": " + name
	delete(f.problems, key)
	switch {
	case err == nil:
		f.found[key] = true
	case !errors.Is(err, errNotFound):
		f.problems[key] = err
	case !f.found[key]:
		f.problems[key] = errUnknown
	}
}

// hasFailure reports whether some name's markets could not be listed for a reason that may pass.
func (f *filter) hasFailure() bool {
	for _, err := range f.problems {
		if !errors.Is(err, errUnknown) && !errors.Is(err, errCombination) {
			return true
		}
	}
	return false
}

// isUnsettled reports whether the next poll should come soon.
func (f *filter) isUnsettled() bool {
	return f.hasFailure() || len(f.problems) > 0 && time.Since(f.since) < f.unknownTimeout
}

// newProblems returns those that have not been reported.
func (f *filter) newProblems() (fresh []string) {
	told := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(f.problems)) {
		told[key] = key + ": " + f.problems[key].Error()
		if f.told[key] != told[key] {
			fresh = append(fresh, told[key])
		}
	}
	f.told = told
	return fresh
}

// describeProblems returns all that have been reported and still hold.
func (f *filter) describeProblems() string {
	return fmt.Sprintf("%.500s", strings.Join(slices.Sorted(maps.Values(f.told)), "; "))
}

// verdict ends the feed once Kalshi has known none of the names for too long.
func (f *filter) verdict() error {
	if f.since.IsZero() {
		f.since = time.Now()
	}
	if len(f.found) > 0 || f.isUnsettled() {
		return nil
	}
	return link.Permanent(errors.New(f.describeProblems()))
}
