package main

import "fmt"

const fanOutBook book = 200

const (
	marketsEach = 20
	fanOutWork  = "Fan-out, deliveries/s"
)

// compare does the same work on Oddspine and then on each peer, whose payloads get the size that
// Oddspine's messages had. The work returns the figure to compare.
func (r *rig) compare(peers []string, work func(name string, s *server, a *audience) (float64, error)) (map[string]float64, error) {
	figures, size := map[string]float64{}, 0
	for _, name := range append([]string{oddspine}, peers...) {
		s, err := r.startSystem(name, fanOutBook, size)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		a, err := s.gather(r, r.subscribers)
		if err == nil {
			figures[name], err = work(name, s, a)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if name == oddspine {
			size = int(a.bytes.Load() / a.received.Load())
		}
		r.clear()
	}
	return figures, nil
}

func fanOut(r *rig) error {
	rates, err := r.compare([]string{centrifugeTuned, natsWebSocket}, func(name string, s *server, a *audience) (float64, error) {
		got, err := s.flood(r, a, r.window/4, r.period)
		if err == nil {
			r.report.add(fanOutWork, name, got.perSecond)
			r.report.add("Fan-out, CPU µs a delivery", name, got.microsEach)
			r.report.add("Fan-out, bytes a delivery with its envelope", name, float64(a.bytes.Load()/a.received.Load()))
		}
		return got.perSecond, err
	})
	if err != nil {
		return err
	}
	r.report.judge(fanOutWork, "ratio to tuned centrifuge", rates[oddspine]/rates[centrifugeTuned], atLeast(3))
	r.report.judge(fanOutWork, "ratio to nats-server", rates[oddspine]/rates[natsWebSocket], atLeast(3))
	return nil
}

func fanOutLatency(r *rig) error {
	const work, deliveries = "Provider to client at 20,000 deliveries/s, p99 ms", 20_000
	p99, err := r.compare([]string{centrifugeDefault}, func(name string, s *server, a *audience) (float64, error) {
		rate := deliveries / float64(a.copies)
		if _, err := s.pace(r, a, rate, after(r.period/3)); err != nil {
			return 0, err
		}
		plan, err := s.pace(r, a, rate, after(2*r.period))
		if err != nil {
			return 0, err
		}
		r.report.add(work, name, plan.percentile(99))
		r.report.add("Provider to client at 20,000 deliveries/s, p50 ms", name, plan.percentile(50))
		return plan.percentile(99), nil
	})
	if err == nil {
		r.report.judge(work, "difference", p99[oddspine]-p99[centrifugeDefault], atMost(1))
	}
	return err
}
