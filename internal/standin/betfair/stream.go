package betfair

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"
)

// stream is one link. The server's mutex guards all but conn.
type stream struct {
	conn          net.Conn
	authenticated bool
	subscription  *request
	queue         [][]byte
	// closing ends the link once the queue has been sent.
	closing bool
	sentAt  time.Time
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		l := &stream{conn: conn, queue: [][]byte{[]byte(`{"op":"connection","connectionId":"002-1"}`)}}
		s.With(func(state *State) {
			state.links[l] = true
			state.Links++
		})
		s.running.Go(func() { s.read(l) })
		s.running.Go(func() { s.write(l) })
	}
}

func (s *Server) read(l *stream) {
	for reader := bufio.NewReader(l.conn); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil {
			s.With(func(*State) { l.cut() })
			return
		}
		s.With(func(state *State) { l.handle(state, line) })
	}
}

func (s *Server) write(l *stream) {
	defer l.conn.Close()
	defer s.With(func(state *State) { delete(state.links, l) })
	for closing := false; !closing; time.Sleep(5 * time.Millisecond) {
		var lines [][]byte
		s.With(func(state *State) { lines, closing = l.take(state) })
		for _, line := range lines {
			if _, err := fmt.Fprintf(l.conn, "%s\r\n", line); err != nil {
				return
			}
		}
	}
}

func (l *stream) take(s *State) (lines [][]byte, closing bool) {
	if s.Silent {
		return nil, l.closing
	}
	if sub := l.subscription; sub != nil && len(l.queue) == 0 && time.Since(l.sentAt).Milliseconds() >= int64(sub.HeartbeatMS) {
		l.queue = append(l.queue, l.encode(s, changeMessage{Type: "HEARTBEAT", Clock: s.clock()}))
	}
	lines = l.queue
	l.queue = nil
	if len(lines) > 0 {
		l.sentAt = time.Now()
	}
	return lines, l.closing
}

func (l *stream) cut() {
	l.queue = nil
	l.subscription = nil
	l.closing = true
}

func (l *stream) fail(s *State, id int32, code string) {
	l.closing = code != "SUBSCRIPTION_LIMIT_EXCEEDED"
	if l.closing || s.LimitEndsSubscription {
		l.subscription = nil
	}
	l.queue = append(l.queue, encode(status{Op: "status", ID: id, Code: "FAILURE", Error: code, Closed: l.closing}))
}

func (l *stream) wants(m *Market) bool {
	return l.subscription != nil && l.subscription.Filter.matches(m)
}

func (s *State) clock() string { return "c" + strconv.Itoa(len(s.history)) }

func (l *stream) encode(s *State, m changeMessage) []byte {
	m.Op = "mcm"
	m.ID = l.subscription.ID
	m.Time = time.Now().UnixMilli()
	if s.Lagging {
		m.Status = 503
	}
	return encode(m)
}

func (l *stream) handle(s *State, line []byte) {
	var r request
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	code := "INVALID_REQUEST"
	switch {
	case l.closing:
		return
	case decoder.Decode(&r) != nil || !bytes.HasSuffix(line, []byte("\r\n")):
		code = "INVALID_INPUT"
	case r.Op == "authentication" && !l.authenticated:
		code = s.authenticate(&r)
		l.authenticated = code == ""
	case r.Op == "marketSubscription" && l.authenticated:
		code = l.subscribe(s, &r)
	}
	if code != "" {
		s.Refusals++
		l.fail(s, r.ID, code)
	} else {
		l.queue = append(l.queue, encode(status{Op: "status", ID: r.ID, Code: "SUCCESS"}))
	}
}

func (s *State) authenticate(r *request) (code string) {
	switch {
	case r.AppKey != AppKey:
		return "INVALID_APP_KEY"
	case r.Session == "":
		return "NO_SESSION"
	case !s.sessions[r.Session]:
		return "INVALID_SESSION_INFORMATION"
	}
	return s.AuthError
}

func (l *stream) subscribe(s *State, r *request) (code string) {
	if r.HeartbeatMS < 500 || r.HeartbeatMS > 5000 || r.ConflateMS > 120_000 || !slices.Contains(r.Data.Fields, "EX_MARKET_DEF") {
		return "INVALID_INPUT"
	}
	// The initial clock stands for the criteria, so it is good for no others.
	first := changeMessage{Type: "SUB_IMAGE", InitialClock: fmt.Sprintf("%.8x", sha256.Sum256(encode(r.criteria)))}
	markets := slices.DeleteFunc(slices.Clone(s.Markets), func(m Market) bool { return !r.Filter.matches(&m) })
	var since int
	switch _, err := fmt.Sscanf(r.Clock, "c%d", &since); {
	case len(markets) > s.MarketLimit:
		return "SUBSCRIPTION_LIMIT_EXCEEDED"
	case r.Clock == "" && r.InitialClock == "":
		s.Images++
	case s.ClockError != "":
		return s.ClockError
	case err != nil || since > len(s.history) || r.InitialClock != first.InitialClock:
		return "INVALID_CLOCK"
	default:
		s.Resumes++
		first.Type = "RESUB_DELTA"
		markets = slices.DeleteFunc(markets, func(m Market) bool { return !slices.Contains(s.history[since:], m.ID) })
	}
	first.HeartbeatMS = r.HeartbeatMS
	first.ConflateMS = &r.ConflateMS
	if s.Delayed {
		first.ConflateMS = new(180_000)
	}
	l.subscription = r
	l.sendSegments(s, first, markets)
	return ""
}

// sendSegments puts each market in a segment of its own, if the subscriber takes them.
func (l *stream) sendSegments(s *State, m changeMessage, markets []Market) {
	for i := range markets {
		m.Markets = append(m.Markets, markets[i].image(l.subscription))
		if !l.subscription.Segmented || i == len(markets)-1 {
			continue
		}
		m.Segment = "SEG"
		if i == 0 {
			m.Segment = "SEG_START"
		}
		l.queue = append(l.queue, l.encode(s, m))
		m = changeMessage{Type: m.Type, Segment: "SEG_END"}
	}
	m.Clock = s.clock()
	l.queue = append(l.queue, l.encode(s, m))
}
