package native

import (
	"errors"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/internal/intern"
)

func (d *Decoder) market() {
	m := d.out[0].AddMarket()
	d.in.Check(&wire.Markets, len(d.out[0].Markets))
	for key := range d.in.Object() {
		switch string(key) {
		case "selections":
			if d.expect(wire.Array, m, key) {
				for range d.in.Array() {
					d.selection(m)
				}
			}
		case "event":
			if d.expect(wire.Object, m, key) {
				for key := range d.in.Object() {
					invalid(m, key, d.eventField(details(m), key, d.in.Value()))
				}
			}
		default:
			invalid(m, key, d.marketField(m, key, d.in.Value()))
		}
	}
	switch {
	case len(m.ID) > 0:
	case m.Invalid != "":
		d.in.Fail(fmt.Errorf("a market has no id (%s)", m.Invalid))
	default:
		d.in.Fail(errors.New("a market has no id"))
	}
}

// expect reports whether the next value has the wanted type. Any other but null
// makes the market invalid.
func (d *Decoder) expect(want wire.Type, m *feed.MarketChange, key []byte) bool {
	got := d.in.Peek()
	if got != want && got != wire.Null {
		invalid(m, key, fmt.Errorf("want a JSON %s, not a JSON %s", want, got))
	}
	return got == want
}

// invalid marks the market with the first problem found in it.
func invalid(m *feed.MarketChange, key []byte, problem error) {
	if problem != nil && m.Invalid == "" {
		m.Invalid = keyError(key, problem).Error()
	}
}

func (d *Decoder) marketField(m *feed.MarketChange, key []byte, v wire.Value) (err error) {
	switch string(key) {
	case "id":
		if v.Scalar() {
			m.ID = append(m.ID[:0], v.Text...)
		}
	case "status":
		if m.Status.Set = !v.Null(); m.Status.Set {
			err = m.Status.Value.UnmarshalText(v.Text)
			m.Status.Set = err == nil
		}
	case "in_play":
		m.InPlay, err = optional(v, wire.Value.Bool)
	case "bet_delay_ms":
		m.BetDelayMS, err = optional(v, whole[int64])
	case "name":
		details(m).Name, err = optional(v, text)
	case "market_type":
		details(m).Type, err = optional(v, text)
	case "period":
		details(m).Period, err = optional(v, text)
	case "size_unit":
		details(m).SizeUnit, err = optional(v, text)
	case "line":
		details(m).Line, err = optional(v, line)
	case "certainty":
		details(m).Certainty, err = optional(v, whole[int])
	case "cancels":
		details(m).Cancels, err = optional(v, d.cancels)
	case "updated_at":
		m.UpdatedAt, err = updatedAt(v)
	case "total_matched":
		m.TotalMatched, err = amount(v)
	case "canonical_type":
		details(m).CanonicalType, err = optional(v, text)
	case "stat":
		details(m).Stat, err = optional(v, text)
	case "participant":
		details(m).Participant, err = optional(v, text)
	case "main":
		details(m).Main, err = optional(v, wire.Value.Bool)
	case "result_incomplete":
		details(m).ResultIncomplete, err = optional(v, wire.Value.Bool)
	default:
		err = d.offerField(m, key, v)
	}
	return err
}

func (d *Decoder) eventField(event *feed.MarketDetails, key []byte, v wire.Value) (err error) {
	switch string(key) {
	case "id":
		event.EventID, err = optional(v, text)
	case "name":
		event.EventName, err = optional(v, text)
	case "sport":
		event.Sport, err = optional(v, text)
	case "league":
		event.League, err = optional(v, text)
	case "home":
		event.Home, err = optional(v, text)
	case "away":
		event.Away, err = optional(v, text)
	case "score":
		event.Score, err = optional(v, text)
	case "clock":
		event.Clock, err = optional(v, text)
	case "start":
		event.Start, err = optional(v, readTime)
	case "date":
		event.Date, err = optional(v, date)
	case "venue":
		event.Venue, err = optional(v, text)
	case "country":
		event.Country, err = optional(v, text)
	case "race":
		event.Race, err = optional(v, text)
	default:
		err = d.unknown.judge(eventObject, key)
	}
	return err
}

func details(m *feed.MarketChange) *feed.MarketDetails {
	if m.Details == nil {
		m.Details = &feed.MarketDetails{}
	}
	return m.Details
}

// optional reads v, and treats null like a field that was left out.
func optional[T any](v wire.Value, read func(wire.Value) (T, error)) (feed.Optional[T], error) {
	if v.Null() {
		return feed.Optional[T]{}, nil
	}
	value, err := read(v)
	return feed.Optional[T]{Value: value, Set: err == nil}, err
}

func text(v wire.Value) (string, error) {
	if !v.Scalar() {
		return "", fmt.Errorf("want text, not %.40q", v.Text)
	}
	return intern.Bytes(v.Text), nil
}

func whole[T int | int64](v wire.Value) (T, error) {
	n, err := v.Uint()
	return T(n), err
}

func line(v wire.Value) (string, error) {
	if len(v.Text) == 0 {
		return "", nil
	}
	number, err := v.AppendSigned(nil)
	return string(number), err
}

func updatedAt(v wire.Value) (int64, error) {
	if v.Null() {
		return 0, nil
	}
	return readTime(v)
}

func date(v wire.Value) (string, error) {
	day, err := text(v)
	if err != nil || day == "" {
		return "", err
	}
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return "", fmt.Errorf("invalid date %.40q: write it as 2026-08-15", day)
	}
	return day, nil
}

func (d *Decoder) cancels(v wire.Value) (list []feed.Cancel, err error) {
	if v.Type != wire.Array {
		return nil, errors.New("want a list of objects with start and end in Unix milliseconds")
	}
	var in wire.Reader
	in.Reset(v.Text)
	for range in.Array() {
		var cancel feed.Cancel
		for key := range in.Object() {
			if err := d.cancelField(&cancel, key, in.Value()); err != nil {
				in.Fail(keyError(key, err))
			}
		}
		list = append(list, cancel)
	}
	if err := in.Close(); err != nil {
		return nil, err
	}
	return list, nil
}

func (d *Decoder) cancelField(cancel *feed.Cancel, key []byte, v wire.Value) (err error) {
	switch {
	case v.Null():
	case string(key) == "start":
		cancel.Start, err = whole[int64](v)
	case string(key) == "end":
		cancel.End, err = whole[int64](v)
	default:
		err = d.unknown.judge(cancelObject, key)
	}
	return err
}
