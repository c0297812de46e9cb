package polymarket

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// maxAssets is the most that a link can have and still get its first books.
	maxAssets    = 500
	writeTimeout = 5 * time.Second
)

// Fate is what becomes of a change's frame.
type Fate int

// The fates. A frame that is Lost without a sequence takes the links with it.
const (
	Delivered Fate = iota
	Lost
	Doubled
	Garbled
)

type link struct {
	conn *websocket.Conn
	// tokens has every token that was subscribed to, and whether it still is.
	tokens map[string]bool
	// custom is set if the link asked for the extra events, resolutions among them.
	custom, frozen bool
	held           []string
	changes        int
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	l := &link{}
	s.Edit(func() {
		if s.refused(w, s.faults.SocketStatus) {
			return
		}
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			l.conn = conn
			s.links[l] = true
			s.counts.Links++
		}
	})
	if l.conn == nil {
		return
	}
	defer l.conn.Close()
	defer s.Edit(func() { delete(s.links, l) })
	for {
		_, message, err := l.conn.ReadMessage()
		if err != nil {
			return
		}
		s.Edit(func() { s.answer(l, message) })
	}
}

func (s *Server) answer(l *link, message []byte) {
	if string(message) == "PING" {
		s.counts.Pongs++
		s.send(l, "PONG")
		return
	}
	var request struct {
		Type      string   `json:"type"`
		Operation string   `json:"operation"`
		Assets    []string `json:"assets_ids"`
		Custom    bool     `json:"custom_feature_enabled"`
		Dump      bool     `json:"initial_dump"`
	}
	decoder := json.NewDecoder(bytes.NewReader(message))
	decoder.DisallowUnknownFields()
	valid := decoder.Decode(&request) == nil && len(request.Assets) > 0
	first := l.tokens == nil
	switch {
	case valid && first && request.Type == "market":
		l.tokens = map[string]bool{}
		fallthrough
	case valid && !first && request.Operation == "subscribe":
		l.custom = request.Custom
		s.subscribe(l, request.Assets)
	case valid && !first && request.Operation == "unsubscribe":
		for _, token := range request.Assets {
			l.tokens[token] = false
		}
	default:
		s.counts.Malformed++
		s.send(l, "INVALID OPERATION")
	}
}

func (s *Server) subscribe(l *link, tokens []string) {
	var books []string
	for _, token := range tokens {
		subscribed, before := l.tokens[token]
		l.tokens[token] = true
		for _, e := range s.events {
			for _, m := range e.Markets {
				if i := slices.Index(m.Tokens[:], token); i >= 0 && !m.Closed && !m.Bookless && !subscribed && (!before || !s.faults.NoSecondBook) {
					books = append(books, s.book(l, m, i))
				}
			}
		}
	}
	if len(l.tokens) <= maxAssets && len(books) > 0 && !l.frozen {
		s.counts.Books += len(books)
		s.send(l, "["+strings.Join(books, ",")+"]")
	}
}

// sides returns a token's bids and asks, each with its best price last.
func (m *Market) sides(token int) (bids, asks []string) {
	for _, p := range slices.Sorted(maps.Keys(m.Bids)) {
		bids = append(bids, "{"+level(token, p, m.Bids[p])+"}")
	}
	for _, p := range slices.Backward(slices.Sorted(maps.Keys(m.Asks))) {
		asks = append(asks, "{"+level(token, p, m.Asks[p])+"}")
	}
	if token == 1 {
		return asks, bids
	}
	return bids, asks
}

func level(token, price, size int) string {
	if token == 1 {
		price = 1000 - price
	}
	return fmt.Sprintf(`"price":"%s","size":"%d"`, strconv.FormatFloat(float64(price)/1000, 'f', -1, 64), size)
}

// book is dated in the past, as a first book bears the time of its last change.
func (s *Server) book(l *link, m *Market, token int) string {
	bids, asks := m.sides(token)
	return fmt.Sprintf(`{"market":%q,"asset_id":%q,"timestamp":"%d","hash":"","bids":[%s],"asks":[%s],"tick_size":"0.001","event_type":"book"%s}`,
		m.ID, m.Tokens[token], time.Now().Add(-time.Hour).UnixMilli(), strings.Join(bids, ","), strings.Join(asks, ","), s.position(l, m, token, 0))
}

// SetBid gives a bid for the first token its size, and reports that for both tokens.
func (s *Server) SetBid(m *Market, price, size int, fate Fate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m.Bids[price] = size
	if size == 0 {
		delete(m.Bids, price)
	}
	m.changes++
	s.changes++
	for l := range s.links {
		if fate == Lost && s.numbering == Unnumbered {
			l.conn.Close()
		} else if l.follows(m) {
			l.changes++
			frame := s.bidFrame(l, m, price, size)
			s.send(l, map[Fate][]string{Delivered: {frame}, Doubled: {frame, frame}, Garbled: {frame[:len(frame)/2]}}[fate]...)
		}
	}
}

// bidFrame lists the tokens in either order by turns.
func (s *Server) bidFrame(l *link, m *Market, price, size int) string {
	var entries []string
	for i := range 2 {
		token := (m.changes + i) % 2
		entries = append(entries, fmt.Sprintf(`{"asset_id":%q,%s,"side":%q,"hash":""%s}`,
			m.Tokens[token], level(token, price, size), []string{"BUY", "SELL"}[token], s.position(l, m, token, 1-i)))
	}
	return fmt.Sprintf(`{"market":%q, "price_changes":[%s], "timestamp":"%d", "event_type":"price_change"}`,
		m.ID, strings.Join(entries, ", "), time.Now().UnixMilli())
}

// Trade reports a trade in one token, to that token's subscribers alone.
func (s *Server) Trade(m *Market, token int, price string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for l := range s.links {
		if l.tokens[m.Tokens[token]] {
			s.send(l, fmt.Sprintf(`{"market":%q,"asset_id":%q,"price":%q,"size":"5","event_type":"last_trade_price"}`, m.ID, m.Tokens[token], price))
		}
	}
}

// AnnounceWinner sends a resolution, of which Gamma knows nothing yet.
func (s *Server) AnnounceWinner(m *Market, token int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for l := range s.links {
		if l.custom && l.follows(m) {
			s.send(l, fmt.Sprintf(`{"market":%q,"assets_ids":%s,"winning_asset_id":%q,"winning_outcome":%q,"event_type":"market_resolved"}`,
				m.ID, encode(m.Tokens), m.Tokens[token], m.Outcomes[token]))
		}
	}
}

func (l *link) follows(m *Market) bool {
	return !l.frozen && (l.tokens[m.Tokens[0]] || l.tokens[m.Tokens[1]])
}

// Freeze makes the present links answer pings and nothing else, for good.
func (s *Server) Freeze() {
	s.Edit(func() {
		for l := range s.links {
			l.frozen = true
		}
	})
}

// Disconnect cuts every link.
func (s *Server) Disconnect() {
	s.Edit(func() {
		for l := range s.links {
			l.conn.Close()
		}
	})
}

func (s *Server) send(l *link, frames ...string) {
	l.held = append(l.held, frames...)
	s.flush(l)
}

func (s *Server) flush(l *link) {
	if s.faults.Silent {
		return
	}
	for _, frame := range l.held {
		if l.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil || l.conn.WriteMessage(websocket.TextMessage, []byte(frame)) != nil {
			l.conn.Close()
		}
	}
	l.held = nil
}
