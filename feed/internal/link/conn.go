package link

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/feed"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	// framingBytes is room for a byte-order mark and a line ending, which do not
	// count towards a message's size.
	framingBytes = len(byteOrderMark + "\r\n")
	// keptBufferBytes is the most that large messages leave allocated.
	keptBufferBytes = 1 << 20
)

var (
	// ErrStalled is Send's error when the provider has stopped reading. Read
	// notices every other failure by itself, after what had already arrived.
	ErrStalled = errors.New("the provider has stopped reading")

	errClosed  = errors.New("the provider closed the connection")
	errTooLong = errors.New("message too long")
)

// Conn is one link. One goroutine may Read while another Sends.
type Conn struct {
	transport transport
	target    Target
	maxBytes  int
}

type transport interface {
	// read returns the next message. It returns errTooLong as soon as one has
	// passed maxBytes, and skips the rest of it on the next call.
	read(maxBytes int) ([]byte, error)
	write(message []byte, deadline time.Time) error
}

// Read puts the next message that is not blank in p's Data, which is valid
// until the next call. One that is too long becomes p's Problem without waiting
// for its end. A message that the end of the link cuts short is discarded.
func (c *Conn) Read(p *feed.Payload) error {
	p.Data = nil
	p.Problem = ""
	for len(p.Data) == 0 {
		// Taking the max keeps the largest bound from overflowing.
		data, err := c.transport.read(max(c.maxBytes+framingBytes, c.maxBytes))
		data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte(byteOrderMark)))
		if errors.Is(err, errTooLong) || len(data) > c.maxBytes {
			p.Problem = fmt.Sprintf("the message is longer than the limit of %d bytes", c.maxBytes)
			return nil
		}
		if err != nil {
			return errors.New(c.target.Cause(err))
		}
		p.Data = data
	}
	return nil
}

// Send writes one message: a line, to which it adds LF, or a WebSocket text message.
func (c *Conn) Send(message []byte) error {
	err := c.transport.write(message, time.Now().Add(writeTimeout))
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return ErrStalled
	}
	if err != nil {
		return errors.New(c.target.Cause(err))
	}
	return nil
}

// Cause describes err without secrets, and without the local port, which would
// make one fault look like a new one on every attempt.
func (t Target) Cause(err error) string {
	closed, isClose := errors.AsType[*websocket.CloseError](err)
	if isClose && closed.Code != websocket.CloseAbnormalClosure {
		return fmt.Sprintf("%v with code %d %q", errClosed, closed.Code, t.Redact(closed.Text))
	}
	if isClose || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errClosed.Error()
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return "no such host"
		}
		return "the host's name could not be looked up"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return t.Redact(err.Error())
}

type lineTransport struct {
	conn     net.Conn
	reader   *bufio.Reader
	long     []byte // a line that outgrew the reader's buffer
	skipping bool
}

func newLineTransport(conn net.Conn) *lineTransport {
	return &lineTransport{conn: conn, reader: bufio.NewReaderSize(conn, readBufferBytes)}
}

func (t *lineTransport) read(maxBytes int) ([]byte, error) {
	if len(t.long) == 0 && cap(t.long) > keptBufferBytes { // Long lines come in runs.
		t.long = nil
	}
	t.long = t.long[:0]
	for {
		part, ended, err := t.part()
		switch {
		case err != nil:
			return nil, err
		case t.skipping:
			t.skipping = !ended
		case len(t.long)+len(part) > maxBytes:
			t.skipping = !ended
			return nil, errTooLong
		case ended && len(t.long) == 0:
			return part, nil
		default:
			t.long = append(t.long, part...)
			if ended {
				return t.long, nil
			}
		}
	}
}

// part returns what has arrived of the current line, waiting only if that is nothing.
func (t *lineTransport) part() (part []byte, ended bool, err error) {
	if _, err := t.reader.Peek(1); err != nil {
		return nil, false, err
	}
	part, _ = t.reader.Peek(t.reader.Buffered())
	if i := bytes.IndexByte(part, '\n'); i >= 0 {
		part = part[:i+1]
		ended = true
	}
	_, err = t.reader.Discard(len(part))
	return part, ended, err
}

func (t *lineTransport) write(message []byte, deadline time.Time) error {
	if err := t.conn.SetWriteDeadline(deadline); err != nil {
		return err
	}
	_, err := t.conn.Write(append(bytes.Clone(message), '\n'))
	return err
}

type webSocketTransport struct {
	conn    *websocket.Conn
	limited io.LimitedReader
	message bytes.Buffer
}

func (t *webSocketTransport) read(maxBytes int) ([]byte, error) {
	t.message.Reset()
	if t.message.Cap() > keptBufferBytes {
		t.message = bytes.Buffer{}
	}
	_, r, err := t.conn.NextReader()
	if err != nil {
		return nil, err
	}
	t.limited = io.LimitedReader{R: r, N: int64(max(maxBytes+1, maxBytes))}
	if _, err := t.message.ReadFrom(&t.limited); err != nil {
		return nil, err
	}
	if t.message.Len() > maxBytes {
		return nil, errTooLong
	}
	return t.message.Bytes(), nil
}

func (t *webSocketTransport) write(message []byte, deadline time.Time) error {
	if err := t.conn.SetWriteDeadline(deadline); err != nil {
		return err
	}
	return t.conn.WriteMessage(websocket.TextMessage, message)
}
