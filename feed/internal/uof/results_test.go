package uof

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// players is a market whose outcomes are players 1, 2 and so on, each with the attributes given. One with none is left out.
func players(id string, attributes ...string) string {
	outcomes := ""
	for i, text := range attributes {
		if text != "" {
			outcomes += fmt.Sprintf(`<outcome id="p:%d" %s/>`, i+1, text)
		}
	}
	return fmt.Sprintf(`<market id=%q>%s</market>`, id, outcomes)
}

const (
	anyScorer, firstScorer = "40", "38"
	wins, loses, listed    = `result="1"`, `result="0"`, " "
)

func scorers(t *testing.T, id string) *rig {
	r := running(t)
	r.odds("1", live+players(id, `odds="2"`, `odds="3"`, `odds="4"`))
	return r
}

func TestARollbackOfOneOutcomeLeavesTheOthers(t *testing.T) {
	r := scorers(t, anyScorer)
	r.send("bet_settlement", "1", `certainty="1"`, players(anyScorer, wins, wins, loses))
	settledAt := r.now
	r.send("rollback_bet_settlement", "1", "", players(anyScorer, "", listed))
	r.sendAt(settledAt, "bet_settlement", "1", `request_id="1"`, players(anyScorer, wins, wins, loses))
	r.want("40 suspended(provider) p:1:won=2 p:2:suspended=3 p:3:lost=4")
	r.send("bet_settlement", "1", `certainty="2"`, players(anyScorer, "", loses))
	r.want("40 closed(provider) p:1:won=2 p:2:lost=3 p:3:lost=4")
	r.wantJSON(`"certainty":1`)
}

func TestSettlementsMergeByOutcome(t *testing.T) {
	r := scorers(t, anyScorer)
	early := r.now
	r.send("bet_settlement", "1", "", players(anyScorer, wins))
	r.want("40 open p:1:won=2 p:2=3 p:3=4")
	r.sendAt(early, "bet_settlement", "1", `request_id="1"`, players(anyScorer, loses, wins))
	r.want("40 open p:1:won=2 p:2:won=3 p:3=4")
	r.send("bet_settlement", "1", "", players(anyScorer, "", "", loses))
	r.want("40 closed(provider) p:1:won=2 p:2:won=3 p:3:lost=4")
}

func TestTheOnlyWinnerClosesItsMarket(t *testing.T) {
	r := scorers(t, firstScorer)
	r.send("bet_settlement", "1", "", players(firstScorer, loses))
	r.want("38 open p:1:lost=2 p:2=3 p:3=4")
	r.send("bet_settlement", "1", "", players(firstScorer, "", wins))
	r.want("38 closed(provider) p:1:lost=2 p:2:won=3 p:3:suspended=4")

	const twoWay = `<market id="1"><outcome id="1" odds="2"/><outcome id="2" odds="3"/></market>`
	r = running(t)
	r.odds("1", twoWay)
	r.send("bet_settlement", "1", "", won)
	r.odds("1", twoWay)
	r.want("1 closed(provider) 1:won=2 2:suspended=3")
}

func TestAPartialSettlementDuringARecoveryKeepsNoOldPrice(t *testing.T) {
	r := running(t)
	r.odds("3", players(anyScorer, `odds="2"`, `odds="3"`))
	r.outage(minuteMS)
	missed := r.now
	r.send("bet_settlement", "3", "", players(anyScorer, loses))
	r.sendAt(missed, "odds_change", "3", r.answering("3"), players(anyScorer, "", `odds="1.5"`))
	r.complete("3")
	r.want("40 suspended(provider) p:1:lost=2 p:2:suspended=3")
}

func TestResultsSavedWithOneDateStillStand(t *testing.T) {
	r := scorers(t, anyScorer)
	r.send("bet_settlement", "1", `certainty="2"`, players(anyScorer, wins, loses, loses))
	perOutcome := regexp.MustCompile(`,"certainty":2,"dated":{[^}]*}`)
	stripped := 0
	for key, row := range r.rows {
		if strings.Contains(key, "record/") {
			stripped += len(perOutcome.FindAll(row, -1))
			r.rows[key] = perOutcome.ReplaceAll(row, nil)
		}
	}
	if stripped != 3 {
		t.Fatalf("%d results lost their dates, want 3", stripped)
	}
	r.send("bet_settlement", "3", `certainty="1"`, players(anyScorer, loses))
	r.want("40 closed(provider) p:1:won=2 p:2:lost=3 p:3:lost=4")
}

const letGo = `<market id="1" status="-2"/>`

func TestAHandBackComesInEitherOrder(t *testing.T) {
	for _, r := range []*rig{running(t), newRig(t, true)} {
		r.odds("1", priced("1", "2")+priced("2", "2"))
		r.odds("3", priced("1", "5"))
		r.want("1 open 1=2", "2 open 1=2")
		r.odds("1", letGo+`<market id="2" status="-2"/>`)
		r.odds("3", priced("2", "6"))
		r.want("1 open 1=5", "2 open 1=6")
		r.odds("3", priced("1", "7"))
		r.want("1 open 1=7", "2 open 1=6")
	}
}

func TestAHandBackOpensNoPriceThatMayHaveChanged(t *testing.T) {
	for name, between := range map[string]func(*rig){
		"withdrawn": func(r *rig) { r.odds("3", letGo) },
		"suspended": func(r *rig) { r.odds("3", `<market id="1" status="-1"/>`) },
		"stopped":   func(r *rig) { r.send("bet_stop", "3", `groups="all"`, "") },
		"started":   func(r *rig) { r.odds("1", live) },
		"old":       func(r *rig) { r.pass(handoverMS + 1) },
		"recovered since": func(r *rig) {
			r.pass(minuteMS)
			r.send("alive", "3", `subscribed="0"`, "")
			r.complete("3")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := running(t)
			r.odds("1", priced("1", "2"))
			r.odds("3", priced("1", "5"))
			between(r)
			r.odds("1", letGo)
			r.want("1 suspended(provider) 1=2")
		})
	}
}
