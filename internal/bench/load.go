package main

import (
	"errors"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// throughput is how fast a server worked, and its CPU time for each operation.
type throughput struct{ perSecond, microsEach float64 }

func measure(p *process, work func() (operations int, err error)) (throughput, error) {
	before, err := p.cpu()
	if err != nil {
		return throughput{}, err
	}
	began := time.Now()
	n, workErr := work()
	took := time.Since(began)
	after, err := p.cpu()
	return throughput{float64(n) / took.Seconds(), float64((after - before).Microseconds()) / float64(n)}, errors.Join(workErr, err)
}

// flood sends updates as fast as they are delivered, with at most window of them on their way. It warms up first.
func (s *server) flood(r *rig, a *audience, window int, period time.Duration) (throughput, error) {
	run := func(period time.Duration) (int, error) {
		first := s.sent
		for began := time.Now(); time.Since(began) < period; {
			if err := errors.Join(s.send(window/16), a.reach(r, s.sent-window)); err != nil {
				return 0, err
			}
		}
		return (s.sent - first) * a.copies, a.reach(r, s.sent)
	}
	if _, err := run(r.period / 3); err != nil {
		return throughput{}, err
	}
	return measure(s.process, func() (int, error) { return run(period) })
}

// A schedule says when each operation is meant to be sent, and times it from then. So a server that
// holds the sender up is charged for the wait.
type schedule struct {
	start time.Time
	first int
	rate  float64

	mu     sync.Mutex
	delays *hdrhistogram.Histogram
}

func newSchedule(first int, rate float64) *schedule {
	return &schedule{start: time.Now(), first: first, rate: rate, delays: hdrhistogram.New(1, waitTimeout.Microseconds(), 3)}
}

func (s *schedule) due(n int) time.Time {
	return s.start.Add(time.Duration(float64(n-s.first) / s.rate * float64(time.Second)))
}

func (s *schedule) arrived(operations []int, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range operations {
		_ = s.delays.RecordValue(min(at.Sub(s.due(n)), waitTimeout).Microseconds()) // It is within range.
	}
}

// percentile returns a delay in milliseconds.
func (s *schedule) percentile(p float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return float64(s.delays.ValueAtPercentile(p)) / 1000
}

// pace sends updates at a steady rate until done is closed, whatever becomes of them.
func (s *server) pace(r *rig, a *audience, rate float64, done <-chan struct{}) (*schedule, error) {
	plan := newSchedule(s.sent+1, rate)
	a.schedule.Store(plan)
	defer a.schedule.Store(nil)
	for {
		select {
		case <-done:
			return plan, a.reach(r, s.sent)
		case <-time.After(time.Until(plan.due(s.sent + 1))):
		}
		if err := s.send(plan.first + int(time.Since(plan.start).Seconds()*rate) - s.sent); err != nil {
			return nil, err
		}
	}
}

// after returns a channel that is closed after a time.
func after(d time.Duration) <-chan struct{} {
	done := make(chan struct{})
	time.AfterFunc(d, func() { close(done) })
	return done
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
