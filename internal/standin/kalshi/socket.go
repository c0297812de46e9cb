package kalshi

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"
)

const (
	flushEvery   = 5 * time.Millisecond
	writeTimeout = 5 * time.Second
)

type link struct {
	conn                     *websocket.Conn
	outbox                   [][]byte
	sids                     int
	books, trades, lifecycle *subscription
}

type subscription struct {
	sid, seq int
	yesPrice bool
	tickers  map[string]bool
}

type command struct {
	ID     int    `json:"id"`
	Cmd    string `json:"cmd"`
	Params struct {
		Channels    []string `json:"channels"`
		Tickers     []string `json:"market_tickers"`
		Sids        []int    `json:"sids"`
		Action      string   `json:"action"`
		UseYesPrice bool     `json:"use_yes_price"`
	} `json:"params"`
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	l := s.admit(w, r)
	if l == nil {
		return
	}
	done := make(chan struct{})
	defer close(done)
	defer l.conn.Close()
	defer s.locked(func() { delete(s.links, l) })
	go s.write(l, done)
	for {
		_, text, err := l.conn.ReadMessage()
		if err != nil {
			return
		}
		s.locked(func() { s.handleCommand(l, text) })
	}
}

func (s *Server) admit(w http.ResponseWriter, r *http.Request) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.refusal
	if !s.signed(r) {
		status = http.StatusUnauthorized
	}
	if status != 0 {
		s.refusals++
		w.WriteHeader(status)
		return nil
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return nil
	}
	l := &link{conn: conn}
	s.links[l] = true
	return l
}

// write leaves it to the reader to notice a broken link.
func (s *Server) write(l *link, done <-chan struct{}) {
	flush := time.NewTicker(flushEvery)
	pinged := time.Now()
	defer flush.Stop()
	for {
		select {
		case <-done:
			return
		case <-flush.C:
		}
		var frames [][]byte
		ping := false
		s.locked(func() {
			if !s.silent {
				frames = l.outbox
				l.outbox = nil
				ping = time.Since(pinged) >= s.cfg.PingEvery
			}
		})
		_ = l.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
		for _, frame := range frames {
			_ = l.conn.WriteMessage(websocket.TextMessage, frame)
		}
		if ping {
			pinged = time.Now()
			_ = l.conn.WriteMessage(websocket.PingMessage, []byte("heartbeat"))
		}
	}
}

func (s *Server) handleCommand(l *link, text []byte) {
	var c command
	if err := json.Unmarshal(text, &c); err != nil || c.ID < 1 {
		l.fail(0, 1, "Unable to process message")
		return
	}
	s.counts[c.Cmd]++
	switch {
	case c.Cmd == "update_subscription":
		s.update(l, &c)
	case c.Cmd != "subscribe":
		l.fail(c.ID, 5, "Unknown command")
	case slices.Equal(c.Params.Channels, []string{"market_lifecycle_v2"}):
		l.lifecycle = l.open(&c)
	case slices.Equal(c.Params.Channels, []string{"trade"}):
		l.trades = l.open(&c)
		l.trades.mark(c.Params.Tickers, true)
	case !slices.Equal(c.Params.Channels, []string{"orderbook_delta"}):
		l.fail(c.ID, 8, "Unknown channel name")
	case len(c.Params.Tickers) == 0:
		l.fail(c.ID, 11, "Invalid parameter")
	default:
		if l.books == nil {
			l.books = l.open(&c)
		}
		s.add(l, c.Params.Tickers)
	}
}

func (l *link) open(c *command) *subscription {
	l.sids++
	l.send(Delivered, object{"type": "subscribed", "id": c.ID, "msg": object{"channel": c.Params.Channels[0], "sid": l.sids}})
	return &subscription{sid: l.sids, yesPrice: c.Params.UseYesPrice, tickers: map[string]bool{}}
}

func (sub *subscription) mark(tickers []string, subscribed bool) {
	for _, ticker := range tickers {
		sub.tickers[ticker] = subscribed
	}
}

func (s *Server) update(l *link, c *command) {
	if l.trades != nil && slices.Equal(c.Params.Sids, []int{l.trades.sid}) && c.Params.Action != "get_snapshot" {
		l.trades.mark(c.Params.Tickers, c.Params.Action == "add_markets")
		l.send(Delivered, l.trades.frame("ok", object{}))
		return
	}
	if l.books == nil || !slices.Equal(c.Params.Sids, []int{l.books.sid}) {
		l.fail(c.ID, 7, "Unknown subscription ID")
		return
	}
	if len(c.Params.Tickers) == 0 || !slices.Contains([]string{"add_markets", "delete_markets", "get_snapshot"}, c.Params.Action) {
		l.fail(c.ID, 11, "Invalid parameter")
		return
	}
	s.counts[c.Params.Action]++
	ok := l.books.frame("ok", object{})
	ok["id"] = c.ID
	l.send(Delivered, ok)
	for _, ticker := range c.Params.Tickers {
		switch c.Params.Action {
		case "add_markets":
			s.add(l, []string{ticker})
		case "delete_markets":
			delete(l.books.tickers, ticker)
		default:
			s.snapshot(l, ticker)
		}
	}
}

// add sends no snapshot for a ticker that is already subscribed.
func (s *Server) add(l *link, tickers []string) {
	for _, ticker := range tickers {
		if !l.books.tickers[ticker] {
			l.books.tickers[ticker] = true
			s.snapshot(l, ticker)
		}
	}
}
