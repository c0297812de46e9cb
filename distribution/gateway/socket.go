package gateway

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

const (
	// A client is pinged now and then, and given up on when it has been silent for
	// three pings.
	pingInterval   = 20 * time.Second
	longestSilence = 3 * pingInterval
	// closeGrace is how long a client has to answer a close frame.
	closeGrace = time.Second
	// A frame counts for another request with each bytesPerRequest, and a new token for authCost.
	bytesPerRequest = 16 << 10
	authCost        = 20
)

// socket carries one connection of the hub over a WebSocket. It has a goroutine
// that reads, and one that writes only while there is something to write.
type socket struct {
	*pass
	conn *fanout.Conn
	// upgraded is closed once ws is set, or has failed to be.
	upgraded chan struct{}
	ws       *websocket.Conn
}

func (s *socket) read() {
	defer s.gateway.sockets.Add(-1)
	defer s.ws.Close()
	defer s.end()
	pinger := s.startPinging()
	defer pinger.Stop()
	s.ws.SetReadLimit(int64(s.gateway.cfg.Limits.FrameBytes))
	s.ws.SetPongHandler(func(string) error { return s.heard() })
	limits := &s.gateway.cfg.Limits
	pace := rate.NewLimiter(rate.Limit(limits.RequestRate), max(2*limits.Subscriptions, authCost, limits.FrameBytes/bytesPerRequest+1))
	err := s.heard()
	for err == nil {
		var frame []byte
		if _, frame, err = s.ws.ReadMessage(); err == nil {
			cost := s.handleAside(frame)
			// Reading later loses nothing, where a refusal could lose an unsubscribe.
			time.Sleep(pace.ReserveN(time.Now(), cost).Delay())
			err = s.heard()
		}
	}
	s.conn.Close()
	// The library has sent code 1009. To close with input unread would reset the
	// connection, and the client could lose that frame.
	if raw := s.ws.NetConn(); errors.Is(err, websocket.ErrReadLimit) && raw.SetReadDeadline(time.Now().Add(closeGrace)) == nil {
		_, _ = io.Copy(io.Discard, raw)
	}
}

// handleAside has another goroutine handle a frame, and waits for it. Parsing needs a deep stack,
// which the reader would otherwise keep for as long as it waits for the next.
func (s *socket) handleAside(frame []byte) (cost int) {
	var handler sync.WaitGroup
	handler.Go(func() { cost = s.handle(frame) })
	handler.Wait()
	return cost
}

// handle returns how many requests a frame counts for.
func (s *socket) handle(frame []byte) (cost int) {
	cost = 1 + len(frame)/bytesPerRequest
	request := s.conn.Handle(frame)
	if request == nil {
		return cost
	}
	s.refresh(request)
	return max(cost, authCost)
}

func (s *socket) heard() error { return s.ws.SetReadDeadline(time.Now().Add(longestSilence)) }

// startPinging returns a timer that pings until it is stopped or a ping fails.
func (s *socket) startPinging() *time.Timer {
	var timer atomic.Pointer[time.Timer]
	timer.Store(time.AfterFunc(pingInterval, func() {
		if s.ws.WriteControl(websocket.PingMessage, nil, s.writeDeadline()) != nil {
			s.ws.Close()
			return
		}
		timer.Load().Reset(pingInterval)
	}))
	return timer.Load()
}

func (s *socket) writeDeadline() time.Time { return time.Now().Add(s.gateway.cfg.Limits.WriteTimeout) }

// Wake implements fanout.Peer.
func (s *socket) Wake() { go s.write() }

func (s *socket) write() {
	for frame := s.conn.Next(); frame != nil; frame = s.conn.Next() {
		_ = s.ws.SetWriteDeadline(s.writeDeadline()) // It only notes the time.
		err := s.ws.WriteMessage(websocket.TextMessage, frame)
		if err == nil {
			s.gateway.metrics.wrote(s.conn)
			continue
		}
		s.gateway.metrics.failedToWrite(err)
		// After a close frame, whoever sent it sees the handshake through.
		if !errors.Is(err, websocket.ErrCloseSent) {
			s.ws.Close()
		}
		return
	}
}

// Close implements fanout.Peer. The close frame follows the frame that is being
// written, so a slow client that goes on reading learns the code.
func (s *socket) Close(code int, reason string) {
	go func() {
		<-s.upgraded
		if s.ws == nil {
			return
		}
		deadline := s.writeDeadline()
		if code == protocol.CloseRestart {
			deadline = time.Now().Add(closeGrace)
		}
		if s.ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), deadline) == nil {
			time.Sleep(closeGrace) // The reader closes sooner if the client answers.
		}
		s.ws.Close()
	}()
}
