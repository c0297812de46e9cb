package client

import "time"

// instant is a reading of both local clocks.
type instant struct {
	// steady never jumps, but may stand still while the machine sleeps.
	steady time.Time
	// wallMS runs through sleep, but may be wrong or be set.
	wallMS int64
}

func localNow() instant {
	now := time.Now()
	return instant{now, now.UnixMilli()}
}

// sleepMS is how far the wall clock may gain on the steady one between two frames.
const sleepMS = 500

// sleptSince also takes a wall clock that was set forward for sleep, which costs
// no more than a reconnection.
func (i instant) sleptSince(before instant) bool {
	return i.wallMS-before.wallMS-i.steady.Sub(before.steady).Milliseconds() > sleepMS
}

// driftRatio lets the gateway's clock run slower than ours by one part in so
// many. Two clocks that NTP is slewing in opposite directions stay within it.
const driftRatio = 1000

// clock estimates a gateway's clock from the least-delayed heartbeat.
//
// It allows for drift instead of forgetting old heartbeats, because a window
// would in time take a standing backlog for a slow clock. Local times must have
// a monotonic reading.
type clock struct {
	// The best heartbeat said gateway, and arrived at local.
	gateway, local time.Time
	lastMS         int64
}

func (c *clock) known() bool { return !c.local.IsZero() }

// at returns the gateway's time at a local one.
func (c *clock) at(local time.Time) time.Time {
	elapsed := local.Sub(c.local)
	return c.gateway.Add(elapsed - elapsed/driftRatio)
}

// observe reports false if the gateway's clock was set back, which no estimate
// can tell from a delay.
func (c *clock) observe(gatewayMS int64, local time.Time) bool {
	if gatewayMS < c.lastMS {
		return false
	}
	c.lastMS = gatewayMS
	if gateway := time.UnixMilli(gatewayMS); !c.known() || gateway.After(c.at(local)) {
		c.gateway = gateway
		c.local = local
	}
	return true
}
