package publisher

import "github.com/tidwall/btree"

// backlog holds the markets whose newest state the stream lacks, each once, under the
// ticket of its oldest unsent change. The zero value is empty.
type backlog struct {
	issued      uint64
	tickets     btree.Map[string, uint64]
	all, urgent btree.Map[uint64, string]
}

// pendingMarket is a market that was taken from the backlog.
type pendingMarket struct {
	id     string
	ticket uint64
	urgent bool
}

func (b *backlog) add(id string, urgent bool) {
	ticket, owed := b.tickets.Get(id)
	if !owed {
		b.issued++
		b.put(pendingMarket{id, b.issued, urgent})
	} else if urgent {
		b.urgent.Set(ticket, id)
	}
}

// restore gives a market its old place back, though it may have changed again since.
func (b *backlog) restore(d pendingMarket) {
	if ticket, owed := b.tickets.Get(d.id); owed {
		d.urgent = b.remove(ticket, d.id).urgent || d.urgent
	}
	b.put(d)
}

func (b *backlog) put(d pendingMarket) {
	b.tickets.Set(d.id, d.ticket)
	b.all.Set(d.ticket, d.id)
	if d.urgent {
		b.urgent.Set(d.ticket, d.id)
	}
}

func (b *backlog) remove(ticket uint64, id string) pendingMarket {
	b.tickets.Delete(id)
	b.all.Delete(ticket)
	_, urgent := b.urgent.Delete(ticket)
	return pendingMarket{id, ticket, urgent}
}

// take returns the oldest urgent market, or else the oldest. The backlog must not be empty.
func (b *backlog) take() pendingMarket {
	ticket, id, found := b.urgent.Min()
	if !found {
		ticket, id, _ = b.all.Min()
	}
	return b.remove(ticket, id)
}

// takenUpTo reports whether all up to a ticket has been taken.
func (b *backlog) takenUpTo(ticket uint64) bool {
	oldest, _, owing := b.all.Min()
	return !owing || oldest > ticket
}
