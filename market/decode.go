package market

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/feed/odds"
)

// UnmarshalJSON reads a quote with decimal odds.
func (q *Quote) UnmarshalJSON(data []byte) error {
	parsed, err := ParseQuote(data, odds.Decimal)
	if err == nil {
		*q = *parsed
	}
	return err
}

// ParseQuote reads a whole quote whose prices are written in format. It ignores
// fields that it does not know.
func ParseQuote(data []byte, format odds.Format) (*Quote, error) {
	r := quoteReader{d: jx.DecodeBytes(data), format: format, whole: true}
	return r.read(&Quote{})
}

// WithDelta returns the quote that a delta makes of q, and leaves q as it is.
// The caller sees to it that the delta's prev is q's revision.
func (q *Quote) WithDelta(data []byte, format odds.Format) (*Quote, error) {
	next := *q
	next.Selections = slices.Clone(q.Selections)
	r := quoteReader{d: jx.DecodeBytes(data), format: format}
	return r.read(&next)
}

// quoteReader lays the fields of a quote or a delta over a Quote.
type quoteReader struct {
	d      *jx.Decoder
	format odds.Format
	whole  bool
}

func (r *quoteReader) read(q *Quote) (*Quote, error) {
	err := r.d.ObjBytes(func(_ *jx.Decoder, key []byte) error { return r.field(q, key) })
	if err == nil && q.Market == "" {
		err = errors.New("it names no market")
	}
	if err != nil {
		return nil, fmt.Errorf("unreadable quote: %w", err)
	}
	return q, nil
}

func (r *quoteReader) field(q *Quote, key []byte) (err error) {
	switch string(key) {
	case "market":
		q.Market, err = r.d.Str()
	case "revision":
		q.Revision, err = r.d.UInt64()
	case "generation":
		q.Generation, err = r.d.UInt64()
	case "status":
		err = r.named(&q.Status)
	case "reasons":
		err = r.unmarshal(&q.Reasons)
	case "in_play":
		q.InPlay, err = r.d.Bool()
	case "epoch":
		q.Epoch, err = r.d.UInt64()
	case "seq":
		q.Seq, err = r.d.UInt64()
	case "event_time":
		q.EventTime, err = r.d.Int64()
	case "ingest_time":
		q.IngestTime, err = r.d.Int64()
	case "expires_at":
		q.ExpiresAt, err = r.d.Int64()
	case "recorded":
		q.Recorded, err = r.d.Bool()
	case "bet_delay_ms":
		q.BetDelayMS, err = r.d.Int64()
	case "updated_at":
		q.UpdatedAt, err = r.d.Int64()
	case "total_matched":
		q.TotalMatched, err = r.amount()
	case "selections":
		err = r.d.Arr(func(*jx.Decoder) error { return r.selection(q) })
	default:
		err = r.descriptionField(&q.Description, key)
	}
	return err
}

func (r *quoteReader) descriptionField(d *Description, key []byte) (err error) {
	switch string(key) {
	case "feed":
		d.Feed, err = r.d.Str()
	case "name":
		d.Name, err = r.d.Str()
	case "source":
		d.Source, err = r.d.Str()
	case "canonical":
		d.Canonical, err = r.d.Str()
	case "behind_play":
		d.BehindPlay, err = r.d.Bool()
	case "period":
		d.Period, err = r.d.Str()
	case "market_type":
		d.MarketType, err = r.d.Str()
	case "line":
		d.Line, err = r.d.Str()
	case "size_unit":
		d.SizeUnit, err = r.d.Str()
	case "certainty":
		d.Certainty, err = r.d.Int()
	case "cancels":
		d.Cancels = nil
		err = r.unmarshal(&d.Cancels)
	case "result_incomplete":
		d.ResultIncomplete, err = r.d.Bool()
	case "canonical_type":
		d.CanonicalType, err = r.d.Str()
	case "stat":
		d.Stat, err = r.d.Str()
	case "participant":
		d.Participant, err = r.d.Str()
	case "main":
		d.Main, err = r.d.Bool()
	case "event":
		d.Event = Event{}
		err = r.d.ObjBytes(func(_ *jx.Decoder, key []byte) error { return r.eventField(&d.Event, key) })
	default:
		err = r.offerField(&d.Offer, key)
	}
	return err
}

func (r *quoteReader) offerField(o *Offer, key []byte) (err error) {
	switch string(key) {
	case "bookmaker":
		o.Bookmaker, err = r.d.Str()
	case "bookmaker_name":
		o.BookmakerName, err = r.d.Str()
	case "link":
		o.Link, err = r.d.Str()
	case "fee":
		err = r.unmarshal(&o.Fee)
	case "rules":
		err = r.unmarshal(&o.Rules)
	case "winners":
		o.Winners, err = r.d.Int()
	case "each_way_divisor":
		o.EachWayDivisor, err = r.amount()
	default:
		err = r.d.Skip()
	}
	return err
}

// unmarshal reads a list or an object that has no reader here.
func (r *quoteReader) unmarshal(into any) error {
	raw, err := r.d.Raw()
	if err != nil {
		return err
	}
	if own, ok := into.(json.Unmarshaler); ok {
		return own.UnmarshalJSON(raw)
	}
	return json.Unmarshal(raw, into)
}

func (r *quoteReader) eventField(e *Event, key []byte) (err error) {
	switch string(key) {
	case "id":
		e.ID, err = r.d.Str()
	case "provider_id":
		e.ProviderID, err = r.d.Str()
	case "sport":
		e.Sport, err = r.d.Str()
	case "league":
		e.League, err = r.d.Str()
	case "name":
		e.Name, err = r.d.Str()
	case "home":
		e.Home, err = r.d.Str()
	case "away":
		e.Away, err = r.d.Str()
	case "start":
		e.Start, err = r.d.Int64()
	case "date":
		e.Date, err = r.d.Str()
	case "venue":
		e.Venue, err = r.d.Str()
	case "country":
		e.Country, err = r.d.Str()
	case "race":
		e.Race, err = r.d.Str()
	case "score":
		e.Score, err = r.d.Str()
	case "clock":
		e.Clock, err = r.d.Str()
	default:
		err = r.d.Skip()
	}
	return err
}

func (r *quoteReader) selection(q *Quote) error {
	var s *Selection
	if r.whole {
		q.Selections = append(q.Selections, Selection{})
		s = &q.Selections[len(q.Selections)-1]
	} else {
		id, err := r.peekID()
		if err != nil {
			return err
		}
		if s = q.Selection(id); s == nil {
			return fmt.Errorf("market %q has no selection %q", q.Market, id)
		}
	}
	return r.d.ObjBytes(func(_ *jx.Decoder, key []byte) error { return r.selectionField(s, key) })
}

// peekID finds the ID of the object ahead, wherever it stands among its fields.
func (r *quoteReader) peekID() (id string, err error) {
	err = r.d.Capture(func(d *jx.Decoder) error {
		fields, err := d.ObjIter()
		for err == nil && fields.Next() {
			if string(fields.Key()) == "id" {
				id, err = d.Str()
				break
			}
			err = d.Skip()
		}
		return err
	})
	return id, err
}

func (r *quoteReader) selectionField(s *Selection, key []byte) (err error) {
	switch string(key) {
	case "id":
		s.ID, err = r.d.Str()
	case "name":
		s.Name, err = r.d.Str()
	case "key":
		s.Key, err = r.d.Str()
	case "status":
		err = r.named(&s.Status)
	case "back":
		s.Back, err = r.levels()
	case "lay":
		s.Lay, err = r.levels()
	case "last":
		s.Last, err = r.price()
	case "volume":
		s.Volume, err = r.amount()
	case "sp":
		s.SP, err = r.price()
	case "projected_sp":
		s.ProjectedSP, err = r.price()
	case "void_factor":
		s.VoidFactor, err = r.amount()
	case "dead_heat_factor":
		s.DeadHeatFactor, err = r.amount()
	case "adjustment_factor":
		s.AdjustmentFactor, err = r.amount()
	default:
		err = r.d.Skip()
	}
	return err
}

func (r *quoteReader) levels() (levels []Level, err error) {
	err = r.d.Arr(func(d *jx.Decoder) error {
		var level Level
		cell := 0
		err := d.Arr(func(d *jx.Decoder) (err error) {
			switch cell++; cell {
			case 1:
				level.Price, err = r.price()
			case 2:
				level.Size, err = r.amount()
			default:
				err = d.Skip()
			}
			return err
		})
		levels = append(levels, level)
		return err
	})
	return levels, err
}

func (r *quoteReader) price() (odds.Price, error) {
	if r.d.Next() == jx.Null {
		return odds.Price{}, r.d.Null()
	}
	text, err := r.d.StrBytes()
	if err != nil {
		return odds.Price{}, err
	}
	return odds.Parse(text, r.format)
}

func (r *quoteReader) amount() (odds.Amount, error) {
	if r.d.Next() == jx.Null {
		return odds.Amount{}, r.d.Null()
	}
	text, err := r.d.StrBytes()
	if err != nil {
		return odds.Amount{}, err
	}
	return odds.ParseAmount(text)
}

// named reads a status. One that a later version adds reads as suspended.
func (r *quoteReader) named(status encoding.TextUnmarshaler) error {
	text, err := r.d.StrBytes()
	if err == nil {
		_ = status.UnmarshalText(text)
	}
	return err
}
