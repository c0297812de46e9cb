package stream

import "github.com/tidwall/btree"

// crossedBooks are the markets whose prices contradict each other, each with the uptime at which that began.
type crossedBooks struct {
	since map[*Market]int64
	// counts says how many began at each uptime.
	counts btree.Map[int64, int]
}

// note adds or removes a market. One that is already there keeps its time.
func (c *crossedBooks) note(m *Market, crossed bool, uptime int64) {
	since, was := c.since[m]
	switch {
	case crossed == was:
		return
	case crossed:
		c.count(uptime, 1)
	default:
		c.count(since, -1)
	}
	setMember(&c.since, m, crossed, uptime)
}

func (c *crossedBooks) count(uptime int64, change int) {
	count, _ := c.counts.Get(uptime)
	if count+change == 0 {
		c.counts.Delete(uptime)
	} else {
		c.counts.Set(uptime, count+change)
	}
}

// oldest returns the first of the uptimes, if there is any.
func (c *crossedBooks) oldest() (uptime int64, found bool) {
	uptime, _, found = c.counts.Min()
	return uptime, found
}

// restart dates them all anew, for a new term's clock.
func (c *crossedBooks) restart(uptime int64) {
	c.counts.Clear()
	for m := range c.since {
		c.since[m] = uptime
		c.count(uptime, 1)
	}
}
