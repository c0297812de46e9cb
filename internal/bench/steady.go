package main

// steadyCost is what a service takes at a busy but even rate, and how soon it delivers when it is nearly idle.
type steadyCost struct{ microsEach, idleMS float64 }

// steady measures a service that is well below its limit, where commits are small and many.
func steady(r *rig) error {
	const cpu, idle = "At 20,000 updates/s, CPU µs an update", "At 100 updates/s, p50 ms"
	ours, theirs, err := besideRelease(r, func(name string) (steadyCost, error) {
		cost, err := r.steadyCost()
		if err == nil {
			r.report.add(cpu, name, cost.microsEach)
			r.report.add(idle, name, cost.idleMS)
		}
		return cost, err
	})
	if err != nil {
		return err
	}
	r.report.judge(cpu, "ratio", ours.microsEach/theirs.microsEach, atMost(0.5))
	r.report.add(idle, "difference", ours.idleMS-theirs.idleMS)
	return nil
}

func (r *rig) steadyCost() (steadyCost, error) {
	const busyRate, idleRate = 20_000, 100
	s, a, err := r.serveOneClient(setup{}, book(r.markets))
	if err != nil {
		return steadyCost{}, err
	}
	quiet, err := s.pace(r, a, idleRate, after(r.period))
	if err != nil {
		return steadyCost{}, err
	}
	if _, err := s.pace(r, a, busyRate, after(r.period/3)); err != nil {
		return steadyCost{}, err
	}
	busy, err := measure(s.process, func() (int, error) {
		first := s.sent
		_, err := s.pace(r, a, busyRate, after(2*r.period))
		return s.sent - first, err
	})
	return steadyCost{busy.microsEach, quiet.percentile(50)}, err
}
