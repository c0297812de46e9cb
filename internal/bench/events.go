package main

import (
	"time"
)

// manyEvents measures markets that each have an event and a canonical market of their own, beside the last release.
func manyEvents(r *rig) error {
	const work = "Many events"
	ours, theirs, err := besideRelease(r, func(name string) (float64, error) {
		lapse, peak, err := r.loadEvents()
		if err == nil {
			r.report.add(work, "peak resident MB of "+name, peak/1e6)
			r.report.add(work, "ms for which the first snapshot made another feed unusable in "+name, millis(lapse))
		}
		return peak, err
	})
	if err == nil {
		r.report.judge(work, "peak memory, ratio to the last release", ours/theirs, atMost(0.4))
	}
	return err
}

// loadEvents sends a large feed's first snapshot while a client follows a small feed.
func (r *rig) loadEvents() (lapse time.Duration, peak float64, err error) {
	s, err := r.configure(setup{settings: longQueue}, book(r.manyEvents), 1)
	if err == nil {
		err = s.open(r, 1)
	}
	if err != nil {
		return 0, 0, err
	}
	lapse, err = s.disturb(r, "g", func() error { return s.open(r, 0) })
	if err == nil {
		err = s.reconcile(r)
	}
	if err != nil {
		return 0, 0, err
	}
	peak, err = s.memory(peakResident)
	return lapse, peak, err
}
