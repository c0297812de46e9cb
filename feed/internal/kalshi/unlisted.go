package kalshi

// maxUnlisted bounds what is remembered of the rest of the exchange between polls.
const maxUnlisted = 100_000

// noteUnlisted keeps a lifecycle event for a market that we do not have. The reply
// that first lists it may be older, and must not open a market that has stopped.
func (d *decoder) noteUnlisted() {
	ticker := string(d.frame.ticker.Text)
	heard := market{lifecycleState: lifecycleState{Status: active}}
	if m := d.unlisted.Get(ticker); m != nil {
		heard = *m
	} else if d.unlisted.Len() >= maxUnlisted {
		d.request(topicPoll, nil) // That makes room.
		return
	}
	// An event that makes no sense is reported only for a market that we follow.
	to, err := d.frame.lifecycleStateAfter(heard.lifecycleState)
	if err != nil || !validTicker(ticker) || to == heard.lifecycleState && !d.frame.revises() {
		return
	}
	if d.frame.revises() {
		heard.RevisedAt = d.now
		heard.Outdated = true
	}
	heard.lifecycleState = to
	heard.HeardAt = d.now
	*d.unlisted.Edit(ticker) = heard
}

// forgetUnlisted drops the events that the poll now beginning will know of.
func (d *decoder) forgetUnlisted() {
	for ticker := range d.unlisted.Keys() {
		if d.unlisted.Get(ticker).HeardAt+restLagMS <= d.now {
			d.unlisted.Delete(ticker)
		}
	}
}
