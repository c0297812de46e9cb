package main

import (
	"fmt"
	"time"
)

// manyEvents measures markets that each have an event and a canonical market of their own, beside the last release.
func manyEvents(r *rig) error {
	const work = "Many events"
	if err := r.buildRelease(); err != nil {
		return err
	}
	var peaks [2]float64
	for i, side := range []struct{ name, binary string }{{"Oddspine", r.binary}, {"the last release", r.release}} {
		own := r.binary
		r.binary = side.binary
		lapse, peak, err := r.loadEvents()
		r.binary = own
		if err != nil {
			return fmt.Errorf("%s: %w", side.name, err)
		}
		peaks[i] = peak
		r.report.add(work, "peak resident MB of "+side.name, peak/1e6)
		r.report.add(work, "ms for which the first snapshot made another feed unusable in "+side.name, millis(lapse))
	}
	r.report.judge(work, "peak memory, ratio to the last release", peaks[0]/peaks[1], atMost(0.4))
	return nil
}

// loadEvents sends a large feed's first snapshot while a client follows a small feed.
func (r *rig) loadEvents() (lapse time.Duration, peak float64, err error) {
	defer r.clear()
	s, err := r.configure(setup{settings: longQueue}, book(r.manyEvents), 1)
	if err == nil {
		err = s.open(r, 1)
	}
	if err != nil {
		return 0, 0, err
	}
	lapse, err = s.disturb(r, func() error { return s.open(r, 0) })
	if err == nil {
		err = s.reconcile(r)
	}
	if err != nil {
		return 0, 0, err
	}
	peak, err = s.memory(peakResident)
	return lapse, peak, err
}
