package book

import (
	"cmp"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/intern"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// TypeOf returns the type by which a market is matched.
func TypeOf(d *market.Description) string { return cmp.Or(d.CanonicalType, d.MarketType) }

// edit returns the description that the next Compare will publish.
func (m *Market) edit() *market.Description {
	if m.draft == nil {
		m.draft = new(m.Quote.Description)
	}
	return m.draft
}

// OverrideFee puts the operator's fee, if there is one, in place of the provider's.
func (m *Market) OverrideFee(fee odds.Fee) {
	if fee.Model != "" && (m.draft != nil || m.Quote.Fee != fee) {
		m.edit().Fee = fee
	}
}

func (a *applier) describe(c *feed.MarketDetails) {
	d := a.edit()
	a.setText(&d.Name, c.Name)
	a.setText(&d.MarketType, c.Type)
	a.setText(&d.CanonicalType, c.CanonicalType)
	a.setText(&d.Line, c.Line)
	a.setText(&d.Period, c.Period)
	a.setText(&d.Stat, c.Stat)
	a.setText(&d.Participant, c.Participant)
	a.setText(&d.SizeUnit, c.SizeUnit)
	c.Main.CopyTo(&d.Main)
	a.describeOffer(&d.Offer, c)
	a.describeEvent(&d.Event, c)
	c.Certainty.CopyTo(&d.Certainty)
	c.ResultIncomplete.CopyTo(&d.ResultIncomplete)
	if len(c.Cancels.Value) > maxCancels {
		a.refuse(fmt.Sprintf("more than %d cancels", maxCancels))
	} else {
		c.Cancels.CopyTo(&d.Cancels)
	}
	if c.NotOdds.Set && c.NotOdds.Value != a.notOdds {
		a.notOdds = c.NotOdds.Value
		a.reshaped = true
	}
}

func (a *applier) describeOffer(o *market.Offer, c *feed.MarketDetails) {
	a.setText(&o.Bookmaker, c.Bookmaker)
	a.setText(&o.BookmakerName, c.BookmakerName)
	a.setText(&o.Link, c.Link)
	c.Fee.CopyTo(&o.Fee)
	c.Rules.CopyTo(&o.Rules)
	c.Winners.CopyTo(&o.Winners)
	c.EachWayDivisor.CopyTo(&o.EachWayDivisor)
}

func (a *applier) describeEvent(e *market.Event, c *feed.MarketDetails) {
	if e.Name == normalizer.EventName(e.Home, e.Away) {
		e.Name = "" // It follows the sides.
	}
	a.setText(&e.ProviderID, c.EventID)
	a.setText(&e.Name, c.EventName)
	a.setText(&e.Sport, c.Sport)
	a.setText(&e.League, c.League)
	a.setText(&e.Home, c.Home)
	a.setText(&e.Away, c.Away)
	a.setText(&e.Score, c.Score)
	a.setText(&e.Clock, c.Clock)
	a.setText(&e.Date, c.Date)
	a.setText(&e.Venue, c.Venue)
	a.setText(&e.Country, c.Country)
	a.setText(&e.Race, c.Race)
	c.Start.CopyTo(&e.Start)
	e.ID = intern.String(normalizer.EventID(a.draft.Feed, e.ProviderID))
	if e.Name == "" {
		e.Name = intern.String(normalizer.EventName(e.Home, e.Away))
	}
}

// reclassifies reports whether other subscriptions may match a new description.
func reclassifies(now, was *market.Description) bool {
	return now.MarketType != was.MarketType || now.Stat != was.Stat || now.Period != was.Period || now.Main != was.Main ||
		now.Bookmaker != was.Bookmaker || now.Event.ID != was.Event.ID || now.Event.Sport != was.Event.Sport || now.Event.League != was.Event.League
}

// isAnotherBet reports whether a bet agreed under an old description would not be the same under a new one.
func isAnotherBet(now, was *market.Description) bool {
	event, offer := now.Event, now.Offer
	event.Clock = was.Event.Clock // The clock runs on, but a score makes it another bet.
	offer.Link = was.Link
	return event != was.Event || offer != was.Offer || now.MarketType != was.MarketType || now.CanonicalType != was.CanonicalType ||
		now.Line != was.Line || now.Period != was.Period || now.Stat != was.Stat || now.Participant != was.Participant
}
