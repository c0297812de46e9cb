package main

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"
)

// A live link is never made to wait, so the queue must hold a snapshot that comes at the speed of loopback.
const longQueue = "limits: {queue: 1GiB}"

// million measures one large feed of events that have 20 markets each.
func million(r *rig) error {
	const work = "Many markets"
	with := setup{settings: longQueue, sideMarkets: 19}
	_, few, err := r.updateCost(with, r.markets)
	if err != nil {
		return err
	}
	r.clear()
	s, many, err := r.updateCost(with, r.manyMarkets)
	if err != nil {
		return err
	}
	r.report.add(work, "CPU µs an update", many)
	r.report.judge(work, "CPU an update, ratio to few markets", many/few, atMost(2))

	lapse, err := s.disturb(r, func() error { return s.gapAndSnapshot(r) })
	if err != nil {
		return err
	}
	r.report.judge(work, "ms for which a gap and a snapshot made another feed unusable", millis(lapse), atMost(0))
	peak, err := s.memory(peakResident)
	if err != nil {
		return err
	}
	r.report.judge(work, "peak resident GB", peak/1e9, atMost(1.5))

	s.end(syscall.SIGTERM)
	began := time.Now()
	if err := s.start(r); err != nil {
		return err
	}
	if err := s.await(r, 0, `"revision":`); err != nil {
		return err
	}
	r.report.judge(work, "s from a restart to serving", time.Since(began).Seconds(), atMost(30))
	if err := s.openAll(r); err != nil {
		return err
	}
	r.report.add(work, "s from a restart to open prices", time.Since(began).Seconds())
	return nil
}

// updateCost returns the service's CPU microseconds for an update that one client receives. It
// measures for long enough to take in the collections and compactions, which are far apart on a large heap.
func (r *rig) updateCost(with setup, markets int) (*service, float64, error) {
	s, err := r.serve(with, book(markets), 1)
	if err == nil {
		err = s.settle(r)
	}
	if err != nil {
		return nil, 0, err
	}
	a, err := s.gatherOne(r)
	if err != nil {
		return nil, 0, err
	}
	defer a.leave()
	got, err := s.flood(r, a, r.window, 5*r.period)
	return s, got.microsEach, err
}

// disturb does some work on the first feed, and returns how long the second was unusable meanwhile.
func (s *service) disturb(r *rig, work func() error) (time.Duration, error) {
	c, err := s.dial(r, []byte(`{"op":"subscribe","id":"s","markets":["g:m0"]}`))
	if err != nil {
		return 0, err
	}
	defer c.socket.Close()
	w := new(bystander)
	go w.watch(c)
	usable := func() (bool, error) {
		if err := w.failure.Load(); err != nil {
			return false, fmt.Errorf("the other feed's client: %w", *err)
		}
		return !w.suspended.Load() && time.Now().UnixMilli() < w.expires.Load(), nil
	}
	if err := r.until("the other feed to be usable", time.Millisecond, usable); err != nil {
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
			return 0, fmt.Errorf("the other feed was unusable for %s", waitTimeout)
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

// A bystander follows one market of the feed g as a client must: by its status and its expiry.
type bystander struct {
	suspended atomic.Bool
	expires   atomic.Int64
	failure   atomic.Pointer[error]
}

func (w *bystander) watch(c *client) {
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
		if at := bytes.LastIndex(text, []byte(`"g":`)); at >= 0 {
			expires, _ := number(text[at+len(`"g":`):])
			w.expires.Store(int64(expires))
		}
	}
}
