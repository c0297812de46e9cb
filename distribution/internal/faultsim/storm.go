package faultsim

import "time"

// blow is a fault that the storm deals out. Its weight is 2 if it is in as many mixes as most.
type blow struct {
	fault  fault
	weight int
	strike func(*world)
}

var blows = []blow{
	{stalledFeed, 2, onLink(func(w *world, l *link) { l.busyUntil = max(l.busyUntil, w.now+w.lasting()) })},
	{droppedLink, 2, onLink(func(_ *world, l *link) { l.drop() })},
	{newEpoch, 3, func(w *world) { pick(w, w.providers).openEpoch() }},
	{oldEpoch, 3, func(w *world) { pick(w, w.providers).haunt() }},
	{wildSeq, 2, func(w *world) { pick(w, w.providers).sendWildSeq() }},
	{steppedProvider, 2, func(w *world) { pick(w, w.providers).stepClock() }},
	{lateFeed, 1, func(w *world) { pick(w, w.providers).runLate() }},
	{steppedClock, 1, func(w *world) { w.setClock(pick(w, w.hosts()), w.clockError()) }},
	{laggingSource, 4, (*world).advanceGame},
	{powerCut, 2, onWriter((*writer).cutPower)},
	{killedWriter, 2, onWriter((*writer).crash)},
	{pausedWriter, 2, onWriter((*writer).pause)},
	{sleepingMachine, 2, onWriter((*writer).sleep)},
	{stoppedWriter, 1, onWriter(func(p *writer) { p.stop(false) })},
	{plannedHandoff, 2, onWriter(func(p *writer) { p.stop(true) })},
	{lostDisk, 1, onWriter(func(p *writer) { p.crash(); p.machine.disk = newDisk() })},
	{hungDisk, 1, onWriter((*writer).hangDisk)},
	{restoredBackup, 1, (*world).backUpAndRestore},
	{natsOutage, 2, func(w *world) { w.nats.downUntil = w.now + w.lasting() }},
	{cutWriter, 2, onWriter(func(p *writer) { p.machine.cutUntil = p.w.now + p.w.absence() })},
	{cutGateway, 2, func(w *world) { pick(w, w.gateways).cutUntil = w.now + w.lasting() }},
	{wipedLog, 1, (*world).wipeLog},
	{rewoundLog, 1, (*world).rewindLog},
	{killedGateway, 1, func(w *world) { pick(w, w.gateways).restart(w.lasting() / 4) }},
	{droppedClient, 3, func(w *world) { pick(w, w.clients).hangUp() }},
	{operatorHolds, 4, (*world).placeHold},
	{operatorReleases, 2, (*world).releaseHold},
}

// onWriter mostly picks a process that has begun a term.
func onWriter(strike func(*writer)) func(*world) {
	return func(w *world) {
		p := pick(w, w.machines).writer
		if leading := w.begun(); len(leading) > 0 && w.chance(80) {
			p = pick(w, leading)
		}
		if p != nil {
			w.tracef("%s: is struck", p.name)
			strike(p)
		}
	}
}

func onLink(strike func(*world, *link)) func(*world) {
	return func(w *world) {
		if links := pick(w, w.providers).links; len(links) > 0 {
			strike(w, pick(w, links))
		}
	}
}

func (w *world) hosts() (all []*host) {
	for _, m := range w.machines {
		all = append(all, &m.host)
	}
	for _, g := range w.gateways {
		all = append(all, &g.host)
	}
	return all
}

func (w *world) startStorm() {
	w.every(nil, func() time.Duration {
		if w.calm || len(w.mix.blows) == 0 {
			return never
		}
		if w.now > 0 {
			b := pick(w, w.mix.blows)
			w.note("storm", string(b.fault))
			b.strike(w)
		}
		if w.chance(25) {
			return w.between(ms, 100*ms) // Faults come in clusters.
		}
		return w.between(100*ms, w.mix.lull)
	})
	w.every(nil, func() time.Duration {
		if w.now < w.mix.storm {
			return w.mix.storm - w.now
		}
		w.calm = true
		w.tracef("the storm is over")
		// Not promised: that prices are usable while a writer's clock is seconds behind a gateway's.
		for _, h := range w.hosts() {
			if h.clock.skew != 0 {
				w.setClock(h, 0)
			}
		}
		w.checkLive()
		return never
	})
}
