package main

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"time"
)

// An audience is the clients of one server. It counts an update only if it is the next one of a market
// that the client asked for, with the right price. So once the count is full, every final state is right.
type audience struct {
	clients  []*client
	copies   int // How many clients get each update.
	received atomic.Int64
	bytes    atomic.Int64
	failure  atomic.Pointer[error]
	schedule atomic.Pointer[schedule]
}

// gather connects n clients that each take a share of the book.
func (s *server) gather(r *rig, n int) (*audience, error) {
	clients, err := s.connectAll(r, n, 16)
	if err != nil {
		return nil, err
	}
	a := &audience{clients: clients, copies: n * marketsEach / int(s.book)}
	for i, c := range clients {
		go a.follow(c, newLedger(s.book, s.sent, s.book.share(i)))
	}
	return a, nil
}

// serveOneClient starts a service, lets it settle, and connects a client that takes the first book.
func (r *rig) serveOneClient(with setup, books ...book) (*service, *audience, error) {
	s, err := r.serve(with, books...)
	if err == nil {
		err = s.settle(r)
	}
	if err != nil {
		return nil, nil, err
	}
	a, err := s.gatherOne(r)
	return s, a, err
}

// gatherOne connects one client that takes the whole book.
func (s *server) gatherOne(r *rig) (*audience, error) {
	c, err := s.connect(r, nil)
	if err != nil {
		return nil, err
	}
	a := &audience{clients: []*client{c}, copies: 1}
	r.onClear(a.leave)
	a.received.Store(int64(s.sent))
	go a.follow(c, newLedger(s.book, s.sent, nil))
	return a, nil
}

func (a *audience) leave() { closeAll(a.clients) }

func (a *audience) follow(c *client, l *ledger) {
	var updates []int
	for {
		err := c.read()
		arrived, used := time.Now(), 0
		if err == nil {
			updates, used, err = l.scan(updates[:0], c.text.Bytes())
		}
		if err != nil {
			a.failure.CompareAndSwap(nil, &err)
			return
		}
		c.text.Next(used)
		if s := a.schedule.Load(); s != nil {
			s.arrived(updates, arrived)
		}
		a.bytes.Add(int64(used))
		a.received.Add(int64(len(updates)))
	}
}

// reach waits until the clients have had as much as so many updates make.
func (a *audience) reach(r *rig, updates int) error {
	return r.until(fmt.Sprintf("update %d to arrive", updates), time.Millisecond, func() (bool, error) {
		if err := a.failure.Load(); err != nil {
			return false, *err
		}
		return a.received.Load() >= int64(updates*a.copies), nil
	})
}

const marketKey, seqKey, priceKey = `"market":"f:m`, `"seq":`, `"back":[["`

// A ledger holds the update that one client must get next in each market, or 0 if it must get none.
type ledger struct {
	book book
	next []int32
}

// newLedger takes no markets to mean all.
func newLedger(b book, sent int, markets []int) *ledger {
	l := &ledger{book: b, next: make([]int32, b)}
	for update := sent + 1; update <= sent+int(b); update++ {
		l.next[b.market(update)] = int32(update)
	}
	if markets != nil {
		all := l.next
		l.next = make([]int32, b)
		for _, market := range markets {
			l.next[market] = all[market]
		}
	}
	return l
}

// scan verifies the updates in a text, appends their numbers, and says how much of the text they took
// up. The rest is kept for the next frame, as nats-server may split a message.
func (l *ledger) scan(updates []int, text []byte) (_ []int, used int, err error) {
	var price [5]byte
	for {
		_, rest, _ := bytes.Cut(text[used:], []byte(marketKey))
		market, rest := number(rest)
		_, rest, _ = bytes.Cut(rest, []byte(seqKey))
		update, rest := number(rest)
		_, rest, _ = bytes.Cut(rest, []byte(priceKey))
		if len(rest) < len(price) {
			return updates, used, nil
		}
		if market >= len(l.next) || update == 0 || update != int(l.next[market]) || !bytes.HasPrefix(rest, l.book.appendPrice(price[:0], update)) {
			return updates, used, fmt.Errorf("a client got what it should not, as when other work on the machine makes a feed stale: %.400s", text[used:])
		}
		l.next[market] += int32(l.book)
		updates, used = append(updates, update), len(text)-len(rest)+len(price)
	}
}

// number reads the digits that a text starts with.
func number(text []byte) (n int, rest []byte) {
	for len(text) > 0 && text[0]-'0' <= 9 {
		n, text = n*10+int(text[0]-'0'), text[1:]
	}
	return n, text
}
