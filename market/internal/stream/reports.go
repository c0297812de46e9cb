package stream

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/internal/step"
)

// A feed keeps so many causes and so many facts, each with a text of so many characters.
const maxReportEntries, maxReportText = 128, 200

// reports adds up what a feed's adapter has said of itself. No quote depends on it, so it is not saved.
type reports struct {
	omissions map[string]feed.Omission
	facts     map[string]string
}

func (r *reports) addPayload(data []byte, now *step.Step) {
	var report feed.Report
	if err := json.Unmarshal(data, &report); err != nil {
		now.Notice(feed.NoticeUnreadable, "the connection's report: "+err.Error())
	}
	r.add(&report, now)
}

// add also logs the first omission of each cause.
func (r *reports) add(report *feed.Report, now *step.Step) {
	if report.IsZero() {
		return
	}
	if r.omissions == nil {
		r.omissions = map[string]feed.Omission{}
		r.facts = map[string]string{}
	}
	for _, o := range report.Omissions {
		earlier, known := r.omissions[o.Cause]
		if !known && len(r.omissions) >= maxReportEntries {
			continue
		}
		o.Count += earlier.Count
		o.Example = clip(o.Example)
		r.omissions[o.Cause] = o
		if !known {
			now.Notice(feed.NoticeOmitted, fmt.Sprintf("left out or not classified (%s), as oddspine status counts from now on: %s", o.Cause, o.Example))
		}
	}
	for _, fact := range report.Facts {
		if _, known := r.facts[fact.Name]; known || len(r.facts) < maxReportEntries {
			r.facts[fact.Name] = clip(fact.Value)
		}
	}
}

func clip(text string) string { return fmt.Sprintf("%.*s", maxReportText, text) }

// sum returns all of it, in order of name.
func (r *reports) sum() (report feed.Report) {
	for _, cause := range slices.Sorted(maps.Keys(r.omissions)) {
		report.Omissions = append(report.Omissions, r.omissions[cause])
	}
	for _, name := range slices.Sorted(maps.Keys(r.facts)) {
		report.State(name, r.facts[name])
	}
	return report
}
