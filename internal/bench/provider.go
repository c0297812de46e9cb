package main

import (
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

// A provider sends a book's updates to a server. It sends a snapshot only when told to, so that a
// scenario decides how long a fault lasts.
type provider struct {
	book        book
	sideMarkets int // For each event.
	encode      func(dst []byte, update int) []byte

	mu   sync.Mutex
	link net.Conn
	sent int
	buf  []byte
}

// accept waits for the server to dial.
func (p *provider) accept(r *rig, listener *net.TCPListener) error {
	if err := listener.SetDeadline(time.Now().Add(waitTimeout)); err != nil {
		return err
	}
	link, err := listener.Accept()
	if err == nil {
		p.attach(r, link)
	}
	return err
}

func (p *provider) attach(r *rig, link net.Conn) {
	r.onClear(func() { link.Close() })
	go func() { _, _ = io.Copy(io.Discard, link) }() // A broken link shows in the next write.
	p.mu.Lock()
	defer p.mu.Unlock()
	p.link = link
}

func (p *provider) flush() error {
	if err := p.link.SetWriteDeadline(time.Now().Add(waitTimeout)); err != nil {
		return err
	}
	_, err := p.link.Write(p.buf)
	p.buf = p.buf[:0]
	return err
}

// send sends the next n updates in one write.
func (p *provider) send(n int) error { return p.sendAfter(0, n) }

// sendAfter loses some updates, and sends the n that follow.
func (p *provider) sendAfter(lost, n int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent += lost
	for range n {
		p.sent++
		p.buf = p.encode(p.buf, p.sent)
	}
	return p.flush()
}

func (p *provider) head(kind string) {
	p.buf = fmt.Appendf(p.buf, `{"provider":"bench","epoch":1,"type":%q,"seq":%d,"time":%d`, kind, p.sent, time.Now().UnixMilli())
}

func (p *provider) snapshot() error {
	const perPart = 5000
	p.mu.Lock()
	defer p.mu.Unlock()
	latest := make([]int, p.book)
	for update := max(1, p.sent-len(latest)+1); update <= p.sent; update++ {
		latest[p.book.market(update)] = update
	}
	parts := (len(latest) + perPart - 1) / perPart
	for part := range parts {
		p.head("snapshot")
		p.buf = fmt.Appendf(p.buf, `,"part":%d,"parts":%d,"markets":[`, part+1, parts)
		for market := part * perPart; market < min((part+1)*perPart, len(latest)); market++ {
			p.buf = append(p.book.appendMarket(p.buf, market, latest[market], p.sideMarkets), ',')
		}
		p.buf = append(p.buf[:len(p.buf)-1], "]}\n"...)
		if err := p.flush(); err != nil {
			return err
		}
	}
	return nil
}

// keepAlive sends heartbeats until the link breaks.
func (p *provider) keepAlive() {
	link := p.link
	beat := func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.link != link {
			return false
		}
		p.head("heartbeat")
		p.buf = append(p.buf, "}\n"...)
		return p.flush() == nil
	}
	go func() {
		for time.Sleep(time.Second); beat(); {
			time.Sleep(time.Second)
		}
	}()
}
