package simfeed

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/gorilla/websocket"
)

// maxRequestBytes bounds a client's message. A longer one ends the connection.
const maxRequestBytes = 4096

// transport frames messages. One reader, one writer and Close may run at once.
type transport interface {
	readMessage() ([]byte, error)
	writeLines(lines []byte) error
	io.Closer
}

type lineTransport struct {
	net.Conn
	requests *bufio.Scanner
}

func newLineTransport(conn net.Conn) lineTransport {
	requests := bufio.NewScanner(conn)
	requests.Buffer(nil, maxRequestBytes)
	return lineTransport{conn, requests}
}

func (t lineTransport) readMessage() ([]byte, error) {
	if !t.requests.Scan() {
		return nil, cmp.Or(t.requests.Err(), io.EOF)
	}
	return t.requests.Bytes(), nil
}

func (t lineTransport) writeLines(lines []byte) error {
	_, err := t.Write(lines)
	return err
}

// ServeHTTP serves the feed over WebSocket, on any path, with one feed message
// in each text message. The world moves only while Serve runs.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	hijacker := &corkingHijacker{ResponseWriter: w}
	ws, err := new(websocket.Upgrader).Upgrade(hijacker, r, nil)
	if err != nil {
		return // Upgrade has replied
	}
	ws.SetReadLimit(maxRequestBytes)
	if c, ok := s.admit(socketTransport{ws, &hijacker.conn}); ok {
		s.serveClient(c)
	}
}

type socketTransport struct {
	*websocket.Conn
	raw *corkedConn
}

func (t socketTransport) readMessage() ([]byte, error) {
	_, message, err := t.ReadMessage()
	return message, err
}

func (t socketTransport) writeLines(lines []byte) error {
	t.raw.cork()
	for line := range bytes.Lines(lines) {
		if err := t.WriteMessage(websocket.TextMessage, line[:len(line)-1]); err != nil {
			return err
		}
	}
	return t.raw.uncork()
}

// corkedConn gathers many WebSocket frames into one write. The library makes a
// system call for each, which would cost several times more than the delta.
type corkedConn struct {
	net.Conn
	mu      sync.Mutex // the reader writes too, to answer pings
	corked  bool
	pending []byte
}

func (c *corkedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.corked {
		return c.Conn.Write(p)
	}
	c.pending = append(c.pending, p...)
	return len(p), nil
}

func (c *corkedConn) cork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.corked = true
}

func (c *corkedConn) uncork() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.Conn.Write(c.pending)
	c.corked = false
	c.pending = c.pending[:0]
	return err
}

// corkingHijacker slips a corkedConn under the WebSocket library.
type corkingHijacker struct {
	http.ResponseWriter
	conn corkedConn
}

func (h *corkingHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.conn.Conn = conn
	return &h.conn, buffered, nil
}
