package shard

import "time"

// A commit costs as much as a few dozen updates, whatever its size. So while input is dense,
// commits are kept commitGap apart. A feed that is quiet, or only sends a burst, never waits.
const (
	commitGap = 4 * time.Millisecond
	// Input is dense once denseCommits in a row have each had an input for every denseGap.
	denseGap     = 500 * time.Microsecond
	denseCommits = 4
)

// pacer says how long the writer should wait before its next commit.
type pacer struct {
	// began is when the latest step did, and previous when the last one with inputs did.
	began, previous time.Time
	// dense counts the commits in a row.
	dense int
}

func (p *pacer) begin(now time.Time) { p.began = now }

func (p *pacer) end(inputs int) {
	if inputs == 0 {
		return
	}
	if p.began.Sub(p.previous) <= time.Duration(inputs)*denseGap {
		p.dense++
	} else {
		p.dense = 0
	}
	p.previous = p.began
}

func (p *pacer) wait(now time.Time) time.Duration {
	if p.dense < denseCommits {
		return 0
	}
	return min(commitGap-now.Sub(p.previous), commitGap)
}
