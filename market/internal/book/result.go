package book

import (
	"hash/fnv"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// ResultDigest sums up all that decides what bets on a market pay, whatever the order of its
// selections. It is 0 if the market has no result.
func ResultDigest(status market.Status, d *market.Description, selections []market.Selection) uint64 {
	if !hasResult(status, d, selections) {
		return 0
	}
	terms := pack.Bool(pack.Count(pack.Count(nil, d.Certainty), d.Winners), d.ResultIncomplete)
	terms = d.EachWayDivisor.Append(terms)
	for _, c := range d.Cancels {
		terms = pack.Int(pack.Int(terms, c.Start), c.End)
	}
	sum := hash(terms)
	for i := range selections {
		s := &selections[i]
		if !isSettled(s.Status) && s.Status != market.SelectionRemoved {
			continue
		}
		terms = s.SP.Pack(append(pack.Text(terms[:0], s.ID), byte(s.Status)))
		terms = s.VoidFactor.Append(append(terms, ' '))
		terms = s.DeadHeatFactor.Append(append(terms, ' '))
		terms = s.AdjustmentFactor.Append(append(terms, ' '))
		sum += hash(terms)
	}
	return sum | 1
}

func hash(data []byte) uint64 {
	h := fnv.New128a()
	h.Write(data)
	var room [16]byte
	var sum uint64
	for _, b := range h.Sum(room[:0]) {
		sum = sum*0x9e3779b97f4a7c15 + uint64(b)
	}
	return sum
}

func isSettled(s market.SelectionStatus) bool {
	return s == market.SelectionWon || s == market.SelectionPlaced || s == market.SelectionLost || s == market.SelectionVoid
}

// hasResult takes a non-runner for no result. An exchange voids a market by closing it with all of them removed.
func hasResult(status market.Status, d *market.Description, selections []market.Selection) bool {
	removed := 0
	for i := range selections {
		if isSettled(selections[i].Status) {
			return true
		}
		if selections[i].Status == market.SelectionRemoved {
			removed++
		}
	}
	return len(d.Cancels) > 0 || status == market.Closed && removed > 0 && removed == len(selections)
}

// resettle reports whether a change gives, alters or takes back the market's result.
func (p *Published) resettle(c *Change) bool {
	settled := func(i int) bool { return isSettled(p.Quote.Selections[i].Status) }
	if p.result == 0 && !c.Material && !c.Whole && !slices.ContainsFunc(c.Selections, settled) {
		return false
	}
	was := p.result
	p.result = ResultDigest(p.Quote.Status, &p.Quote.Description, p.Quote.Selections)
	leftOut := p.result == 0 && c.Restarted && p.Quote.Status == market.Closed
	return p.result != was && !leftOut // A snapshot that leaves a result out is no rollback.
}

// recalledResult is no digest, since those are odd. So whatever a recalled market then shows is put to the results log.
const recalledResult = 2

// Recall gives a market that has just been cleared all that its last result says, for a correction to build on.
func (m *Market) Recall(r *market.Result) {
	m.result = recalledResult
	m.cleared = false
	m.status = feed.Closed
	if r.Status != market.Closed {
		m.status = feed.Suspended // It has no prices.
	}
	d := m.edit()
	*d = r.Description
	d.Cancels = slices.Clone(r.Cancels)
	d.Canonical = ""
	d.BehindPlay = false
	d.Event.ID = ""
	change := feed.MarketChange{Details: &feed.MarketDetails{}}
	for i := range r.Selections {
		s := &r.Selections[i]
		change.Selections = append(change.Selections, feed.SelectionChange{
			ID: []byte(s.ID), Name: feed.Some(s.Name), Status: feed.Some(s.Status),
			Settlement: &feed.Settlement{
				SP: feed.Some(s.SP), VoidFactor: feed.Some(s.VoidFactor),
				DeadHeatFactor: feed.Some(s.DeadHeatFactor), AdjustmentFactor: feed.Some(s.AdjustmentFactor),
			},
		})
	}
	m.Apply(&change, &feed.Envelope{}, 0)
}
