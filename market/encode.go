package market

import (
	"slices"
	"strconv"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/jsonstring"
)

// View says how quotes are written. The zero View has decimal odds and every
// level.
type View struct {
	Format odds.Format
	// Depth is the most levels shown on each side. 0 means all.
	Depth int
}

// The functions below end every member with a comma, and closeList takes the
// last one back.

// MarshalJSON writes the quote in the zero View.
func (q Quote) MarshalJSON() ([]byte, error) { return q.AppendJSON(nil, View{}), nil }

// AppendJSON appends the whole quote as a JSON object.
func (q *Quote) AppendJSON(dst []byte, v View) []byte {
	dst = appendText(append(dst, '{'), `"market":`, q.Market)
	dst = appendUint(dst, `"revision":`, q.Revision)
	dst = appendUint(dst, `"generation":`, q.Generation)
	dst = q.appendStatus(dst)
	dst = appendBool(dst, `"in_play":`, q.InPlay)
	dst = appendText(dst, `"feed":`, q.Feed)
	dst = appendBoolIfSet(dst, `"recorded":`, q.Recorded)
	dst = appendUint(dst, `"epoch":`, q.Epoch)
	dst = appendUint(dst, `"seq":`, q.Seq)
	dst = appendInt(dst, `"event_time":`, q.EventTime)
	dst = appendInt(dst, `"ingest_time":`, q.IngestTime)
	dst = appendInt(dst, `"expires_at":`, q.ExpiresAt)
	dst = appendInt(dst, `"bet_delay_ms":`, q.BetDelayMS)
	dst = q.appendChangedActivity(dst, &Activity{})
	dst = q.appendDescription(dst)
	dst = append(dst, `"selections":[`...)
	for i := range q.Selections {
		dst = q.Selections[i].appendJSON(dst, v)
	}
	return append(closeList(dst, ']'), '}')
}

// AppendDelta appends, as a JSON object, the delta that takes a client from
// prev to q. The two must have the same generation and description, and the
// same selections in the same order. Both may leave out those that did not
// change.
func (q *Quote) AppendDelta(dst []byte, prev *Quote, v View) []byte {
	dst = appendText(append(dst, '{'), `"market":`, q.Market)
	dst = appendUint(dst, `"revision":`, q.Revision)
	dst = appendUint(dst, `"prev":`, prev.Revision)
	dst = q.appendChangedStamp(dst, &prev.Stamp)
	if q.Status != prev.Status || q.Reasons != prev.Reasons {
		// A market that reopens is usable at once, not at the next heartbeat.
		dst = appendInt(q.appendStatus(dst), `"expires_at":`, q.ExpiresAt)
	}
	if q.InPlay != prev.InPlay {
		dst = appendBool(dst, `"in_play":`, q.InPlay)
	}
	if q.BetDelayMS != prev.BetDelayMS {
		dst = appendInt(dst, `"bet_delay_ms":`, q.BetDelayMS)
	}
	dst = q.appendChangedActivity(dst, &prev.Activity)
	without := len(dst)
	dst = append(dst, `"selections":[`...)
	empty := len(dst)
	for i := range q.Selections {
		dst = q.Selections[i].appendDelta(dst, &prev.Selections[i], v)
	}
	if len(dst) == empty {
		return closeList(dst[:without], '}')
	}
	return append(closeList(dst, ']'), '}')
}

func (s *Stamp) appendChangedStamp(dst []byte, prev *Stamp) []byte {
	if s.Epoch != prev.Epoch {
		dst = appendUint(dst, `"epoch":`, s.Epoch)
	}
	if s.Seq != prev.Seq {
		dst = appendUint(dst, `"seq":`, s.Seq)
	}
	if s.EventTime != prev.EventTime {
		dst = appendInt(dst, `"event_time":`, s.EventTime)
	}
	if s.IngestTime != prev.IngestTime {
		dst = appendInt(dst, `"ingest_time":`, s.IngestTime)
	}
	return dst
}

// appendChangedActivity writes 0 or null for what has gone.
func (a *Activity) appendChangedActivity(dst []byte, prev *Activity) []byte {
	if a.UpdatedAt != prev.UpdatedAt {
		dst = appendInt(dst, `"updated_at":`, a.UpdatedAt)
	}
	if a.TotalMatched != prev.TotalMatched {
		dst = append(appendAmount(append(dst, `"total_matched":`...), a.TotalMatched), ',')
	}
	return dst
}

func (s *State) appendStatus(dst []byte) []byte {
	dst = appendText(dst, `"status":`, s.Status.String())
	return append(s.Reasons.appendJSON(append(dst, `"reasons":`...)), ',')
}

func (d *Description) appendDescription(dst []byte) []byte {
	dst = appendTextIfAny(dst, `"source":`, d.Source)
	dst = appendTextIfAny(dst, `"canonical":`, d.Canonical)
	dst = appendBoolIfSet(dst, `"behind_play":`, d.BehindPlay)
	dst = appendText(dst, `"name":`, d.Name)
	dst = appendText(dst, `"market_type":`, d.MarketType)
	dst = appendTextIfAny(dst, `"canonical_type":`, d.CanonicalType)
	dst = appendTextIfAny(dst, `"line":`, d.Line)
	dst = appendTextIfAny(dst, `"period":`, d.Period)
	dst = appendTextIfAny(dst, `"stat":`, d.Stat)
	dst = appendTextIfAny(dst, `"participant":`, d.Participant)
	dst = appendBoolIfSet(dst, `"main":`, d.Main)
	dst = d.appendOffer(dst)
	dst = appendText(dst, `"size_unit":`, d.SizeUnit)
	dst = appendBoolIfSet(dst, `"result_incomplete":`, d.ResultIncomplete)
	dst = appendIntIfAny(dst, `"certainty":`, int64(d.Certainty))
	if len(d.Cancels) > 0 {
		dst = append(dst, `"cancels":[`...)
		for _, c := range d.Cancels {
			dst = appendIntIfAny(append(dst, '{'), `"start":`, c.Start)
			dst = append(closeList(appendIntIfAny(dst, `"end":`, c.End), '}'), ',')
		}
		dst = append(closeList(dst, ']'), ',')
	}
	e := &d.Event
	dst = appendText(dst, `"event":{"id":`, e.ID)
	dst = appendText(dst, `"provider_id":`, e.ProviderID)
	dst = appendText(dst, `"sport":`, e.Sport)
	dst = appendText(dst, `"league":`, e.League)
	dst = appendText(dst, `"name":`, e.Name)
	dst = appendTextIfAny(dst, `"home":`, e.Home)
	dst = appendTextIfAny(dst, `"away":`, e.Away)
	dst = appendIntIfAny(dst, `"start":`, e.Start)
	dst = appendTextIfAny(dst, `"date":`, e.Date)
	dst = appendTextIfAny(dst, `"venue":`, e.Venue)
	dst = appendTextIfAny(dst, `"country":`, e.Country)
	dst = appendTextIfAny(dst, `"race":`, e.Race)
	dst = appendTextIfAny(dst, `"score":`, e.Score)
	dst = appendTextIfAny(dst, `"clock":`, e.Clock)
	return append(closeList(dst, '}'), ',')
}

func (o *Offer) appendOffer(dst []byte) []byte {
	dst = appendTextIfAny(dst, `"bookmaker":`, o.Bookmaker)
	dst = appendTextIfAny(dst, `"bookmaker_name":`, o.BookmakerName)
	dst = appendTextIfAny(dst, `"link":`, o.Link)
	if o.Fee.Model != "" {
		dst = appendText(dst, `"fee":{"model":`, string(o.Fee.Model))
		dst = append(appendAmount(append(dst, `"rate":`...), o.Fee.Rate), '}', ',')
	}
	if o.Rules != 0 {
		dst = append(dst, `"rules":[`...)
		for _, name := range o.Rules.Names() {
			dst = appendText(dst, "", name)
		}
		dst = append(closeList(dst, ']'), ',')
	}
	dst = appendIntIfAny(dst, `"winners":`, int64(o.Winners))
	if o.EachWayDivisor.Stated() {
		dst = append(appendAmount(append(dst, `"each_way_divisor":`...), o.EachWayDivisor), ',')
	}
	return dst
}

func (s *Selection) appendJSON(dst []byte, v View) []byte {
	dst = appendText(append(dst, '{'), `"id":`, s.ID)
	dst = appendText(dst, `"name":`, s.Name)
	dst = appendTextIfAny(dst, `"key":`, s.Key)
	dst = appendText(dst, `"status":`, s.Status.String())
	dst = appendLevels(dst, `"back":[`, v.levels(s.Back), v.Format)
	dst = appendLevels(dst, `"lay":[`, v.levels(s.Lay), v.Format)
	return append(closeList(s.appendChangedFigures(dst, &Figures{}, v.Format), '}'), ',')
}

// appendDelta appends nothing if nothing differs within the view.
func (s *Selection) appendDelta(dst []byte, prev *Selection, v View) []byte {
	start := len(dst)
	dst = appendText(append(dst, '{'), `"id":`, s.ID)
	bare := len(dst)
	if s.Status != prev.Status {
		dst = appendText(dst, `"status":`, s.Status.String())
	}
	if back := v.levels(s.Back); !slices.Equal(back, v.levels(prev.Back)) {
		dst = appendLevels(dst, `"back":[`, back, v.Format)
	}
	if lay := v.levels(s.Lay); !slices.Equal(lay, v.levels(prev.Lay)) {
		dst = appendLevels(dst, `"lay":[`, lay, v.Format)
	}
	if dst = s.appendChangedFigures(dst, &prev.Figures, v.Format); len(dst) == bare {
		return dst[:start]
	}
	return append(closeList(dst, '}'), ',')
}

// appendChangedFigures writes null for a figure that has gone.
func (f *Figures) appendChangedFigures(dst []byte, prev *Figures, format odds.Format) []byte {
	price := func(key string, now, before odds.Price) {
		if now != before {
			dst = append(appendPrice(append(dst, key...), now, format), ',')
		}
	}
	amount := func(key string, now, before odds.Amount) {
		if now != before {
			dst = append(appendAmount(append(dst, key...), now), ',')
		}
	}
	price(`"last":`, f.Last, prev.Last)
	amount(`"volume":`, f.Volume, prev.Volume)
	price(`"sp":`, f.SP, prev.SP)
	price(`"projected_sp":`, f.ProjectedSP, prev.ProjectedSP)
	amount(`"void_factor":`, f.VoidFactor, prev.VoidFactor)
	amount(`"dead_heat_factor":`, f.DeadHeatFactor, prev.DeadHeatFactor)
	amount(`"adjustment_factor":`, f.AdjustmentFactor, prev.AdjustmentFactor)
	return dst
}

func (v View) levels(all []Level) []Level {
	if v.Depth > 0 && len(all) > v.Depth {
		return all[:v.Depth]
	}
	return all
}

func appendLevels(dst []byte, opening string, levels []Level, format odds.Format) []byte {
	dst = append(dst, opening...)
	for _, level := range levels {
		dst = append(appendPrice(append(dst, '['), level.Price, format), ',')
		dst = append(appendAmount(dst, level.Size), ']', ',')
	}
	return append(closeList(dst, ']'), ',')
}

func appendPrice(dst []byte, p odds.Price, format odds.Format) []byte {
	if p.IsZero() {
		return append(dst, "null"...)
	}
	return append(p.Append(append(dst, '"'), format), '"')
}

func appendAmount(dst []byte, a odds.Amount) []byte {
	if !a.Stated() {
		return append(dst, "null"...)
	}
	return append(a.Append(append(dst, '"')), '"')
}

func appendText(dst []byte, key, text string) []byte {
	return append(jsonstring.Append(append(dst, key...), text), ',')
}

func appendTextIfAny(dst []byte, key, text string) []byte {
	if text == "" {
		return dst
	}
	return appendText(dst, key, text)
}

func appendUint(dst []byte, key string, n uint64) []byte {
	return append(strconv.AppendUint(append(dst, key...), n, 10), ',')
}

func appendInt(dst []byte, key string, n int64) []byte {
	return append(strconv.AppendInt(append(dst, key...), n, 10), ',')
}

func appendIntIfAny(dst []byte, key string, n int64) []byte {
	if n == 0 {
		return dst
	}
	return appendInt(dst, key, n)
}

func appendBool(dst []byte, key string, b bool) []byte {
	return append(strconv.AppendBool(append(dst, key...), b), ',')
}

func appendBoolIfSet(dst []byte, key string, b bool) []byte {
	if !b {
		return dst
	}
	return appendBool(dst, key, b)
}

func closeList(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}
