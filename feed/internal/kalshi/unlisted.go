package kalshi

// maxUnlisted bounds what is remembered of the rest of the exchange between polls.
const maxUnlisted = 100_000

// noteUnlisted keeps a lifecycle event for a market that we do not have. The reply
// that first lists it may be older, and must not open a market that has stopped.
func (d *decoder) noteUnlisted() {
	ticker := string(d.frame.ticker.Text)
	was := lifecycleState{Status: active}
	if m := d.unlisted.Get(ticker); m != nil {
		was = m.lifecycleState
	} else if d.unlisted.Len() >= maxUnlisted {
		d.request(topicPoll, nil) // That makes room.
		return
	}
	// An event that makes no sense is reported only for a market that we follow.
	if to, err := d.frame.lifecycleStateAfter(was); err == nil && to != was && validTicker(ticker) {
		*d.unlisted.Edit(ticker) = market{lifecycleState: to, HeardAt: d.now}
	}
}

// forgetUnlisted drops the events that the poll now beginning will know of.
func (d *decoder) forgetUnlisted() {
	for ticker := range d.unlisted.Keys() {
		if d.unlisted.Get(ticker).HeardAt+restLagMS <= d.now {
			d.unlisted.Delete(ticker)
		}
	}
}
