package replay

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
)

// A chain keeps the newest changes since its base, and the newest descriptions before it.
const (
	maxChanges      = 100_000
	maxDescriptions = 16
)

// chain is the inputs on which one market stands.
type chain struct {
	market, feed, providerID string
	// source is what a canonical market follows. It owes nothing to an earlier one.
	source      string
	base, since []link
	omitted     int
	// whole is set if nothing from before the checkpoint belongs in it.
	whole bool
}

type link struct {
	position  uint64
	role      Role
	describes bool
}

// touch is what a message says of a chain's market.
type touch struct {
	chain *chain
	// An image may leave descriptions standing.
	image, leavesSome, describes bool
}

func (t *tracer) appendTouches(touches []touch, feedName string, env *feed.Envelope) []touch {
	for _, c := range t.chains {
		for i := 0; i < len(env.Markets) && c.feed == feedName; i++ {
			if change := &env.Markets[i]; string(change.ID) == c.providerID {
				touches = append(touches, touch{
					c, change.Image || change.Books, change.Books || env.KeepNames, change.Details != nil || change.Status.Set,
				})
			}
		}
	}
	return touches
}

func (t *tracer) apply(m message, role Role) {
	t.released = append(t.released, link{position: m.position, role: role})
	for _, touch := range m.touches {
		if touch.image {
			touch.rebase([]link{{m.position, Base, touch.describes}})
		} else {
			touch.chain.add(link{m.position, role, touch.describes})
		}
	}
}

// applySnapshot gives a market all the parts, since none takes effect without the others.
func (t *tracer) applySnapshot(parts []message, last message) {
	var (
		links   []link
		touches []touch
	)
	for _, part := range parts {
		links = append(links, link{position: part.position, role: Part})
		touches = append(touches, part.touches...)
	}
	links = append(links, link{position: last.position, role: Base})
	t.released = append(t.released, links...)
	for _, touch := range append(touches, last.touches...) {
		touch.rebase(links)
	}
}

func (touch touch) rebase(links []link) {
	c := touch.chain
	var standing []link
	for _, old := range slices.Concat(c.base, c.since) {
		if touch.leavesSome && old.describes && old.position < links[0].position {
			standing = append(standing, link{old.position, Description, true})
		}
	}
	c.whole = c.whole || !touch.leavesSome || touch.describes || len(standing) > 0
	c.base = slices.Concat(standing[max(len(standing)-maxDescriptions, 0):], links)
	c.since = c.since[:0]
	c.omitted = 0
}

func (c *chain) add(l link) {
	if n := len(c.since); n > 0 && c.since[n-1].position == l.position || n == 0 && len(c.base) > 0 && c.base[len(c.base)-1].position == l.position {
		return
	}
	if c.since = append(c.since, l); len(c.since) > maxChanges {
		c.since = c.since[1:]
		c.omitted++
	}
}

// review adds the inputs that revise a market without naming it, such as a tick or a hold, and
// starts afresh for a market that does not exist.
func (t *tracer) review() {
	if len(t.chains) == 0 {
		return
	}
	for q := range t.served().Revised() {
		for _, c := range t.chains {
			if c.market != q.Market {
				continue
			}
			if c.source != q.Source {
				c.source = q.Source
				c.since = nil
				c.omitted = 0
			}
			c.add(link{position: q.Revision, role: Change})
		}
		if q.Market == t.sel.Market {
			t.revisedAt = q.Revision
		}
	}
	for _, c := range t.chains {
		if t.served().FeedOf(c.market) == "" {
			c.base = nil
			c.since = nil
			c.omitted = 0
			c.whole = true
		}
	}
}
