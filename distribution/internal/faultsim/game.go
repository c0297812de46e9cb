package faultsim

import "fmt"

// stage is how far a provider has got with the first game on its list. The other games never begin.
type stage uint8

const (
	preMatch stage = iota
	inPlay
	settled
)

// The first game's market has this ID at every provider.
const gameMarket = "m0"

// advanceGame has one provider take the game a stage further. The other lags: it goes on with
// pre-match prices for a while or for good, and never gives the result.
func (w *world) advanceGame() {
	if w.truth.gameLeader == nil {
		w.truth.gameLeader = pick(w, w.providers)
	}
	leader := w.truth.gameLeader
	switch leader.view.markets[0].stage {
	case inPlay:
		leader.announce(settled)
	case preMatch:
		leader.announce(inPlay)
		if w.chance(50) {
			w.after(w.lasting(), nil, func() { w.providers[1-leader.index].announce(inPlay) })
		}
	}
}

func (p *provider) announce(reached stage) {
	next := *p.view
	next.seq++
	p.view = &next
	m := &next.markets[0]
	m.stage = reached
	if reached == settled {
		m.status = "closed"
	} else {
		m.prices = p.newMarket(m.id).prices
	}
	p.broadcast(p.message("delta", p.view, m.describe(0)))
}

// fields returns what a stage adds to a market and to its first selection.
func (s stage) fields() (market, home string) {
	if s == settled {
		home = `"status":"won",`
	}
	return fmt.Sprintf(`"in_play":%v,`, s != preMatch), home
}
