package faultsim

import "time"

// fault is a kind of fault, under the name by which it is counted.
type fault string

// These strike a message, a call or a commit as it happens.
const (
	droppedMessage   fault = "provider drops a message"
	repeatedMessage  fault = "provider repeats a message"
	reorderedMessage fault = "provider reorders a message"
	garbledMessage   fault = "provider garbles a message"
	failedPublish    fault = "call to the log fails"
	lostAck          fault = "acknowledgement is lost"
	lateAck          fault = "acknowledgement is late"
	latePublish      fault = "publish is stored after its timeout"
	killInCall       fault = "writer is killed in a call to the log"
	pauseInCall      fault = "writer is paused in a call to the log"
	lostLease        fault = "log is rewound just after a lease"
	slowCommit       fault = "sync is slow"
	cutInCommit      fault = "power is cut in mid-commit"
	pauseInCheck     fault = "writer is paused between verdict and reply"
	slowClient       fault = "client stops reading"
	skewedClock      fault = "clock is skewed"
)

// These are dealt out by the storm.
const (
	stalledFeed      fault = "provider stalls"
	droppedLink      fault = "provider disconnects"
	newEpoch         fault = "provider opens an epoch"
	oldEpoch         fault = "provider speaks in an old epoch"
	wildSeq          fault = "provider sends a wild sequence number"
	steppedProvider  fault = "provider's clock is stepped"
	lateFeed         fault = "provider runs late"
	laggingSource    fault = "second source lags the game"
	powerCut         fault = "power is cut"
	killedWriter     fault = "writer is killed"
	pausedWriter     fault = "writer is paused"
	sleepingMachine  fault = "writer's machine sleeps"
	stoppedWriter    fault = "writer is stopped"
	plannedHandoff   fault = "shard is handed off"
	lostDisk         fault = "disk is lost"
	hungDisk         fault = "disk hangs"
	restoredBackup   fault = "backup is restored"
	natsOutage       fault = "NATS is down"
	cutWriter        fault = "writer is cut off from NATS"
	cutGateway       fault = "gateway is cut off from NATS"
	wipedLog         fault = "log is wiped"
	rewoundLog       fault = "log is rewound"
	killedGateway    fault = "gateway is killed"
	droppedClient    fault = "client reconnects"
	steppedClock     fault = "clock is stepped"
	operatorHolds    fault = "operator places a hold"
	operatorReleases fault = "operator releases a hold"
)

var passingFaults = []fault{
	droppedMessage, repeatedMessage, reorderedMessage, garbledMessage, failedPublish, lostAck, lateAck, latePublish,
	killInCall, pauseInCall, lostLease, slowCommit, cutInCommit, pauseInCheck, slowClient, skewedClock,
}

// Faults lists every kind, as Result.Counts names them.
func Faults() (names []string) {
	for _, f := range passingFaults {
		names = append(names, string(f))
	}
	for _, b := range blows {
		names = append(names, string(b.fault))
	}
	return names
}

// mix is a seed's own choice of faults and settings. Leaving most faults out of each run lets the
// rest go deeper than they would among all the others.
type mix struct {
	on    map[fault]bool
	blows []blow
	// storm is how long the faults last, and lull the longest time between two blows.
	storm, lull time.Duration
	ttl         time.Duration
	// keepLog and keepJournal are 0 for longer than the run.
	keepLog, keepJournal time.Duration
}

const longestStorm = 14 * time.Second

func (w *world) drawMix() {
	m, share := &w.mix, pick(w, []int{15, 30, 50})
	*m = mix{
		on: map[fault]bool{}, storm: w.between(4*time.Second, 10*time.Second), lull: w.between(time.Second, 3*time.Second),
		ttl:     pick(w, []time.Duration{2 * time.Second, 4 * time.Second, 10 * time.Second}),
		keepLog: pick(w, []time.Duration{0, 2 * time.Second}),
	}
	if w.chance(5) {
		m.keepJournal, m.storm = 6*time.Second, longestStorm
	}
	for _, f := range passingFaults {
		m.on[f] = w.chance(share)
	}
	for _, b := range blows {
		// Not promised: that a lease ends on time if the machine sleeps and its wall clock is set back too.
		if b.fault == sleepingMachine && (m.on[skewedClock] || m.on[steppedClock]) {
			continue
		}
		if m.on[b.fault] = w.chance(share * b.weight / 2); m.on[b.fault] {
			m.blows = append(m.blows, b)
		}
	}
	w.tracef("a storm of %v, with a TTL of %v", m.storm, m.ttl)
}

// strikes decides whether a fault strikes now, which it does so often in a hundred if it is in the mix.
func (w *world) strikes(f fault, percent float64, whom string) bool {
	if w.calm || !w.mix.on[f] || w.rand.Float64()*100 >= percent {
		return false
	}
	w.note(whom, string(f))
	return true
}

// lasting returns how long a fault lasts, which is not beyond the storm. Most are either brief, or
// about as long as a lease.
func (w *world) lasting() time.Duration {
	d := w.between(2500*ms, 7*time.Second)
	if w.chance(35) {
		d = w.between(50*ms, 2500*ms)
	}
	return max(min(d, w.mix.storm-w.now), 0)
}

// absence is like lasting for a writer. Half are long enough for a takeover, and may prolong the storm.
func (w *world) absence() time.Duration {
	d := w.between(3900*ms, 5500*ms)
	if w.calm || w.now+d > longestStorm || w.chance(50) {
		return w.lasting()
	}
	w.mix.storm = max(w.mix.storm, w.now+d+w.between(0, 500*ms))
	return d
}
