package uof

import "github.com/oddspine/oddspine/feed"

// missedAlives is the pause, in intervals, after which a producer's markets are suspended.
const missedAlives = 2

// liveness is what a producer has shown of itself on this link.
//
// Each alive comes twice. The copy on the alives' own queue shows in good time that the producer
// runs. The copy among the odds shows how far those have come, and how late they are.
type liveness struct {
	// Of its newest alive: our time, its timestamp, and what it said.
	HeardAt    int64 `json:"heard_at,omitempty"`
	AliveAt    int64 `json:"alive_at,omitempty"`
	Subscribed bool  `json:"subscribed,omitempty"`
	// AheadAt and InOrderAt are the last timestamps on the alives' queue and among the odds.
	AheadAt   int64 `json:"ahead_at,omitempty"`
	InOrderAt int64 `json:"in_order_at,omitempty"`
	// Overdue is set while it is up and its next alive is late.
	Overdue bool `json:"overdue,omitempty"`
	// MessageAt is our time of its last message. WasSilent is set if, since its newest alive,
	// it has gone as long without any message as it may without an alive.
	MessageAt int64 `json:"message_at,omitempty"`
	WasSilent bool  `json:"was_silent,omitempty"`
}

func (a *account) longestPauseMS() int64 { return missedAlives * a.AliveMS }

// watch suspends a producer whose alives have stopped, even if its odds have not. The next
// alive shows whether anything was lost.
func (d *decoder) watch(p *producer) {
	if a := d.account(); p.Up && !p.Overdue && !a.Replay && d.now-p.HeardAt > a.longestPauseMS() {
		p.Overdue = true
		d.numbered(feed.Heartbeat, p).Remark = "producer " + p.stream + " is suspended: it has sent no alive in time"
	}
}

func (d *decoder) noteMessage(p *producer) {
	a := d.account()
	d.producers.Edit(p.stream)
	p.WasSilent = p.WasSilent || d.now-p.MessageAt > a.longestPauseMS()
	p.MessageAt = d.now
	p.Up = p.Up || a.Replay // There, each market opens with its own next prices.
}

func (d *decoder) alive(m *message, ahead bool) {
	p := d.sender
	if d.recorded || d.account().Replay {
		d.numbered(feed.Heartbeat, p).Time = m.timestamp
		d.tidy()
		return
	}
	for stream := range d.producers.Keys() {
		if other := d.producers.Get(stream); other != p {
			d.watch(other)
		}
	}
	clockWentBack := ahead && m.timestamp < p.AheadAt
	if m.timestamp > p.AliveAt || clockWentBack || m.timestamp == p.AliveAt && p.Subscribed && !m.isSubscribed() {
		d.judgeAlive(p, m)
	}
	if ahead {
		p.AheadAt = m.timestamp
	} else {
		p.InOrderAt = m.timestamp
		d.numbered(feed.Heartbeat, p).Time = m.timestamp
	}
	switch {
	case p.Up && !ahead && m.isSubscribed():
		p.Checkpoint = m.timestamp
		d.repair(p)
	case !p.Up && p.Request.ID == 0:
		d.recover(p)
	}
	d.tidy()
}

// judgeAlive takes the first copy of an alive. One that was only held up on its way shows no loss,
// and nor does one that was sent late between other messages.
func (d *decoder) judgeAlive(p *producer, m *message) {
	a := d.account()
	pause := m.timestamp - p.AliveAt
	doubtful := pause > a.longestPauseMS() && p.WasSilent
	switch {
	case pause > a.longestPauseMS()+a.AliveMS/2, doubtful && !p.Request.Full:
		d.takeDown(p, "its alives resumed after a pause")
	// It may say so until a recovery ends, but not after it has said the opposite.
	case !m.isSubscribed() && (p.Up || p.Subscribed):
		d.takeDown(p, "it says that we are not subscribed")
	case d.now-p.Request.ProgressAt > stalledMS && p.Request.ID != 0:
		d.takeDown(p, "its recovery has stalled")
	case doubtful:
		p.Request.Interrupted = true
	}
	p.HeardAt = d.now
	p.AliveAt = m.timestamp
	p.Subscribed = m.isSubscribed()
	p.Overdue = false
	p.WasSilent = false
	if p.Request.EndedAt != 0 {
		d.endRecovery(p)
	}
}
