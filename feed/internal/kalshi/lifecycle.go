package kalshi

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// takeLifecycle reads a channel that speaks of every market on the exchange.
func (d *decoder) takeLifecycle() error {
	f := &d.frame
	if f.ticker.Type != wire.String {
		return errors.New("a lifecycle event has no market_ticker")
	}
	if !d.recorded && d.markets.GetBytes(f.ticker.Text) == nil {
		d.noteUnlisted()
		return nil
	}
	ticker := string(f.ticker.Text)
	m, err := d.edit(ticker)
	if err != nil {
		return err
	}
	to, err := f.lifecycleStateAfter(m.lifecycleState)
	if !m.Shown {
		m.lifecycleState = to // The recording may yet bring its prices.
		return nil
	}
	if to != m.lifecycleState && err == nil {
		m.HeardAt = d.now
	}
	revised := f.revises() && !d.recorded
	if revised {
		m.RevisedAt = d.now
		m.Outdated = true
	}
	e := d.out.Add(feed.Aside, "")
	e.Time = d.frameTime()
	c := d.move(e, ticker, m, to)
	// The orders are cancelled whether or not we heard of the pause.
	if event := f.field("event_type"); event.Is("activated") && !d.recorded && to.trades(d.now) {
		c.Lost = true
	}
	if err != nil {
		c.Invalid = err.Error()
		d.request(topicPoll, nil)
	} else if revised {
		d.request(topicPollSoon, nil)
	}
	return nil
}

// revises reports whether a lifecycle event may have changed what the market is a bet on, such as its line.
func (f *frame) revises() bool {
	event := f.field("event_type")
	return event.Is("metadata_updated")
}

// lifecycleStateAfter applies a lifecycle event. One that makes no sense pauses the market.
func (f *frame) lifecycleStateAfter(s lifecycleState) (_ lifecycleState, err error) {
	event := f.field("event_type")
	paused := f.field("is_deactivated")
	over := statuses[s.Status] == feed.Closed
	closeAt := readTime(f.field("close_ts"))
	switch string(event.Text) {
	case "activated", "deactivated":
		switch {
		case paused.Type == wire.Bool && paused.Is("true") != event.Is("deactivated"):
			err = fmt.Errorf("the event %s has is_deactivated=%s", event.Text, paused.Text)
		case event.Is("activated") && (!over || s.Status == "closed"):
			s.Status = active
		case !over:
			s.Status = inactive
		}
	case "close_date_updated":
		if closeAt == 0 {
			err = errors.New("close_date_updated has no close_ts")
		}
	case "determined":
		s.Status = determined
	case "settled":
		s.Status = finalized
	case "created", "price_level_structure_updated", "metadata_updated":
	default:
		err = fmt.Errorf("the lifecycle event %.40q is not one that we know", event.Text)
	}
	if closeAt != 0 {
		s.CloseAt = closeAt
	}
	if result := f.field("result"); (event.Is("determined") || event.Is("settled")) && result.Type == wire.String && !result.Is("") {
		value, valueErr := readMoney(f.field("settlement_value"), wire.Value{})
		s.Result = word(string(result.Text))
		s.Value = feed.Optional[uint64]{Value: value, Set: valueErr == nil}
	}
	if err != nil && s.Status == active {
		s.Status = inactive
	}
	return s, err
}

// word bounds a value that is to be remembered, and makes it one that JSON keeps.
func word(text string) string {
	if text != "" && !validTicker(text) {
		return "(unreadable)"
	}
	return text
}

// doubt suspends every market until REST has been read again, since a lifecycle
// event may have gone missing. A recording has no way to do that.
func (d *decoder) doubt() {
	if d.recorded {
		return
	}
	first := d.stream.Doubt == 0
	d.stream.HeardSince = d.now
	d.stream.Doubt = d.stream.Polls + 1
	if first {
		d.restateAll()
	}
	d.request(topicPoll, nil)
}
