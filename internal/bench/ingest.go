package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// flood measures the most that a service can store and deliver, beside the last release.
func flood(r *rig) error {
	const work, cpu = "Durable ingest, updates/s", "Durable ingest, CPU µs an update"
	ours, theirs, err := besideRelease(r, func(name string) (throughput, error) {
		s, a, err := r.serveOneClient(setup{}, book(r.markets))
		if err != nil {
			return throughput{}, err
		}
		got, err := s.flood(r, a, r.window, 2*r.period)
		if err == nil {
			r.report.add(work, name, got.perSecond)
			r.report.add(cpu, name, got.microsEach)
		}
		return got, err
	})
	if err == nil {
		r.report.judge(work, "ratio", ours.perSecond/theirs.perSecond, atLeast(2))
	}
	return err
}

// ingest measures delays under load, and compares with a sync for each update.
func ingest(r *rig) error {
	const work, quarter = "Durable ingest beside a sync for each update, updates/s", "At a quarter of that rate, p99 ms"
	s, a, err := r.serveOneClient(setup{}, book(r.markets))
	if err != nil {
		return err
	}
	ours, err := s.flood(r, a, r.window, r.period)
	if err != nil {
		return err
	}
	time.Sleep(r.period / 3) // The store is still compacting.
	var checks *schedule
	var checkErr error
	done := make(chan struct{})
	go func() {
		defer close(done)
		checks, checkErr = s.checkSteadily(r, 2*r.period)
	}()
	updates, err := s.pace(r, a, ours.perSecond/4, done)
	if <-done; err != nil || checkErr != nil {
		return errors.Join(err, checkErr)
	}
	r.clear()
	baseline, err := r.syncEachRate(s.book)
	if err != nil {
		return err
	}
	r.report.add(work, oddspine, ours.perSecond)
	r.report.add(work, syncEach, baseline.perSecond)
	r.report.judge(work, "ratio", ours.perSecond/baseline.perSecond, atLeast(25))
	r.report.judge(quarter, "update", updates.percentile(99), atMost(15))
	r.report.add(quarter, "check", checks.percentile(99))
	r.report.judge(quarter, "ratio of check to update", checks.percentile(99)/updates.percentile(99), atMost(1))
	return nil
}

// checkSteadily sends checks on a schedule, none waiting for another. Each must be accepted.
func (s *service) checkSteadily(r *rig, period time.Duration) (*schedule, error) {
	const rate = 200
	quote, err := call(r, http.MethodGet, s.url("http", s.address, "/v1/markets/f:m0"), nil)
	if err != nil {
		return nil, err
	}
	_, rest, _ := bytes.Cut(quote, []byte(`"revision":`))
	revision, _ := number(rest)
	check := fmt.Appendf(nil, `{"market":"f:m0","selection":"h","policy":"any","revision":%d}`, revision)

	plan, failures := newSchedule(0, rate), make([]error, int(period.Seconds()*rate))
	var group sync.WaitGroup
	for n := range failures {
		time.Sleep(time.Until(plan.due(n)))
		group.Go(func() {
			verdict, err := call(r, http.MethodPost, s.url("http", s.address, "/v1/check"), check)
			plan.arrived([]int{n}, time.Now())
			if err == nil && !bytes.Contains(verdict, []byte(`"accepted":true`)) {
				err = fmt.Errorf("a check was refused: %s", verdict)
			}
			failures[n] = err
		})
	}
	group.Wait()
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func gap(r *rig) error {
	s, err := r.serve(setup{}, book(r.markets))
	if err != nil {
		return err
	}
	c, err := s.connect(r, nil)
	if err != nil {
		return err
	}
	defer c.socket.Close()
	time.Sleep(r.period / 3)
	began := time.Now()
	if err := s.sendAfter(1, 1); err != nil {
		return err
	}
	if err := c.await(`"status":"suspended"`, r.markets); err != nil {
		return err
	}
	r.report.judge("A gap, ms until every market is suspended at the client", oddspine, millis(time.Since(began)), atMost(100))
	return nil
}
