package main

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"
)

// A live link is never made to wait, so the queue must hold a snapshot that comes at the speed of loopback.
const longQueue = "limits: {queue: 2GiB}"

// million measures one large feed of events that have 20 markets each, beside the last release.
func million(r *rig) error {
	const work = "Many markets"
	ours, theirs, err := besideRelease(r, func(name string) (largeFeed, error) {
		_, few, err := r.updateCost(largeSetup, r.markets)
		if err != nil {
			return largeFeed{}, err
		}
		r.clear()
		s, many, err := r.updateCost(largeSetup, r.manyMarkets)
		if err != nil {
			return largeFeed{}, err
		}
		r.report.add(work+" in "+name, "CPU µs an update", many)
		got, err := s.measureLargeFeed(r)
		if err != nil {
			return got, err
		}
		got.report(r, work+" in "+name)
		got.growth = many / few
		return got, nil
	})
	if err != nil {
		return err
	}
	r.report.judge(work, "CPU an update, ratio to few markets", ours.growth, atMost(1.5))
	r.report.judge(work, "peak resident GB", ours.peakBytes/1e9, atMost(1.5))
	r.report.judge(work, "restart to serving, ratio to the last release", ours.restart.Seconds()/theirs.restart.Seconds(), atMost(0.4))
	return nil
}

// fiveMillion loads five times as many markets, and serves them under a steady load.
func fiveMillion(r *rig) error {
	const work = "Five times as many markets"
	s, err := r.serve(largeSetup, book(5*r.manyMarkets), 1)
	if err != nil {
		return err
	}
	lapse, err := s.disturb(r, "f", func() error { return s.sendSteadily(10_000, 5*r.period) })
	if err != nil {
		return err
	}
	r.report.add(work, "ms for which it was unusable under a steady load", millis(lapse))
	peak, err := s.memory(peakResident)
	r.report.judge(work, "peak resident GB", peak/1e9, atMost(8))
	return err
}

var largeSetup = setup{settings: longQueue, sideMarkets: 19}

// largeFeed is what a service showed with many markets.
type largeFeed struct {
	growth    float64
	peakBytes float64
	// lapse is how long another feed was unusable. restart and reopening both count from the start of the process.
	lapse, restart, reopening time.Duration
}

func (f *largeFeed) report(r *rig, work string) {
	r.report.add(work, "ms for which a gap and a snapshot made another feed unusable", millis(f.lapse))
	r.report.add(work, "peak resident GB", f.peakBytes/1e9)
	r.report.add(work, "s from a restart to serving", f.restart.Seconds())
	r.report.add(work, "s from a restart to open prices", f.reopening.Seconds())
}

func (s *service) measureLargeFeed(r *rig) (got largeFeed, err error) {
	if got.lapse, err = s.disturb(r, "g", func() error { return s.gapAndSnapshot(r) }); err != nil {
		return got, err
	}
	if got.peakBytes, err = s.memory(peakResident); err != nil {
		return got, err
	}
	s.end(syscall.SIGTERM)
	began := time.Now()
	if err := s.start(r); err != nil {
		return got, err
	}
	if err := s.await(r, 0, `"revision":`); err != nil {
		return got, err
	}
	got.restart = time.Since(began)
	if err := s.openAll(r); err != nil {
		return got, err
	}
	got.reopening = time.Since(began)
	return got, nil
}

// updateCost returns the service's CPU microseconds for an update that one client receives. It
// measures for long enough to take in the collections and compactions, which are far apart on a large heap.
func (r *rig) updateCost(with setup, markets int) (*service, float64, error) {
	s, a, err := r.serveOneClient(with, book(markets), 1)
	if err != nil {
		return nil, 0, err
	}
	defer a.leave()
	got, err := s.flood(r, a, r.window, 5*r.period)
	return s, got.microsEach, err
}

// sendSteadily sends updates that nobody waits for.
func (s *service) sendSteadily(perSecond int, length time.Duration) error {
	const turnsPerSecond = 100
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(time.Second / turnsPerSecond) {
		if err := s.send(perSecond / turnsPerSecond); err != nil {
			return err
		}
	}
	return nil
}

// disturb does some work, and returns how long a feed was unusable meanwhile.
func (s *service) disturb(r *rig, feed string, work func() error) (time.Duration, error) {
	c, err := s.dial(r, fmt.Appendf(nil, `{"op":"subscribe","id":"s","markets":["%s:m0"]}`, feed))
	if err != nil {
		return 0, err
	}
	defer c.socket.Close()
	w := new(bystander)
	go w.watch(c, feed)
	usable := func() (bool, error) {
		if err := w.failure.Load(); err != nil {
			return false, fmt.Errorf("the bystander: %w", *err)
		}
		return !w.suspended.Load() && time.Now().UnixMilli() < w.expires.Load(), nil
	}
	if err := r.until("feed "+feed+" to be usable", time.Millisecond, usable); err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	var lapse time.Duration
	for last := time.Now(); ; last = time.Now() {
		time.Sleep(time.Millisecond)
		ok, err := usable()
		switch {
		case err != nil:
			<-done
			return 0, err
		case !ok:
			lapse += time.Since(last)
		case len(done) > 0:
			return lapse, <-done
		}
		if lapse > waitTimeout {
			return 0, fmt.Errorf("feed %s was unusable for %s", feed, waitTimeout)
		}
	}
}

func (s *service) gapAndSnapshot(r *rig) error {
	if err := s.sendAfter(1, 1); err != nil {
		return err
	}
	if err := s.await(r, 0, `"status":"suspended"`); err != nil {
		return err
	}
	if err := s.snapshot(); err != nil {
		return err
	}
	return s.await(r, 0, `"status":"open"`)
}

// A bystander follows one market of a feed as a client must: by its status and its expiry.
type bystander struct {
	suspended atomic.Bool
	expires   atomic.Int64
	failure   atomic.Pointer[error]
}

func (w *bystander) watch(c *client, feed string) {
	renewal := fmt.Appendf(nil, "%q:", feed)
	for ; ; c.text.Reset() {
		if err := c.read(); err != nil {
			w.failure.Store(&err)
			return
		}
		text := c.text.Bytes()
		shut, open := bytes.LastIndex(text, []byte(`"status":"suspended"`)), bytes.LastIndex(text, []byte(`"status":"open"`))
		if shut != open {
			w.suspended.Store(shut > open)
		}
		if at := bytes.LastIndex(text, renewal); at >= 0 {
			expires, _ := number(text[at+len(renewal):])
			w.expires.Store(int64(expires))
		}
	}
}
