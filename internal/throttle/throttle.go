// Package throttle spreads background work over time. Go has no priorities, so on a machine with
// few cores a job that runs flat out for 100 ms delays every price behind it.
package throttle

import (
	"io"
	"time"
)

// A job works for a burst, and rests for restFactor times as long.
const (
	burst      = 250 * time.Microsecond
	restFactor = 4
	// longestRest keeps a burst that was mostly waiting from being paid for as work.
	longestRest = 10 * time.Millisecond
)

// Pace paces one goroutine. A nil Pace never rests.
type Pace struct{ resumed, ends time.Time }

// For returns a Pace that holds a job back for a limited time, after which it runs flat out.
func For(limit time.Duration) *Pace {
	now := time.Now()
	return &Pace{now, now.Add(limit)}
}

// Rest sleeps if a burst of work has been done since it last did.
func (p *Pace) Rest() {
	if p == nil {
		return
	}
	if worked := time.Since(p.resumed); worked >= burst && p.resumed.Before(p.ends) {
		time.Sleep(min(restFactor*worked, longestRest))
		p.resumed = time.Now()
	}
}

// Reader paces whoever reads from r, and so whatever waits to fill it.
func (p *Pace) Reader(r io.Reader) io.Reader { return reader{r, p} }

type reader struct {
	from io.Reader
	pace *Pace
}

func (r reader) Read(into []byte) (int, error) {
	r.pace.Rest()
	return r.from.Read(into)
}
